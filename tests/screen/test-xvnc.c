#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-process.h"
#include "lanes-stream.h"
#include "lanes-test.h"
#include "pictures.h"

#include <xcb/xcb.h>
#include <xkbcommon/xkbcommon-keysyms.h>

#define WIDTH 1280
#define HEIGHT 800

/* A real server, with one window over all of it that draws and takes input. */
typedef struct
{
  GSubprocess *server;
  char *socket;
  char *display;
  xcb_connection_t *x;
  xcb_window_t window;
  xcb_gcontext_t gc;
  LanesScreen *screen;
  guint damages;
  guint replacements;
  guint disconnections;
} Desktop;

static void
count (guint *counter)
{
  ++*counter;
}

static void
round_trip (Desktop *self)
{
  free (xcb_get_input_focus_reply (self->x, xcb_get_input_focus (self->x), NULL));
}

static void
fill (Desktop *self, LanesRect rect, guint32 colour)
{
  xcb_change_gc (self->x, self->gc, XCB_GC_FOREGROUND, &colour);
  xcb_poly_fill_rectangle (self->x, self->window, self->gc, 1,
                           &(xcb_rectangle_t){ rect.x, rect.y, rect.width, rect.height });
  round_trip (self);
}

static void
start_server (Desktop *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GInputStream) output = NULL;
  g_autoptr (GString) number = NULL;

  self->server = g_subprocess_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, &error, "setpriv",
      "--pdeathsig", "TERM", "Xtigervnc", "-displayfd", "1", "-geometry", "1280x800", "-depth",
      "24", "-rfbport", "-1", "-rfbunixpath", self->socket, "-SecurityTypes", "None", "-nolisten",
      "tcp", "-extension", "GLX", "-r", NULL);
  g_assert_no_error (error);

  output = g_buffered_input_stream_new (g_subprocess_get_stdout_pipe (self->server));
  number = lanes_stream_read_line (G_BUFFERED_INPUT_STREAM (output), 16, NULL, NULL);
  g_assert_nonnull (number);
  self->display = g_strconcat (":", number->str, NULL);
}

static Desktop *
desktop_new (void)
{
  Desktop *self = g_new0 (Desktop, 1);
  guint32 values[] = { 0x204060, XCB_EVENT_MASK_KEY_PRESS | XCB_EVENT_MASK_KEY_RELEASE |
                                     XCB_EVENT_MASK_BUTTON_PRESS | XCB_EVENT_MASK_BUTTON_RELEASE };

  self->socket = lanes_test_path ("vnc");
  start_server (self);
  self->x = xcb_connect (self->display, NULL);
  g_assert_false (xcb_connection_has_error (self->x));

  self->window = xcb_generate_id (self->x);
  self->gc = xcb_generate_id (self->x);
  xcb_create_window (self->x, 0, self->window,
                     xcb_setup_roots_iterator (xcb_get_setup (self->x)).data->root, 0, 0, WIDTH,
                     HEIGHT, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, 0,
                     XCB_CW_BACK_PIXEL | XCB_CW_EVENT_MASK, values);
  xcb_create_gc (self->x, self->gc, self->window, 0, NULL);
  xcb_map_window (self->x, self->window);
  round_trip (self);

  self->screen = lanes_screen_new ();
  g_signal_connect_swapped (self->screen, "damaged", G_CALLBACK (count), &self->damages);
  g_signal_connect_swapped (self->screen, "replaced", G_CALLBACK (count), &self->replacements);
  g_signal_connect_swapped (self->screen, "disconnected", G_CALLBACK (count),
                            &self->disconnections);
  connect_screen (self->screen, self->socket);
  return self;
}

static void
desktop_free (Desktop *self)
{
  lanes_screen_disconnect (self->screen);
  g_object_unref (self->screen);
  xcb_disconnect (self->x);
  lanes_process_end (self->server);
  g_object_unref (self->server);
  g_free (self->socket);
  g_free (self->display);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Desktop, desktop_free)

/* What a viewer sees, without asking for a frame. */
static guint32
peek (Desktop *self, int x, int y)
{
  guint32 pixel;

  g_assert_cmpint (pread (lanes_screen_get_frame (self->screen)->fd, &pixel, 4,
                          ((off_t) y * lanes_screen_get_width (self->screen) + x) * 4),
                   ==, 4);
  return GUINT32_FROM_LE (pixel) & 0xffffff;
}

