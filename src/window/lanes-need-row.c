#include "config.h"

#include "lanes-need-row.h"

#include "lanes-lane-actions.h"
#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-template.h"

struct _LanesNeedRow
{
  GtkBox parent_instance;

  LanesNeed *need;
};

G_DEFINE_FINAL_TYPE (LanesNeedRow, lanes_need_row, GTK_TYPE_BOX)

static void
on_deny_clicked (LanesNeedRow *self)
{
  lanes_bus_approval_call_deny (lanes_need_get_approval (self->need), "", NULL, lanes_report_call,
                                NULL);
}

static void
on_attend_clicked (LanesNeedRow *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "app.attend", "s", lanes_need_get_id (self->need));
}

static void
on_dismiss_clicked (LanesNeedRow *self)
{
  lanes_roster_dismiss (lanes_roster_get_default (), self->need);
}

GtkWidget *
lanes_need_row_new (LanesNeed *need)
{
  GtkWidget *self = g_object_new (LANES_TYPE_NEED_ROW, "need", need, NULL);

  lanes_lane_actions_install (
      self, lanes_roster_find_lane (lanes_roster_get_default (), lanes_need_get_lane_name (need)));
  return self;
}

static void
lanes_need_row_dispose (GObject *object)
{
  LanesNeedRow *self = LANES_NEED_ROW (object);

  g_clear_object (&self->need);

  G_OBJECT_CLASS (lanes_need_row_parent_class)->dispose (object);
}

static void
lanes_need_row_class_init (LanesNeedRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "need", LANES_TYPE_NEED, G_STRUCT_OFFSET (LanesNeedRow, need) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_need_row_dispose;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));

  lanes_template_install (widget_class, "need-row");
  gtk_widget_class_bind_template_callback (widget_class, on_deny_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_attend_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_dismiss_clicked);
}

static void
lanes_need_row_init (LanesNeedRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
