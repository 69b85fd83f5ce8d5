#include "lanes-motion.h"

#define TILE 32
#define GRID 256 /* tiles along the longest side that a frame can have */

/* A spinner's next step is within this many tiles of its last. */
#define REACH 2
#define MAX_SPINNER_AREA (160 * 160)

#define RESTLESS G_MAXUINT32

/* Updates are numbered from 1. */
struct _LanesMotion
{
  guint32 update;
  guint32 before_scene;           /* the last update of the scene before */
  guint32 changed_in[GRID][GRID]; /* an update, or RESTLESS */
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

void
lanes_motion_begin_scene (LanesMotion *self)
{
  self->before_scene = self->update;
}

static gboolean
is_new_place (const LanesMotion *self, const LanesRect *rect)
{
  LanesRect tiles = get_tiles (rect, 0);

  for (int y = tiles.y; y < tiles.y + tiles.height; y++)
    for (int x = tiles.x; x < tiles.x + tiles.width; x++)
      if (self->changed_in[y][x] <= self->before_scene)
        return TRUE;
  return FALSE;
}

static void
mark_place (LanesMotion *self, const LanesRect *rect)
{
  LanesRect tiles = get_tiles (rect, REACH);

  for (int y = tiles.y; y < tiles.y + tiles.height; y++)
    for (int x = tiles.x; x < tiles.x + tiles.width; x++)
      {
        guint32 *last = &self->changed_in[y][x];

        *last = *last > self->before_scene && *last != self->update ? RESTLESS : self->update;
      }
}

gboolean
lanes_motion_add_more (LanesMotion *self, const LanesRect *rects, guint n_rects)
{
  gboolean is_new = FALSE;
  gint64 area = 0;

  for (guint i = 0; i < n_rects; i++)
    area += (gint64) rects[i].width * rects[i].height;
  if (area > MAX_SPINNER_AREA)
    {
      lanes_motion_begin_scene (self);
      return TRUE;
    }

  for (guint i = 0; i < n_rects; i++)
    is_new |= is_new_place (self, &rects[i]);
  for (guint i = 0; i < n_rects; i++)
    mark_place (self, &rects[i]);
  return is_new;
}

gboolean
lanes_motion_add (LanesMotion *self, const LanesRect *rects, guint n_rects)
{
  self->update++;
  return lanes_motion_add_more (self, rects, n_rects);
}
