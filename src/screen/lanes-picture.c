#include "lanes-picture.h"

#include <libdeflate.h>
#include <math.h>
#include <stdio.h>

#include <jpeglib.h>

#define JPEG_QUALITY 85
#define PNG_LEVEL 1
#define PNG_FILTER_NONE 0
#define PNG_FILTER_UP 2
#define PNG_CHUNK_OVERHEAD 12

/* Weights add up to this, so that a weighted sum of bytes fits 16 bits. */
#define UNIT 256

/* Along one axis: for each new pixel, the run of old ones that it is made of. */
typedef struct
{
  guint *first;
  guint16 *weights;
  guint taps;
} Filter;

static void
filter_clear (Filter *self)
{
  g_free (self->first);
  g_free (self->weights);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Filter, filter_clear)

static Filter
filter_make (guint from, guint to)
{
  double step = (double) from / to;
  double span = MAX (step, 1);
  guint taps = MIN (from, (guint) ceil (span) + (from % to != 0));
  Filter self = { g_new (guint, to), g_new (guint16, (gsize) to * taps), taps };

  for (guint i = 0; i < to; i++)
    {
      double start = CLAMP ((i + 0.5) * step - span / 2, 0, from - span);
      long given = 0;

      self.first[i] = MIN ((guint) start, from - taps);
      for (guint tap = 0; tap < taps; tap++)
        {
          long due = lround (UNIT * CLAMP ((self.first[i] + tap + 1 - start) / span, 0, 1));

          self.weights[i * taps + tap] = due - given;
          given = due;
        }
    }

  return self;
}

static void
blend_rows (const LanesPixels *source, const Filter *filter, guint y, guint16 *restrict sums)
{
  gsize size = (gsize) source->width * 4;

  memset (sums, 0, size * sizeof *sums);
  for (guint tap = 0; tap < filter->taps; tap++)
    {
      const guint8 *restrict row = source->data + (filter->first[y] + tap) * source->stride;
      guint16 weight = filter->weights[y * filter->taps + tap];

      for (gsize i = 0; i < size; i++)
        sums[i] += row[i] * weight;
    }
}

static void
blend_columns (const guint16 *restrict sums,
               const Filter *filter,
               guint width,
               guint8 *restrict row)
{
  for (gsize x = 0; x < width; x++)
    {
      const guint16 *pixel = sums + (gsize) filter->first[x] * 4;
      guint32 total[4] = { 0 };

      for (guint tap = 0; tap < filter->taps; tap++, pixel += 4)
        for (int channel = 0; channel < 4; channel++)
          total[channel] += (guint32) pixel[channel] * filter->weights[x * filter->taps + tap];

      for (int channel = 0; channel < 4; channel++)
        row[x * 4 + channel] = (total[channel] + UNIT * UNIT / 2) / (UNIT * UNIT);
    }
}

guint8 *
lanes_picture_scale (const LanesPixels *source, guint width, guint height)
{
  g_auto (Filter) across = filter_make (source->width, width);
  g_auto (Filter) down = filter_make (source->height, height);
  g_autofree guint16 *sums = g_new (guint16, (gsize) source->width * 4);
  guint8 *scaled = g_malloc_n ((gsize) width * height, 4);

  for (guint y = 0; y < height; y++)
    {
      blend_rows (source, &down, y, sums);
      blend_columns (sums, &across, width, scaled + (gsize) y * width * 4);
    }

  return scaled;
}

static void
put_uint32 (guint8 *at, guint32 value)
{
  value = GUINT32_TO_BE (value);
  memcpy (at, &value, sizeof value);
}

/* Frames the @size bytes that are already in their place in the chunk, and returns its end. */
static guint8 *
finish_chunk (guint8 *chunk, const char *type, gsize size)
{
  put_uint32 (chunk, size);
  memcpy (chunk + 4, type, 4);
  put_uint32 (chunk + 8 + size, libdeflate_crc32 (0, chunk + 4, size + 4));
  return chunk + size + PNG_CHUNK_OVERHEAD;
}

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
  guint repeats = 0;

  for (gsize x = 1; x < width; x++)
    repeats += memcmp (row + x * 4, row + x * 4 - 4, 4) == 0;

  return repeats > width / 4;
}

