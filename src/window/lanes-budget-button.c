#include "config.h"

#include "lanes-budget-button.h"

#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-template.h"
#include "lanes-units.h"

struct _LanesBudgetButton
{
  AdwBin parent_instance;

  GtkLevelBar *level;
  GtkPopover *popover;
  GtkEditable *entry;
  GtkLabel *problem;
};

G_DEFINE_FINAL_TYPE (LanesBudgetButton, lanes_budget_button, ADW_TYPE_BIN)

static void
on_shown (LanesBudgetButton *self)
{
  LanesClient *client = lanes_roster_get_client (lanes_roster_get_default ());
  g_autofree char *budget = NULL;

  if (client == NULL)
    return;
  budget = lanes_size_format (lanes_bus_fleet_get_budget_bytes (lanes_client_get_fleet (client)));
  gtk_editable_set_text (self->entry, budget);
  gtk_editable_select_region (self->entry, 0, -1);
  gtk_label_set_text (self->problem, "");
}

LANES_SUSPENDS static gboolean
set_budget (const char *text, GError **error)
{
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), error);
  guint64 bytes;

  if (client == NULL || !lanes_size_parse (text, &bytes, error))
    return FALSE;
  lanes_bus_fleet_call_set_budget (lanes_client_get_fleet (client), bytes, NULL, LANES_AWAIT);
  return lanes_bus_fleet_call_set_budget_finish (lanes_client_get_fleet (client), lanes_await (),
                                                 error);
}

LANES_SUSPENDS static void
apply (LanesBudgetButton *self)
{
  g_autoptr (GError) error = NULL;

  if (set_budget (gtk_editable_get_text (self->entry), &error))
    gtk_popover_popdown (self->popover);
  else
    lanes_report_in_label (self->problem, error);
}

static void
on_apply (LanesBudgetButton *self)
{
  lanes_fiber_spawn_for (self, apply);
}

static void
lanes_budget_button_class_init (LanesBudgetButtonClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  lanes_template_install (widget_class, "budget-button");
  gtk_widget_class_bind_template_child (widget_class, LanesBudgetButton, level);
  gtk_widget_class_bind_template_child (widget_class, LanesBudgetButton, popover);
  gtk_widget_class_bind_template_child (widget_class, LanesBudgetButton, entry);
  gtk_widget_class_bind_template_child (widget_class, LanesBudgetButton, problem);
  gtk_widget_class_bind_template_callback (widget_class, on_shown);
  gtk_widget_class_bind_template_callback (widget_class, on_apply);
}

static void
lanes_budget_button_init (LanesBudgetButton *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  /* The usual offsets would paint an empty budget as a warning and a full one as a success. */
  gtk_level_bar_remove_offset_value (self->level, GTK_LEVEL_BAR_OFFSET_LOW);
  gtk_level_bar_remove_offset_value (self->level, GTK_LEVEL_BAR_OFFSET_HIGH);
  gtk_level_bar_remove_offset_value (self->level, GTK_LEVEL_BAR_OFFSET_FULL);
}
