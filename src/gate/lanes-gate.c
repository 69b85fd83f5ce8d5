#include "config.h"

#include <glib/gi18n.h>
#include <gnutls/x509.h>
#include <sys/stat.h>

#include "lanes-error.h"
#include "lanes-gate-private.h"
#include "lanes-keyring.h"
#include "lanes-text.h"
#include "lanes-units.h"

#define MAX_PEM (4 * LANES_MB)

enum
{
  CHANGED,
  PORTS_CHANGED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (LanesGate, lanes_gate, G_TYPE_OBJECT)

static void
lanes_gate_finalize (GObject *object)
{
  LanesGate *self = LANES_GATE (object);

  lanes_secrets_free (self->secrets);
  g_clear_pointer (&self->policy, lanes_policy_free);
  g_ptr_array_unref (self->keyring_secrets);
  json_array_unref (self->site_changes);
  g_string_free (self->trusted_pem, TRUE);
  g_object_unref (self->approvals);
  g_object_unref (self->journal);
  g_object_unref (self->closed);
  g_object_unref (self->lane_grants);
  g_clear_object (&self->run_grants);
  g_free (self->visit.site);
  g_free (self->visit.redirect);
  g_free (self->pass.target);
  g_free (self->pass.request);
  lanes_downloads_free (self->downloads);
  g_ptr_array_unref (self->site_uses);
  g_ptr_array_unref (self->refusals);
  g_ptr_array_unref (self->refused_parts);
  g_hash_table_unref (self->browser_sites);
  G_OBJECT_CLASS (lanes_gate_parent_class)->finalize (object);
}

static void
lanes_gate_class_init (LanesGateClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_gate_finalize;
  signals[CHANGED] = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 0);
  signals[PORTS_CHANGED] = g_signal_new ("ports-changed", G_TYPE_FROM_CLASS (klass),
                                         G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
lanes_gate_init (LanesGate *self)
{
  self->secrets = lanes_secrets_new ();
  self->keyring_secrets = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  self->opened = g_get_real_time ();
  self->site_changes = json_array_new ();
  self->trusted_pem = g_string_new (NULL);
  self->closed = g_cancellable_new ();
  self->lane_grants = lanes_grants_new ();
  self->downloads = lanes_downloads_new ();
  self->site_uses = g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_site_use_free);
  self->refusals = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  self->refused_parts = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  self->browser_sites = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static gboolean
read_authority (GString *pem, const char *path, GError **error)
{
  g_autofree char *shown = lanes_text_line (path, 300);
  g_autofree char *text = NULL;
  gnutls_x509_crt_t *certificates;
  guint n_certificates;
  struct stat info;

  if (stat (path, &info) != 0 || !S_ISREG (info.st_mode) || (guint64) info.st_size > MAX_PEM ||
      !g_file_get_contents (path, &text, NULL, NULL))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("Cannot read %s. --trust-ca needs a file of certificates."), shown);
  if (gnutls_x509_crt_list_import2 (&certificates, &n_certificates,
                                    &(gnutls_datum_t){ (guchar *) text, strlen (text) },
                                    GNUTLS_X509_FMT_PEM, 0) < 0)
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("%s holds no certificate in PEM form, which starts with “-----BEGIN CERTIFICATE-----”."),
        shown);

  for (guint i = 0; i < n_certificates; i++)
    gnutls_x509_crt_deinit (certificates[i]);
  gnutls_free (certificates);
  g_string_append_printf (pem, "%s\n", text);
  return TRUE;
}

typedef struct
{
  LanesGate *gate;
  const LanesOptions *options;
} Loading;

static gboolean
read_files (gpointer data, GError **error)
{
  Loading *loading = data;

  loading->gate->policy = lanes_policy_new_for_options (loading->options, error);
  if (loading->gate->policy == NULL)
    return FALSE;
  for (char **path = loading->options->trust_ca; *path != NULL; path++)
    if (!read_authority (loading->gate->trusted_pem, *path, error))
      return FALSE;
  return TRUE;
}

