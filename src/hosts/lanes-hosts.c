#include "config.h"

#include "lanes-hosts.h"

#include <glib/gi18n.h>

#include "lanes-condition.h"
#include "lanes-error.h"
#include "lanes-json.h"
#include "lanes-paths.h"
#include "lanes-text.h"

#define FILE_NAME "hosts.json"
#define FORMAT_VERSION 1
#define MAX_HOSTS 100
#define MAX_SHOWN 60

struct _LanesHosts
{
  GObject parent_instance;

  GPtrArray *hosts; /* NULL until the file has been read */
  LanesLock changing;
};

G_DEFINE_FINAL_TYPE (LanesHosts, lanes_hosts, G_TYPE_OBJECT)

static guint changed_signal;

static void
lanes_hosts_class_init (LanesHostsClass *klass)
{
  changed_signal = g_signal_new ("changed", LANES_TYPE_HOSTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
lanes_hosts_init (LanesHosts *self)
{
}

LanesHosts *
lanes_hosts_get_default (void)
{
  static LanesHosts *self;

  if (self == NULL)
    self = g_object_new (LANES_TYPE_HOSTS, NULL);
  return self;
}

static void
emit_changed (LanesHosts *self)
{
  g_signal_emit (self, changed_signal, 0);
}

static void
drop_host (gpointer host)
{
  lanes_host_close (host);
  g_object_unref (host);
}

static LanesHost *
look_up (GPtrArray *hosts, const char *name)
{
  for (guint i = 0; i < hosts->len; i++)
    if (g_str_equal (lanes_host_get_name (hosts->pdata[i]), name))
      return hosts->pdata[i];
  return NULL;
}

/* A host that could join @hosts. */
static LanesHost *
create_host (LanesHosts *self,
             GPtrArray *hosts,
             const char *name,
             const char *url,
             GVariant *settings,
             GError **error)
{
  LanesHost *host = NULL;

  if (look_up (hosts, name) != NULL)
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("There is a host called “%s” already. Choose another name, or remove it."),
                name);
  else if (hosts->len >= MAX_HOSTS)
    lanes_fail (error, LANES_ERROR_INVALID, _ ("There can be %d hosts at most."), MAX_HOSTS);
  else if ((host = lanes_host_new (name, url, settings, error)) != NULL)
    g_signal_connect_swapped (host, "changed", G_CALLBACK (emit_changed), self);
  return host;
}

static void
read_setting (JsonObject *settings, const char *name, JsonNode *value, gpointer pairs)
{
  g_variant_builder_add (pairs, "(ss)", name, lanes_json_get_string (settings, name, ""));
}

static gboolean
read_host (LanesHosts *self, GPtrArray *hosts, JsonObject *entry, GError **error)
{
  GVariantBuilder pairs = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ss)"));
  JsonObject *stored = lanes_json_get_object (entry, "settings");
  g_autoptr (GVariant) settings = NULL;
  LanesHost *host;

  if (stored != NULL)
    json_object_foreach_member (stored, read_setting, &pairs);
  settings = g_variant_ref_sink (g_variant_builder_end (&pairs));
  host = create_host (self, hosts, lanes_json_get_string (entry, "name", ""),
                      lanes_json_get_string (entry, "url", ""), settings, error);
  if (host != NULL)
    g_ptr_array_add (hosts, host);
  return host != NULL;
}

static gboolean
parse (LanesHosts *self, GPtrArray *hosts, const char *text, gsize length, GError **error)
{
  g_autoptr (JsonObject) root = lanes_json_parse_object (text, (gssize) length, error);
  gint64 version = lanes_json_get_int (root, "version", 0);
  JsonArray *entries = lanes_json_get_array (root, "hosts");

  if (root == NULL)
    return FALSE;
  if (version > FORMAT_VERSION)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("A newer Lanes wrote this file. Upgrade Lanes to use it."));
  if (version < 1 || entries == NULL)
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("It needs a “version” and a list “hosts”."));

  for (guint i = 0; i < lanes_json_count (entries); i++)
    if (!read_host (self, hosts, lanes_json_object_at (entries, i), error))
      return FALSE;
  return TRUE;
}