/* What the window has got: keys as +code or -code, and buttons as +n@x,y. */
static char *
take_events (Desktop *self)
{
  GString *events = g_string_new (NULL);
  xcb_generic_event_t *event;

  round_trip (self);
  for (; (event = xcb_poll_for_event (self->x)) != NULL; free (event))
    {
      const xcb_button_press_event_t *input = (void *) event;

      if (event->response_type == XCB_KEY_PRESS || event->response_type == XCB_KEY_RELEASE)
        g_string_append_printf (events, "%c%d ", event->response_type == XCB_KEY_PRESS ? '+' : '-',
                                input->detail);
      if (event->response_type == XCB_BUTTON_PRESS || event->response_type == XCB_BUTTON_RELEASE)
        g_string_append_printf (events, "%c%d@%d,%d ",
                                event->response_type == XCB_BUTTON_PRESS ? '+' : '-', input->detail,
                                input->root_x, input->root_y);
    }

  return g_string_free (events, FALSE);
}

static void
expect_events (Desktop *self, const char *expected)
{
  g_autofree char *events = NULL;

  g_assert_true (lanes_screen_sync (self->screen, NULL, NULL));
  events = take_events (self);
  g_assert_cmpstr (events, ==, expected);
}

static void
test_capture_is_fresh (void)
{
  g_autoptr (Desktop) desktop = desktop_new ();

  g_assert_cmphex (peek (desktop, WIDTH - 1, HEIGHT - 1), ==, 0x204060);

  for (guint32 round = 1; round <= 40; round++)
    {
      g_autoptr (GdkPixbuf) picture = NULL;
      int size = round % 2 ? HEIGHT : 1;

      lanes_screen_set_frame_rate (desktop->screen, round > 20 ? 60 : 0);
      fill (desktop, (LanesRect){ 0, 0, size, size }, round * 0x030201);
      picture = capture_screen (desktop->screen);
      g_assert_cmphex (get_pixel (picture, 0, 0), ==, round * 0x030201);
      g_assert_cmphex (get_pixel (picture, size - 1, size - 1), ==, round * 0x030201);
    }
}

static void
test_region (void)
{
  g_autoptr (Desktop) desktop = desktop_new ();
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GdkPixbuf) picture = NULL;
  g_autoptr (GError) error = NULL;

  fill (desktop, (LanesRect){ 100, 200, 50, 50 }, 0xff0000);
  bytes = lanes_screen_capture (desktop->screen, &(LanesRect){ 100, 200, 100, 50 }, 2, 1,
                                LANES_PICTURE_PNG, NULL, NULL);
  picture = decode_picture (bytes);
  g_assert_cmphex (get_pixel (picture, 0, 0), ==, 0xff0000);
  g_assert_cmphex (get_pixel (picture, 1, 0), ==, 0x204060);

  g_assert_null (lanes_screen_capture (desktop->screen, &(LanesRect){ 1, 0, G_MAXINT, 1 }, 2, 1,
                                       LANES_PICTURE_PNG, NULL, &error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_INVALID);
}

static void
test_frames_on_demand (void)
{
  g_autoptr (Desktop) desktop = desktop_new ();
  g_autoptr (LanesScreen) witness = lanes_screen_new ();

  /* Once another client has been sent the change, this one could have been. */
  fill (desktop, (LanesRect){ 10, 10, 10, 10 }, 0x00ff00);
  connect_screen (witness, desktop->socket);
  g_assert_true (lanes_screen_sync (desktop->screen, NULL, NULL));
  g_assert_cmphex (peek (desktop, 10, 10), ==, 0x204060);

  lanes_screen_set_frame_rate (desktop->screen, 30);
  lanes_test_wait_until (desktop->damages > 0 && peek (desktop, 10, 10) == 0x00ff00);
  fill (desktop, (LanesRect){ 10, 10, 10, 10 }, 0x0000ff);
  lanes_test_wait_until (peek (desktop, 10, 10) == 0x0000ff);

  g_assert_cmpint (ftruncate (lanes_screen_get_frame (desktop->screen)->fd, 0), ==, -1);
}

static void
test_input_is_in_order (void)
{
  g_autoptr (Desktop) desktop = desktop_new ();
  g_autoptr (GString) expected = g_string_new (NULL);

  for (int i = 0; i < 1000; i++)
    {
      lanes_screen_send_pointer (desktop->screen, (LanesPoint){ i, 0 }, 1);
      lanes_screen_send_pointer (desktop->screen, (LanesPoint){ i, 0 }, 0);
      lanes_screen_send_key (desktop->screen, XKB_KEY_a, TRUE);
      lanes_screen_send_key (desktop->screen, XKB_KEY_a, FALSE);
      g_string_append_printf (expected, "+1@%d,0 -1@%d,0 +38 -38 ", i, i);
    }

  expect_events (desktop, expected->str);
}

