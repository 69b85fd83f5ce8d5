#include "config.h"

#include "lanes-grid.h"

#include "lanes-grid-plan.h"
#include "lanes-roster.h"
#include "lanes-tile.h"

#define SPACING 12
#define USUAL_ASPECT 1.6
#define ZOOM_STEP 40
#define TILES_AT_A_TIME 3

typedef struct
{
  LanesLaneItem *item;
  GtkWidget *tile; /* NULL while it is far from sight */
  GtkAllocation place;
} Cell;

struct _LanesGrid
{
  GtkWidget parent_instance;

  GArray *cells;
  GPtrArray *headings; /* a label for each group */
  GArray *group_sizes;
  GtkAdjustment *adjustment;
  gboolean grouped;
  int tile_width;
  int footer_height; /* the most that any tile has needed */
  int narrowest_tile;
  guint populate_id;
};

G_DEFINE_FINAL_TYPE (LanesGrid, lanes_grid, GTK_TYPE_WIDGET)

static Cell *
get_cell (LanesGrid *self, guint index)
{
  return &g_array_index (self->cells, Cell, index);
}

/* The shape of the screens if they agree. Otherwise each is fitted into the usual one. */
static double
find_aspect (LanesGrid *self)
{
  double common = 0;

  for (guint i = 0; i < self->cells->len; i++)
    {
      const LanesSize *size =
          lanes_feed_get_size (lanes_lane_item_get_feed (get_cell (self, i)->item));
      double aspect = size != NULL ? (double) size->width / size->height : common;

      if (common > 0 && !G_APPROX_VALUE (aspect, common, 0.01))
        return USUAL_ASPECT;
      common = aspect;
    }
  return common > 0 ? CLAMP (common, 0.5, 2.5) : USUAL_ASPECT;
}

static int
measure_least (GtkWidget *widget, GtkOrientation orientation)
{
  int size;

  gtk_widget_measure (widget, orientation, -1, &size, NULL, NULL, NULL);
  return size;
}

static LanesTileShape
measure_tiles (LanesGrid *self)
{
  int heading_height = 0;

  for (guint i = 0; i < self->cells->len; i++)
    {
      GtkWidget *tile = get_cell (self, i)->tile;

      if (tile == NULL)
        continue;
      self->narrowest_tile =
          MAX (self->narrowest_tile, measure_least (tile, GTK_ORIENTATION_HORIZONTAL));
      self->footer_height =
          MAX (self->footer_height, lanes_tile_measure_footer (LANES_TILE (tile)));
    }
  for (guint i = 0; i < self->headings->len; i++)
    heading_height =
        MAX (heading_height, measure_least (self->headings->pdata[i], GTK_ORIENTATION_VERTICAL));

  return (LanesTileShape){ .n_tiles = self->cells->len,
                           .aspect = find_aspect (self),
                           .footer_height = self->footer_height,
                           .least_width = MAX (self->tile_width, self->narrowest_tile),
                           .spacing = SPACING,
                           .heading_height = heading_height,
                           .group_sizes = (const int *) (gpointer) self->group_sizes->data,
                           .n_groups = self->group_sizes->len };
}

/* Whether @cell is in sight, or no more than @slack pixels out of it. */
static gboolean
is_near (LanesGrid *self, const Cell *cell, int slack)
{
  double top = gtk_adjustment_get_value (self->adjustment) - SPACING; /* the grid's margin */

  return cell->place.height > 0 && cell->place.y + cell->place.height > top - slack &&
         cell->place.y < top + gtk_adjustment_get_page_size (self->adjustment) + slack;
}

/* The row beyond the edge is there for the keyboard to move to. */
static gboolean
wants_tile (LanesGrid *self, const Cell *cell)
{
  return is_near (self, cell, cell->place.height + 6 * SPACING) ||
         (cell->tile != NULL && cell->tile == gtk_widget_get_focus_child (GTK_WIDGET (self)));
}

/* Children are in the order in which they are read: each heading, then its tiles. */
static void
add_tile (LanesGrid *self, guint index)
{
  Cell *cell = get_cell (self, index);
  GtkWidget *previous = NULL;
  guint group = 0, group_start = 0;

  for (guint i = 0; i <= index; i++)
    {
      if (i == group_start && group < self->headings->len)
        {
          group_start += g_array_index (self->group_sizes, int, group);
          previous = self->headings->pdata[group++];
        }
      if (get_cell (self, i)->tile != NULL)
        previous = get_cell (self, i)->tile;
    }
  cell->tile = lanes_tile_new (cell->item);
  gtk_widget_insert_after (cell->tile, GTK_WIDGET (self), previous);
}

static gboolean
populate (gpointer data)
{
  LanesGrid *self = data;
  guint changes = 0;

  for (guint i = 0; i < self->cells->len && changes < TILES_AT_A_TIME; i++)
    {
      Cell *cell = get_cell (self, i);

      if (wants_tile (self, cell) == (cell->tile != NULL))
        continue;
      if (cell->tile == NULL)
        add_tile (self, i);
      else
        g_clear_pointer (&cell->tile, gtk_widget_unparent);
      changes++;
    }
  if (changes == TILES_AT_A_TIME)
    return G_SOURCE_CONTINUE;
  self->populate_id = 0;
  return G_SOURCE_REMOVE;
}

