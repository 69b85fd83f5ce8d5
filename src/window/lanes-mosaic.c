#include "config.h"

#include "lanes-mosaic.h"

#define PIECE 128

struct _LanesMosaic
{
  const LanesPixels *source;
  int width;
  int height;
  int columns;
  int rows;
  GdkTexture **pieces; /* NULL where out of date */
};

LanesMosaic *
lanes_mosaic_new (const LanesPixels *source, int width, int height)
{
  LanesMosaic *self = g_new0 (LanesMosaic, 1);

  self->source = source;
  self->width = width;
  self->height = height;
  self->columns = (width + PIECE - 1) / PIECE;
  self->rows = (height + PIECE - 1) / PIECE;
  self->pieces = g_new0 (GdkTexture *, (gsize) self->columns * self->rows);
  return self;
}

void
lanes_mosaic_free (LanesMosaic *self)
{
  for (int i = 0; i < self->columns * self->rows; i++)
    g_clear_object (&self->pieces[i]);
  g_free (self->pieces);
  g_free (self);
}

gboolean
lanes_mosaic_has_size (LanesMosaic *self, int width, int height)
{
  return self->width == width && self->height == height;
}

void
lanes_mosaic_damage (LanesMosaic *self, const GdkRectangle *damage)
{
  GdkRectangle part = lanes_scale_damage (self->source, self->width, self->height, damage);

  for (int row = part.y / PIECE; row * PIECE < part.y + part.height; row++)
    for (int column = part.x / PIECE; column * PIECE < part.x + part.width; column++)
      g_clear_object (&self->pieces[row * self->columns + column]);
}

static GdkTexture *
create_piece (LanesMosaic *self, const GdkRectangle *part)
{
  gsize stride = part->width * sizeof (guint32);
  guint32 *pixels = g_malloc_n (part->height, stride);
  g_autoptr (GBytes) bytes = NULL;

  lanes_scale_part (self->source, self->width, self->height, part, pixels);
  bytes = g_bytes_new_take (pixels, part->height * stride);
  return gdk_memory_texture_new (part->width, part->height, GDK_MEMORY_DEFAULT, bytes, stride);
}

void
lanes_mosaic_snapshot (LanesMosaic *self, GtkSnapshot *snapshot)
{
  for (int i = 0; i < self->columns * self->rows; i++)
    {
      GdkRectangle part = { .x = i % self->columns * PIECE, .y = i / self->columns * PIECE };

      part.width = MIN (PIECE, self->width - part.x);
      part.height = MIN (PIECE, self->height - part.y);
      if (self->pieces[i] == NULL)
        self->pieces[i] = create_piece (self, &part);
      gtk_snapshot_append_texture (snapshot, self->pieces[i],
                                   &GRAPHENE_RECT_INIT (part.x, part.y, part.width, part.height));
    }
}