static void
test_release_all (void)
{
  g_autoptr (Desktop) desktop = desktop_new ();

  lanes_screen_send_key (desktop->screen, XKB_KEY_Alt_L, TRUE);
  lanes_screen_send_key (desktop->screen, XKB_KEY_Shift_L, TRUE);
  lanes_screen_send_pointer (desktop->screen, (LanesPoint){ 5000, -3 }, 1 << 2);
  lanes_screen_release_all (desktop->screen);
  lanes_screen_release_all (desktop->screen);
  expect_events (desktop, "+64 +50 +3@1279,0 -3@1279,0 -50 -64 ");
}

static void
note_text (GObject *screen, const char *text)
{
  Desktop *desktop = g_object_get_data (screen, "desktop");
  g_autofree char *events = take_events (desktop);

  g_string_append_printf (g_object_get_data (screen, "log"), "%s%s ", events, text);
}

static void
test_foreign_keys (void)
{
  static const guint32 keys[] = { XKB_KEY_a, XKB_KEY_Cyrillic_ZHE, XKB_KEY_less, XKB_KEY_eacute };
  g_autoptr (Desktop) desktop = desktop_new ();
  g_autoptr (GString) log = g_string_new (NULL);

  g_object_set_data (G_OBJECT (desktop->screen), "desktop", desktop);
  g_object_set_data (G_OBJECT (desktop->screen), "log", log);
  lanes_screen_set_typist (desktop->screen, &(LanesTypist){ note_text },
                           G_OBJECT (desktop->screen));
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    {
      lanes_screen_send_key (desktop->screen, keys[i], TRUE);
      lanes_screen_send_key (desktop->screen, keys[i], FALSE);
    }

  expect_events (desktop, "");
  g_assert_cmpstr (log->str, ==, "+38 -38 Ж +50 +59 -50 -59 é ");
}

static void
test_frozen (void)
{
  g_autoptr (Desktop) desktop = desktop_new ();
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, 100);
  g_autofree char *events = NULL;

  lanes_screen_set_frozen (desktop->screen, TRUE);
  lanes_screen_send_key (desktop->screen, XKB_KEY_Control_L, TRUE);
  g_assert_false (lanes_screen_sync (desktop->screen, deadline, NULL));
  events = take_events (desktop);
  g_assert_cmpstr (events, ==, "");

  lanes_screen_set_frozen (desktop->screen, FALSE);
  expect_events (desktop, "+37 ");
}

static LANES_SUSPENDS void
hold_input (gpointer screen)
{
  lanes_screen_hold_input (screen, TRUE);
}

/* Whoever waits for a sync goes on to type. */
static void
test_held_during_sync (void)
{
  g_autoptr (Desktop) desktop = desktop_new ();
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, 500);

  lanes_screen_send_key (desktop->screen, XKB_KEY_Control_L, TRUE);
  lanes_fiber_spawn (hold_input, desktop->screen, NULL);
  g_assert_false (lanes_screen_sync (desktop->screen, deadline, NULL));
  g_assert_true (lanes_screen_refresh (desktop->screen, NULL, NULL));

  lanes_screen_hold_input (desktop->screen, FALSE);
  expect_events (desktop, "+37 ");
}

typedef struct
{
  Desktop *desktop;
  guint steps;
} Animation;

/* A page that is drawn in ten steps, beside a spinner that never stops. */
static gboolean
animate (gpointer data)
{
  Animation *self = data;

  if (++self->steps <= 10)
    fill (self->desktop, (LanesRect){ 0, 0, 400, 400 }, self->steps);
  fill (self->desktop, (LanesRect){ 900 + (int) self->steps % 3 * 10, 100, 20, 20 }, self->steps);
  return G_SOURCE_CONTINUE;
}

static void
test_stillness (void)
{
  g_autoptr (Desktop) desktop = desktop_new ();
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, 60000);
  Animation animation = { desktop };
  guint timer = g_timeout_add (80, animate, &animation);

  g_assert_true (
      lanes_screen_wait_until_still (desktop->screen, 500, 120000, NULL, deadline, NULL));
  g_assert_cmphex (peek (desktop, 399, 399), ==, 10);
  g_source_remove (timer);
}

