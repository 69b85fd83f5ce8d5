#include "config.h"

#include "lanes-error.h"
#include "lanes-screen.h"
#include "lanes-stream.h"
#include "lanes-test.h"

#define GREETING                                                                                   \
  "RFB 003.008\n"                                                                                  \
  "\1\1"                                                                                           \
  "\0\0\0\0"
#define FORMAT_AND_NAME                                                                            \
  "\x20\x18\0\1\0\xff\0\xff\0\xff\x10\x08\0\0\0\0"                                                 \
  "\0\0\0\0"
#define SMALL_SCREEN GREETING "\0\x10\0\x10" FORMAT_AND_NAME
#define ONE_RECTANGLE "\0\0\0\1"
#define CASE(path, bytes)                                                                          \
  {                                                                                                \
    "/screen/bad-server/" path, bytes, sizeof bytes - 1                                            \
  }

typedef struct
{
  const char *path;
  const char *bytes;
  gsize size;
} Case;

static const Case cases[] = {
  CASE ("not-vnc", "HTTP/1.1 200 OK\r\n\r\n"),
  CASE ("huge-screen", GREETING "\xff\xff\xff\xff" FORMAT_AND_NAME),
  CASE ("empty-screen", GREETING "\0\0\0\0" FORMAT_AND_NAME),
  CASE ("rectangle-outside",
        SMALL_SCREEN ONE_RECTANGLE "\0\x0f\0\x0f\0\x10\0\x10"
                                   "\0\0\0\0"),
  CASE ("huge-resize",
        SMALL_SCREEN ONE_RECTANGLE "\0\0\0\0\x7f\xff\x7f\xff"
                                   "\xff\xff\xff\x21"),
#ifndef LANES_SANITIZED /* only the limit on its memory stops this one */
  CASE ("huge-cursor",
        SMALL_SCREEN ONE_RECTANGLE "\0\0\0\0\x40\0\x40\0"
                                   "\xff\xff\xff\x11"),
#endif
};

/* The server stays connected, so that only a refusal can end the call. */
static void
test_is_refused (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (LanesScreen) screen = lanes_screen_new ();
  g_autoptr (GError) error = NULL;
  int server;
  g_autoptr (GIOStream) stream = lanes_stream_new_pair (&server, NULL);

  g_assert_cmpint (write (server, test->bytes, test->size), ==, test->size);
  g_assert_false (lanes_screen_connect (screen, stream, NULL, &error));
  g_assert_cmpint (lanes_error_classify (error), !=, LANES_ERROR_TIMED_OUT);
  g_assert_false (lanes_screen_is_connected (screen));
  g_assert_null (lanes_screen_get_frame (screen));
  lanes_test_wait_until (g_io_stream_is_closed (stream));
  close (server);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    lanes_test_add_data (cases[i].path, &cases[i], test_is_refused);
  return lanes_test_run ();
}
