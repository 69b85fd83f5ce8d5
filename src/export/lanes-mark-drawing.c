#include "config.h"

#include "lanes-mark-drawing.h"

void
lanes_mark_draw (const LanesMark *self, cairo_t *cr, double scale)
{
  if (self->n_points == 0)
    return;

  cairo_new_path (cr);
  if (self->has_ring)
    cairo_arc (cr, self->points[0].x, self->points[0].y, LANES_MARK_RING_RADIUS / MAX (scale, 0.5),
               0, 2 * G_PI);
  cairo_move_to (cr, self->points[0].x, self->points[0].y);
  for (guint i = 0; i < self->n_points; i++)
    cairo_line_to (cr, self->points[i].x, self->points[i].y);

  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_set_line_width (cr, 7 / scale);
  cairo_stroke_preserve (cr);
  cairo_set_source_rgb (cr, 1, 0.47, 0);
  cairo_set_line_width (cr, 4 / scale);
  cairo_stroke (cr);
}