static void
follow_view (LanesGrid *self)
{
  if (self->adjustment == NULL)
    return;
  for (guint i = 0; i < self->cells->len; i++)
    {
      Cell *cell = get_cell (self, i);

      if (cell->tile != NULL)
        lanes_tile_set_in_view (LANES_TILE (cell->tile), is_near (self, cell, 0));
      if (self->populate_id == 0 && wants_tile (self, cell) != (cell->tile != NULL))
        self->populate_id = g_idle_add_full (GDK_PRIORITY_REDRAW + 1, populate, self, NULL);
    }
}

static GtkSizeRequestMode
lanes_grid_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
lanes_grid_measure (GtkWidget *widget,
                    GtkOrientation orientation,
                    int for_size,
                    int *minimum,
                    int *natural,
                    int *minimum_baseline,
                    int *natural_baseline)
{
  LanesGrid *self = LANES_GRID (widget);
  LanesTileShape shape = measure_tiles (self);

  /* The height depends on the window's too, so size_allocate() is where tiles grow to fill it. */
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = self->narrowest_tile;
  else if (for_size < 0 || shape.n_tiles == 0)
    *minimum = 0;
  else
    *minimum = lanes_grid_plan (&shape, for_size, 0).height;
  *natural = *minimum;
}

/* Lays out @count cells from @first in rows, at the top of @area, and takes those rows off it. */
static void
place_rows (LanesGrid *self, const LanesGridPlan *plan, guint first, int count, GtkAllocation *area)
{
  gboolean mirrored = gtk_widget_get_direction (GTK_WIDGET (self)) == GTK_TEXT_DIR_RTL;

  for (int i = 0; i < count; i++)
    {
      Cell *cell = get_cell (self, first + i);
      int column = mirrored ? plan->columns - 1 - i % plan->columns : i % plan->columns;

      cell->place = (GtkAllocation){ area->x + column * (plan->tile_width + SPACING), area->y,
                                     plan->tile_width, plan->tile_height };
      if (cell->tile != NULL)
        gtk_widget_size_allocate (cell->tile, &cell->place, -1);
      if (i + 1 == count || (i + 1) % plan->columns == 0)
        area->y += plan->tile_height + SPACING;
    }
}

static void
lanes_grid_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  LanesGrid *self = LANES_GRID (widget);
  LanesTileShape shape = measure_tiles (self);
  LanesGridPlan plan = lanes_grid_plan (&shape, width, height);
  GtkAllocation area = { .y = MAX (0, (height - plan.height) / 2),
                         .width = plan.columns * (plan.tile_width + SPACING) - SPACING,
                         .height = shape.heading_height };
  int placed = 0;

  area.x = (width - area.width) / 2;
  for (int group = 0; group < shape.n_groups; group++)
    {
      gtk_widget_size_allocate (self->headings->pdata[group], &area, -1);
      area.y += shape.heading_height + SPACING;
      place_rows (self, &plan, placed, shape.group_sizes[group], &area);
      placed += shape.group_sizes[group];
    }
  place_rows (self, &plan, placed, shape.n_tiles - placed, &area);
  follow_view (self);
}

static void
lanes_grid_root (GtkWidget *widget)
{
  LanesGrid *self = LANES_GRID (widget);
  GtkWidget *scroller = gtk_widget_get_ancestor (widget, GTK_TYPE_SCROLLED_WINDOW);

  GTK_WIDGET_CLASS (lanes_grid_parent_class)->root (widget);

  self->adjustment =
      g_object_ref (gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (scroller)));
  g_signal_connect_swapped (self->adjustment, "value-changed", G_CALLBACK (follow_view), self);
  g_signal_connect_swapped (self->adjustment, "changed", G_CALLBACK (follow_view), self);
}

static void
lanes_grid_unroot (GtkWidget *widget)
{
  LanesGrid *self = LANES_GRID (widget);

  g_clear_handle_id (&self->populate_id, g_source_remove);
  g_signal_handlers_disconnect_by_data (self->adjustment, self);
  g_clear_object (&self->adjustment);

  GTK_WIDGET_CLASS (lanes_grid_parent_class)->unroot (widget);
}

static void
add_heading (LanesGrid *self, const char *run_id, GtkWidget *previous)
{
  g_autofree char *title = lanes_roster_describe_run (lanes_roster_get_default (), run_id);
  GtkWidget *heading = g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "ellipsize",
                                     PANGO_ELLIPSIZE_MIDDLE, NULL);

  gtk_widget_add_css_class (heading, "heading");
  gtk_widget_insert_after (heading, GTK_WIDGET (self), previous);
  g_ptr_array_add (self->headings, heading);
  g_array_set_size (self->group_sizes, self->headings->len);
}