/* Glyphs compress best as they are, and photos as their difference from the row above. */
static guint8 *
filter_rows (const LanesPixels *pixels, gsize *size)
{
  gsize row_size = (gsize) pixels->width * 3;
  guint8 *rows = g_malloc_n (pixels->height, row_size + 1);
  g_autofree guint8 *packed = g_malloc0_n (2, row_size);

  for (gsize y = 0; y < pixels->height; y++)
    {
      const guint8 *from = pixels->data + y * pixels->stride;
      guint8 *current = packed + (y % 2) * row_size;
      const guint8 *above = packed + ((y + 1) % 2) * row_size;
      guint8 *restrict row = rows + y * (row_size + 1);
      guint8 mask = is_drawn (from, pixels->width) ? 0 : 0xff;

      *row++ = mask == 0 ? PNG_FILTER_NONE : PNG_FILTER_UP;
      pack_row (from, pixels->width, current);
      for (gsize i = 0; i < row_size; i++)
        row[i] = current[i] - (above[i] & mask);
    }

  *size = pixels->height * (row_size + 1);
  return rows;
}

static GBytes *
encode_png (const LanesPixels *pixels)
{
  static const guint8 signature[] = { 0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n' };
  guint8 header[13] = { [8] = 8 /* bits */, [9] = 2 /* RGB */ };
  struct libdeflate_compressor *compressor = libdeflate_alloc_compressor (PNG_LEVEL);
  gsize size;
  g_autofree guint8 *rows = filter_rows (pixels, &size);
  gsize bound = libdeflate_zlib_compress_bound (NULL, size);
  guint8 *png =
      g_malloc (sizeof signature + sizeof header + bound + (gsize) 3 * PNG_CHUNK_OVERHEAD);
  guint8 *end = mempcpy (png, signature, sizeof signature);

  if (compressor == NULL)
    g_error ("Out of memory");

  put_uint32 (header, pixels->width);
  put_uint32 (header + 4, pixels->height);
  memcpy (end + 8, header, sizeof header);
  end = finish_chunk (end, "IHDR", sizeof header);
  end =
      finish_chunk (end, "IDAT", libdeflate_zlib_compress (compressor, rows, size, end + 8, bound));
  end = finish_chunk (end, "IEND", 0);
  libdeflate_free_compressor (compressor);

  size = end - png;
  return g_bytes_new_take (g_realloc (png, size), size);
}

static GBytes *
encode_jpeg (const LanesPixels *pixels)
{
  struct jpeg_error_mgr errors;
  struct jpeg_compress_struct jpeg = { .err = jpeg_std_error (&errors) };
  unsigned char *data = NULL;
  unsigned long size = 0;

  jpeg_create_compress (&jpeg);
  jpeg_mem_dest (&jpeg, &data, &size);
  jpeg.image_width = pixels->width;
  jpeg.image_height = pixels->height;
  jpeg.input_components = 4;
  jpeg.in_color_space = JCS_EXT_BGRX;
  jpeg_set_defaults (&jpeg);
  jpeg_set_quality (&jpeg, JPEG_QUALITY, TRUE);

  jpeg_start_compress (&jpeg, TRUE);
  for (gsize y = 0; y < pixels->height; y++)
    jpeg_write_scanlines (&jpeg, &(JSAMPROW){ (JSAMPROW) pixels->data + y * pixels->stride }, 1);
  jpeg_finish_compress (&jpeg);
  jpeg_destroy_compress (&jpeg);

  return g_bytes_new_with_free_func (data, size, free, data);
}

GBytes *
lanes_picture_encode (const LanesPixels *source,
                      guint width,
                      guint height,
                      LanesPictureFormat format)
{
  g_autofree guint8 *scaled = NULL;
  LanesPixels pixels = *source;

  if (width != source->width || height != source->height)
    {
      scaled = lanes_picture_scale (source, width, height);
      pixels = (LanesPixels){ scaled, (gsize) width * 4, width, height };
    }

  return format == LANES_PICTURE_PNG ? encode_png (&pixels) : encode_jpeg (&pixels);
}