static void
test_resize (void)
{
  g_autoptr (Desktop) desktop = desktop_new ();
  g_autofree char *output = lanes_process_run (
      NULL, (const char *[]){ "xrandr", "--display", desktop->display, "-s", "800x600", NULL },
      NULL, NULL);

  g_assert_nonnull (output);
  lanes_screen_set_frame_rate (desktop->screen, 10);
  lanes_test_wait_until (desktop->replacements == 2);
  g_assert_cmpuint (lanes_screen_get_width (desktop->screen), ==, 800);
  g_assert_cmphex (peek (desktop, 799, 599), ==, 0x204060);
}

/* A red square whose tip is at 3, 5. */
static void
show_cursor (Desktop *self, int side)
{
  xcb_pixmap_t bits = xcb_generate_id (self->x);
  xcb_gcontext_t gc = xcb_generate_id (self->x);
  xcb_cursor_t cursor = xcb_generate_id (self->x);

  xcb_create_pixmap (self->x, 1, bits, self->window, side, side);
  xcb_create_gc (self->x, gc, bits, XCB_GC_FOREGROUND, &(guint32){ 1 });
  xcb_poly_fill_rectangle (self->x, bits, gc, 1, &(xcb_rectangle_t){ 0, 0, side, side });
  xcb_create_cursor (self->x, cursor, bits, bits, 0xffff, 0, 0, 0, 0, 0, 3, 5);
  xcb_change_window_attributes (self->x, self->window, XCB_CW_CURSOR, &cursor);
  round_trip (self);
}

static void
test_cursor (void)
{
  g_autoptr (Desktop) desktop = desktop_new ();
  const LanesCursor *cursor = lanes_screen_get_cursor (desktop->screen);

  lanes_screen_set_frame_rate (desktop->screen, 30);
  lanes_screen_send_pointer (desktop->screen, (LanesPoint){ 100, 100 }, 0);
  g_assert_true (lanes_screen_sync (desktop->screen, NULL, NULL));
  show_cursor (desktop, 20);
  lanes_test_wait_until (cursor->width == 20);
  g_assert_cmpuint (cursor->height, ==, 20);
  g_assert_cmpuint (cursor->hot_x, ==, 3);
  g_assert_cmpuint (cursor->hot_y, ==, 5);
  g_assert_cmphex (cursor->pixels[20 * 20 - 1], ==, 0xffff0000);

  show_cursor (desktop, LANES_CURSOR_MAX_SIDE + 1);
  lanes_test_wait_until (cursor->width == 0);
  g_assert_true (lanes_screen_refresh (desktop->screen, NULL, NULL));
}

static void
test_server_dies (void)
{
  g_autoptr (Desktop) desktop = desktop_new ();
  g_autoptr (GError) error = NULL;

  connect_screen (desktop->screen, desktop->socket);
  g_assert_cmpuint (desktop->replacements, ==, 2);

  lanes_process_end (desktop->server);
  lanes_test_wait_until (desktop->disconnections == 1);
  g_assert_cmphex (peek (desktop, 10, 10), ==, 0x204060);
  g_assert_null (
      lanes_screen_capture (desktop->screen, NULL, 10, 10, LANES_PICTURE_PNG, NULL, &error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_UNAVAILABLE);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/screen/xvnc/capture-is-never-stale", test_capture_is_fresh);
  lanes_test_add ("/screen/xvnc/region-must-be-inside", test_region);
  lanes_test_add ("/screen/xvnc/frames-come-only-on-demand", test_frames_on_demand);
  lanes_test_add ("/screen/xvnc/flood-of-input-arrives-in-order", test_input_is_in_order);
  lanes_test_add ("/screen/xvnc/all-that-is-held-is-released", test_release_all);
  lanes_test_add ("/screen/xvnc/foreign-keys-go-to-the-typist", test_foreign_keys);
  lanes_test_add ("/screen/xvnc/frozen-lane-gets-nothing", test_frozen);
  lanes_test_add ("/screen/xvnc/a-sync-waits-for-input-that-is-held-meanwhile",
                  test_held_during_sync);
  lanes_test_add ("/screen/xvnc/spinner-is-still-and-drawing-is-not", test_stillness);
  lanes_test_add ("/screen/xvnc/resized-frame-is-whole", test_resize);
  lanes_test_add ("/screen/xvnc/cursor-has-its-shape-unless-too-large", test_cursor);
  lanes_test_add ("/screen/xvnc/pixels-outlive-the-server", test_server_dies);
  return lanes_test_run ();
}
