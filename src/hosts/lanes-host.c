#include "config.h"

#include "lanes-host.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-host-address.h"
#include "lanes-json.h"
#include "lanes-paths.h"
#include "lanes-pod-backend.h"
#include "lanes-ssh-backend.h"
#include "lanes-subtree.h"
#include "lanes-token.h"
#include "lanes-units.h"

#define TENANCY_FILE "tenancy.json"
#define TENANCY_VERSION 1
#define LEFTOVERS_FILE "has-leftovers"
#define TENANT_BYTES 6
#define FAILURE_MEMORY (60 * G_TIME_SPAN_SECOND)

/* Full VMs stay on this computer. */
#define N_TIERS (LANES_TIER_MICROVM + 1)

struct _LanesHost
{
  GObject parent_instance;

  char *name;
  char *url;
  LanesHostKind kind;
  GHashTable *settings;
  LanesBackend *backends[N_TIERS];
  char *tenant;

  LanesHostState state;
  char *problem;
  gint64 reported_at;
};

G_DEFINE_FINAL_TYPE (LanesHost, lanes_host, G_TYPE_OBJECT)

static guint changed_signal;

static void
lanes_host_finalize (GObject *object)
{
  LanesHost *self = LANES_HOST (object);

  g_free (self->name);
  g_free (self->url);
  g_free (self->tenant);
  g_free (self->problem);
  g_clear_pointer (&self->settings, g_hash_table_unref);
  G_OBJECT_CLASS (lanes_host_parent_class)->finalize (object);
}