static LANES_SUSPENDS gboolean
load_secret (LanesGate *self, const LanesSecretUse *use, GStrv given, GError **error)
{
  g_autofree char *value = g_strdup (g_environ_getenv (given, use->name));

  if (value == NULL && (value = lanes_keyring_lookup (use->name, NULL)) != NULL)
    g_ptr_array_add (self->keyring_secrets, g_strdup (use->name));
  if (value == NULL)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("The policy needs the secret %s. Store it with “lanes secret set %s”, or "
                          "set that variable for this command."),
                       use->name, use->name);
  self->holds_private = TRUE;
  return lanes_secrets_add (self->secrets, use, value, self->opened, error);
}

LanesGate *
lanes_gate_new_without_policy (const LanesOptions *options,
                               LanesApprovals *approvals,
                               LanesJournal *journal)
{
  LanesGate *self = g_object_new (LANES_TYPE_GATE, NULL);

  self->approvals = g_object_ref (approvals);
  self->journal = g_object_ref (journal);
  self->ask_timeout = options->ask_timeout;
  return self;
}

LanesGate *
lanes_gate_new (const LanesOptions *options,
                LanesApprovals *approvals,
                LanesJournal *journal,
                GError **error)
{
  g_autoptr (LanesGate) self = lanes_gate_new_without_policy (options, approvals, journal);

  if (!lanes_await_thread (read_files, &(Loading){ self, options }, error))
    return NULL;
  if (options->tier < self->policy->least_tier)
    {
      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("The policy “%s” needs a stronger wall around its lane. Add --tier %s."),
                  self->policy->name,
                  lanes_enum_to_nick (LANES_TYPE_TIER, self->policy->least_tier));
      return NULL;
    }
  for (guint i = 0; i < self->policy->secrets->len; i++)
    if (!load_secret (self, self->policy->secrets->pdata[i], options->secrets, error))
      return NULL;
  return g_steal_pointer (&self);
}

void
lanes_gate_emit_changed (LanesGate *self)
{
  lanes_condition_broadcast (&self->moved);
  g_signal_emit (self, signals[CHANGED], 0);
}

void
lanes_gate_close (LanesGate *self)
{
  g_cancellable_cancel (self->closed);
  lanes_gate_emit_changed (self);
}

const char *
lanes_gate_get_policy_name (LanesGate *self)
{
  return self->policy->name;
}

static void
add_host_port (LanesGate *self, GArray *ports, guint16 port)
{
  for (guint i = 0; i < ports->len; i++)
    if (g_array_index (ports, guint16, i) == port)
      return;
  if (!lanes_gate_is_blocked (self, &(LanesDestination){ "localhost", port }))
    g_array_append_val (ports, port);
}

static void
add_host_ports (LanesGate *self, GArray *ports, GArray *sites)
{
  for (guint i = 0; i < sites->len; i++)
    {
      const LanesDestination *base = &g_array_index (sites, LanesSite, i).base;

      if (lanes_host_is_localhost (base->host) && base->port != 0)
        add_host_port (self, ports, base->port);
    }
}

GArray *
lanes_gate_dup_host_ports (LanesGate *self)
{
  GArray *ports = g_array_new (FALSE, FALSE, sizeof (guint16));

  add_host_ports (self, ports, self->policy->allow);
  add_host_ports (self, ports, self->policy->tunnel);
  return ports;
}

GStrv
lanes_gate_dup_environment (LanesGate *self)
{
  return lanes_secrets_dup_environment (self->secrets);
}

void
lanes_gate_set_control (LanesGate *self, LanesControl control)
{
  self->control = control;
  /* Nothing tells a login from any other use of the browser. */
  if (control == LANES_CONTROL_HUMAN)
    lanes_gate_mark_private (self);
  lanes_condition_broadcast (&self->moved);
}

