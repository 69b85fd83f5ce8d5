/* Measures an X display from one of its own clients. Each line printed is one figure.
 *
 *   probe click X Y COUNT     milliseconds for a click and a PNG of the screen, and the PNG's size
 *   probe key X Y COUNT       milliseconds from a key to a change of the pixel
 *   probe answer X Y COUNT    the same from a click on the pixel
 *   probe changes X Y SECONDS how often the pixel changes in a second
 *   probe ping WINDOW 0 COUNT milliseconds until the window's main loop answers
 */
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>
#include <xcb/shm.h>
#include <xcb/xtest.h>

#define REST_US 100000
#define PATIENCE_MS 10000
#define KEYCODE_A 38

static xcb_connection_t *display;
static xcb_screen_t *screen;

static double
now_ms (void)
{
  struct timespec time;

  clock_gettime (CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static void
fake (uint8_t type, uint8_t detail, int x, int y)
{
  xcb_test_fake_input (display, type, detail, XCB_CURRENT_TIME, screen->root, x, y, 0);
}

/* Level 1 without a filter is libpng's fastest setting that compresses. */
static size_t
encode (const uint8_t *pixels, int width, int height)
{
  png_structp png = png_create_write_struct (PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_infop info = png_create_info_struct (png);
  char *bytes;
  size_t size;
  FILE *file = open_memstream (&bytes, &size);

  png_init_io (png, file);
  png_set_compression_level (png, 1);
  png_set_filter (png, 0, PNG_FILTER_NONE);
  png_set_IHDR (png, info, width, height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, 0, 0);
  png_write_info (png, info);
  png_set_bgr (png);
  png_set_filler (png, 0, PNG_FILLER_AFTER);
  for (int y = 0; y < height; y++)
    png_write_row (png, pixels + (size_t) y * width * 4);
  png_write_end (png, NULL);
  png_destroy_write_struct (&png, &info);
  fclose (file);
  free (bytes);
  return size;
}

static void
click (int x, int y, int count)
{
  int width = screen->width_in_pixels, height = screen->height_in_pixels;
  int id = shmget (IPC_PRIVATE, (size_t) width * height * 4, 0600);
  const uint8_t *pixels = shmat (id, NULL, 0);
  xcb_shm_seg_t segment = xcb_generate_id (display);

  free (xcb_request_check (display, xcb_shm_attach_checked (display, segment, id, 0)));
  shmctl (id, IPC_RMID, NULL);
  for (; count > 0; count--, usleep (REST_US))
    {
      double began = now_ms ();
      void *reply;
      size_t size;

      fake (XCB_MOTION_NOTIFY, 0, x + count % 2, y);
      fake (XCB_BUTTON_PRESS, 1, 0, 0);
      fake (XCB_BUTTON_RELEASE, 1, 0, 0);
      reply =
          xcb_shm_get_image_reply (display,
                                   xcb_shm_get_image (display, screen->root, 0, 0, width, height,
                                                      ~0u, XCB_IMAGE_FORMAT_Z_PIXMAP, segment, 0),
                                   NULL);
      if (reply == NULL)
        exit (EXIT_FAILURE);
      free (reply);
      size = encode (pixels, width, height);
      printf ("%.3f %zu\n", now_ms () - began, size);
    }
}

static uint32_t
read_pixel (int x, int y)
{
  xcb_get_image_reply_t *reply = xcb_get_image_reply (
      display, xcb_get_image (display, XCB_IMAGE_FORMAT_Z_PIXMAP, screen->root, x, y, 1, 1, ~0u),
      NULL);
  uint32_t pixel;

  if (reply == NULL)
    exit (EXIT_FAILURE);
  memcpy (&pixel, xcb_get_image_data (reply), sizeof pixel);
  free (reply);
  return pixel;
}

static void
time_reaction (uint8_t press, uint8_t release, uint8_t detail, int x, int y, int count)
{
  /* The rest varies, so that no side falls into step with a frame clock. */
  for (; count > 0; count--, usleep (REST_US + count * 7919 % 17000))
    {
      uint32_t before = read_pixel (x, y);
      double began = now_ms ();

      fake (press, detail, 0, 0);
      fake (release, detail, 0, 0);
      for (; read_pixel (x, y) == before; usleep (500))
        if (now_ms () - began > PATIENCE_MS)
          exit (EXIT_FAILURE);
      printf ("%.3f\n", now_ms () - began);
    }
}

static void
key (int x, int y, int count)
{
  time_reaction (XCB_KEY_PRESS, XCB_KEY_RELEASE, KEYCODE_A, x, y, count);
}

static void
answer (int x, int y, int count)
{
  fake (XCB_MOTION_NOTIFY, 0, x, y);
  time_reaction (XCB_BUTTON_PRESS, XCB_BUTTON_RELEASE, 1, x, y, count);
}

static void
changes (int x, int y, int seconds)
{
  uint32_t last = read_pixel (x, y);
  int count = 0;

  for (double end = now_ms () + seconds * 1e3; now_ms () < end; usleep (20000))
    {
      uint32_t pixel = read_pixel (x, y);

      count += pixel != last;
      last = pixel;
    }
  printf ("%.3f\n", (double) count / seconds);
}

static xcb_atom_t
get_atom (const char *name)
{
  xcb_intern_atom_reply_t *reply =
      xcb_intern_atom_reply (display, xcb_intern_atom (display, 0, strlen (name), name), NULL);
  xcb_atom_t atom = reply->atom;

  free (reply);
  return atom;
}

static void
ping (int window, int unused, int count)
{
  uint32_t mask = XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY;
  xcb_client_message_event_t message = { .response_type = XCB_CLIENT_MESSAGE,
                                         .format = 32,
                                         .window = window,
                                         .type = get_atom ("WM_PROTOCOLS"),
                                         .data.data32 = { get_atom ("_NET_WM_PING"), 0, window } };

  xcb_change_window_attributes (display, screen->root, XCB_CW_EVENT_MASK, &mask);
  alarm (count);
  for (; count > 0; count--, usleep (5000))
    {
      double began = now_ms ();

      xcb_send_event (display, 0, window, XCB_EVENT_MASK_NO_EVENT, (const char *) &message);
      xcb_flush (display);
      for (int answered = 0; !answered;)
        {
          xcb_generic_event_t *event = xcb_wait_for_event (display);

          if (event == NULL)
            exit (EXIT_FAILURE);
          answered = (event->response_type & 0x7f) == XCB_CLIENT_MESSAGE;
          free (event);
        }
      printf ("%.3f\n", now_ms () - began);
    }
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (int x, int y, int count);
  } modes[] = { { "answer", answer },
                { "changes", changes },
                { "click", click },
                { "key", key },
                { "ping", ping } };

  display = xcb_connect (NULL, NULL);
  if (argc != 5 || xcb_connection_has_error (display))
    return EXIT_FAILURE;
  screen = xcb_setup_roots_iterator (xcb_get_setup (display)).data;

  for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
    if (strcmp (argv[1], modes[i].name) == 0)
      {
        modes[i].run (strtol (argv[2], NULL, 10), strtol (argv[3], NULL, 10),
                      strtol (argv[4], NULL, 10));
        return EXIT_SUCCESS;
      }
  return EXIT_FAILURE;
}
