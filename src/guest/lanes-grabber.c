#include "config.h"

#include "lanes-grabber.h"

#include "lanes-error.h"
#include "lanes-readiness.h"
#include "lanes-scaler.h"
#include "lanes-x11.h"

#include <glib/gi18n.h>
#include <sys/mman.h>
#include <xcb/damage.h>
#include <xcb/shm.h>

/* The screen is fetched in bands, so that a watched lane needs no second framebuffer. */
#define BAND_BYTES ((gsize) 1024 * 1024)

struct _LanesGrabber
{
  char *display;
  LanesSize size;
  guint8 *copy;

  LanesX11 *x11;
  LanesScaler *scaler;
  xcb_damage_damage_t damage;
  guint8 damage_event;
  xcb_shm_seg_t segment;
  guint8 *band;

  LanesSize screen_size;
  gboolean is_resized;
  LanesRect stale;   /* of the screen */
  LanesRect changed; /* of the copy, by the last update */
};

void
lanes_grabber_free (LanesGrabber *self)
{
  g_clear_pointer (&self->x11, lanes_x11_close);
  g_clear_pointer (&self->scaler, lanes_scaler_free);
  if (self->band != MAP_FAILED)
    munmap (self->band, BAND_BYTES);
  g_free (self->copy);
  g_free (self->display);
  g_free (self);
}

static gboolean
share_band (LanesGrabber *self)
{
  xcb_connection_t *connection = self->x11->connection;
  g_autofree xcb_generic_error_t *failure = NULL;
  int fd = memfd_create ("lanes-band", MFD_CLOEXEC);

  if (fd < 0)
    return FALSE;
  if (ftruncate (fd, BAND_BYTES) == 0)
    self->band = mmap (NULL, BAND_BYTES, PROT_READ, MAP_SHARED, fd, 0);

  /* This takes the descriptor. */
  self->segment = xcb_generate_id (connection);
  failure = xcb_request_check (connection,
                               xcb_shm_attach_fd_checked (connection, self->segment, fd, FALSE));
  return failure == NULL && self->band != MAP_FAILED;
}

static gboolean
follow_damage (LanesGrabber *self)
{
  xcb_connection_t *connection = self->x11->connection;
  g_autofree xcb_damage_query_version_reply_t *version = xcb_damage_query_version_reply (
      connection, xcb_damage_query_version (connection, 1, 1), NULL);

  if (version == NULL)
    return FALSE;
  self->damage_event =
      xcb_get_extension_data (connection, &xcb_damage_id)->first_event + XCB_DAMAGE_NOTIFY;
  self->damage = xcb_generate_id (connection);
  xcb_damage_create (connection, self->damage, self->x11->root,
                     XCB_DAMAGE_REPORT_LEVEL_BOUNDING_BOX);
  return TRUE;
}

static gboolean
set_up (gpointer data, GError **error)
{
  LanesGrabber *self = data;
  const xcb_screen_t *screen;

  if (!(self->x11 = lanes_x11_open (self->display, error)))
    return FALSE;

  screen = xcb_setup_roots_iterator (xcb_get_setup (self->x11->connection)).data;
  self->stale = (LanesRect){ 0, 0, screen->width_in_pixels, screen->height_in_pixels };
  self->screen_size = (LanesSize){ self->stale.width, self->stale.height };
  self->scaler = lanes_scaler_new (self->screen_size, self->size);
  xcb_change_window_attributes (self->x11->connection, self->x11->root, XCB_CW_EVENT_MASK,
                                &(guint32){ XCB_EVENT_MASK_STRUCTURE_NOTIFY });
  return (screen->root_depth == 24 && share_band (self) && follow_damage (self)) ||
         lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                     _ ("The lane’s X server cannot give a thumbnail."));
}

LanesGrabber *
lanes_grabber_new (const char *display, LanesSize size, GError **error)
{
  g_autoptr (LanesGrabber) self = g_new0 (LanesGrabber, 1);

  self->display = g_strdup (display);
  self->size = size;
  self->copy = g_malloc0_n ((gsize) size.width * size.height, LANES_PIXEL_SIZE);
  self->band = MAP_FAILED;
  return lanes_await_thread (set_up, self, error) ? g_steal_pointer (&self) : NULL;
}