static void
regroup (LanesGrid *self)
{
  const char *run_id = NULL;
  GtkWidget *previous = NULL;

  g_ptr_array_set_size (self->headings, 0);
  g_array_set_size (self->group_sizes, 0);
  for (guint i = 0; self->grouped && i < self->cells->len; i++)
    {
      Cell *cell = get_cell (self, i);

      if (g_strcmp0 (run_id, lanes_lane_item_get_run_id (cell->item)) != 0)
        {
          run_id = lanes_lane_item_get_run_id (cell->item);
          add_heading (self, run_id, previous);
          previous = self->headings->pdata[self->headings->len - 1];
        }
      g_array_index (self->group_sizes, int, self->group_sizes->len - 1)++;
      if (cell->tile != NULL)
        previous = cell->tile;
    }
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

static void
cell_clear (gpointer data)
{
  Cell *cell = data;

  g_clear_pointer (&cell->tile, gtk_widget_unparent);
  g_clear_object (&cell->item);
}

/* A filter replaces a whole range of the model. The lanes that stay in it keep their tiles. */
static Cell
take_cell (LanesGrid *self, LanesLaneItem *item, guint first, guint count)
{
  for (guint i = first; i < first + count; i++)
    if (get_cell (self, i)->item == item)
      return (Cell){ g_steal_pointer (&get_cell (self, i)->item),
                     g_steal_pointer (&get_cell (self, i)->tile), get_cell (self, i)->place };
  return (Cell){ g_object_ref (item) };
}

static void
on_items_changed (LanesGrid *self, guint position, guint removed, guint added, GListModel *model)
{
  GtkWidget *previous = NULL;

  for (guint i = 0; i < added; i++)
    {
      g_autoptr (LanesLaneItem) item = g_list_model_get_item (model, position + i);
      Cell cell = take_cell (self, item, position, removed);

      g_array_insert_val (self->cells, position + removed + i, cell);
    }
  if (removed > 0)
    g_array_remove_range (self->cells, position, removed);

  for (guint i = 0; i < self->cells->len; i++)
    if (get_cell (self, i)->tile != NULL)
      {
        gtk_widget_insert_after (get_cell (self, i)->tile, GTK_WIDGET (self), previous);
        previous = get_cell (self, i)->tile;
      }
  regroup (self);
}

void
lanes_grid_bind_model (LanesGrid *self, GListModel *model)
{
  LanesRoster *roster = lanes_roster_get_default ();

  g_signal_connect_object (model, "items-changed", G_CALLBACK (on_items_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (roster, "regrouped", G_CALLBACK (regroup), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_object (roster, "screen-replaced", G_CALLBACK (gtk_widget_queue_resize), self,
                           G_CONNECT_SWAPPED);
  on_items_changed (self, 0, 0, g_list_model_get_n_items (model), model);
}

void
lanes_grid_set_tile_width (LanesGrid *self, int tile_width)
{
  self->tile_width = tile_width;
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

int
lanes_grid_find_zoom (LanesGrid *self, gboolean larger)
{
  LanesTileShape shape = measure_tiles (self);

  return lanes_grid_plan_zoom (&shape, gtk_widget_get_width (GTK_WIDGET (self)),
                               gtk_adjustment_get_page_size (self->adjustment) - 2 * SPACING,
                               larger ? ZOOM_STEP : -ZOOM_STEP);
}

void
lanes_grid_set_grouped (LanesGrid *self, gboolean grouped)
{
  self->grouped = grouped;
  regroup (self);
}

void
lanes_grid_focus_lane (LanesGrid *self, LanesLaneItem *item)
{
  for (guint i = 0; i < self->cells->len; i++)
    if (get_cell (self, i)->item == item && get_cell (self, i)->tile != NULL)
      gtk_widget_grab_focus (get_cell (self, i)->tile);
}

static void
lanes_grid_dispose (GObject *object)
{
  LanesGrid *self = LANES_GRID (object);

  g_clear_pointer (&self->cells, g_array_unref);
  g_clear_pointer (&self->headings, g_ptr_array_unref);
  g_clear_pointer (&self->group_sizes, g_array_unref);

  G_OBJECT_CLASS (lanes_grid_parent_class)->dispose (object);
}

static void
lanes_grid_class_init (LanesGridClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_grid_dispose;
  widget_class->get_request_mode = lanes_grid_get_request_mode;
  widget_class->measure = lanes_grid_measure;
  widget_class->size_allocate = lanes_grid_size_allocate;
  widget_class->root = lanes_grid_root;
  widget_class->unroot = lanes_grid_unroot;

  gtk_widget_class_set_css_name (widget_class, "tiles");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LIST);
}

static void
lanes_grid_init (LanesGrid *self)
{
  self->cells = g_array_new (FALSE, FALSE, sizeof (Cell));
  g_array_set_clear_func (self->cells, cell_clear);
  self->headings = g_ptr_array_new_with_free_func ((GDestroyNotify) gtk_widget_unparent);
  self->group_sizes = g_array_new (FALSE, TRUE, sizeof (int));
  self->tile_width = LANES_LEAST_TILE_WIDTH;
}
