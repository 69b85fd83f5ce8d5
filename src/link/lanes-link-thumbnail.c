#include "lanes-link-thumbnail.h"

#include "lanes-pixels.h"
#include "lanes-stream.h"
#include "lanes-thumbnail-terms.h"

GIOStream *
lanes_link_open_thumbnail (LanesLink *self,
                           LanesSize size,
                           guint frame_rate,
                           GCancellable *cancellable,
                           GError **error)
{
  g_autoptr (JsonObject) arguments = json_object_new ();

  json_object_set_int_member (arguments, "width", size.width);
  json_object_set_int_member (arguments, "height", size.height);
  json_object_set_int_member (arguments, "frame_rate", frame_rate);
  return lanes_link_open_channel (self, "thumbnail", arguments, NULL, cancellable, error);
}

GBytes *
lanes_thumbnail_read (GInputStream *stream,
                      LanesSize size,
                      LanesRect *changed,
                      GCancellable *cancellable)
{
  g_autofree guint8 *rows = NULL;
  LanesThumbnailHead head;
  gsize length;

  if (!lanes_stream_read_exactly (stream, &head, sizeof head, cancellable, NULL))
    return NULL;

  *changed = (LanesRect){ GUINT16_FROM_BE (head.x), GUINT16_FROM_BE (head.y),
                          GUINT16_FROM_BE (head.width), GUINT16_FROM_BE (head.height) };
  if (changed->width == 0 || changed->x + changed->width > size.width || changed->height == 0 ||
      changed->y + changed->height > size.height)
    return NULL;

  length = LANES_PIXEL_SIZE * size.width * changed->height;
  rows = g_malloc (length);
  if (!lanes_stream_read_exactly (stream, rows, length, cancellable, NULL))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&rows), length);
}
