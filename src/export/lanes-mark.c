#include "config.h"

#include "lanes-mark.h"

#define FAR_OFF_ANY_SCREEN 100000
#define ARROW_HEAD 12
#define BOX_MARGIN 5

static double
get_number (JsonArray *numbers, guint index)
{
  JsonNode *node =
      index < lanes_json_count (numbers) ? json_array_get_element (numbers, index) : NULL;

  return node != NULL && lanes_json_holds_number (node) ? json_node_get_double (node) : 0;
}

static void
add_point (LanesMark *self, double x, double y)
{
  self->points[self->n_points].x = (int) CLAMP (x, -FAR_OFF_ANY_SCREEN, FAR_OFF_ANY_SCREEN);
  self->points[self->n_points++].y = (int) CLAMP (y, -FAR_OFF_ANY_SCREEN, FAR_OFF_ANY_SCREEN);
}

static void
add_arrow_head (LanesMark *self)
{
  double x = self->points[self->n_points - 1].x;
  double y = self->points[self->n_points - 1].y;
  double dx = x - self->points[self->n_points - 2].x;
  double dy = y - self->points[self->n_points - 2].y;
  double unit = ARROW_HEAD / MAX (1, MAX (ABS (dx), ABS (dy)));

  add_point (self, x - (dx + dy) * unit, y - (dy - dx) * unit);
  add_point (self, x, y);
  add_point (self, x - (dx - dy) * unit, y - (dy + dx) * unit);
}

static LanesMark
make_box (const LanesMark *corners)
{
  int left = corners->points[0].x - BOX_MARGIN, top = corners->points[0].y - BOX_MARGIN;
  int right = corners->points[1].x + BOX_MARGIN, bottom = corners->points[1].y + BOX_MARGIN;

  return (LanesMark){
    { { left, top }, { right, top }, { right, bottom }, { left, bottom }, { left, top } }, 5
  };
}

LanesMark
lanes_mark_of_event (JsonObject *event, int width)
{
  JsonObject *mark = lanes_json_get_object (event, "mark");
  JsonArray *points = lanes_json_get_array (mark, "points");
  double screen_width = get_number (lanes_json_get_array (mark, "screen"), 0);
  double scale = screen_width >= 1 ? width / screen_width : 1;
  LanesMark self = { .has_ring = TRUE };

  for (guint i = 0; i < MIN (lanes_json_count (points), LANES_MARK_MAX_POINTS); i++)
    {
      JsonNode *node = json_array_get_element (points, i);
      JsonArray *pair = JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;

      add_point (&self, get_number (pair, 0) * scale, get_number (pair, 1) * scale);
    }

  if (self.n_points == 2 && g_str_equal (lanes_json_get_string (mark, "shape", ""), "box"))
    return make_box (&self);
  if (self.n_points >= 2)
    add_arrow_head (&self);
  return self;
}
