#include "config.h"

#include "lanes-cursor-mirror.h"

#define MAX_SIDE 64

/* The daemon signals once after each reading, so this is as fast as a lane can change the shape. */
#define REST_MS 30

struct _LanesCursorMirror
{
  GObject parent_instance;

  GtkWidget *widget;
  LanesBusLane *lane;
  GCancellable *cancellable;
  gint64 read_at;
  guint read_id;
};

G_DEFINE_FINAL_TYPE (LanesCursorMirror, lanes_cursor_mirror, G_TYPE_OBJECT)

/* Takes @pixels, which are each opaque or 0. */
static GdkCursor *
create_cursor (guint32 *pixels, guint width, guint height, guint hot_x, guint hot_y)
{
  g_autoptr (GBytes) bytes = g_bytes_new_take (pixels, sizeof *pixels * width * height);
  g_autoptr (GdkTexture) texture =
      gdk_memory_texture_new (width, height, GDK_MEMORY_DEFAULT, bytes, sizeof *pixels * width);

  return gdk_cursor_new_from_texture (texture, hot_x, hot_y, NULL);
}

static GdkCursor *
create_dot (void)
{
  const guint32 O = 0, W = 0xffffffff, K = 0xff000000;
  const guint32 dot[] = { O, W, W, O, W, K, K, W, W, K, K, W, O, W, W, O };

  return create_cursor (g_memdup2 (dot, sizeof dot), 4, 4, 2, 2);
}

static GdkCursor *
parse_cursor (GVariant *shape)
{
  g_autoptr (GVariant) array = NULL;
  g_autofree guint32 *pixels = NULL;
  guint width, height, hot_x, hot_y;
  gboolean shows = FALSE;
  const guint32 *given;
  gsize count;

  g_variant_get (shape, "(uuuu@au)", &width, &height, &hot_x, &hot_y, &array);
  given = g_variant_get_fixed_array (array, &count, sizeof *given);
  if (width > MAX_SIDE || height > MAX_SIDE || hot_x >= width || hot_y >= height ||
      count != (gsize) width * height)
    return create_dot ();

  pixels = g_new (guint32, count);
  for (gsize i = 0; i < count; i++)
    {
      pixels[i] = given[i] >> 31 ? given[i] | 0xff000000 : 0;
      shows |= pixels[i] != 0;
    }
  return shows ? create_cursor (g_steal_pointer (&pixels), width, height, hot_x, hot_y)
               : create_dot ();
}

/* A call that was cancelled fails, so @data is only used while it lives. */
static void
on_read (GObject *lane, GAsyncResult *result, gpointer data)
{
  LanesCursorMirror *self = data;
  g_autoptr (GVariant) shape = NULL;
  g_autoptr (GdkCursor) cursor = NULL;

  if (!lanes_bus_lane_call_read_cursor_finish (LANES_BUS_LANE (lane), &shape, result, NULL))
    return;
  cursor = parse_cursor (shape);
  gtk_widget_set_cursor (self->widget, cursor);
}

static void
read_cursor (gpointer data)
{
  LanesCursorMirror *self = data;

  self->read_id = 0;
  self->read_at = g_get_monotonic_time () / 1000;
  lanes_bus_lane_call_read_cursor (self->lane, self->cancellable, on_read, self);
}

static void
on_cursor_changed (LanesCursorMirror *self)
{
  if (self->read_id == 0)
    self->read_id = g_timeout_add_once (
        MAX (0, self->read_at + REST_MS - g_get_monotonic_time () / 1000), read_cursor, self);
}

LanesCursorMirror *
lanes_cursor_mirror_new (GtkWidget *widget, LanesBusLane *lane)
{
  LanesCursorMirror *self = g_object_new (LANES_TYPE_CURSOR_MIRROR, NULL);

  self->widget = g_object_ref (widget);
  self->lane = g_object_ref (lane);
  g_signal_connect_object (lane, "cursor-changed", G_CALLBACK (on_cursor_changed), self,
                           G_CONNECT_SWAPPED);
  read_cursor (self);
  return self;
}

static void
lanes_cursor_mirror_finalize (GObject *object)
{
  LanesCursorMirror *self = LANES_CURSOR_MIRROR (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_handle_id (&self->read_id, g_source_remove);
  gtk_widget_set_cursor (self->widget, NULL);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->widget);
  g_clear_object (&self->lane);

  G_OBJECT_CLASS (lanes_cursor_mirror_parent_class)->finalize (object);
}

static void
lanes_cursor_mirror_class_init (LanesCursorMirrorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_cursor_mirror_finalize;
}

static void
lanes_cursor_mirror_init (LanesCursorMirror *self)
{
  self->cancellable = g_cancellable_new ();
}
