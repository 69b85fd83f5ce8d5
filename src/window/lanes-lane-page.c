#include "config.h"

#include "lanes-lane-page.h"

#include "lanes-details.h"
#include "lanes-files.h"
#include "lanes-image-bar.h"
#include "lanes-lane-actions.h"
#include "lanes-message-box.h"
#include "lanes-sites.h"
#include "lanes-stage.h"
#include "lanes-template.h"
#include "lanes-timeline.h"

struct _LanesLanePage
{
  GtkBox parent_instance;

  GtkMenuButton *menu_button;

  LanesLaneItem *item;
  gboolean narrow;
  gboolean fullscreen;
};

G_DEFINE_FINAL_TYPE (LanesLanePage, lanes_lane_page, GTK_TYPE_BOX)

LanesLaneItem *
lanes_lane_page_get_item (LanesLanePage *self)
{
  return self->item;
}

void
lanes_lane_page_set_item (LanesLanePage *self, LanesLaneItem *item)
{
  lanes_lane_actions_install (GTK_WIDGET (self), item);
  g_object_set (self, "item", item, NULL);
}

static void
lanes_lane_page_dispose (GObject *object)
{
  LanesLanePage *self = LANES_LANE_PAGE (object);

  g_clear_object (&self->item);

  G_OBJECT_CLASS (lanes_lane_page_parent_class)->dispose (object);
}

static void
lanes_lane_page_class_init (LanesLanePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "item", LANES_TYPE_LANE_ITEM, G_STRUCT_OFFSET (LanesLanePage, item) },
    { "narrow", G_TYPE_BOOLEAN, G_STRUCT_OFFSET (LanesLanePage, narrow) },
    { "fullscreen", G_TYPE_BOOLEAN, G_STRUCT_OFFSET (LanesLanePage, fullscreen) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_lane_page_dispose;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));

  g_type_ensure (LANES_TYPE_DETAILS);
  g_type_ensure (LANES_TYPE_FILES);
  g_type_ensure (LANES_TYPE_IMAGE_BAR);
  g_type_ensure (LANES_TYPE_MESSAGE_BOX);
  g_type_ensure (LANES_TYPE_SITES);
  g_type_ensure (LANES_TYPE_STAGE);
  g_type_ensure (LANES_TYPE_TIMELINE);
  lanes_template_install (widget_class, "lane-page");
  gtk_widget_class_bind_template_child (widget_class, LanesLanePage, menu_button);
}

static void
lanes_lane_page_init (LanesLanePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lanes_lane_actions_install (GTK_WIDGET (self), NULL);
  lanes_lane_actions_add_menu (self->menu_button);
}
