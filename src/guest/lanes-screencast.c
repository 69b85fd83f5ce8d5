#include "lanes-screencast.h"

#include "lanes-deadline.h"

#include <png.h>

/* A page that is blocked sends nothing, and then the old picture is still the true one. */
#define FIRST_PICTURE_LIMIT_MS 3000
#define MAX_SIDE 16384

struct _LanesScreencast
{
  LanesBrowser *browser;
  LanesCondition *changed;
  LanesRect size;
  guint32 *pixels;
  char *session;      /* NULL while paused */
  char *newest;       /* a PNG in base64 that is not decoded yet */
  gint64 newest_time; /* by the real clock, of the last picture that was taken up */
};

typedef struct
{
  LanesScreencast *screencast;
  char *base64;
  LanesRect damage;
} Decoding;

/* Pictures are encoded side by side, so one may overtake another. */
static void
on_picture (LanesScreencast *self, const char *session, const char *png, gint64 time)
{
  gboolean is_old = time < self->newest_time && self->newest_time <= g_get_real_time ();

  if (is_old || g_strcmp0 (session, self->session) != 0)
    return;

  g_free (self->newest);
  self->newest = g_strdup (png);
  self->newest_time = time;
  lanes_condition_broadcast (self->changed);
}

static void
on_frame (LanesScreencast *self, const char *method, const char *session, JsonObject *params)
{
  double seconds =
      lanes_json_get_double (lanes_json_get_object (params, "metadata"), "timestamp", 0);

  lanes_devtools_send (
      lanes_browser_get_devtools (self->browser), session, "Page.screencastFrameAck",
      LANES_PARAMS ("{'sessionId': <%x>}", lanes_json_get_int (params, "sessionId", 0)));
  on_picture (self, session, lanes_json_get_string (params, "data", ""),
              seconds > 0 ? (gint64) (seconds * G_USEC_PER_SEC) : g_get_real_time ());
}

LanesScreencast *
lanes_screencast_new (LanesBrowser *browser, LanesCondition *changed)
{
  LanesScreencast *self = g_new0 (LanesScreencast, 1);
  gsize n_pixels;

  self->browser = g_object_ref (browser);
  self->changed = changed;
  self->size = lanes_browser_get_size (browser);
  n_pixels = (gsize) self->size.width * self->size.height;
  self->pixels = memset (g_new (guint32, n_pixels), 0xff, n_pixels * sizeof (guint32));
  g_signal_connect_swapped (lanes_browser_get_devtools (browser), "event::Page.screencastFrame",
                            G_CALLBACK (on_frame), self);
  g_signal_connect_swapped (browser, "pictured", G_CALLBACK (on_picture), self);
  return self;
}

void
lanes_screencast_free (LanesScreencast *self)
{
  lanes_screencast_pause (self);
  g_signal_handlers_disconnect_by_data (lanes_browser_get_devtools (self->browser), self);
  g_signal_handlers_disconnect_by_data (self->browser, self);
  g_object_unref (self->browser);
  g_free (self->pixels);
  g_free (self);
}

void
lanes_screencast_pause (LanesScreencast *self)
{
  if (self->session)
    lanes_devtools_send (lanes_browser_get_devtools (self->browser), self->session,
                         "Page.stopScreencast", NULL);
  g_clear_pointer (&self->session, g_free);
  g_clear_pointer (&self->newest, g_free);
}

/* A picture of another size, as a DevTools client may ask for, is cut or padded with white. */
static LanesRect
copy_changes (LanesScreencast *self, const guint32 *picture, int width, int height)
{
  int left = self->size.width;
  int top = self->size.height;
  int right = 0;
  int bottom = 0;

  for (int y = 0; y < self->size.height; y++)
    for (int x = 0; x < self->size.width; x++)
      {
        guint32 pixel = x < width && y < height ? picture[(gsize) y * width + x] : G_MAXUINT32;
        guint32 *own = &self->pixels[(gsize) y * self->size.width + x];

        if (*own == pixel)
          continue;
        *own = pixel;
        left = MIN (left, x);
        top = MIN (top, y);
        right = MAX (right, x + 1);
        bottom = y + 1;
      }
  return right > 0 ? (LanesRect){ left, top, right - left, bottom - top } : (LanesRect){ 0 };
}

static gboolean
decode (gpointer data, GError **error)
{
  Decoding *job = data;
  png_image image = { .version = PNG_IMAGE_VERSION };
  g_autofree guint32 *picture = NULL;
  gsize size;

  g_base64_decode_inplace (job->base64, &size);
  if (png_image_begin_read_from_memory (&image, job->base64, size) && image.width <= MAX_SIDE &&
      image.height <= MAX_SIDE)
    {
      image.format = PNG_FORMAT_BGRA;
      picture = g_new (guint32, (gsize) image.width * image.height);
      if (png_image_finish_read (&image, NULL, picture, 0, NULL))
        job->damage =
            copy_changes (job->screencast, picture, (int) image.width, (int) image.height);
    }
  png_image_free (&image);
  return TRUE;
}

/* A screencast begins with a picture of the page as it is. */
LANES_SUSPENDS static void
follow (LanesScreencast *self, const char *session, GCancellable *cancellable)
{
  g_autoptr (GCancellable) limit = lanes_deadline_new (cancellable, FIRST_PICTURE_LIMIT_MS);

  lanes_screencast_pause (self);
  self->session = g_strdup (session);
  self->newest_time = g_get_real_time ();
  lanes_devtools_send (lanes_browser_get_devtools (self->browser), session, "Page.startScreencast",
                       LANES_PARAMS ("{'format': <'png'>}"));
  while (!self->newest && lanes_condition_wait (self->changed, limit, NULL))
    continue;
}

LanesRect
lanes_screencast_update (LanesScreencast *self, GCancellable *cancellable)
{
  g_autofree char *session = lanes_browser_find_front_page (self->browser, cancellable, NULL);
  g_autofree char *base64 = NULL;
  Decoding job = { self };

  if (session && g_strcmp0 (session, self->session) != 0)
    follow (self, session, cancellable);

  job.base64 = base64 = g_steal_pointer (&self->newest);
  if (base64 && strlen (base64) > 1)
    lanes_await_thread (decode, &job, NULL);
  return job.damage;
}

gboolean
lanes_screencast_has_news (LanesScreencast *self)
{
  return self->newest != NULL;
}

const guint32 *
lanes_screencast_get_pixels (LanesScreencast *self)
{
  return self->pixels;
}