static void
note_damage (LanesGrabber *self, const xcb_damage_notify_event_t *event)
{
  LanesRect area = { event->area.x, event->area.y, event->area.width, event->area.height };

  self->stale = lanes_rect_unite (&self->stale, &area);
}

static void
note_size (LanesGrabber *self, const xcb_configure_notify_event_t *event)
{
  self->is_resized |=
      !lanes_size_equal (self->screen_size, (LanesSize){ event->width, event->height });
}

static void
take_events (LanesGrabber *self)
{
  for (;;)
    {
      g_autofree xcb_generic_event_t *event = xcb_poll_for_event (self->x11->connection);

      if (event == NULL)
        return;
      if (event->response_type == self->damage_event)
        note_damage (self, (xcb_damage_notify_event_t *) event);
      else if (event->response_type == XCB_CONFIGURE_NOTIFY)
        note_size (self, (xcb_configure_notify_event_t *) event);
    }
}

gboolean
lanes_grabber_wait (LanesGrabber *self, GCancellable *cancellable)
{
  return self->stale.width > 0 ||
         lanes_wait_for_fd (xcb_get_file_descriptor (self->x11->connection), G_IO_IN, cancellable,
                            NULL);
}

static gboolean
copy_band (LanesGrabber *self, const LanesRect *part)
{
  xcb_connection_t *connection = self->x11->connection;
  LanesRect needed = lanes_scaler_find_needed (self->scaler, part);
  LanesPixels band = lanes_pixels_view (self->band, needed.width, needed.height);
  gsize stride = self->size.width * LANES_PIXEL_SIZE;
  g_autofree xcb_shm_get_image_reply_t *reply = xcb_shm_get_image_reply (
      connection,
      xcb_shm_get_image (connection, self->x11->root, (gint16) needed.x, (gint16) needed.y,
                         needed.width, needed.height, G_MAXUINT32, XCB_IMAGE_FORMAT_Z_PIXMAP,
                         self->segment, 0),
      NULL);

  if (reply == NULL || band.stride * band.height > BAND_BYTES)
    return FALSE;
  lanes_scaler_run (self->scaler, &band, part,
                    self->copy + part->y * stride + part->x * LANES_PIXEL_SIZE, stride);
  return TRUE;
}

/* The server reports damage only where it leaves the box that it has reported since the last
 * subtraction. Each report that arrives after that one stays stale for the next update, so nothing
 * inside its box is missed. */
static gboolean
update (gpointer data, GError **error)
{
  LanesGrabber *self = data;
  const LanesRect *changed = &self->changed;
  LanesRect needed;
  int rows_per_band;

  take_events (self);
  self->changed = lanes_scaler_find_affected (self->scaler, &self->stale);
  self->stale = (LanesRect){ 0 };
  xcb_damage_subtract (self->x11->connection, self->damage, XCB_NONE, XCB_NONE);
  if (changed->width == 0)
    return xcb_flush (self->x11->connection) > 0;

  needed =
      lanes_scaler_find_needed (self->scaler, &(LanesRect){ changed->x, 0, changed->width, 1 });
  rows_per_band = MAX (1, BAND_BYTES / (needed.width * LANES_PIXEL_SIZE * (needed.height + 1)));
  for (int top = 0; top < changed->height; top += rows_per_band)
    if (!copy_band (self, &(LanesRect){ changed->x, changed->y + top, changed->width,
                                        MIN (rows_per_band, changed->height - top) }))
      return FALSE;

  take_events (self);
  return TRUE;
}

gboolean
lanes_grabber_update (LanesGrabber *self, LanesRect *changed)
{
  gboolean is_done = lanes_await_thread (update, self, NULL);

  *changed = self->changed;
  return is_done && !self->is_resized;
}

LanesPixels
lanes_grabber_get_pixels (LanesGrabber *self)
{
  return lanes_pixels_view (self->copy, self->size.width, self->size.height);
}
