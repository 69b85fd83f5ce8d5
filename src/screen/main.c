/* lanes-screen: speaks VNC to one lane and draws into memory that the daemon gives it.
 *
 * The server is hostile and libgvnc trusts it, so this process is confined before it reads a byte.
 * It decides nothing, and on any surprise it exits.
 */
#include "lanes-confinement.h"
#include "lanes-screen-protocol.h"

#include <errno.h>
#include <glib-unix.h>
#include <gvnc.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <xkbcommon/xkbcommon-keysyms.h>

/* QEMU rounds a fence's one pixel up to this many. */
#define CORNER_WIDTH 16

enum
{
  RFB_UPDATE_REQUEST = 3,
  RFB_KEY,
  RFB_POINTER,
};

typedef struct
{
  VncConnection *connection;
  gboolean is_far;
  gboolean is_qemu;
  int width;
  int height;
  guint32 *pixels;
  guint32 corner[CORNER_WIDTH];
  LanesReport update;
  guint update_source;
} Viewer;

static const VncPixelFormat pixel_format = {
  .bits_per_pixel = 32,
  .depth = 24,
  .byte_order = G_LITTLE_ENDIAN,
  .true_color_flag = 1,
  .red_max = 255,
  .green_max = 255,
  .blue_max = 255,
  .red_shift = 16,
  .green_shift = 8,
  .blue_shift = 0,
};

static void
send_packet (const void *packet, gsize size)
{
  if (TEMP_FAILURE_RETRY (send (LANES_SCREEN_COMMAND_FD, packet, size, MSG_NOSIGNAL)) < 0)
    _exit (EXIT_FAILURE);
}

static void
send_report (const LanesReport *report)
{
  send_packet (report, sizeof *report);
}

/* A shape that is too large, or whose tip is outside it, counts as none. */
static void
on_cursor (VncConnection *connection, VncCursor *shape)
{
  LanesCursorReport report = { .type = LANES_REPORT_CURSOR };
  LanesCursor *cursor = &report.cursor;

  if (shape != NULL)
    *cursor = (LanesCursor){ vnc_cursor_get_width (shape), vnc_cursor_get_height (shape),
                             vnc_cursor_get_hotx (shape), vnc_cursor_get_hoty (shape) };
  if (cursor->width > 0 && lanes_cursor_is_valid (cursor))
    memcpy (cursor->pixels, vnc_cursor_get_data (shape),
            sizeof (guint32) * cursor->width * cursor->height);
  else
    *cursor = (LanesCursor){ 0 };
  send_packet (&report, sizeof report);
}

static void
flush_update (Viewer *self)
{
  if (self->update_source == 0)
    return;

  g_clear_handle_id (&self->update_source, g_source_remove);
  send_report (&self->update);
  self->update.n_rects = 0;
}

static gboolean
on_input_drained (gpointer data)
{
  flush_update (data);
  return G_SOURCE_REMOVE;
}

/* Whether @rect is only what a fence left due, and brought nothing new. */
static gboolean
is_fence_echo (Viewer *self, const LanesRect *rect)
{
  gsize size = MIN (CORNER_WIDTH, self->width) * sizeof (guint32);
  gboolean same = memcmp (self->corner, self->pixels, size) == 0;

  memcpy (self->corner, self->pixels, size);
  return same && rect->y == 0 && rect->height == 1 && rect->x + rect->width <= CORNER_WIDTH;
}

static void
on_update (VncConnection *connection, int x, int y, int width, int height, Viewer *self)
{
  LanesRect rect = { x, y, width, height };

  if (self->update.n_rects == LANES_REPORT_MAX_RECTS)
    flush_update (self);
  if (width > 0 && height > 0 && !is_fence_echo (self, &rect))
    self->update.rects[self->update.n_rects++] = rect;
  if (self->update_source == 0)
    self->update_source = g_idle_add_full (G_PRIORITY_LOW, on_input_drained, self, NULL);
}

