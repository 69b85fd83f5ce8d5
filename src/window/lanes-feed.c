#include "config.h"

#include "lanes-feed.h"

#include <gio/gunixfdlist.h>
#include <glib/gstdio.h>

#define MAX_SIDE 16384

struct _LanesFeed
{
  GObject parent_instance;

  LanesBusLane *lane;
  GMappedFile *mapping;
  LanesPixels pixels;
  GHashTable *rates; /* viewer → frame rate */
  guint frame_rate;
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

/* A failure means that the screen has gone again. The next one brings a new serial. */
LANES_SUSPENDS static void
open_screen (LanesFeed *self)
{
  g_autoptr (GVariant) handle = NULL;
  g_autoptr (GUnixFDList) fds = NULL;
  GMappedFile *mapping;
  guint width, height;

  lanes_bus_lane_call_open_screen (self->lane, NULL, NULL, LANES_AWAIT);
  if (!lanes_bus_lane_call_open_screen_finish (self->lane, &handle, &width, &height, &fds,
                                               lanes_await (), NULL))
    return;
  mapping = map_pixels (fds, handle, width, height);
  if (mapping == NULL)
    return;

  g_clear_pointer (&self->mapping, g_mapped_file_unref);
  self->mapping = mapping;
  self->pixels =
      (LanesPixels){ (const guint32 *) g_mapped_file_get_contents (mapping), width, height };
  g_signal_emit (self, signals[REPLACED], 0);
}

static void
on_serial_changed (LanesFeed *self)
{
  if (lanes_bus_lane_get_screen_serial (self->lane) != 0)
    lanes_fiber_spawn_for (self, open_screen);
}

static void
on_damaged (LanesFeed *self, guint x, guint y, guint width, guint height)
{
  GdkRectangle damage = { MIN (x, MAX_SIDE), MIN (y, MAX_SIDE), MIN (width, MAX_SIDE),
                          MIN (height, MAX_SIDE) };

  g_signal_emit (self, signals[DAMAGED], 0, &damage);
}

LanesFeed *
lanes_feed_new (LanesBusLane *lane)
{
  LanesFeed *self = g_object_new (LANES_TYPE_FEED, NULL);

  self->lane = g_object_ref (lane);
  g_signal_connect_object (lane, "notify::screen-serial", G_CALLBACK (on_serial_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (lane, "damaged", G_CALLBACK (on_damaged), self, G_CONNECT_SWAPPED);
  on_serial_changed (self);
  return self;
}

const LanesPixels *
lanes_feed_get_pixels (LanesFeed *self)
{
  return self->mapping != NULL ? &self->pixels : NULL;
}

GMappedFile *
lanes_feed_hold_pixels (LanesFeed *self, LanesPixels *pixels)
{
  *pixels = self->pixels;
  return g_mapped_file_ref (self->mapping);
}

void
lanes_feed_set_frame_rate (LanesFeed *self, GObject *viewer, guint frame_rate)
{
  GHashTableIter iter;
  gpointer rate;
  guint fastest = 0;

  if (frame_rate > 0)
    g_hash_table_insert (self->rates, viewer, GUINT_TO_POINTER (frame_rate));
  else
    g_hash_table_remove (self->rates, viewer);

  g_hash_table_iter_init (&iter, self->rates);
  while (g_hash_table_iter_next (&iter, NULL, &rate))
    fastest = MAX (fastest, GPOINTER_TO_UINT (rate));
  if (fastest == self->frame_rate)
    return;
  self->frame_rate = fastest;
  lanes_bus_lane_call_watch (self->lane, fastest, NULL, NULL, NULL);
}

static void
lanes_feed_finalize (GObject *object)
{
  LanesFeed *self = LANES_FEED (object);

  g_clear_object (&self->lane);
  g_clear_pointer (&self->mapping, g_mapped_file_unref);
  g_clear_pointer (&self->rates, g_hash_table_unref);

  G_OBJECT_CLASS (lanes_feed_parent_class)->finalize (object);
}

static void
lanes_feed_class_init (LanesFeedClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_feed_finalize;

  signals[REPLACED] = g_signal_new ("replaced", LANES_TYPE_FEED, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                    NULL, G_TYPE_NONE, 0);
  signals[DAMAGED] =
      g_signal_new ("damaged", LANES_TYPE_FEED, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                    1, GDK_TYPE_RECTANGLE | G_SIGNAL_TYPE_STATIC_SCOPE);
}

static void
lanes_feed_init (LanesFeed *self)
{
  self->rates = g_hash_table_new (NULL, NULL);
}
