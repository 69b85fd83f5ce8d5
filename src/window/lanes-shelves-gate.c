#include "config.h"

/* Keys of providers, secrets and policies. */
#include "lanes-shelves.h"

#include <glib/gi18n.h>

#include "lanes-policy-editor.h"

static const struct
{
  const char *variable;
  const char *title;
} providers[] = {
  { "ANTHROPIC_API_KEY", N_ ("Anthropic") },
  { "OPENAI_API_KEY", N_ ("OpenAI") },
  { "GEMINI_API_KEY", N_ ("Gemini") },
  { "COMPATIBLE_API_KEY", N_ ("Ollama or Similar") },
};

/* @name is NULL for a new secret. */
LANES_SUSPENDS static void
store_secret (GtkWidget *shelf, LanesClient *client, const char *name)
{
  g_autoptr (LanesForm) form =
      lanes_form_new (shelf, name ?: _ ("New Secret"), _ ("_Store"),
                      _ ("It is kept in your keyring, and Lanes never shows it again."));
  GtkEditable *name_row =
      name == NULL ? lanes_form_add_text (form, _ ("Name, such as FORGE_TOKEN"), NULL) : NULL;
  GtkEditable *value = lanes_form_add_secret (form, _ ("Value"));
  LanesAttempt *attempt;

  while ((attempt = lanes_form_wait (form)) != NULL)
    lanes_attempt_call (attempt, "Secrets", "Store",
                        g_variant_new ("(ss)", name ?: gtk_editable_get_text (name_row),
                                       gtk_editable_get_text (value)));
}

LANES_SUSPENDS static void
remove_secret (GtkWidget *shelf, LanesClient *client, const char *name)
{
  lanes_ask_to_remove (
      shelf, "Secrets", name,
      _ ("It is deleted from your keyring. Lanes that run with it keep it until they end."));
}

static const LanesChore of_stored[] = {
  { N_ ("Replace"), LANES_ICON_EDIT, store_secret },
  { N_ ("Remove"), LANES_ICON_REMOVE, remove_secret },
  { NULL },
};

LANES_SUSPENDS static GStrv
list_secrets (LanesBusObject *root, GError **error)
{
  LanesBusSecrets *secrets = lanes_bus_object_peek_secrets (root);
  GStrv names = NULL;

  lanes_bus_secrets_call_list (secrets, NULL, LANES_AWAIT);
  lanes_bus_secrets_call_list_finish (secrets, &names, lanes_await (), error);
  return names;
}

/* Without a keyring, the shelf of secrets says why. */
LANES_SUSPENDS static gboolean
fill_providers (LanesShelf *shelf, LanesBusObject *root, GError **error)
{
  static const LanesChore of_missing[] = { { N_ ("Add a Key"), LANES_ICON_ADD, store_secret },
                                           { NULL } };
  g_auto (GStrv) names = list_secrets (root, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (providers); i++)
    {
      const char *variable = providers[i].variable;
      gboolean is_stored = names != NULL && g_strv_contains ((const char *const *) names, variable);
      g_autofree char *state =
          g_getenv (variable) != NULL
              ? g_strdup_printf (_ ("Uses the variable %s"), variable)
              : g_strdup (is_stored ? _ ("Its key is in the keyring") : _ ("No key"));

      lanes_shelf_add (shelf, variable, _ (providers[i].title), state,
                       is_stored ? of_stored : of_missing);
    }
  return TRUE;
}

const LanesShelfKind lanes_shelf_providers = {
  "Secrets",
  N_ ("Model Providers"),
  N_ ("Built-in agents use these keys from this computer. No lane ever has them."),
  .fill = fill_providers,
};

static gboolean
is_provider_key (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (providers); i++)
    if (g_str_equal (name, providers[i].variable))
      return TRUE;
  return FALSE;
}

LANES_SUSPENDS static gboolean
fill_secrets (LanesShelf *shelf, LanesBusObject *root, GError **error)
{
  g_auto (GStrv) names = list_secrets (root, error);

  for (gsize i = 0; names != NULL && names[i] != NULL; i++)
    if (!is_provider_key (names[i]))
      lanes_shelf_add (shelf, names[i], names[i], NULL, of_stored);
  return names != NULL;
}

const LanesShelfKind lanes_shelf_secrets = {
  "Secrets",
  N_ ("Secrets"),
  N_ ("A lane gets only a placeholder. The gate fills it in for the sites that a policy names."),
  N_ ("There is no secret yet"),
  fill_secrets,
  { { N_ ("Add"), LANES_ICON_ADD, store_secret } },
};

LANES_SUSPENDS static void
remove_policy (GtkWidget *shelf, LanesClient *client, const char *name)
{
  lanes_ask_to_remove (shelf, "PolicyFiles", name,
                       _ ("New lanes can no longer use it, nor can policies that extend it. Its "
                          "file is kept, with “.removed” in its name."));
}

LANES_SUSPENDS static gboolean
is_built_in (LanesBusObject *root, const char *name)
{
  LanesBusPolicyFiles *files = lanes_bus_object_peek_policy_files (root);
  g_autofree char *path = NULL;

  lanes_bus_policy_files_call_read (files, name, NULL, LANES_AWAIT);
  return lanes_bus_policy_files_call_read_finish (files, NULL, &path, lanes_await (), NULL) &&
         *path == '\0';
}

LANES_SUSPENDS static gboolean
fill_policies (LanesShelf *shelf, LanesBusObject *root, GError **error)
{
  static const LanesChore of_built_in[] = {
    { N_ ("Edit a Copy"), "edit-copy-symbolic", lanes_policy_editor_run }, { NULL }
  };
  static const LanesChore of_own[] = { { N_ ("Edit"), LANES_ICON_EDIT, lanes_policy_editor_run },
                                       { N_ ("Remove"), LANES_ICON_REMOVE, remove_policy },
                                       { NULL } };
  LanesBusPolicies *policies = lanes_bus_object_peek_policies (root);
  g_autoptr (GVariant) list = NULL;
  const char *name, *description;
  GVariantIter iter;

  lanes_bus_policies_call_list (policies, NULL, LANES_AWAIT);
  if (!lanes_bus_policies_call_list_finish (policies, &list, lanes_await (), error))
    return FALSE;
  g_variant_iter_init (&iter, list);
  while (g_variant_iter_next (&iter, "(&s&s&s)", &name, &description, NULL))
    lanes_shelf_add (shelf, name, name, description,
                     is_built_in (root, name) ? of_built_in : of_own);
  return TRUE;
}

const LanesShelfKind lanes_shelf_policies = {
  "PolicyFiles",
  N_ ("Policies"),
  N_ ("Where a lane may go, and what it must ask first. A change applies to new lanes."),
  .fill = fill_policies,
  .chores = { { N_ ("Add"), LANES_ICON_ADD, lanes_policy_editor_run } },
};