static void
draw_into (Viewer *self, int fd)
{
  VncBaseFramebuffer *framebuffer;
  int stride = self->width * 4;

  self->pixels =
      mmap (NULL, (gsize) stride * self->height, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (self->pixels == MAP_FAILED)
    _exit (EXIT_FAILURE);
  close (fd);

  framebuffer = vnc_base_framebuffer_new ((guint8 *) self->pixels, self->width, self->height,
                                          stride, &pixel_format, &pixel_format);
  vnc_connection_set_framebuffer (self->connection, VNC_FRAMEBUFFER (framebuffer));
  g_object_unref (framebuffer);
}

/* Libgvnc reads whatever has arrived each time that it is given a message. The answer to one fence
 * could so slip in behind the shield of the next, so messages to a far server go past it. */
static void
send_directly (const guint8 *message, gsize size)
{
  if (TEMP_FAILURE_RETRY (send (LANES_SCREEN_VNC_FD, message, size, MSG_NOSIGNAL)) != (gssize) size)
    _exit (EXIT_FAILURE);
}

#define SHORT(number) (guint8) ((number) >> 8), (guint8) (number)

static void
send_request (Viewer *self, gboolean incremental, int width, int height)
{
  const guint8 message[] = { RFB_UPDATE_REQUEST, incremental,   0, 0, 0, 0,
                             SHORT (width),      SHORT (height) };

  if (!self->is_far)
    vnc_connection_framebuffer_update_request (self->connection, incremental, 0, 0, width, height);
  else if (width > 0)
    send_directly (message, sizeof message);
}

static void
send_key (Viewer *self, gboolean down, guint32 keysym)
{
  const guint8 message[] = { RFB_KEY, down != 0, 0, 0, SHORT (keysym >> 16), SHORT (keysym) };

  if (self->is_far)
    send_directly (message, sizeof message);
  else
    vnc_connection_key_event (self->connection, down, keysym, 0);
}

static void
send_pointer (Viewer *self, guint buttons, int x, int y)
{
  const guint8 message[] = { RFB_POINTER, buttons, SHORT (x), SHORT (y) };

  if (self->is_far)
    send_directly (message, sizeof message);
  else
    vnc_connection_pointer_event (self->connection, buttons, x, y);
}

static void
send_fence (Viewer *self, int width, int height)
{
  /* QEMU looks at an idle screen only every few seconds, unless there is input. Both servers
   * drop the release of a key that is not down. */
  send_key (self, FALSE, XKB_KEY_Scroll_Lock);

  /* Empty requests shield the fence from libgvnc, which weakens the first request after a size
   * and repeats the last one when the cursor changes. */
  send_request (self, TRUE, 0, 0);
  send_request (self, FALSE, width, height);
  send_request (self, TRUE, 0, 0);
}

/* Blocks until the next order, and carries it out. */
static void
obey (Viewer *self)
{
  LanesOrder order;
  union
  {
    struct cmsghdr header;
    char space[CMSG_SPACE (sizeof (int))];
  } control = { 0 };
  struct iovec vector = { &order, sizeof order };
  struct msghdr message = {
    .msg_iov = &vector, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control
  };
  int fd;

  if (TEMP_FAILURE_RETRY (recvmsg (LANES_SCREEN_COMMAND_FD, &message, 0)) != sizeof order)
    _exit (EXIT_SUCCESS);

  switch (order.type)
    {
    case LANES_ORDER_DRAW_HERE:
      memcpy (&fd, CMSG_DATA (&control.header), sizeof fd);
      draw_into (self, fd);
      break;
    case LANES_ORDER_REQUEST:
      send_request (self, TRUE, self->width, self->height);
      break;
    case LANES_ORDER_FENCE:
      send_fence (self, 1, 1);
      break;
    case LANES_ORDER_FENCE_WHOLE:
      send_fence (self, self->width, self->height);
      break;
    case LANES_ORDER_POINTER:
      /* QEMU scales a point to its tablet and the guest scales it back, and both round down. That
       * always leaves it just short of the pixel. */
      send_pointer (self, order.buttons, order.point.x + self->is_qemu,
                    order.point.y + self->is_qemu);
      break;
    case LANES_ORDER_KEY:
      send_key (self, order.down, order.keysym);
      break;
    }
}

static gboolean
on_order (int fd, GIOCondition condition, gpointer data)
{
  obey (data);
  return G_SOURCE_CONTINUE;
}

/* Decoding goes on as soon as this returns, so it waits for the new memory. */
static void
resize (Viewer *self, int width, int height)
{
  LanesReport report = {
    .type = LANES_REPORT_SIZE,
    .is_qemu = g_str_has_prefix (vnc_connection_get_name (self->connection), "QEMU"),
    .n_rects = 1,
    .rects = { { 0, 0, width, height } },
  };

  self->is_qemu = report.is_qemu != 0;
  if (self->pixels != NULL)
    munmap (g_steal_pointer (&self->pixels), (gsize) self->width * self->height * 4);
  self->width = width;
  self->height = height;

  send_report (&report);
  while (self->pixels == NULL)
    obey (self);
}

static void
on_desktop_size (VncConnection *connection, int width, int height, Viewer *self)
{
  flush_update (self);

  if (width == self->width && height == self->height)
    send_report (&(LanesReport){ .type = LANES_REPORT_FENCE });
  else
    resize (self, width, height);
}

static void
on_initialized (VncConnection *connection, Viewer *self)
{
  /* All are lossless. Asking for the cursor's shape keeps it out of the picture. */
  gint32 encodings[] = {
    self->is_far ? VNC_CONNECTION_ENCODING_ZRLE : VNC_CONNECTION_ENCODING_HEXTILE,
    VNC_CONNECTION_ENCODING_RRE, /* which TigerVNC takes for areas of one color */
    VNC_CONNECTION_ENCODING_COPY_RECT,
    VNC_CONNECTION_ENCODING_RAW,
    VNC_CONNECTION_ENCODING_RICH_CURSOR,
    VNC_CONNECTION_ENCODING_LAST_RECT,
    VNC_CONNECTION_ENCODING_EXTENDED_DESKTOP_RESIZE,
  };

  vnc_connection_set_pixel_format (connection, &pixel_format);
  vnc_connection_set_encodings (connection, G_N_ELEMENTS (encodings), encodings);

  /* This is what libgvnc then repeats when the cursor changes. */
  if (self->is_far)
    vnc_connection_framebuffer_update_request (connection, TRUE, 0, 0, 0, 0);
  resize (self, vnc_connection_get_width (connection), vnc_connection_get_height (connection));
}

static void
on_choose_auth (VncConnection *connection)
{
  vnc_connection_set_auth_type (connection, VNC_CONNECTION_AUTH_NONE);
}

static void
on_ended (void)
{
  _exit (EXIT_SUCCESS);
}

int
main (int argc, char **argv)
{
  Viewer self = { .connection = vnc_connection_new (),
                  .is_far = g_strcmp0 (argv[1], LANES_SCREEN_COMPRESS) == 0,
                  .update.type = LANES_REPORT_UPDATE };

  g_unix_fd_add (LANES_SCREEN_COMMAND_FD, G_IO_IN | G_IO_HUP, on_order, &self);
  if (!lanes_confine ())
    return EXIT_FAILURE;

  g_signal_connect (self.connection, "vnc-auth-choose-type", G_CALLBACK (on_choose_auth), NULL);
  g_signal_connect (self.connection, "vnc-auth-credential", on_ended, NULL);
  g_signal_connect (self.connection, "vnc-initialized", G_CALLBACK (on_initialized), &self);
  g_signal_connect (self.connection, "vnc-desktop-resize", G_CALLBACK (on_desktop_size), &self);
  g_signal_connect (self.connection, "vnc-framebuffer-update", G_CALLBACK (on_update), &self);
  g_signal_connect (self.connection, "vnc-cursor-changed", G_CALLBACK (on_cursor), NULL);
  g_signal_connect (self.connection, "vnc-disconnected", on_ended, NULL);

  vnc_connection_set_shared (self.connection, TRUE);
  if (!vnc_connection_open_fd (self.connection, LANES_SCREEN_VNC_FD))
    return EXIT_FAILURE;

  for (;;)
    g_main_context_iteration (NULL, TRUE);
}
