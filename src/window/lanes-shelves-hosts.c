#include "config.h"

/* The other machines that run lanes. */
#include "lanes-shelves.h"

#include <glib/gi18n.h>

#include "lanes-dialog.h"
#include "lanes-units.h"
#include "lanes-verify-dialog.h"

#define CLUSTER_PREFIX "kubernetes:"

static const struct
{
  const char *name;
  const char *title;
  gboolean is_path;
  gboolean of_cluster;
} settings[] = {
  { "budget", N_ ("Budget, if not half its memory") },
  { "ssh-config", N_ ("SSH config, if not yours"), TRUE },
  { "registry", N_ ("Registry that the cluster pulls from"), FALSE, TRUE },
  { "pull-secret", N_ ("Secret that it pulls with, if any"), FALSE, TRUE },
  { "expire", N_ ("How long a pod outlives its link, if not 24h"), FALSE, TRUE },
  { "runtime-class", N_ ("Runtime class, if any"), FALSE, TRUE },
  { "kubeconfig", N_ ("Kubeconfig, if not yours"), TRUE, TRUE },
};

typedef struct
{
  GtkEditable *rows[G_N_ELEMENTS (settings)];
  AdwComboRow *open_network;
} Rows;

static void
on_address_changed (GtkEditable *address, const Rows *rows)
{
  gboolean is_cluster = g_str_has_prefix (gtk_editable_get_text (address), CLUSTER_PREFIX);

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    gtk_widget_set_visible (GTK_WIDGET (rows->rows[i]), settings[i].of_cluster == is_cluster);
  gtk_widget_set_visible (GTK_WIDGET (rows->open_network), is_cluster);
}

static GVariant *
read_settings (const Rows *rows)
{
  GVariantBuilder pairs = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ss)"));

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    {
      g_autofree char *value = lanes_form_dup_text (rows->rows[i]);

      if (*value != '\0' && gtk_widget_get_visible (GTK_WIDGET (rows->rows[i])))
        g_variant_builder_add (&pairs, "(ss)", settings[i].name, value);
    }
  if (gtk_widget_get_visible (GTK_WIDGET (rows->open_network)) &&
      adw_combo_row_get_selected (rows->open_network) == 1)
    g_variant_builder_add (&pairs, "(ss)", "accept-open-network", "yes");
  return g_variant_builder_end (&pairs);
}

LANES_SUSPENDS static void
add_host (GtkWidget *shelf, LanesClient *client, const char *unused)
{
  g_autoptr (LanesForm) form =
      lanes_form_new (shelf, _ ("Add a Host"), _ ("_Add"),
                      _ ("The address is ssh://user@machine or kubernetes://context/namespace. "
                         "Lanes connects and checks it first, which can take a minute."));
  GtkEditable *name = lanes_form_add_text (form, _ ("Name"), NULL);
  GtkEditable *address = lanes_form_add_text (form, _ ("Address"), NULL);
  LanesAttempt *attempt;
  Rows rows;

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    rows.rows[i] = settings[i].is_path ? lanes_form_add_path (form, _ (settings[i].title))
                                       : lanes_form_add_text (form, _ (settings[i].title), NULL);
  rows.open_network = lanes_form_add_choice (form, _ ("If its pods can get round the gate"),
                                             (const char *[]){ _ ("Refuse"), _ ("Accept"), NULL });
  g_signal_connect (address, "changed", G_CALLBACK (on_address_changed), &rows);
  on_address_changed (address, &rows);

  while ((attempt = lanes_form_wait (form)) != NULL)
    lanes_attempt_call (attempt, "Hosts", "Add",
                        g_variant_new ("(ss@a(ss))", gtk_editable_get_text (name),
                                       gtk_editable_get_text (address), read_settings (&rows)));
  g_signal_handlers_disconnect_by_data (address, &rows);
}

LANES_SUSPENDS static void
check_host (GtkWidget *shelf, LanesClient *client, const char *name)
{
  lanes_dialog_present (lanes_verify_dialog_new_for_host (name), shelf);
}

LANES_SUSPENDS static GVariant *
list_hosts (LanesBusObject *root, GError **error)
{
  LanesBusHosts *hosts = lanes_bus_object_peek_hosts (root);
  GVariant *list = NULL;

  lanes_bus_hosts_call_list (hosts, NULL, LANES_AWAIT);
  lanes_bus_hosts_call_list_finish (hosts, &list, lanes_await (), error);
  return list;
}

static const char *
get_text (GVariant *host, const char *key)
{
  const char *text = "";

  g_variant_lookup (host, key, "&s", &text);
  return text;
}

LANES_SUSPENDS static void
change_budget (GtkWidget *shelf, LanesClient *client, const char *name)
{
  g_autoptr (GVariant) list = list_hosts (lanes_client_get_root (client), NULL);
  LanesSizeQuestion question = { _ ("Memory Budget"), _ ("The lanes on this host share it."),
                                 "Hosts", "SetBudget", name };

  for (gsize i = 0; list != NULL && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) host = g_variant_get_child_value (list, i);

      if (g_str_equal (get_text (host, "name"), name))
        g_variant_lookup (host, "budget_bytes", "t", &question.bytes);
    }
  lanes_ask_for_size (shelf, &question);
}

LANES_SUSPENDS static void
remove_host (GtkWidget *shelf, LanesClient *client, const char *name)
{
  lanes_ask_to_remove (shelf, "Hosts", name,
                       _ ("No more lanes will start on it. You can add it again."));
}

static void
add_row (LanesShelf *shelf, GVariant *host)
{
  static const LanesChore chores[] = {
    { N_ ("Change the Budget"), LANES_ICON_EDIT, change_budget },
    { N_ ("Check"), "view-refresh-symbolic", check_host },
    { N_ ("Remove"), LANES_ICON_REMOVE, remove_host },
    { NULL },
  };
  g_autoptr (GString) text = g_string_new (get_text (host, "url"));
  g_autofree char *budget = NULL;
  guint64 bytes = 0;
  guint n_lanes = 0;

  g_variant_lookup (host, "lanes", "u", &n_lanes);
  g_variant_lookup (host, "budget_bytes", "t", &bytes);
  g_string_append_printf (g_string_append_c (text, '\n'), ngettext ("%u lane", "%u lanes", n_lanes),
                          n_lanes);
  if (bytes != 0)
    g_string_append_printf (text, " · %s", budget = lanes_size_format (bytes));
  if (g_str_equal (get_text (host, "state"), "disconnected"))
    g_string_append_printf (g_string_append_c (text, '\n'), _ ("Disconnected. %s"),
                            get_text (host, "problem"));

  /* A cluster has no budget to change. */
  lanes_shelf_add (shelf, get_text (host, "name"), get_text (host, "name"), text->str,
                   bytes != 0 ? chores : chores + 1);
}

LANES_SUSPENDS static gboolean
fill (LanesShelf *shelf, LanesBusObject *root, GError **error)
{
  g_autoptr (GVariant) list = list_hosts (root, error);

  lanes_shelf_follow (shelf, lanes_bus_object_peek_hosts (root), "list-changed");
  for (gsize i = 0; list != NULL && i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) host = g_variant_get_child_value (list, i);

      add_row (shelf, host);
    }
  return list != NULL;
}

const LanesShelfKind lanes_shelf_hosts = {
  "Hosts",
  N_ ("Hosts"),
  N_ ("Other machines that run lanes. The gate, your keys and the history stay on this one."),
  N_ ("Lanes run only on this computer"),
  fill,
  { { N_ ("Add"), LANES_ICON_ADD, add_host } },
};