GPtrArray *
lanes_hosts_list (LanesHosts *self, GError **error)
{
  g_autoptr (GPtrArray) hosts = g_ptr_array_new_with_free_func (drop_host);
  g_autofree char *path = lanes_path (LANES_FOLDER_CONFIG, FILE_NAME);
  g_autoptr (GError) cause = NULL;
  g_autofree char *text = NULL;
  gsize length;

  if (self->hosts != NULL)
    return self->hosts;

  if ((g_file_get_contents (path, &text, &length, &cause) &&
       parse (self, hosts, text, length, &cause)) ||
      g_error_matches (cause, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    self->hosts = g_steal_pointer (&hosts);
  else
    lanes_fail (error, lanes_error_classify (cause), _ ("Mend or remove %s. %s"), path,
                cause->message);
  return self->hosts;
}

static void
write_setting (gpointer name, gpointer value, gpointer settings)
{
  lanes_json_set_text (settings, name, value);
}

static gboolean
save (LanesHosts *self, GError **error)
{
  g_autofree char *path = lanes_path (LANES_FOLDER_CONFIG, FILE_NAME);
  g_autoptr (JsonObject) root = json_object_new ();
  g_autofree char *text = NULL;
  JsonArray *entries;

  json_object_set_int_member (root, "version", FORMAT_VERSION);
  entries = lanes_json_add_array (root, "hosts");
  for (guint i = 0; i < self->hosts->len; i++)
    {
      LanesHost *host = self->hosts->pdata[i];
      JsonObject *entry = lanes_json_append_object (entries);

      lanes_json_set_text (entry, "name", lanes_host_get_name (host));
      lanes_json_set_text (entry, "url", lanes_host_get_url (host));
      g_hash_table_foreach (lanes_host_get_settings (host), write_setting,
                            lanes_json_add_object (entry, "settings"));
    }

  text = lanes_json_print_object (root);
  return lanes_folder_ensure (LANES_FOLDER_CONFIG, error) &&
         g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

LanesHost *
lanes_hosts_find (LanesHosts *self, const char *name, GError **error)
{
  GPtrArray *hosts = lanes_hosts_list (self, error);
  LanesHost *host = hosts != NULL ? look_up (hosts, name) : NULL;
  g_autofree char *shown = lanes_text_line (name, MAX_SHOWN);

  if (hosts != NULL && host == NULL)
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("There is no host called “%s”. See “lanes host list”."), shown);
  return host;
}

static gboolean
enlist (LanesHosts *self, LanesHost *host, GError **error)
{
  g_ptr_array_add (self->hosts, g_object_ref (host));
  if (save (self, error))
    {
      emit_changed (self);
      return TRUE;
    }
  g_ptr_array_remove (self->hosts, host);
  return FALSE;
}

GPtrArray *
lanes_hosts_add (LanesHosts *self,
                 const char *name,
                 const char *url,
                 GVariant *settings,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->changing, cancellable, error);
  g_autoptr (GPtrArray) findings = NULL;
  g_autoptr (LanesHost) host = NULL;

  if (lock == NULL || lanes_hosts_list (self, error) == NULL ||
      (host = create_host (self, self->hosts, name, url, settings, error)) == NULL)
    return NULL;

  findings = lanes_host_check (host, cancellable);
  if (!g_cancellable_set_error_if_cancelled (cancellable, error) &&
      (lanes_findings_check (findings, error) || lanes_host_explain (host, error)) &&
      enlist (self, host, error))
    return g_steal_pointer (&findings);

  lanes_host_close (host);
  if (lanes_host_count_holdings (host, LANES_HOLDING_LANE) == 0)
    lanes_host_erase (host, NULL);
  return NULL;
}

gboolean
lanes_hosts_set_budget (LanesHosts *self, const char *name, guint64 bytes, GError **error)
{
  LanesHost *host = lanes_hosts_find (self, name, error);
  guint64 before = host != NULL ? lanes_host_get_budget (host) : 0;

  if (host == NULL || !lanes_host_set_budget (host, bytes, error))
    return FALSE;
  if (save (self, error))
    return TRUE;
  lanes_host_set_budget (host, before, NULL);
  return FALSE;
}

gboolean
lanes_hosts_remove (LanesHosts *self, const char *name, GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->changing, NULL, NULL);
  LanesHost *found = lanes_hosts_find (self, name, error);
  g_autoptr (LanesHost) host = NULL;
  guint position;

  if (found == NULL)
    return FALSE;
  if (lanes_host_count_holdings (found, LANES_HOLDING_LANE) > 0)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The host “%s” has lanes. Remove them first with “lanes rm”."), name);

  g_ptr_array_find (self->hosts, found, &position);
  host = g_ptr_array_steal_index (self->hosts, position);
  if (!save (self, error))
    {
      g_ptr_array_insert (self->hosts, (int) position, g_steal_pointer (&host));
      return FALSE;
    }

  lanes_host_close (host);
  emit_changed (self);

  /* Only under the same tenant can they be found again, should the host be added anew. */
  return lanes_host_has_leftovers (host) || lanes_host_erase (host, error);
}

/* A backend sweeps whenever it gets in touch. */
static LANES_SUSPENDS void
get_in_touch (LanesHost *host)
{
  g_ptr_array_unref (lanes_host_check (host, NULL));
}

void
lanes_hosts_clear_leftovers (LanesHosts *self, GHashTable *spared)
{
  GPtrArray *hosts = lanes_hosts_list (self, NULL);

  for (guint i = 0; hosts != NULL && i < hosts->len; i++)
    {
      LanesHost *host = hosts->pdata[i];

      lanes_host_keep_only (host, spared);
      if (lanes_host_has_leftovers (host))
        lanes_fiber_spawn_for (host, get_in_touch);
    }
}
