/* The request "thumbnail": see lanes-thumbnail-terms.h. */
#include "lanes-request.h"

#include "lanes-deadline.h"
#include "lanes-grabber.h"
#include "lanes-stream.h"
#include "lanes-thumbnail-terms.h"

/* All lanes keep the same beat, so that a window draws their changes in one frame. */
static LANES_SUSPENDS gboolean
wait_for_beat (gint64 frame_rate, GCancellable *cancellable)
{
  gint64 interval_ms = 1000 / frame_rate;

  return lanes_sleep (interval_ms - g_get_real_time () / 1000 % interval_ms, cancellable, NULL);
}

static LANES_SUSPENDS gboolean
send_update (LanesRequest *request, LanesGrabber *grabber)
{
  LanesPixels pixels = lanes_grabber_get_pixels (grabber);
  GOutputStream *output = g_io_stream_get_output_stream (request->channel);
  LanesThumbnailHead head;
  LanesRect changed;

  if (!lanes_grabber_update (grabber, &changed))
    return FALSE;

  head = (LanesThumbnailHead){ GUINT16_TO_BE (changed.x), GUINT16_TO_BE (changed.y),
                               GUINT16_TO_BE (changed.width), GUINT16_TO_BE (changed.height) };
  return changed.width == 0 ||
         (lanes_stream_write (output, &head, sizeof head, request->cancellable, NULL) &&
          lanes_stream_write (output, pixels.data + changed.y * pixels.stride,
                              changed.height * pixels.stride, request->cancellable, NULL));
}

static int
get_number (LanesRequest *request, const char *name, int most)
{
  return (int) CLAMP (lanes_json_get_int (request->arguments, name, 1), 1, most);
}

gboolean
lanes_request_thumbnail (LanesRequest *request, GError **error)
{
  LanesSize size = { get_number (request, "width", LANES_THUMBNAIL_MAX_SIDE),
                     get_number (request, "height", LANES_THUMBNAIL_MAX_SIDE) };
  int frame_rate = get_number (request, "frame_rate", LANES_THUMBNAIL_MAX_RATE);
  g_autofree char *display =
      lanes_desktop_dup_display (request->desktop, request->cancellable, error);
  g_autoptr (LanesGrabber) grabber = display ? lanes_grabber_new (display, size, error) : NULL;

  if (!grabber || !lanes_request_reply (request, error))
    return FALSE;

  while (send_update (request, grabber) && lanes_grabber_wait (grabber, request->cancellable) &&
         wait_for_beat (frame_rate, request->cancellable))
    continue;
  return TRUE;
}