static void
lanes_host_class_init (LanesHostClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_host_finalize;
  changed_signal = g_signal_new ("changed", LANES_TYPE_HOST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
lanes_host_init (LanesHost *self)
{
}

LanesHost *
lanes_host_new (const char *name, const char *url, GVariant *settings, GError **error)
{
  g_autoptr (LanesHost) self = g_object_new (LANES_TYPE_HOST, NULL);

  if (!lanes_host_check_name (name, error) || !lanes_host_parse_url (url, &self->kind, error) ||
      (self->settings = lanes_host_parse_settings (self->kind, settings, error)) == NULL)
    return NULL;

  self->name = g_strdup (name);
  self->url = g_strdup (url);
  if (self->kind == LANES_HOST_KUBERNETES)
    self->backends[LANES_TIER_CONTAINER] = lanes_pod_backend_new (self);
  else
    lanes_ssh_backends_new (self, self->backends, N_TIERS);
  return g_steal_pointer (&self);
}

void
lanes_host_close (LanesHost *self)
{
  for (gsize i = 0; i < N_TIERS; i++)
    if (self->backends[i] != NULL)
      {
        g_object_run_dispose (G_OBJECT (self->backends[i]));
        g_clear_object (&self->backends[i]);
      }
}

const char *
lanes_host_get_name (LanesHost *self)
{
  return self->name;
}

const char *
lanes_host_get_url (LanesHost *self)
{
  return self->url;
}

const char *
lanes_host_get_setting (LanesHost *self, const char *name)
{
  return g_hash_table_lookup (self->settings, name);
}

GHashTable *
lanes_host_get_settings (LanesHost *self)
{
  return self->settings;
}

gboolean
lanes_host_is_cluster (LanesHost *self)
{
  return self->kind == LANES_HOST_KUBERNETES;
}

guint64
lanes_host_get_budget (LanesHost *self)
{
  guint64 bytes = 0;

  lanes_size_parse (lanes_host_get_setting (self, "budget") ?: "0", &bytes, NULL);
  return bytes;
}

gboolean
lanes_host_set_budget (LanesHost *self, guint64 bytes, GError **error)
{
  g_autofree char *value = g_strdup_printf ("%" G_GUINT64_FORMAT, bytes);

  if (lanes_host_is_cluster (self))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A cluster schedules for itself. Give its namespace a ResourceQuota."));
  if (!lanes_host_check_setting (self->kind, "budget", value, error))
    return FALSE;

  g_hash_table_insert (self->settings, g_strdup ("budget"), g_steal_pointer (&value));
  g_signal_emit (self, changed_signal, 0);
  return TRUE;
}

LanesBackend *
lanes_host_get_backend (LanesHost *self, LanesTier tier, GError **error)
{
  if (tier < N_TIERS && self->backends[tier] != NULL)
    return self->backends[tier];

  lanes_fail (error, LANES_ERROR_UNAVAILABLE,
              lanes_host_is_cluster (self)
                  ? _ ("The cluster “%s” runs only container lanes. For a stronger wall, add it "
                       "with --runtime-class.")
                  : _ ("The host “%s” runs only container and microVM lanes. Choose one with "
                       "--tier."),
              self->name);
  return NULL;
}

GPtrArray *
lanes_host_check (LanesHost *self, GCancellable *cancellable)
{
  GPtrArray *findings = lanes_findings_new ();

  for (gsize i = 0; i < N_TIERS && lanes_findings_check (findings, NULL); i++)
    if (self->backends[i] != NULL)
      {
        g_autoptr (LanesBackend) backend = g_object_ref (self->backends[i]);

        lanes_backend_probe (backend, findings, cancellable);
      }
  return findings;
}

LanesHostState
lanes_host_get_state (LanesHost *self)
{
  return self->state;
}

const char *
lanes_host_get_problem (LanesHost *self)
{
  return self->problem;
}

gboolean
lanes_host_has_just_failed (LanesHost *self)
{
  return self->problem != NULL && g_get_monotonic_time () - self->reported_at < FAILURE_MEMORY;
}

void
lanes_host_report (LanesHost *self, const char *problem)
{
  self->reported_at = g_get_monotonic_time ();
  if (self->state != LANES_HOST_IDLE && g_strcmp0 (problem, self->problem) == 0)
    return;

  g_free (self->problem);
  self->problem = g_strdup (problem);
  self->state = problem != NULL ? LANES_HOST_DISCONNECTED : LANES_HOST_CONNECTED;
  g_signal_emit (self, changed_signal, 0);
}

gboolean
lanes_host_explain (LanesHost *self, GError **error)
{
  /* Translators: a sentence about what went wrong on that host follows. */
  g_prefix_error (error, _ ("On “%s”: "), self->name);
  return FALSE;
}

static char *
dup_path (LanesHost *self, const char *first, const char *second, const char *third)
{
  g_autofree char *hosts = lanes_path (LANES_FOLDER_STATE, "hosts");

  return g_build_filename (hosts, self->name, first, second, third, NULL);
}

static gboolean
write_file (const char *path, const char *text, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  if (g_mkdir_with_parents (folder, 0700) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), folder);
  return g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static JsonObject *
begin_tenancy (const char *path, GError **error)
{
  g_autoptr (JsonObject) tenancy = json_object_new ();
  g_autofree char *token = lanes_token_new (TENANT_BYTES);
  g_autofree char *tenant = g_strconcat ("from-", token, NULL);
  g_autofree char *text = NULL;

  json_object_set_int_member (tenancy, "version", TENANCY_VERSION);
  json_object_set_string_member (tenancy, "tenant", tenant);
  text = lanes_json_print_object (tenancy);
  return write_file (path, text, error) ? g_steal_pointer (&tenancy) : NULL;
}

const char *
lanes_host_get_tenant (LanesHost *self, GError **error)
{
  g_autofree char *path = dup_path (self, TENANCY_FILE, NULL, NULL);
  g_autoptr (JsonObject) tenancy = NULL;
  g_autofree char *text = NULL;
  const char *tenant;

  if (self->tenant != NULL)
    return self->tenant;
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    tenancy = begin_tenancy (path, error);
  else if (g_file_get_contents (path, &text, NULL, error))
    tenancy = lanes_json_parse_object (text, -1, NULL) ?: json_object_new ();
  if (tenancy == NULL)
    return NULL;

  tenant = lanes_json_get_string (tenancy, "tenant", "");
  if (lanes_json_get_int (tenancy, "version", 0) > TENANCY_VERSION)
    lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                _ ("A newer Lanes wrote %s. Upgrade Lanes to use it."), path);
  else if (!g_str_has_prefix (tenant, "from-") ||
           !lanes_backend_id_is_valid (tenant + strlen ("from-")))
    lanes_fail (error, LANES_ERROR_FAILED, _ ("%s is damaged. Remove the host and add it again."),
                path);
  else
    self->tenant = g_strdup (tenant);
  return self->tenant;
}

static char *
dup_holding_path (LanesHost *self, LanesHolding holding, LanesTier tier, const char *id)
{
  static const char *const folders[] = {
    [LANES_HOLDING_LANE] = "lanes",
    [LANES_HOLDING_SAVE] = "saves",
    [LANES_HOLDING_IMAGE] = "images",
  };

  return dup_path (self, folders[holding], lanes_enum_to_nick (LANES_TYPE_TIER, (int) tier), id);
}

gboolean
lanes_host_hold (LanesHost *self,
                 LanesHolding holding,
                 LanesTier tier,
                 const char *id,
                 GError **error)
{
  g_autofree char *path = dup_holding_path (self, holding, tier, id);

  if (!write_file (path, "", error))
    return FALSE;
  g_signal_emit (self, changed_signal, 0);
  return TRUE;
}

void
lanes_host_release (LanesHost *self, LanesHolding holding, LanesTier tier, const char *id)
{
  g_autofree char *path = dup_holding_path (self, holding, tier, id);

  unlink (path);
  g_signal_emit (self, changed_signal, 0);
}

gboolean
lanes_host_holds (LanesHost *self, LanesHolding holding, LanesTier tier, const char *id)
{
  g_autofree char *path = dup_holding_path (self, holding, tier, id);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

GStrv
lanes_host_list_holdings (LanesHost *self, LanesHolding holding, LanesTier tier)
{
  g_autofree char *path = dup_holding_path (self, holding, tier, NULL);
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    if (lanes_backend_id_is_valid (name))
      g_strv_builder_add (ids, name);
  return g_strv_builder_end (ids);
}

guint
lanes_host_count_holdings (LanesHost *self, LanesHolding holding)
{
  guint count = 0;

  for (LanesTier tier = 0; tier < N_TIERS; tier++)
    {
      g_auto (GStrv) ids = lanes_host_list_holdings (self, holding, tier);

      count += g_strv_length (ids);
    }
  return count;
}

gboolean
lanes_host_has_leftovers (LanesHost *self)
{
  g_autofree char *path = dup_path (self, LEFTOVERS_FILE, NULL, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

void
lanes_host_set_has_leftovers (LanesHost *self, gboolean has_leftovers)
{
  g_autofree char *path = dup_path (self, LEFTOVERS_FILE, NULL, NULL);

  if (has_leftovers)
    write_file (path, "", NULL);
  else
    unlink (path);
}

void
lanes_host_keep_only (LanesHost *self, GHashTable *ids)
{
  for (LanesTier tier = 0; tier < N_TIERS; tier++)
    {
      g_auto (GStrv) held = lanes_host_list_holdings (self, LANES_HOLDING_LANE, tier);

      for (GStrv id = held; *id != NULL; id++)
        if (!g_hash_table_contains (ids, *id))
          {
            lanes_host_set_has_leftovers (self, TRUE);
            lanes_host_release (self, LANES_HOLDING_LANE, tier, *id);
          }
    }
}

gboolean
lanes_host_erase (LanesHost *self, GError **error)
{
  g_autofree char *path = dup_path (self, NULL, NULL, NULL);

  return lanes_subtree_await_removal (path, error);
}

void
lanes_host_empty_outbox (const char *path)
{
  lanes_subtree_await_removal (path, NULL);
}

char *
lanes_host_dup_outbox (LanesHost *self, LanesTier tier, GError **error)
{
  g_autofree char *folder = dup_path (self, "outbox", NULL, NULL);
  g_autofree char *path =
      g_build_filename (folder, lanes_enum_to_nick (LANES_TYPE_TIER, (int) tier), NULL);

  lanes_host_empty_outbox (path);
  if (g_mkdir_with_parents (folder, 0700) == 0)
    return g_steal_pointer (&path);
  lanes_fail_errno (error, _ ("Could not create %s"), folder);
  return NULL;
}
