#include "pictures.h"

static GdkPixbuf *
round_trip (const guint32 *data,
            guint from_width,
            guint from_height,
            guint width,
            guint height,
            LanesPictureFormat format)
{
  LanesPixels pixels = { (const guint8 *) data, (gsize) from_width * 4, (int) from_width,
                         (int) from_height };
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

/* At any size, a PNG that is brought up to date is the one that would be made afresh. */
static void
test_updated_png_is_whole (void)
{
  static guint32 data[90 * 200];
  static const guint heights[] = { 200, 199, 97, 33, 32, 1, 333 };
  LanesPixels pixels = { (const guint8 *) data, sizeof (guint32) * 90, 90, 200 };

  for (gsize i = 0; i < G_N_ELEMENTS (heights); i++)
    {
      g_autoptr (LanesPng) png = lanes_png_new (90, heights[i]);

      lanes_picture_update_png (png, &pixels, 90, heights[i], NULL);
      for (guint y = 0; y < 200; y++)
        {
          guint8 changed[200] = { 0 };
          g_autoptr (GBytes) updated = NULL;
          g_autoptr (GBytes) fresh = NULL;

          for (guint x = 0; x < 90; x++)
            data[y * 90 + x] = g_test_rand_int ();
          changed[y] = TRUE;
          lanes_picture_update_png (png, &pixels, 90, heights[i], changed);
          updated = lanes_png_write (png);
          fresh = lanes_picture_encode (&pixels, 90, heights[i], LANES_PICTURE_PNG);
          g_assert_true (g_bytes_equal (updated, fresh));
        }
    }
}

/* Decoders forgive a wrong checksum that a strict one would not. Noise does not compress. */
static void
test_png_inflates_strictly (void)
{
  g_autofree guint32 *noise = g_new (guint32, 4096 * 70);
  LanesPixels pixels = { (const guint8 *) noise, sizeof (guint32) * 4096, 4096, 70 };
  g_autoptr (GConverter) zlib =
      G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB));
  g_autoptr (GByteArray) stream = g_byte_array_new ();
  g_autoptr (GBytes) png = NULL;
  const guint8 *file;
  gsize size, read, written;

  for (gsize i = 0; i < (gsize) 4096 * 70; i++)
    noise[i] = g_test_rand_int ();
  png = lanes_picture_encode (&pixels, 4096, 70, LANES_PICTURE_PNG);
  file = g_bytes_get_data (png, &size);

  for (gsize at = 8, length; at < size; at += length + 12)
    {
      length = file[at + 1] << 16 | file[at + 2] << 8 | file[at + 3];
      if (memcmp (file + at + 4, "IDAT", 4) == 0)
        g_byte_array_append (stream, file + at + 8, length);
    }
  g_assert_cmpint (g_converter_convert (zlib, stream->data, stream->len, noise, pixels.stride * 70,
                                        G_CONVERTER_INPUT_AT_END, &read, &written, NULL),
                   ==, G_CONVERTER_FINISHED);
  g_assert_cmpuint (read, ==, stream->len);
  g_assert_cmpuint (written, ==, (gsize) (4096 * 3 + 1) * 70);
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
  g_test_add_func ("/screen/picture/updated-png-is-whole", test_updated_png_is_whole);
  g_test_add_func ("/screen/picture/png-inflates-strictly", test_png_inflates_strictly);
  g_test_add_func ("/screen/picture/scaling-averages", test_scaling_averages);
  g_test_add_func ("/screen/picture/any-size-keeps-colour", test_any_size_keeps_colour);
  g_test_add_func ("/screen/picture/jpeg-keeps-colour", test_jpeg);
  return g_test_run ();
}
