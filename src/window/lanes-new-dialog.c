#include "config.h"

#include "lanes-new-dialog.h"

#include <glib/gi18n.h>

#include "lanes-form.h"
#include "lanes-image-bar.h"
#include "lanes-options.h"
#include "lanes-policy-row.h"
#include "lanes-refresher.h"
#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-task-group.h"
#include "lanes-template.h"
#include "lanes-tier-group.h"
#include "lanes-units.h"

#define ANY_HOST 1 /* its place among the choices */

/* The options that are typed under “More Options”. */
static const struct
{
  const char *name;
  const char *title;
  gboolean suits_fork; /* otherwise a fork has it from its lane */
  gboolean is_list;
} typed[] = {
  { "image", N_ ("Image") },
  { "memory", N_ ("Memory limit, such as 2 GB"), TRUE },
  { "cpus", N_ ("Number of processors"), TRUE },
  { "disk", N_ ("Disk limit, such as 8 GB"), TRUE },
  { "size", N_ ("Screen size, such as 1280x800") },
  { "share", N_ ("Group that shares one microVM") },
  { "ask-timeout", N_ ("Time to answer, such as 30m"), TRUE },
  { "map", N_ ("Addresses, as host=address:port"), TRUE, TRUE },
  { "trust-ca", N_ ("File of a certificate authority"), TRUE },
};

struct _LanesNewDialog
{
  AdwWindow parent_instance;

  LanesTaskGroup *work;
  LanesTierGroup *tiers;
  LanesPolicyRow *policy;
  GtkEditable *sites;
  GtkEditable *name;
  AdwComboRow *kind;
  AdwComboRow *boot;
  AdwExpanderRow *more;
  GtkEditable *rows[G_N_ELEMENTS (typed)];
  AdwComboRow *source;
  AdwComboRow *host;
  GtkLabel *forecast;

  LanesRefresher refresher;
  gboolean closed;
};

G_DEFINE_FINAL_TYPE (LanesNewDialog, lanes_new_dialog, ADW_TYPE_WINDOW)

static gboolean
set_if_given (LanesOptions *options, const char *name, GtkEditable *entry, GError **error)
{
  g_autofree char *text = lanes_form_dup_text (entry);

  return *text == '\0' || !gtk_widget_get_visible (GTK_WIDGET (entry)) ||
         lanes_options_set (options, name, text, error);
}

static gboolean
set_each (LanesOptions *options, const char *name, GtkEditable *entry, GError **error)
{
  g_auto (GStrv) words = lanes_form_dup_words (entry);

  for (guint i = 0; words[i] != NULL; i++)
    if (!lanes_options_set (options, name, words[i], error))
      return FALSE;
  return TRUE;
}

/* NULL for the first choice, which stands for none. */
static const char *
get_choice (AdwComboRow *row)
{
  return adw_combo_row_get_selected (row) > 0
             ? gtk_string_object_get_string (adw_combo_row_get_selected_item (row))
             : NULL;
}

/* For the template: a fork has most of its options from its lane, so those are hidden. */
static gboolean
starts_afresh (LanesNewDialog *self, guint source)
{
  return source == 0;
}

static void
read_choices (LanesNewDialog *self, LanesOptions *options)
{
  options->from = g_strdup (get_choice (self->source));
  if (options->from != NULL)
    return;
  options->tier = lanes_tier_group_get_tier (self->tiers);
  options->policy = g_strdup (lanes_policy_row_get_name (self->policy));
  options->kind = adw_combo_row_get_selected (self->kind);
  options->boots_cold = adw_combo_row_get_selected (self->boot) > 0;
  options->on = g_strdup (
      adw_combo_row_get_selected (self->host) == ANY_HOST ? "any" : get_choice (self->host));
}

static LanesOptions *
read_options (LanesNewDialog *self, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_new ();

  read_choices (self, options);
  if (!set_each (options, "allow", self->sites, error) ||
      !set_if_given (options, "name", self->name, error))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (typed); i++)
    if (!(typed[i].is_list ? set_each : set_if_given) (options, typed[i].name, self->rows[i],
                                                       error))
      return NULL;
  return g_steal_pointer (&options);
}

