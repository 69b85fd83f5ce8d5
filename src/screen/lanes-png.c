#include "lanes-png.h"

#include <isa-l.h>

#define FILTER_NONE 0
#define FILTER_UP 2
#define ADLER_MODULUS 65521

/* Stored blocks, and the flush that ends a strip on a whole byte, add less than this. */
#define MAX_GROWTH(size) ((size) / 1000 + 1000)

typedef struct
{
  GByteArray *chunk;
  guint32 adler; /* of the rows before compression, and their size */
  gsize size;
} Strip;

struct _LanesPng
{
  guint width;
  guint height;
  guint n_strips;
  Strip strips[];
};

LanesPng *
lanes_png_new (guint width, guint height)
{
  guint n_strips = (height + LANES_PNG_STRIP_ROWS - 1) / LANES_PNG_STRIP_ROWS;
  LanesPng *self = g_malloc0 (sizeof *self + n_strips * sizeof (Strip));

  self->width = width;
  self->height = height;
  self->n_strips = n_strips;
  return self;
}

void
lanes_png_free (LanesPng *self)
{
  for (guint i = 0; i < self->n_strips; i++)
    g_clear_pointer (&self->strips[i].chunk, g_byte_array_unref);
  g_free (self);
}

static void
append_number (GByteArray *output, guint32 number)
{
  number = GUINT32_TO_BE (number);
  g_byte_array_append (output, (const guint8 *) &number, sizeof number);
}

static void
append_chunk (GByteArray *output, const char *type, const guint8 *data, gsize size)
{
  append_number (output, size);
  g_byte_array_append (output, (const guint8 *) type, 4);
  g_byte_array_append (output, data, size);
  append_number (output, crc32_gzip_refl (0, output->data + output->len - size - 4, size + 4));
}

/* Plain x86-64 has no shuffle of bytes, without which this is not vectorized. */
#ifdef __x86_64__
__attribute__ ((target_clones ("avx2", "default")))
#endif
static void
pack_row (const guint8 *restrict from, guint width, guint8 *restrict to)
{
  for (gsize x = 0; x < width; x++)
    {
      to[x * 3] = from[x * 4 + 2];
      to[x * 3 + 1] = from[x * 4 + 1];
      to[x * 3 + 2] = from[x * 4];
    }
}

/* Whether many pixels repeat their left neighbour, as in text and widgets and unlike in photos. */
static gboolean
is_drawn (const guint8 *row, guint width)
{
  const guint32 *pixels = (const guint32 *) row;
  guint repeats = 0;

  for (gsize x = 1; x < width; x++)
    repeats += pixels[x] == pixels[x - 1];
  return repeats > width / 4;
}

/* Glyphs compress best as they are, and photos as their difference from the row above. A strip's
 * first row must not depend on another strip. */
static guint8 *
filter_rows (const LanesPixels *pixels, gsize *size)
{
  gsize row_size = (gsize) pixels->width * 3 + 1;
  guint8 *rows = g_malloc_n (pixels->height, row_size);

  for (int y = 0; y < pixels->height; y++)
    {
      const guint8 *from = pixels->data + y * pixels->stride;

      rows[y * row_size] = y == 0 || is_drawn (from, pixels->width) ? FILTER_NONE : FILTER_UP;
      pack_row (from, pixels->width, rows + y * row_size + 1);
    }

  for (int y = pixels->height - 1; y > 0; y--)
    {
      guint8 *restrict row = rows + y * row_size;
      const guint8 *restrict above = row - row_size;

      if (row[0] == FILTER_UP)
        for (gsize i = 1; i < row_size; i++)
          row[i] -= above[i];
    }

  *size = pixels->height * row_size;
  return rows;
}

void
lanes_png_set_strip (LanesPng *self, guint top, const LanesPixels *rows)
{
  Strip *strip = &self->strips[top / LANES_PNG_STRIP_ROWS];
  g_autofree guint8 *filtered = filter_rows (rows, &strip->size);
  g_autofree guint8 *compressed = g_malloc (strip->size + MAX_GROWTH (strip->size));
  g_autofree guint8 *scratch = g_malloc (ISAL_DEF_LVL1_SMALL);
  g_autofree struct isal_zstream *stream = g_new (struct isal_zstream, 1);

  isal_deflate_stateless_init (stream);
  stream->level = 1;
  stream->level_buf = scratch;
  stream->level_buf_size = ISAL_DEF_LVL1_SMALL;
  stream->flush = FULL_FLUSH;
  stream->next_in = filtered;
  stream->avail_in = strip->size;
  stream->next_out = compressed;
  stream->avail_out = strip->size + MAX_GROWTH (strip->size);
  if (isal_deflate_stateless (stream) != COMP_OK)
    g_error ("A strip of a picture grew beyond its bound");

  g_clear_pointer (&strip->chunk, g_byte_array_unref);
  strip->chunk = g_byte_array_new ();
  append_chunk (strip->chunk, "IDAT", compressed, stream->total_out);
  strip->adler = isal_adler32 (1, filtered, strip->size);
}

/* The checksum of the bytes that had @adler, followed by @strip's. Each of its running sums began
 * at 1, where it should have begun at the sum so far. */
static guint32
continue_adler (guint32 adler, const Strip *strip)
{
  guint64 carried = (adler & 0xffff) + ADLER_MODULUS - 1;
  guint64 sum = (carried + (strip->adler & 0xffff)) % ADLER_MODULUS;
  guint64 sum_of_sums =
      ((adler >> 16) + (strip->adler >> 16) + carried * strip->size) % ADLER_MODULUS;

  return sum_of_sums << 16 | sum;
}

GBytes *
lanes_png_write (const LanesPng *self)
{
  static const guint8 signature[] = { 0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n' };
  static const guint8 eight_bit_rgb[] = { 8, 2, 0, 0, 0 };
  static const guint8 zlib_head[] = { 0x78, 0x01 };
  static const guint8 empty_last_block[] = { 0x03, 0x00 };
  GByteArray *file = g_byte_array_append (g_byte_array_new (), signature, sizeof signature);
  g_autoptr (GByteArray) head = g_byte_array_new ();
  g_autoptr (GByteArray) tail = g_byte_array_new ();
  guint32 adler = 1;

  append_number (head, self->width);
  append_number (head, self->height);
  g_byte_array_append (head, eight_bit_rgb, sizeof eight_bit_rgb);
  append_chunk (file, "IHDR", head->data, head->len);

  append_chunk (file, "IDAT", zlib_head, sizeof zlib_head);
  for (const Strip *strip = self->strips; strip < self->strips + self->n_strips; strip++)
    {
      g_byte_array_append (file, strip->chunk->data, strip->chunk->len);
      adler = continue_adler (adler, strip);
    }
  g_byte_array_append (tail, empty_last_block, sizeof empty_last_block);
  append_number (tail, adler);
  append_chunk (file, "IDAT", tail->data, tail->len);

  append_chunk (file, "IEND", signature, 0);
  return g_byte_array_free_to_bytes (file);
}
