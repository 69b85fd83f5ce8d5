#include "lanes-motion.h"

#define TILE 32
#define GRID 256 /* tiles along the longest side that a frame can have */

/* A spinner's next step is within this many tiles of its last. */
#define REACH 2
#define MAX_SPINNER_AREA (160 * 160)

struct _LanesMotion
{
  guint8 restless[GRID][GRID];
};

LanesMotion *
lanes_motion_new (void)
{
  return g_new0 (LanesMotion, 1);
}

void
lanes_motion_free (LanesMotion *self)
{
  g_free (self);
}

/* The tiles within @reach of @rect. */
static LanesRect
get_tiles (const LanesRect *rect, int reach)
{
  int left = CLAMP (rect->x / TILE - reach, 0, GRID - 1);
  int top = CLAMP (rect->y / TILE - reach, 0, GRID - 1);
  int right = CLAMP ((rect->x + rect->width - 1) / TILE + reach, 0, GRID - 1);
  int bottom = CLAMP ((rect->y + rect->height - 1) / TILE + reach, 0, GRID - 1);

  return (LanesRect){ left, top, right - left + 1, bottom - top + 1 };
}

gboolean
lanes_motion_add (LanesMotion *self, const LanesRect *rects, guint n_rects)
{
  gboolean is_new = FALSE;
  gint64 area = 0;

  for (guint i = 0; i < n_rects; i++)
    {
      LanesRect tiles = get_tiles (&rects[i], 0);

      area += (gint64) rects[i].width * rects[i].height;
      for (int y = tiles.y; y < tiles.y + tiles.height; y++)
        is_new |= memchr (&self->restless[y][tiles.x], FALSE, tiles.width) != NULL;
    }

  if (area > MAX_SPINNER_AREA)
    {
      /* This is another scene, in which every place is new. */
      memset (self->restless, FALSE, sizeof self->restless);
      return TRUE;
    }

  for (guint i = 0; i < n_rects; i++)
    {
      LanesRect tiles = get_tiles (&rects[i], REACH);

      for (int y = tiles.y; y < tiles.y + tiles.height; y++)
        memset (&self->restless[y][tiles.x], TRUE, tiles.width);
    }

  return is_new;
}
