#include "config.h"

#include "lanes-scale.h"

/* A pixel's three channels sit in 16-bit fields of one integer, so that one multiplication weighs
 * them all. Weights add up to 256, so no field overflows. */
#define WHOLE 256
#define CHANNELS G_GUINT64_CONSTANT (0x000000ff00ff00ff)
#define HALVES G_GUINT64_CONSTANT (0x0000008000800080)
#define OPAQUE 0xff000000u

/* The source pixels under one scaled pixel, along one axis. */
typedef struct
{
  int first;
  int count;
} Span;

static inline guint64
spread (guint32 pixel)
{
  return (pixel & 0xff00ff) | (guint64) (pixel & 0xff00) << 24;
}

static inline guint64
average (guint64 weighted_sum)
{
  return (weighted_sum + HALVES) >> 8 & CHANNELS;
}

static inline guint32
gather (guint64 channels)
{
  return OPAQUE | (guint32) (channels & 0xff00ff) | (guint32) (channels >> 24 & 0xff00);
}

static int
scale_down (int position, int from, int to)
{
  return (gint64) position * to / from;
}

static int
scale_up (int position, int from, int to)
{
  return ((gint64) position * to + from - 1) / from;
}

static int
longest_span (int source_size, int size)
{
  return source_size / size + 2;
}

static Span
weigh (int position, int source_size, int size, guint16 *weights)
{
  Span span = { .first = scale_down (position, size, source_size) };
  int given = 0;

  span.count = scale_up (position + 1, size, source_size) - span.first;
  for (int i = 0; i < span.count; i++)
    {
      gint64 covered = (gint64) (span.first + i + 1) * size - (gint64) position * source_size;
      int so_far = MIN (covered, source_size) * WHOLE / source_size;

      weights[i] = so_far - given;
      given = so_far;
    }
  return span;
}

static void
copy_part (const LanesPixels *source, const GdkRectangle *part, guint32 *out)
{
  for (int y = part->y; y < part->y + part->height; y++)
    for (int x = part->x; x < part->x + part->width; x++)
      *out++ = source->data[(gsize) y * source->width + x] | OPAQUE;
}

static void
blend_rows (const LanesPixels *source,
            Span rows,
            const guint16 *weights,
            Span columns,
            guint64 *line)
{
  memset (line, 0, columns.count * sizeof *line);
  for (int i = 0; i < rows.count; i++)
    {
      const guint32 *row = source->data + (gsize) (rows.first + i) * source->width + columns.first;

      for (int x = 0; x < columns.count; x++)
        line[x] += spread (row[x]) * weights[i];
    }
  for (int x = 0; x < columns.count; x++)
    line[x] = average (line[x]);
}

static void
resample_part (const LanesPixels *source,
               int width,
               int height,
               const GdkRectangle *part,
               guint32 *out)
{
  gsize stride = longest_span (source->width, width);
  g_autofree guint16 *x_weights = g_new (guint16, stride * part->width);
  g_autofree guint16 *y_weights = g_new (guint16, longest_span (source->height, height));
  g_autofree Span *spans = g_new (Span, part->width);
  g_autofree guint64 *line = g_new (guint64, source->width);
  Span columns = { .first = scale_down (part->x, width, source->width) };

  columns.count = scale_up (part->x + part->width, width, source->width) - columns.first;
  for (int x = 0; x < part->width; x++)
    spans[x] = weigh (part->x + x, source->width, width, &x_weights[x * stride]);

  for (int y = part->y; y < part->y + part->height; y++)
    {
      blend_rows (source, weigh (y, source->height, height, y_weights), y_weights, columns, line);
      for (int x = 0; x < part->width; x++)
        {
          guint64 sum = 0;

          for (int i = 0; i < spans[x].count; i++)
            sum += line[spans[x].first - columns.first + i] * x_weights[x * stride + i];
          *out++ = gather (average (sum));
        }
    }
}

void
lanes_scale_part (const LanesPixels *source,
                  int width,
                  int height,
                  const GdkRectangle *part,
                  guint32 *out)
{
  if (width == source->width && height == source->height)
    copy_part (source, part, out);
  else
    resample_part (source, width, height, part, out);
}

GdkRectangle
lanes_scale_damage (const LanesPixels *source, int width, int height, const GdkRectangle *damage)
{
  GdkRectangle inside = { 0, 0, source->width, source->height };
  GdkRectangle part = { 0 };

  if (!gdk_rectangle_intersect (&inside, damage, &inside))
    return part;

  part.x = scale_down (inside.x, source->width, width);
  part.y = scale_down (inside.y, source->height, height);
  part.width = scale_up (inside.x + inside.width, source->width, width) - part.x;
  part.height = scale_up (inside.y + inside.height, source->height, height) - part.y;
  return part;
}
