#include "lanes-picture.h"

#include <math.h>
#include <stdio.h>

#include <jpeglib.h>

#define JPEG_QUALITY 85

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

/* Fills @scaled with @n_rows new rows, from the row @top. */
static void
scale_rows (const LanesPixels *source,
            const Filter *across,
            const Filter *down,
            guint width,
            guint top,
            guint n_rows,
            guint8 *scaled)
{
  g_autofree guint16 *sums = g_new (guint16, (gsize) source->width * 4);

  for (guint y = 0; y < n_rows; y++)
    {
      blend_rows (source, down, top + y, sums);
      blend_columns (sums, across, width, scaled + (gsize) y * width * 4);
    }
}

guint8 *
lanes_picture_scale (const LanesPixels *source, guint width, guint height)
{
  g_auto (Filter) across = filter_make (source->width, width);
  g_auto (Filter) down = filter_make (source->height, height);
  guint8 *scaled = g_malloc_n ((gsize) width * height, 4);

  scale_rows (source, &across, &down, width, 0, height, scaled);
  return scaled;
}

void
lanes_picture_update_png (LanesPng *png,
                          const LanesPixels *source,
                          guint width,
                          guint height,
                          const guint8 *changed)
{
  g_auto (Filter) across = filter_make (source->width, width);
  g_auto (Filter) down = filter_make (source->height, height);
  gboolean scales = width != source->width || height != source->height;
  g_autofree guint8 *scaled = scales ? g_malloc_n ((gsize) width * LANES_PNG_STRIP_ROWS, 4) : NULL;

  for (guint top = 0; top < height; top += LANES_PNG_STRIP_ROWS)
    {
      guint n_rows = MIN (LANES_PNG_STRIP_ROWS, height - top);
      guint first = down.first[top];
      LanesPixels rows = { source->data + first * source->stride, source->stride, width, n_rows };

      if (changed != NULL &&
          memchr (changed + first, TRUE, down.first[top + n_rows - 1] + down.taps - first) == NULL)
        continue;
      if (scales)
        {
          scale_rows (source, &across, &down, width, top, n_rows, scaled);
          rows = (LanesPixels){ scaled, (gsize) width * 4, width, n_rows };
        }
      lanes_png_set_strip (png, top, &rows);
    }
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

  if (format == LANES_PICTURE_PNG)
    {
      g_autoptr (LanesPng) png = lanes_png_new (width, height);

      lanes_picture_update_png (png, source, width, height, NULL);
      return lanes_png_write (png);
    }

  if (width != source->width || height != source->height)
    {
      scaled = lanes_picture_scale (source, width, height);
      pixels = (LanesPixels){ scaled, (gsize) width * 4, width, height };
    }

  return encode_jpeg (&pixels);
}
