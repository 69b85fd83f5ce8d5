#include "lanes-scaler.h"

#include <string.h>

/* Weights add up to this, so that a weighted sum of bytes fits 16 bits. */
#define WHOLE 256

#define OPAQUE GUINT32_TO_LE (0xff000000u)

/* A pixel's channels in 16 bits each, so that one multiplication weighs them all. */
typedef guint16 Channels __attribute__ ((vector_size (8), aligned (2), may_alias));
typedef guint8 Bytes __attribute__ ((vector_size (4)));

/* The old pixels under one new pixel. */
typedef struct
{
  int first;
  int count;
} Span;

typedef struct
{
  int from;
  int to;
  gsize longest;
  Span *spans;
  guint16 *weights; /* @longest for each span */
} Axis;

struct _LanesScaler
{
  Axis across;
  Axis down;
};

static int
round_down (int position, int from, int to)
{
  return (int) ((gint64) position * to / from);
}

static int
round_up (int position, int from, int to)
{
  return (int) (((gint64) position * to + from - 1) / from);
}

static Axis
make_axis (int from, int to)
{
  gsize longest = from / to + 2;
  Axis self = { from, to, longest, g_new (Span, to), g_new (guint16, longest * to) };

  for (int position = 0; position < to; position++)
    {
      Span *span = &self.spans[position];
      int given = 0;

      span->first = round_down (position, to, from);
      span->count = round_up (position + 1, to, from) - span->first;
      for (int i = 0; i < span->count; i++)
        {
          gint64 covered = (gint64) (span->first + i + 1) * to - (gint64) position * from;
          int so_far = (int) (MIN (covered, from) * WHOLE / from);

          self.weights[position * longest + i] = so_far - given;
          given = so_far;
        }
    }
  return self;
}

LanesScaler *
lanes_scaler_new (LanesSize from, LanesSize to)
{
  LanesScaler *self = g_new (LanesScaler, 1);

  self->across = make_axis (from.width, to.width);
  self->down = make_axis (from.height, to.height);
  return self;
}

void
lanes_scaler_free (LanesScaler *self)
{
  g_free (self->across.spans);
  g_free (self->across.weights);
  g_free (self->down.spans);
  g_free (self->down.weights);
  g_free (self);
}

/* All that @rect of a picture of the size @from touches in one of the size @to. */
static LanesRect
project (const LanesRect *rect, LanesSize from, LanesSize to)
{
  LanesRect inside = lanes_rect_intersect (rect, &(LanesRect){ 0, 0, from.width, from.height });
  int left = round_down (inside.x, from.width, to.width);
  int top = round_down (inside.y, from.height, to.height);

  return (LanesRect){ left, top, round_up (inside.x + inside.width, from.width, to.width) - left,
                      round_up (inside.y + inside.height, from.height, to.height) - top };
}

LanesRect
lanes_scaler_find_affected (const LanesScaler *self, const LanesRect *damage)
{
  return project (damage, (LanesSize){ self->across.from, self->down.from },
                  (LanesSize){ self->across.to, self->down.to });
}

LanesRect
lanes_scaler_find_needed (const LanesScaler *self, const LanesRect *part)
{
  return project (part, (LanesSize){ self->across.to, self->down.to },
                  (LanesSize){ self->across.from, self->down.from });
}

#ifdef __x86_64__
__attribute__ ((target_clones ("avx2", "default")))
#endif
static void
blend_rows (const LanesPixels *rows, const guint16 *weights, guint16 *restrict line)
{
  gsize size = rows->width * LANES_PIXEL_SIZE;

  for (gsize i = 0; i < size; i++)
    line[i] = WHOLE / 2;
  for (int y = 0; y < rows->height; y++)
    {
      const guint8 *restrict row = rows->data + y * rows->stride;
      guint16 weight = weights[y];

      for (gsize i = 0; i < size; i++)
        line[i] += row[i] * weight;
    }
  for (gsize i = 0; i < size; i++)
    line[i] /= WHOLE;
}

static void
blend_columns (const Axis *axis, const guint16 *line, int left, int width, guint8 *out)
{
  for (int x = left; x < left + width; x++, out += LANES_PIXEL_SIZE)
    {
      const Channels *old =
          (const Channels *) line + axis->spans[x].first - axis->spans[left].first;
      const guint16 *weights = axis->weights + x * axis->longest;
      Channels sum = { WHOLE / 2, WHOLE / 2, WHOLE / 2, WHOLE / 2 };
      guint32 pixel;

      for (int i = 0; i < axis->spans[x].count; i++)
        sum += old[i] * weights[i];
      pixel = (guint32) __builtin_convertvector(sum / WHOLE, Bytes) | OPAQUE;
      memcpy (out, &pixel, sizeof pixel);
    }
}

static void
copy_row (const guint8 *restrict row, int width, guint8 *restrict out)
{
  for (gsize i = 0; i < width * LANES_PIXEL_SIZE; i += LANES_PIXEL_SIZE)
    {
      guint32 pixel;

      memcpy (&pixel, row + i, sizeof pixel);
      pixel |= OPAQUE;
      memcpy (out + i, &pixel, sizeof pixel);
    }
}

void
lanes_scaler_run (const LanesScaler *self,
                  const LanesPixels *needed,
                  const LanesRect *part,
                  guint8 *out,
                  gsize out_stride)
{
  const Axis *down = &self->down;
  gboolean keeps_size = self->across.from == self->across.to && down->from == down->to;
  g_autofree guint16 *line = g_new (guint16, needed->width * LANES_PIXEL_SIZE);

  for (int y = part->y; y < part->y + part->height; y++, out += out_stride)
    {
      LanesPixels rows = lanes_pixels_crop (
          needed, &(LanesRect){ 0, down->spans[y].first - down->spans[part->y].first, needed->width,
                                down->spans[y].count });

      if (keeps_size)
        copy_row (rows.data, part->width, out);
      else
        {
          blend_rows (&rows, down->weights + y * down->longest, line);
          blend_columns (&self->across, line, part->x, part->width, out);
        }
    }
}

void
lanes_scaler_run_on_whole (const LanesScaler *self,
                           const LanesPixels *source,
                           const LanesRect *part,
                           guint8 *out,
                           gsize out_stride)
{
  LanesRect needed = lanes_scaler_find_needed (self, part);
  LanesPixels pixels = lanes_pixels_crop (source, &needed);

  lanes_scaler_run (self, &pixels, part, out, out_stride);
}
