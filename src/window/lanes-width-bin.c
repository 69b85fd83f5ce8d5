#include "config.h"

#include "lanes-width-bin.h"

#define LEAST_WIDTH 360
#define NARROW_BELOW 820

struct _LanesWidthBin
{
  AdwBin parent_instance;

  gboolean narrow;
  guint update_id;
};

G_DEFINE_FINAL_TYPE (LanesWidthBin, lanes_width_bin, ADW_TYPE_BIN)

static GParamSpec *narrow_property;

static int
widen_for_child (GtkWidget *child, int width)
{
  int needed;

  gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, &needed, NULL, NULL, NULL);
  return MAX (width, needed);
}

static gboolean
is_narrow (LanesWidthBin *self)
{
  return gtk_widget_get_width (GTK_WIDGET (self)) < NARROW_BELOW;
}

static gboolean
update (gpointer data)
{
  LanesWidthBin *self = data;

  self->update_id = 0;
  self->narrow = is_narrow (self);
  g_object_notify_by_pspec (G_OBJECT (self), narrow_property);
  return G_SOURCE_REMOVE;
}

static GtkSizeRequestMode
lanes_width_bin_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_CONSTANT_SIZE;
}

static void
lanes_width_bin_measure (GtkWidget *widget,
                         GtkOrientation orientation,
                         int for_size,
                         int *minimum,
                         int *natural,
                         int *minimum_baseline,
                         int *natural_baseline)
{
  GtkWidget *child = adw_bin_get_child (ADW_BIN (widget));

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = *natural = LEAST_WIDTH;
  else
    gtk_widget_measure (child, orientation, widen_for_child (child, LEAST_WIDTH), minimum, natural,
                        NULL, NULL);
}

static void
lanes_width_bin_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  LanesWidthBin *self = LANES_WIDTH_BIN (widget);
  GtkWidget *child = adw_bin_get_child (ADW_BIN (widget));

  gtk_widget_allocate (child, widen_for_child (child, width), height, baseline, NULL);

  /* Widgets must not be shown or hidden during layout. The grid's making of tiles would starve an
   * ordinary idle. */
  if (self->narrow != is_narrow (self) && self->update_id == 0)
    self->update_id = g_idle_add_full (G_PRIORITY_HIGH_IDLE, update, self, NULL);
}

static void
lanes_width_bin_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_boolean (value, LANES_WIDTH_BIN (object)->narrow);
}

static void
lanes_width_bin_dispose (GObject *object)
{
  g_clear_handle_id (&LANES_WIDTH_BIN (object)->update_id, g_source_remove);

  G_OBJECT_CLASS (lanes_width_bin_parent_class)->dispose (object);
}

static void
lanes_width_bin_class_init (LanesWidthBinClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = lanes_width_bin_get_property;
  object_class->dispose = lanes_width_bin_dispose;
  widget_class->get_request_mode = lanes_width_bin_get_request_mode;
  widget_class->measure = lanes_width_bin_measure;
  widget_class->size_allocate = lanes_width_bin_size_allocate;

  narrow_property =
      g_param_spec_boolean ("narrow", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (object_class, 1, narrow_property);
}

static void
lanes_width_bin_init (LanesWidthBin *self)
{
  gtk_widget_set_layout_manager (GTK_WIDGET (self), NULL);
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
}