void
lanes_gate_set_awaits_hand_back (LanesGate *self, gboolean awaits_hand_back)
{
  self->awaits_hand_back = awaits_hand_back;
}

void
lanes_gate_set_has_personal_tabs (LanesGate *self, gboolean has_personal_tabs)
{
  self->has_personal_tabs = has_personal_tabs;
}

gboolean
lanes_gate_wait_open (LanesGate *self, GCancellable *cancellable, GError **error)
{
  while (!g_cancellable_set_error_if_cancelled (self->closed, error) &&
         !g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      if (self->control != LANES_CONTROL_PAUSED)
        return TRUE;
      lanes_condition_wait (&self->moved, cancellable, NULL);
    }
  return FALSE;
}

void
lanes_gate_mark_private (LanesGate *self)
{
  if (self->holds_private)
    return;
  if (self->policy->other_sites == LANES_OTHER_SITES_READ)
    lanes_journal_note (
        self->journal, LANES_EVENT_POLICY,
        _ ("The lane now holds files, a secret or a login, so reading other sites asks first"),
        NULL);
  self->holds_private = TRUE;
  lanes_gate_emit_changed (self);
}

void
lanes_gate_join_run (LanesGate *self, LanesGrants *grants)
{
  g_set_object (&self->run_grants, grants);
  g_signal_connect_object (grants, "changed", G_CALLBACK (lanes_gate_reconsider), self,
                           G_CONNECT_SWAPPED);
}

void
lanes_gate_set_unattended (LanesGate *self, gboolean unattended)
{
  self->unattended = unattended;
}

void
lanes_gate_set_destinations_only (LanesGate *self, gboolean destinations_only)
{
  self->destinations_only = destinations_only;
  lanes_gate_emit_changed (self);
}

gboolean
lanes_gate_get_destinations_only (LanesGate *self)
{
  return self->destinations_only;
}

void
lanes_gate_apply_site_change (LanesGate *self, const LanesSite *site)
{
  for (guint i = 0; i < self->site_uses->len; i++)
    {
      LanesSiteUse *use = self->site_uses->pdata[i];
      LanesDestination destination;

      if (lanes_destination_parse (&destination, use->site, 443, NULL) &&
          lanes_site_matches (site, &destination))
        use->last_blocked = lanes_gate_is_blocked (self, &destination);
    }
  lanes_gate_reconsider (self);
  if (site->kind == LANES_SITE_ANY || lanes_host_is_localhost (site->base.host))
    g_signal_emit (self, signals[PORTS_CHANGED], 0);
}

/* Unblocking one site must not unblock others with it. */
static gboolean
check_not_blocked_more_widely (LanesGate *self, const LanesSite *site, GError **error)
{
  g_autoptr (GArray) others = g_array_copy (self->policy->deny);
  LanesDestination destination = site->base;
  g_autofree char *text = NULL;
  const LanesSite *wider;

  destination.port = destination.port ?: 443;
  lanes_sites_remove (others, site);
  wider = lanes_sites_find (others, &destination);
  if (wider == NULL || (site->kind == LANES_SITE_SUBDOMAINS && wider->kind == LANES_SITE_HOST))
    return TRUE;
  text = lanes_site_to_string (wider);
  return lanes_fail (error, LANES_ERROR_DENIED,
                     _ ("This lane blocks “%s”, and a block wins. Allow exactly that, or start a "
                        "lane with another policy."),
                     text);
}

gboolean
lanes_gate_allow (LanesGate *self, const char *site, GError **error)
{
  g_autofree char *summary = NULL;
  g_autofree char *text = NULL;
  LanesSite parsed;

  if (!lanes_site_parse (&parsed, site, LANES_SENSE_PERMIT, error) ||
      !check_not_blocked_more_widely (self, &parsed, error))
    return FALSE;
  text = lanes_site_to_string (&parsed);
  summary = g_strdup_printf (_ ("Allowed %s"), text);
  if (!lanes_journal_write (self->journal, LANES_EVENT_POLICY, summary, NULL, error))
    return FALSE;

  lanes_gate_edit_sites (self, LANES_EDIT_UNBLOCK, &parsed);
  lanes_gate_edit_sites (self, LANES_EDIT_ALLOW, &parsed);
  lanes_gate_apply_site_change (self, &parsed);
  return TRUE;
}

