#include "config.h"

#include "lanes-marks.h"

static const GdkRGBA agent_purple = { 0.57f, 0.25f, 0.67f, 1 };
static const GdkRGBA target_orange = { 1, 0.47f, 0, 1 };
static const GdkRGBA shade = { 0, 0, 0, 0.3f };

static void
append_ring (GtkSnapshot *snapshot, const GskRoundedRect *outline, float width, GdkRGBA color)
{
  gtk_snapshot_append_border (snapshot, outline, (float[]){ width, width, width, width },
                              (GdkRGBA[]){ color, color, color, color });
}

void
lanes_mark_pointer (GtkSnapshot *snapshot, const graphene_point_t *tip)
{
  cairo_t *cr =
      gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (tip->x - 2, tip->y - 2, 18, 22));

  cairo_translate (cr, tip->x, tip->y);
  cairo_move_to (cr, 0, 0);
  cairo_line_to (cr, 13, 11);
  cairo_line_to (cr, 5.5, 11.5);
  cairo_line_to (cr, 0, 17);
  cairo_close_path (cr);
  gdk_cairo_set_source_rgba (cr, &agent_purple);
  cairo_fill_preserve (cr);
  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_set_line_width (cr, 1.5);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  cairo_stroke (cr);
  cairo_destroy (cr);
}

void
lanes_mark_click (GtkSnapshot *snapshot, const graphene_point_t *center, float progress)
{
  float radius = 4 + 20 * progress;
  GdkRGBA color = agent_purple;
  GskRoundedRect outline;

  color.alpha = 1 - progress * progress;
  gsk_rounded_rect_init_from_rect (
      &outline,
      &GRAPHENE_RECT_INIT (center->x - radius, center->y - radius, 2 * radius, 2 * radius), radius);
  append_ring (snapshot, &outline, 3, color);
}

void
lanes_mark_target (GtkSnapshot *snapshot, const graphene_rect_t *target)
{
  const float beyond_any_screen = 8192;
  graphene_rect_t bounds;
  GskRoundedRect outline;

  graphene_rect_inset_r (target, -5, -5, &bounds);
  gsk_rounded_rect_init_from_rect (&outline, &bounds, 5);
  gtk_snapshot_append_outset_shadow (snapshot, &outline, &shade, 0, 0, beyond_any_screen, 0);
  append_ring (snapshot, &outline, 3, target_orange);
}
