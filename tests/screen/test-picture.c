#include "pictures.h"

static GdkPixbuf *
round_trip (const guint32 *data,
            guint from_width,
            guint from_height,
            guint width,
            guint height,
            LanesPictureFormat format)
{
  LanesPixels pixels = { (const guint8 *) data, (gsize) from_width * 4, from_width, from_height };
  g_autoptr (GBytes) bytes = lanes_picture_encode (&pixels, width, height, format);
  GdkPixbuf *picture = decode_picture (bytes);

  g_assert_cmpint (gdk_pixbuf_get_width (picture), ==, width);
  g_assert_cmpint (gdk_pixbuf_get_height (picture), ==, height);
  return picture;
}

static void
test_png_is_exact (void)
{
  static guint32 noise[101 * 67];
  g_autoptr (GdkPixbuf) picture = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (noise); i++)
    noise[i] = i / 101 % 3 == 1 ? (guint32) i / 10 : (guint32) g_test_rand_int ();

  picture = round_trip (noise, 101, 67, 101, 67, LANES_PICTURE_PNG);
  for (int i = 0; i < 101 * 67; i++)
    g_assert_cmphex (get_pixel (picture, i % 101, i / 101), ==,
                     GUINT32_FROM_LE (noise[i]) & 0xffffff);
}

static void
test_scaling_averages (void)
{
  guint32 stripes[8 * 2];
  g_autoptr (GdkPixbuf) picture = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (stripes); i++)
    stripes[i] = GUINT32_TO_LE (i % 2 ? 0xfe0000 : 0x0000fe);

  picture = round_trip (stripes, 8, 2, 4, 1, LANES_PICTURE_PNG);
  for (int x = 0; x < 4; x++)
    g_assert_cmphex (get_pixel (picture, x, 0), ==, 0x7f007f);
}

static void
test_any_size_keeps_colour (void)
{
  static const guint sizes[] = { 1, 2, 3, 7, 30, 31, 59, 60, 61, 200 };
  guint32 flat[60 * 30];

  for (gsize i = 0; i < G_N_ELEMENTS (flat); i++)
    flat[i] = GUINT32_TO_LE (0xff8001);

  for (gsize w = 0; w < G_N_ELEMENTS (sizes); w++)
    for (gsize h = 0; h < G_N_ELEMENTS (sizes); h++)
      {
        g_autoptr (GdkPixbuf) picture =
            round_trip (flat, 60, 30, sizes[w], sizes[h], LANES_PICTURE_PNG);

        for (guint i = 0; i < sizes[w] * sizes[h]; i++)
          g_assert_cmphex (get_pixel (picture, i % sizes[w], i / sizes[w]), ==, 0xff8001);
      }
}

static void
test_jpeg (void)
{
  guint32 red = GUINT32_TO_LE (0xff0000);
  g_autoptr (GdkPixbuf) picture = round_trip (&red, 1, 1, 33, 17, LANES_PICTURE_JPEG);

  g_assert_cmphex (get_pixel (picture, 16, 8) & 0xf8f8f8, ==, 0xf80000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/screen/picture/png-is-exact", test_png_is_exact);
  g_test_add_func ("/screen/picture/scaling-averages", test_scaling_averages);
  g_test_add_func ("/screen/picture/any-size-keeps-colour", test_any_size_keeps_colour);
  g_test_add_func ("/screen/picture/jpeg-keeps-colour", test_jpeg);
  return g_test_run ();
}
