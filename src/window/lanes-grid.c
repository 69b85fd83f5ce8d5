#include "config.h"

#include "lanes-grid.h"

#include "lanes-grid-plan.h"
#include "lanes-tile.h"

#define SPACING 12
#define USUAL_ASPECT 1.6

struct _LanesGrid
{
  GtkWidget parent_instance;

  GPtrArray *tiles; /* children, in order */
  GtkAdjustment *adjustment;
  int tile_width;
};

G_DEFINE_FINAL_TYPE (LanesGrid, lanes_grid, GTK_TYPE_WIDGET)

/* The shape of the screens if they agree. Otherwise each is fitted into the usual one. */
static double
find_aspect (LanesGrid *self)
{
  double common = 0;

  for (guint i = 0; i < self->tiles->len; i++)
    {
      double aspect = lanes_tile_get_aspect (self->tiles->pdata[i]);

      if (aspect > 0 && common > 0 && !G_APPROX_VALUE (aspect, common, 0.01))
        return USUAL_ASPECT;
      if (aspect > 0)
        common = aspect;
    }
  return common > 0 ? CLAMP (common, 0.5, 2.5) : USUAL_ASPECT;
}

static LanesTileShape
measure_tiles (LanesGrid *self, int *minimum_width)
{
  LanesTileShape shape = { .n_tiles = self->tiles->len,
                           .aspect = find_aspect (self),
                           .spacing = SPACING };

  *minimum_width = 0;
  for (guint i = 0; i < self->tiles->len; i++)
    {
      int width;

      gtk_widget_measure (self->tiles->pdata[i], GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL,
                          NULL);
      *minimum_width = MAX (*minimum_width, width);
      shape.footer_height =
          MAX (shape.footer_height, lanes_tile_measure_footer (self->tiles->pdata[i]));
    }
  shape.least_width = MAX (self->tile_width, *minimum_width);
  return shape;
}

static void
mark_tiles_in_view (LanesGrid *self)
{
  double top, bottom;

  if (self->adjustment == NULL)
    return;
  top = gtk_adjustment_get_value (self->adjustment) - 2 * SPACING;
  bottom =
      gtk_adjustment_get_value (self->adjustment) + gtk_adjustment_get_page_size (self->adjustment);

  for (guint i = 0; i < self->tiles->len; i++)
    {
      GtkAllocation place;

      gtk_widget_get_allocation (self->tiles->pdata[i], &place);
      lanes_tile_set_in_view (self->tiles->pdata[i],
                              place.y < bottom && place.y + place.height > top);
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
  int minimum_width;
  LanesTileShape shape = measure_tiles (self, &minimum_width);

  /* The height depends on the window's too, so size_allocate() is where tiles grow to fill it. */
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = minimum_width;
  else if (for_size < 0 || shape.n_tiles == 0)
    *minimum = 0;
  else
    *minimum = lanes_grid_plan (&shape, for_size, 0).height;
  *natural = *minimum;
}

static void
lanes_grid_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  LanesGrid *self = LANES_GRID (widget);
  gboolean mirrored = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL;
  int minimum_width;
  LanesTileShape shape = measure_tiles (self, &minimum_width);
  LanesGridPlan plan = lanes_grid_plan (&shape, width, height);
  int left = (width - plan.columns * (plan.tile_width + SPACING) + SPACING) / 2;
  int top = MAX (0, (height - plan.height) / 2);

  for (int i = 0; i < shape.n_tiles; i++)
    {
      int column = mirrored ? plan.columns - 1 - i % plan.columns : i % plan.columns;
      GtkAllocation place = { left + column * (plan.tile_width + SPACING),
                              top + i / plan.columns * (plan.tile_height + SPACING),
                              plan.tile_width, plan.tile_height };

      gtk_widget_size_allocate (self->tiles->pdata[i], &place, -1);
    }
  mark_tiles_in_view (self);
}

static void
lanes_grid_root (GtkWidget *widget)
{
  LanesGrid *self = LANES_GRID (widget);
  GtkWidget *scroller = gtk_widget_get_ancestor (widget, GTK_TYPE_SCROLLED_WINDOW);

  GTK_WIDGET_CLASS (lanes_grid_parent_class)->root (widget);

  self->adjustment =
      g_object_ref (gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (scroller)));
  g_signal_connect_swapped (self->adjustment, "value-changed", G_CALLBACK (mark_tiles_in_view),
                            self);
  g_signal_connect_swapped (self->adjustment, "changed", G_CALLBACK (mark_tiles_in_view), self);
}

static void
lanes_grid_unroot (GtkWidget *widget)
{
  LanesGrid *self = LANES_GRID (widget);

  g_signal_handlers_disconnect_by_data (self->adjustment, self);
  g_clear_object (&self->adjustment);

  GTK_WIDGET_CLASS (lanes_grid_parent_class)->unroot (widget);
}

static void
on_items_changed (LanesGrid *self, guint position, guint removed, guint added, GListModel *model)
{
  g_ptr_array_remove_range (self->tiles, position, removed);
  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (LanesLaneItem) item = g_list_model_get_item (model, i);
      GtkWidget *tile = lanes_tile_new (item);

      gtk_widget_insert_after (tile, GTK_WIDGET (self), i > 0 ? self->tiles->pdata[i - 1] : NULL);
      g_ptr_array_insert (self->tiles, i, tile);
    }
}

void
lanes_grid_bind_model (LanesGrid *self, GListModel *model)
{
  g_signal_connect_object (model, "items-changed", G_CALLBACK (on_items_changed), self,
                           G_CONNECT_SWAPPED);
  on_items_changed (self, 0, 0, g_list_model_get_n_items (model), model);
}

void
lanes_grid_set_tile_width (LanesGrid *self, int tile_width)
{
  self->tile_width = tile_width;
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

static void
lanes_grid_dispose (GObject *object)
{
  g_clear_pointer (&LANES_GRID (object)->tiles, g_ptr_array_unref);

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
  self->tiles = g_ptr_array_new_with_free_func ((GDestroyNotify) gtk_widget_unparent);
  self->tile_width = 1;
}
