#include "config.h"

#include "lanes-details.h"

#include "lanes-field.h"
#include "lanes-lane-item.h"
#include "lanes-template.h"

struct _LanesDetails
{
  AdwBin parent_instance;

  LanesLaneItem *item;
};

G_DEFINE_FINAL_TYPE (LanesDetails, lanes_details, ADW_TYPE_BIN)

static void
lanes_details_dispose (GObject *object)
{
  LanesDetails *self = LANES_DETAILS (object);

  g_clear_object (&self->item);

  G_OBJECT_CLASS (lanes_details_parent_class)->dispose (object);
}

static void
lanes_details_class_init (LanesDetailsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "item", LANES_TYPE_LANE_ITEM, G_STRUCT_OFFSET (LanesDetails, item) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_details_dispose;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));

  g_type_ensure (LANES_TYPE_FIELD);
  lanes_template_install (widget_class, "details");
}

static void
lanes_details_init (LanesDetails *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