/* Without an agent it has no tasks, and stands for one lane. */
static LanesRunPlan *
read_plan (LanesNewDialog *self, GError **error)
{
  g_autoptr (LanesOptions) options = read_options (self, error);
  LanesRunPlan *plan;

  if (options == NULL)
    return NULL;
  plan = lanes_task_group_has_agent (self->work) ? lanes_task_group_dup_plan (self->work, error)
                                                 : lanes_run_plan_new ();
  if (plan == NULL)
    return NULL;
  lanes_options_free (plan->options);
  plan->options = g_steal_pointer (&options);
  return plan;
}

static char *
describe_start (LanesBusFleet *fleet, guint64 reserved_bytes, guint n_lanes)
{
  guint64 budget = lanes_bus_fleet_get_budget_bytes (fleet);
  guint64 room = budget - MIN (budget, lanes_bus_fleet_get_committed_bytes (fleet));
  guint n_now = lanes_roster_has_queue (lanes_roster_get_default ())
                    ? 0
                    : MIN (n_lanes, room / MAX (1, reserved_bytes));
  g_autofree char *size = lanes_size_format (reserved_bytes);

  if (n_lanes > 1)
    return g_strdup_printf (_ ("Each lane reserves %s. Starting now: %u. Waiting in line: %u."),
                            size, n_now, n_lanes - n_now);
  if (n_now == 1)
    return g_strdup_printf (_ ("It reserves %s and starts now."), size);
  return g_strdup_printf (_ ("It reserves %s, and waits in line until the budget has room."), size);
}

LANES_SUSPENDS static char *
forecast (LanesNewDialog *self, GError **error)
{
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), error);
  g_autoptr (LanesRunPlan) plan = client != NULL ? read_plan (self, error) : NULL;
  LanesBusFleet *fleet;
  guint64 bytes;

  if (plan == NULL)
    return NULL;
  if (!lanes_client_add_secrets (client, plan->options, error))
    return NULL;
  fleet = lanes_client_get_fleet (client);
  lanes_bus_fleet_call_plan_lane (fleet, lanes_options_to_variant (plan->options), NULL,
                                  LANES_AWAIT);
  if (!lanes_bus_fleet_call_plan_lane_finish (fleet, &bytes, NULL, lanes_await (), error))
    return NULL;
  return describe_start (fleet, bytes, MAX (1, plan->tasks->len));
}

static void
show_outcome (LanesNewDialog *self, const char *text, const GError *error)
{
  if (self->closed)
    return;
  lanes_report_in_label (self->forecast, error);
  if (error == NULL)
    gtk_label_set_text (self->forecast, text);
  gtk_widget_set_css_classes (GTK_WIDGET (self->forecast),
                              (const char *[]){ error != NULL ? "error" : NULL, NULL });
}

LANES_SUSPENDS static void
update_forecast (LanesNewDialog *self)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = forecast (self, &error);

  if (!self->refresher.stale)
    show_outcome (self, text, error);
}

static void
on_changed (LanesNewDialog *self)
{
  lanes_refresher_poke (&self->refresher);
}

LANES_SUSPENDS static gboolean
start_run (LanesNewDialog *self, LanesClient *client, const LanesRunPlan *plan, GError **error)
{
  LanesBusRuns *runs = lanes_bus_object_peek_runs (lanes_client_get_root (client));
  g_auto (GStrv) environment = lanes_task_group_dup_environment (self->work);
  g_autofree char *json = lanes_run_plan_to_json (plan);

  lanes_bus_runs_call_start (runs, json, (const char *const *) environment, FALSE, NULL,
                             LANES_AWAIT);
  return lanes_bus_runs_call_start_finish (runs, NULL, lanes_await (), error);
}

LANES_SUSPENDS static gboolean
create (LanesNewDialog *self, GError **error)
{
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), error);
  g_autoptr (LanesRunPlan) plan = client != NULL ? read_plan (self, error) : NULL;

  if (plan == NULL)
    return FALSE;
  if (plan->agent != NULL)
    return start_run (self, client, plan, error);
  if (!lanes_client_add_secrets (client, plan->options, error))
    return FALSE;
  lanes_bus_fleet_call_create_lane (lanes_client_get_fleet (client),
                                    lanes_options_to_variant (plan->options), NULL, LANES_AWAIT);
  return lanes_bus_fleet_call_create_lane_finish (lanes_client_get_fleet (client), NULL,
                                                  lanes_await (), error);
}

LANES_SUSPENDS static void
create_and_close (LanesNewDialog *self)
{
  g_autoptr (GError) error = NULL;

  if (self->closed)
    return;
  if (create (self, &error))
    gtk_window_close (GTK_WINDOW (self));
  else if (self->closed)
    lanes_report_error (error);
  else
    show_outcome (self, NULL, error);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "new.start", TRUE);
}

