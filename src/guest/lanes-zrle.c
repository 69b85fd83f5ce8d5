#include "lanes-zrle.h"

#define TILE_SIDE 64
#define TILE_RAW 0
#define TILE_SOLID 1
#define PIXEL_SIZE 3
#define FASTEST 1

GConverter *
lanes_zrle_new_stream (void)
{
  return G_CONVERTER (g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB, FASTEST));
}

static void
put_tile (GByteArray *tiles, const guint32 *corner, int stride, int width, int height)
{
  guint8 tile[1 + TILE_SIDE * TILE_SIDE * PIXEL_SIZE];
  guint8 *end = tile + 1;
  gboolean is_solid = TRUE;

  for (const guint32 *row = corner; row < corner + (gsize) height * stride; row += stride)
    for (int x = 0; x < width; x++, end += PIXEL_SIZE)
      {
        is_solid &= row[x] == *corner;
        memcpy (end, &row[x], PIXEL_SIZE);
      }

  tile[0] = is_solid ? TILE_SOLID : TILE_RAW;
  g_byte_array_append (tiles, tile, is_solid ? 1 + PIXEL_SIZE : end - tile);
}

void
lanes_zrle_put (GConverter *stream,
                GByteArray *output,
                const guint32 *pixels,
                int width,
                const LanesRect *box)
{
  g_autoptr (GByteArray) tiles = g_byte_array_new ();
  guint start = output->len + sizeof (guint32);
  gsize n_read, n_written = 0;
  guint32 length;

  for (int y = 0; y < box->height; y += TILE_SIDE)
    for (int x = 0; x < box->width; x += TILE_SIDE)
      put_tile (tiles, &pixels[(gsize) (box->y + y) * width + box->x + x], width,
                MIN (TILE_SIDE, box->width - x), MIN (TILE_SIDE, box->height - y));

  /* With more room than zlib can ever need, one call does it all. */
  g_byte_array_set_size (output, start + tiles->len + tiles->len / 8 + 1024);
  g_converter_convert (stream, tiles->data, tiles->len, output->data + start, output->len - start,
                       G_CONVERTER_FLUSH, &n_read, &n_written, NULL);
  g_byte_array_set_size (output, start + n_written);

  length = GUINT32_TO_BE (n_written);
  memcpy (output->data + start - sizeof length, &length, sizeof length);
}
