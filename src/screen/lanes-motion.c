#include "lanes-motion.h"

#define TILE 32
#define GRID 256 /* tiles along the longest side that a frame can have */

/* A spinner's next step is within this many tiles of its last. */
#define REACH 2
#define MAX_SPINNER_AREA (160 * 160)

/* Longer than a caret's blink. */
#define MEMORY_MS 1200

/* A large change arrives in parts, of which the small ones say nothing about spinners. */
#define PARTS_MS 20

struct _LanesMotion
{
  gint64 parts_until;
  gint64 *restless_until[GRID]; /* a row is made when it is first needed */
};

LanesMotion *
lanes_motion_new (void)
{
  return g_new0 (LanesMotion, 1);
}

void
lanes_motion_free (LanesMotion *self)
{
  for (int y = 0; y < GRID; y++)
    g_free (self->restless_until[y]);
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

static gboolean
is_calm_place (const LanesMotion *self, const LanesRect *rect, gint64 now)
{
  LanesRect tiles = get_tiles (rect, 0);

  for (int y = tiles.y; y < tiles.y + tiles.height; y++)
    for (int x = tiles.x; x < tiles.x + tiles.width; x++)
      if (self->restless_until[y] == NULL || self->restless_until[y][x] <= now)
        return TRUE;
  return FALSE;
}

static void
mark_restless (LanesMotion *self, const LanesRect *rect, gint64 now)
{
  LanesRect tiles = get_tiles (rect, REACH);

  for (int y = tiles.y; y < tiles.y + tiles.height; y++)
    {
      if (self->restless_until[y] == NULL)
        self->restless_until[y] = g_new0 (gint64, GRID);
      for (int x = tiles.x; x < tiles.x + tiles.width; x++)
        self->restless_until[y][x] = now + MEMORY_MS;
    }
}

gboolean
lanes_motion_add (LanesMotion *self, const LanesRect *rects, guint n_rects, gint64 now)
{
  gboolean is_movement = FALSE;
  gint64 area = 0;

  for (guint i = 0; i < n_rects; i++)
    area += (gint64) rects[i].width * rects[i].height;
  if (area > MAX_SPINNER_AREA)
    {
      self->parts_until = now + PARTS_MS;
      return TRUE;
    }

  for (guint i = 0; i < n_rects; i++)
    is_movement |= is_calm_place (self, &rects[i], now);
  for (guint i = 0; i < n_rects && now >= self->parts_until; i++)
    mark_restless (self, &rects[i], now);
  return is_movement;
}
