#include "config.h"

#include "lanes-feed.h"

#include <gio/gunixfdlist.h>
#include <glib/gstdio.h>

#define MAX_SIDE 16384

typedef struct
{
  GMappedFile *mapping; /* NULL for no picture */
  LanesSize size;
} Picture;

struct _LanesFeed
{
  GObject parent_instance;

  LanesBusLane *lane;
  Picture screen;
  Picture thumbnail;
  GHashTable *viewings; /* by viewer */
  LanesViewing asked;
};

G_DEFINE_FINAL_TYPE (LanesFeed, lanes_feed, G_TYPE_OBJECT)

enum
{
  REPLACED,
  DAMAGED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static GMappedFile *
map_pixels (GUnixFDList *fds, GVariant *handle, guint width, guint height)
{
  g_autoptr (GMappedFile) mapping = NULL;
  int fd;

  if (fds == NULL || width == 0 || height == 0 || width > MAX_SIDE || height > MAX_SIDE)
    return NULL;
  fd = g_unix_fd_list_get (fds, g_variant_get_handle (handle), NULL);
  if (fd < 0)
    return NULL;
  mapping = g_mapped_file_new_from_fd (fd, FALSE, NULL);
  g_close (fd, NULL);
  if (mapping == NULL || g_mapped_file_get_length (mapping) < sizeof (guint32) * width * height)
    return NULL;
  return g_steal_pointer (&mapping);
}

/* Takes @mapping. */
static void
replace (LanesFeed *self, Picture *picture, GMappedFile *mapping, guint width, guint height)
{
  g_clear_pointer (&picture->mapping, g_mapped_file_unref);
  *picture = (Picture){ mapping, { (int) width, (int) height } };
  g_signal_emit (self, signals[REPLACED], 0);
}

/* A failure means that the picture has gone again. The next one brings a new serial. */
LANES_SUSPENDS static void
open_picture (LanesFeed *self, Picture *picture, const char *method)
{
  g_autoptr (GVariant) reply = NULL;
  g_autoptr (GVariant) handle = NULL;
  g_autoptr (GUnixFDList) fds = NULL;
  GMappedFile *mapping;
  guint width, height;

  g_dbus_proxy_call_with_unix_fd_list (G_DBUS_PROXY (self->lane), method, NULL,
                                       G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL, LANES_AWAIT);
  reply = g_dbus_proxy_call_with_unix_fd_list_finish (G_DBUS_PROXY (self->lane), &fds,
                                                      lanes_await (), NULL);
  if (reply == NULL ||
      (picture == &self->thumbnail && lanes_bus_lane_get_thumbnail_serial (self->lane) == 0))
    return;

  g_variant_get (reply, "(@huu)", &handle, &width, &height);
  mapping = map_pixels (fds, handle, width, height);
  if (mapping != NULL)
    replace (self, picture, mapping, width, height);
}

LANES_SUSPENDS static void
open_screen (LanesFeed *self)
{
  open_picture (self, &self->screen, "OpenScreen");
}

LANES_SUSPENDS static void
open_thumbnail (LanesFeed *self)
{
  open_picture (self, &self->thumbnail, "OpenThumbnail");
}

static void
on_screen_serial_changed (LanesFeed *self)
{
  if (lanes_bus_lane_get_screen_serial (self->lane) != 0)
    lanes_fiber_spawn_for (self, open_screen);
}

static void
on_thumbnail_serial_changed (LanesFeed *self)
{
  if (lanes_bus_lane_get_thumbnail_serial (self->lane) != 0)
    lanes_fiber_spawn_for (self, open_thumbnail);
  else if (self->thumbnail.mapping != NULL)
    replace (self, &self->thumbnail, NULL, 0, 0);
}

static void
announce_damage (LanesFeed *self, guint x, guint y, guint width, guint height)
{
  LanesRect damage = { MIN (x, MAX_SIDE), MIN (y, MAX_SIDE), MIN (width, MAX_SIDE),
                       MIN (height, MAX_SIDE) };

  g_signal_emit (self, signals[DAMAGED], 0, &damage);
}

static void
on_screen_damaged (LanesFeed *self, guint x, guint y, guint width, guint height)
{
  if (self->thumbnail.mapping == NULL)
    announce_damage (self, x, y, width, height);
}

LanesFeed *
lanes_feed_new (LanesBusLane *lane)
{
  LanesFeed *self = g_object_new (LANES_TYPE_FEED, NULL);

  self->lane = g_object_ref (lane);
  g_signal_connect_object (lane, "notify::screen-serial", G_CALLBACK (on_screen_serial_changed),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (lane, "notify::thumbnail-serial",
                           G_CALLBACK (on_thumbnail_serial_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (lane, "damaged", G_CALLBACK (on_screen_damaged), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (lane, "thumbnail-damaged", G_CALLBACK (announce_damage), self,
                           G_CONNECT_SWAPPED);
  on_screen_serial_changed (self);
  on_thumbnail_serial_changed (self);
  return self;
}

const LanesSize *
lanes_feed_get_size (LanesFeed *self)
{
  return self->screen.mapping != NULL ? &self->screen.size : NULL;
}

GMappedFile *
lanes_feed_hold_pixels (LanesFeed *self, LanesPixels *pixels)
{
  const Picture *newest = self->thumbnail.mapping != NULL ? &self->thumbnail : &self->screen;

  *pixels = lanes_pixels_view (g_mapped_file_get_contents (newest->mapping), newest->size.width,
                               newest->size.height);
  return g_mapped_file_ref (newest->mapping);
}

/* A daemon goes on running through an upgrade. */
static gboolean
daemon_has_thumbnails (LanesFeed *self)
{
  g_autoptr (GVariant) serial =
      g_dbus_proxy_get_cached_property (G_DBUS_PROXY (self->lane), "ThumbnailSerial");

  return serial != NULL;
}

void
lanes_feed_set_viewing (LanesFeed *self, GObject *viewer, LanesViewing viewing)
{
  LanesViewing all;

  if (viewing.frame_rate > 0)
    g_hash_table_insert (self->viewings, viewer, g_memdup2 (&viewing, sizeof viewing));
  else
    g_hash_table_remove (self->viewings, viewer);

  all = lanes_viewings_add_up (self->viewings);
  if (lanes_viewing_equal (all, self->asked))
    return;

  self->asked = all;
  if (daemon_has_thumbnails (self))
    lanes_bus_lane_call_watch_thumbnail (self->lane, all.frame_rate, all.size.width,
                                         all.size.height, NULL, NULL, NULL);
  else
    lanes_bus_lane_call_watch (self->lane, all.frame_rate, NULL, NULL, NULL);
}

static void
lanes_feed_finalize (GObject *object)
{
  LanesFeed *self = LANES_FEED (object);

  g_clear_object (&self->lane);
  g_clear_pointer (&self->screen.mapping, g_mapped_file_unref);
  g_clear_pointer (&self->thumbnail.mapping, g_mapped_file_unref);
  g_clear_pointer (&self->viewings, g_hash_table_unref);

  G_OBJECT_CLASS (lanes_feed_parent_class)->finalize (object);
}

static void
lanes_feed_class_init (LanesFeedClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_feed_finalize;

  signals[REPLACED] = g_signal_new ("replaced", LANES_TYPE_FEED, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                    NULL, G_TYPE_NONE, 0);
  signals[DAMAGED] = g_signal_new ("damaged", LANES_TYPE_FEED, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
lanes_feed_init (LanesFeed *self)
{
  self->viewings = g_hash_table_new_full (NULL, NULL, NULL, g_free);
}
