#include "config.h"

#include "lanes-tier-group.h"

#include <glib/gi18n.h>

#include "lanes-default-image.h"
#include "lanes-options.h"
#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-template.h"
#include "lanes-text.h"
#include "lanes-units.h"
#include "lanes-words.h"

static const char *const threats[] = {
  [LANES_TIER_CONTAINER] = N_ ("For routine work on sites that you know"),
  [LANES_TIER_MICROVM] = N_ ("For untrusted pages or code: it has its own kernel"),
  [LANES_TIER_VM] = N_ ("For another operating system, or the most conventional wall"),
};

struct _LanesTierGroup
{
  AdwPreferencesGroup parent_instance;

  AdwActionRow *rows[G_N_ELEMENTS (threats)];
  GtkCheckButton *choices[G_N_ELEMENTS (threats)];
  GtkLabel *costs[G_N_ELEMENTS (threats)];
  GtkWidget *build_buttons[G_N_ELEMENTS (threats)];
  LanesTier tier_to_build;
};

G_DEFINE_FINAL_TYPE (LanesTierGroup, lanes_tier_group, ADW_TYPE_PREFERENCES_GROUP)

static guint changed_signal;

LanesTier
lanes_tier_group_get_tier (LanesTierGroup *self)
{
  for (gsize tier = 0; tier < G_N_ELEMENTS (threats); tier++)
    if (gtk_check_button_get_active (self->choices[tier]))
      return tier;
  return LANES_TIER_CONTAINER;
}

static void
show_tier (LanesTierGroup *self, LanesTier tier, const char *cost, const char *remarks)
{
  g_autofree char *text = lanes_text_block (remarks, 1000);
  g_autofree char *subtitle =
      g_markup_printf_escaped (*text != '\0' ? "%s\n<i>%s</i>" : "%s%s", _ (threats[tier]), text);

  adw_action_row_set_subtitle (self->rows[tier], subtitle);
  gtk_label_set_text (self->costs[tier], cost);
}

LANES_SUSPENDS static void
plan_tier (LanesTierGroup *self, LanesClient *client, LanesTier tier)
{
  LanesBusFleet *fleet = lanes_client_get_fleet (client);
  gboolean lacks_image = lanes_default_image_is_missing (client, tier);
  g_autoptr (LanesOptions) options = lanes_options_new ();
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) caveats = NULL;
  g_autofree char *remarks = NULL;
  g_autofree char *cost = NULL;
  guint64 bytes;

  options->tier = tier;
  lanes_bus_fleet_call_plan_lane (fleet, lanes_options_to_variant (options), NULL, LANES_AWAIT);
  if (lanes_bus_fleet_call_plan_lane_finish (fleet, &bytes, &caveats, lanes_await (), &error))
    {
      cost = lanes_size_format (bytes);
      remarks = g_strjoinv ("\n", caveats);
    }
  else
    remarks = lacks_image
                  ? g_strdup (_ ("Its image must be built first, which takes a few minutes"))
                  : lanes_report_describe (error);
  gtk_widget_set_visible (self->build_buttons[tier], lacks_image);
  show_tier (self, tier, cost != NULL ? cost : "", remarks);
}

LANES_SUSPENDS static void
plan_tiers (LanesTierGroup *self)
{
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), NULL);

  for (gsize tier = 0; client != NULL && tier < G_N_ELEMENTS (threats); tier++)
    plan_tier (self, client, tier);
}

LANES_SUSPENDS static void
build_image (LanesTierGroup *self)
{
  LanesTier tier = self->tier_to_build;
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), &error);

  if (client != NULL && lanes_default_image_build (client, tier, &error))
    {
      plan_tiers (self);
      g_signal_emit (self, changed_signal, 0);
    }
  else
    lanes_report_error (error);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tiers.build", TRUE);
}

static void
on_build (GtkWidget *widget, const char *name, GVariant *tier)
{
  LanesTierGroup *self = LANES_TIER_GROUP (widget);

  self->tier_to_build = MIN (g_variant_get_uint32 (tier), G_N_ELEMENTS (threats) - 1);
  gtk_widget_action_set_enabled (widget, name, FALSE);
  lanes_fiber_spawn_for (self, build_image);
}

static void
on_toggled (LanesTierGroup *self, GtkCheckButton *choice)
{
  if (gtk_check_button_get_active (choice))
    g_signal_emit (self, changed_signal, 0);
}

static void
add_row (LanesTierGroup *self, LanesTier tier)
{
  const char *title = lanes_tier_get_title (tier);

  self->choices[tier] = g_object_new (GTK_TYPE_CHECK_BUTTON, "valign", GTK_ALIGN_CENTER, "active",
                                      tier == 0, "group", tier > 0 ? self->choices[0] : NULL, NULL);
  self->costs[tier] = g_object_new (GTK_TYPE_LABEL, "css-classes",
                                    (const char *[]){ "dim-label", "numeric", NULL }, NULL);
  self->rows[tier] = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "activatable-widget",
                                   self->choices[tier], NULL);
  self->build_buttons[tier] = g_object_new (
      GTK_TYPE_BUTTON, "label", _ ("Build Image"), "valign", GTK_ALIGN_CENTER, "visible", FALSE,
      "action-target", g_variant_new_uint32 (tier), "action-name", "tiers.build", NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->choices[tier]),
                                  GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  g_signal_connect_swapped (self->choices[tier], "toggled", G_CALLBACK (on_toggled), self);
  adw_action_row_add_prefix (self->rows[tier], GTK_WIDGET (self->choices[tier]));
  adw_action_row_add_suffix (self->rows[tier], GTK_WIDGET (self->costs[tier]));
  adw_action_row_add_suffix (self->rows[tier], self->build_buttons[tier]);
  adw_preferences_group_add (ADW_PREFERENCES_GROUP (self), GTK_WIDGET (self->rows[tier]));
  show_tier (self, tier, "", "");
}

static void
lanes_tier_group_class_init (LanesTierGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "tiers.build", "u", on_build);
  changed_signal = g_signal_new ("changed", LANES_TYPE_TIER_GROUP, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);

  lanes_template_install (widget_class, "tier-group");
}

static void
lanes_tier_group_init (LanesTierGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  for (gsize tier = 0; tier < G_N_ELEMENTS (threats); tier++)
    add_row (self, tier);
  lanes_fiber_spawn_for (self, plan_tiers);
}