static void
start (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesNewDialog *self = LANES_NEW_DIALOG (widget);

  gtk_widget_action_set_enabled (widget, "new.start", FALSE);
  lanes_fiber_spawn_for (self, create_and_close);
}

static void
offer (AdwComboRow *row, const char *choice)
{
  gtk_string_list_append (GTK_STRING_LIST (adw_combo_row_get_model (row)), choice);
}

LANES_SUSPENDS static void
offer_lanes_and_hosts (LanesNewDialog *self)
{
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), NULL);
  LanesBusHosts *hosts =
      client != NULL ? lanes_bus_object_peek_hosts (lanes_client_get_root (client)) : NULL;
  GListModel *lanes = lanes_roster_get_lanes (lanes_roster_get_default ());
  g_autoptr (GVariant) list = NULL;

  for (guint i = 0; i < g_list_model_get_n_items (lanes); i++)
    {
      g_autoptr (LanesLaneItem) item = g_list_model_get_item (lanes, i);

      if (!lanes_lane_item_is_over (item))
        offer (self->source, lanes_lane_item_get_name (item));
    }
  if (hosts == NULL)
    return;

  lanes_bus_hosts_call_list (hosts, NULL, LANES_AWAIT);
  lanes_bus_hosts_call_list_finish (hosts, &list, lanes_await (), NULL);
  for (gsize i = 0; list != NULL && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) host = g_variant_get_child_value (list, i);
      const char *name;

      if (g_variant_lookup (host, "name", "&s", &name))
        offer (self->host, name);
    }
}

static void
add_typed_rows (LanesNewDialog *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (typed); i++)
    {
      self->rows[i] = g_object_new (ADW_TYPE_ENTRY_ROW, "title", _ (typed[i].title),
                                    "activates-default", TRUE, NULL);
      g_signal_connect_swapped (self->rows[i], "changed", G_CALLBACK (on_changed), self);
      if (!typed[i].suits_fork)
        g_object_bind_property (self->kind, "visible", self->rows[i], "visible", G_BINDING_DEFAULT);
      adw_expander_row_add_row (self->more, GTK_WIDGET (self->rows[i]));
    }
}

static void
on_hidden (LanesNewDialog *self)
{
  self->closed = TRUE;
}

static void
lanes_new_dialog_class_init (LanesNewDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "new.start", NULL, start);

  g_type_ensure (LANES_TYPE_IMAGE_BAR);
  g_type_ensure (LANES_TYPE_POLICY_ROW);
  g_type_ensure (LANES_TYPE_TASK_GROUP);
  g_type_ensure (LANES_TYPE_TIER_GROUP);
  lanes_template_install (widget_class, "new-dialog");
  gtk_widget_class_bind_template_child (widget_class, LanesNewDialog, work);
  gtk_widget_class_bind_template_child (widget_class, LanesNewDialog, tiers);
  gtk_widget_class_bind_template_child (widget_class, LanesNewDialog, policy);
  gtk_widget_class_bind_template_child (widget_class, LanesNewDialog, sites);
  gtk_widget_class_bind_template_child (widget_class, LanesNewDialog, name);
  gtk_widget_class_bind_template_child (widget_class, LanesNewDialog, kind);
  gtk_widget_class_bind_template_child (widget_class, LanesNewDialog, boot);
  gtk_widget_class_bind_template_child (widget_class, LanesNewDialog, more);
  gtk_widget_class_bind_template_child (widget_class, LanesNewDialog, source);
  gtk_widget_class_bind_template_child (widget_class, LanesNewDialog, host);
  gtk_widget_class_bind_template_child (widget_class, LanesNewDialog, forecast);
  gtk_widget_class_bind_template_callback (widget_class, on_changed);
  gtk_widget_class_bind_template_callback (widget_class, starts_afresh);
}

static void
lanes_new_dialog_init (LanesNewDialog *self)
{
  self->refresher = LANES_REFRESHER_INIT (self, update_forecast);
  gtk_widget_init_template (GTK_WIDGET (self));
  add_typed_rows (self);

  g_signal_connect (self, "unmap", G_CALLBACK (on_hidden), NULL);
  lanes_fiber_spawn_for (self, offer_lanes_and_hosts);
  on_changed (self);
}