gboolean
lanes_gate_block (LanesGate *self, const char *site, GError **error)
{
  g_autofree char *summary = NULL;
  g_autofree char *text = NULL;
  LanesSite parsed;

  if (!lanes_site_parse (&parsed, site, LANES_SENSE_RESTRICT, error))
    return FALSE;
  text = lanes_site_to_string (&parsed);
  summary = g_strdup_printf (_ ("Blocked %s"), text);
  lanes_journal_note (self->journal, LANES_EVENT_POLICY, summary, NULL);
  lanes_gate_edit_sites (self, LANES_EDIT_BLOCK, &parsed);
  lanes_gate_apply_site_change (self, &parsed);
  return TRUE;
}

gboolean
lanes_gate_add_secret (LanesGate *self,
                       const char *name,
                       const char *value,
                       const char *host,
                       const char *header,
                       GError **error)
{
  g_autofree char *summary = NULL;
  LanesSecretUse *use;
  LanesRule *rule;
  LanesSite site;

  if (!lanes_secret_check_name (name, error) || !lanes_secret_check_value (name, value, error) ||
      !lanes_site_parse (&site, host, LANES_SENSE_PERMIT, error))
    return FALSE;

  use = g_new0 (LanesSecretUse, 1);
  *use = (LanesSecretUse){ .name = g_strdup (name),
                           .hosts = lanes_sites_new (),
                           .header = g_strdup (header) };
  lanes_sites_add (use->hosts, &site);
  g_ptr_array_add (self->policy->secrets, use);
  lanes_secrets_add (self->secrets, use, value, self->opened, NULL);

  rule = g_new0 (LanesRule, 1);
  *rule = (LanesRule){ .text = lanes_site_to_string (&site),
                       .site = site,
                       .path = g_strdup ("/*"),
                       .then = LANES_VERDICT_ALLOW,
                       .action_class = LANES_CLASS_WRITE };
  g_ptr_array_add (self->policy->rules, rule);
  lanes_sites_add (self->policy->allow, &site);

  summary = g_strdup_printf (_ ("Allowed %s, with the secret %s"), rule->text, name);
  lanes_journal_note (self->journal, LANES_EVENT_POLICY, summary, NULL);
  lanes_gate_mark_private (self);
  g_signal_emit (self, signals[PORTS_CHANGED], 0);
  return TRUE;
}

char *
lanes_gate_normalize_url (const char *url, GError **error)
{
  g_autoptr (LanesUrl) parsed = lanes_url_parse (url, error);
  g_autofree char *text = parsed ? lanes_url_to_string (parsed) : NULL;
  g_autofree char *fragment = g_uri_escape_string (
      strchrnul (url, '#'),
      G_URI_RESERVED_CHARS_GENERIC_DELIMITERS G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS "%",
      FALSE);

  return text ? g_strconcat (text, fragment, NULL) : NULL;
}

gboolean
lanes_gate_is_blocked (LanesGate *self, const LanesDestination *destination)
{
  return g_cancellable_is_cancelled (self->closed) ||
         lanes_sites_find (self->policy->deny, destination);
}

gboolean
lanes_gate_is_tunnelled (LanesGate *self, const LanesDestination *destination)
{
  return lanes_sites_find (self->policy->tunnel, destination) != NULL;
}

const LanesDestination *
lanes_gate_find_map (LanesGate *self, const char *host)
{
  return lanes_policy_find_map (self->policy, host);
}

LanesSecrets *
lanes_gate_get_secrets (LanesGate *self)
{
  return self->secrets;
}

const char *
lanes_gate_get_trusted_pem (LanesGate *self)
{
  return self->trusted_pem->str;
}
