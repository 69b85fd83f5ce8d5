#include "pictures.h"

#include "lanes-test.h"

GdkPixbuf *
decode_picture (GBytes *bytes)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_bytes (bytes);
  g_autoptr (GError) error = NULL;
  GdkPixbuf *picture = gdk_pixbuf_new_from_stream (stream, NULL, &error);

  g_assert_no_error (error);
  return picture;
}

guint32
get_pixel (GdkPixbuf *picture, int x, int y)
{
  const guint8 *pixel = gdk_pixbuf_read_pixels (picture) +
                        (gsize) y * gdk_pixbuf_get_rowstride (picture) + (gsize) x * 3;

  return pixel[0] << 16 | pixel[1] << 8 | pixel[2];
}

GdkPixbuf *
capture_screen (LanesScreen *screen)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes =
      lanes_screen_capture (screen, NULL, lanes_screen_get_width (screen),
                            lanes_screen_get_height (screen), LANES_PICTURE_PNG, NULL, &error);

  g_assert_no_error (error);
  return decode_picture (bytes);
}

void
connect_screen (LanesScreen *screen, const char *path)
{
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (path);
  g_autoptr (GSocketConnection) connection = NULL;
  g_autoptr (GError) error = NULL;

  lanes_test_wait_until ((connection = g_socket_client_connect (
                              client, G_SOCKET_CONNECTABLE (address), NULL, NULL)) != NULL);
  lanes_screen_connect (screen, G_IO_STREAM (connection), NULL, &error);
  g_assert_no_error (error);
}
