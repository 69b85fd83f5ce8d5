#include "config.h"

#include "lanes-policy-row.h"

#include "lanes-roster.h"
#include "lanes-template.h"
#include "lanes-text.h"

#define MAX_DESCRIPTION 300

struct _LanesPolicyRow
{
  AdwComboRow parent_instance;

  GtkStringList *names;

  GVariant *policies;
};

G_DEFINE_FINAL_TYPE (LanesPolicyRow, lanes_policy_row, ADW_TYPE_COMBO_ROW)

static const char *
get_column (LanesPolicyRow *self, gsize column)
{
  guint selected = adw_combo_row_get_selected (ADW_COMBO_ROW (self));
  const char *columns[2];

  if (self->policies == NULL || selected >= g_variant_n_children (self->policies))
    return NULL;
  g_variant_get_child (self->policies, selected, "(&s&s&s)", &columns[0], &columns[1], NULL);
  return columns[column];
}

const char *
lanes_policy_row_get_name (LanesPolicyRow *self)
{
  return get_column (self, 0);
}

static void
on_selected (LanesPolicyRow *self)
{
  g_autofree char *description = lanes_text_line (get_column (self, 1), MAX_DESCRIPTION);
  g_autofree char *markup = g_markup_escape_text (description, -1);

  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), markup);
}

LANES_SUSPENDS static void
load (LanesPolicyRow *self)
{
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), NULL);
  LanesBusPolicies *policies;
  GVariantIter iter;
  const char *name;

  if (client == NULL)
    return;
  policies = lanes_bus_object_peek_policies (lanes_client_get_root (client));
  lanes_bus_policies_call_list (policies, NULL, LANES_AWAIT);
  if (!lanes_bus_policies_call_list_finish (policies, &self->policies, lanes_await (), NULL))
    return;

  g_variant_iter_init (&iter, self->policies);
  while (g_variant_iter_next (&iter, "(&s&s&s)", &name, NULL, NULL))
    gtk_string_list_append (self->names, name);
  on_selected (self);
}

static void
lanes_policy_row_dispose (GObject *object)
{
  LanesPolicyRow *self = LANES_POLICY_ROW (object);

  g_clear_pointer (&self->policies, g_variant_unref);

  G_OBJECT_CLASS (lanes_policy_row_parent_class)->dispose (object);
}

static void
lanes_policy_row_class_init (LanesPolicyRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_policy_row_dispose;

  lanes_template_install (widget_class, "policy-row");
  gtk_widget_class_bind_template_child (widget_class, LanesPolicyRow, names);
}

static void
lanes_policy_row_init (LanesPolicyRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect (self, "notify::selected", G_CALLBACK (on_selected), NULL);
  lanes_fiber_spawn_for (self, load);
}
