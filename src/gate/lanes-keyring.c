#include "config.h"

#include <glib/gi18n.h>
#include <libsecret/secret.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-keyring.h"
#include "lanes-paths.h"
#include "lanes-secrets.h"

/* Time for a person to unlock the keyring. */
#define TIME_LIMIT_MS (5 * 60 * 1000)

static const SecretSchema schema = {
  APP_ID ".Secret",
  SECRET_SCHEMA_NONE,
  { { "instance", SECRET_SCHEMA_ATTRIBUTE_STRING }, { "name", SECRET_SCHEMA_ATTRIBUTE_STRING } },
};

static gboolean
check (const GError *cause, GError **error)
{
  return cause == NULL ||
         lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                     _ ("No keyring can be used here (%s). Give the secret as an environment "
                        "variable of the command that makes the lane."),
                     cause->message);
}

gboolean
lanes_keyring_store (const char *name, const char *value, GError **error)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, TIME_LIMIT_MS);
  g_autofree char *label = g_strdup_printf (_ ("Lanes secret %s"), name);
  g_autoptr (GError) cause = NULL;

  if (!lanes_secret_check_name (name, error) || !lanes_secret_check_value (name, value, error))
    return FALSE;
  secret_password_store (&schema, SECRET_COLLECTION_DEFAULT, label, value, deadline, LANES_AWAIT,
                         "instance", lanes_instance_name (), "name", name, NULL);
  secret_password_store_finish (lanes_await (), &cause);
  return check (cause, error);
}

char *
lanes_keyring_lookup (const char *name, GError **error)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, TIME_LIMIT_MS);
  g_autoptr (GError) cause = NULL;
  char *value;

  secret_password_lookup (&schema, deadline, LANES_AWAIT, "instance", lanes_instance_name (),
                          "name", name, NULL);
  value = secret_password_lookup_finish (lanes_await (), &cause);
  check (cause, error);
  return value;
}

gboolean
lanes_keyring_remove (const char *name, GError **error)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, TIME_LIMIT_MS);
  g_autoptr (GError) cause = NULL;

  if (!lanes_secret_check_name (name, error))
    return FALSE;
  secret_password_clear (&schema, deadline, LANES_AWAIT, "instance", lanes_instance_name (), "name",
                         name, NULL);
  if (secret_password_clear_finish (lanes_await (), &cause))
    return TRUE;
  return check (cause, error) &&
         lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("There is no secret called %s. “lanes secret list” shows them."), name);
}

GStrv
lanes_keyring_list (GError **error)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, TIME_LIMIT_MS);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GError) cause = NULL;
  g_autolist (GObject) items = NULL;
  GList *names = NULL;

  secret_password_search (&schema, SECRET_SEARCH_ALL, deadline, LANES_AWAIT, "instance",
                          lanes_instance_name (), NULL);
  items = secret_password_search_finish (lanes_await (), &cause);
  if (!check (cause, error))
    return NULL;
  for (GList *item = items; item != NULL; item = item->next)
    {
      g_autoptr (GHashTable) attributes = secret_retrievable_get_attributes (item->data);

      if (g_hash_table_contains (attributes, "name"))
        names = g_list_insert_sorted (names, g_strdup (g_hash_table_lookup (attributes, "name")),
                                      (GCompareFunc) strcmp);
    }
  for (GList *name = names; name != NULL; name = name->next)
    g_strv_builder_add (builder, name->data);
  g_list_free_full (names, g_free);
  return g_strv_builder_end (builder);
}
