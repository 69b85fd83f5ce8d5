#include "config.h"

#include "lanes-lane-screen.h"

#include "lanes-template.h"

struct _LanesLaneScreen
{
  AdwBin parent_instance;

  LanesScreenView *view;

  LanesLaneItem *item;
  guint frame_rate;
  gboolean enlarges;
  gboolean interactive;
};

G_DEFINE_FINAL_TYPE (LanesLaneScreen, lanes_lane_screen, ADW_TYPE_BIN)

LanesScreenView *
lanes_lane_screen_get_view (LanesLaneScreen *self)
{
  return self->view;
}

static void
lanes_lane_screen_dispose (GObject *object)
{
  LanesLaneScreen *self = LANES_LANE_SCREEN (object);

  g_clear_object (&self->item);

  G_OBJECT_CLASS (lanes_lane_screen_parent_class)->dispose (object);
}

static void
lanes_lane_screen_class_init (LanesLaneScreenClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "item", LANES_TYPE_LANE_ITEM, G_STRUCT_OFFSET (LanesLaneScreen, item) },
    { "frame-rate", G_TYPE_UINT, G_STRUCT_OFFSET (LanesLaneScreen, frame_rate) },
    { "enlarges", G_TYPE_BOOLEAN, G_STRUCT_OFFSET (LanesLaneScreen, enlarges) },
    { "interactive", G_TYPE_BOOLEAN, G_STRUCT_OFFSET (LanesLaneScreen, interactive) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_lane_screen_dispose;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));
  gtk_widget_class_set_css_name (widget_class, "lanescreen");

  g_type_ensure (LANES_TYPE_SCREEN_VIEW);
  lanes_template_install (widget_class, "lane-screen");
  gtk_widget_class_bind_template_child (widget_class, LanesLaneScreen, view);
}

static void
lanes_lane_screen_init (LanesLaneScreen *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
