#include "config.h"

#include "lanes-gate-store.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-gate-private.h"
#include "lanes-keyring.h"
#include "lanes-policy-format.h"

static const char *const edit_names[] = {
  [LANES_EDIT_ALLOW] = "allow",
  [LANES_EDIT_BLOCK] = "block",
  [LANES_EDIT_UNBLOCK] = "unblock",
};

void
lanes_gate_edit_sites (LanesGate *self, LanesEdit edit, const LanesSite *site)
{
  GArray *sites = edit == LANES_EDIT_ALLOW ? self->policy->allow : self->policy->deny;
  g_autofree char *text = lanes_site_to_string (site);
  guint before = sites->len;

  if (edit == LANES_EDIT_UNBLOCK)
    lanes_sites_remove (sites, site);
  else
    lanes_sites_add (sites, site);
  if (sites->len != before)
    lanes_json_set_text (lanes_json_append_object (self->site_changes), edit_names[edit], text);
}

JsonObject *
lanes_gate_store_policy (LanesGate *self)
{
  JsonObject *stored = json_object_new ();

  lanes_json_set_text (stored, "name", self->policy->name);
  json_object_set_array_member (stored, "documents", json_array_ref (self->policy->documents));
  lanes_json_set_text (stored, "trusted_pem", self->trusted_pem->str);
  lanes_json_set_strings (stored, "keyring_secrets",
                          (const char *const *) self->keyring_secrets->pdata);
  json_object_set_int_member (stored, "opened", self->opened);
  return stored;
}

static void
add_grants (GStrvBuilder *all, LanesGrants *grants)
{
  g_auto (GStrv) keys = grants != NULL ? lanes_grants_list (grants) : NULL;

  if (keys != NULL)
    g_strv_builder_addv (all, (const char **) keys);
}

JsonObject *
lanes_gate_store_state (LanesGate *self)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  JsonObject *stored = json_object_new ();
  g_auto (GStrv) grants = NULL;

  add_grants (builder, self->lane_grants);
  add_grants (builder, self->run_grants);
  grants = g_strv_builder_end (builder);

  json_object_set_boolean_member (stored, "private", self->holds_private);
  json_object_set_boolean_member (stored, "unattended", self->unattended);
  json_object_set_boolean_member (stored, "destinations_only", self->destinations_only);
  json_object_set_array_member (stored, "site_changes", json_array_ref (self->site_changes));
  lanes_json_set_strings (stored, "grants", (const char *const *) grants);
  lanes_downloads_store (self->downloads, lanes_json_add_object (stored, "downloads"));
  return stored;
}

static gboolean
apply_document (LanesPolicy *policy, JsonObject *root, GError **error)
{
  char *text = root != NULL ? lanes_json_print_object (root) : g_strdup ("");
  g_autoptr (GBytes) bytes = g_bytes_new_take (text, strlen (text));
  g_autoptr (LanesDocument) document = lanes_document_new (policy->name, bytes, error);
  const char *parent;

  return document != NULL && lanes_policy_format_read_head (document, &parent, error) &&
         lanes_policy_format_apply (document, policy, error);
}

static gboolean
restore_policy (LanesGate *self, const LanesOptions *options, JsonObject *stored, GError **error)
{
  JsonArray *documents = lanes_json_get_array (stored, "documents");
  g_auto (GStrv) names = lanes_json_dup_strings (stored, "keyring_secrets");

  self->policy = lanes_policy_new ();
  self->policy->name = g_strdup (lanes_json_get_string (stored, "name", ""));
  self->opened = lanes_json_get_int (stored, "opened", 0);
  g_string_assign (self->trusted_pem, lanes_json_get_string (stored, "trusted_pem", ""));
  for (char **name = names; *name != NULL; name++)
    g_ptr_array_add (self->keyring_secrets, g_strdup (*name));

  if (lanes_json_count (documents) == 0)
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("Its policy is missing."));
  for (guint i = 0; i < lanes_json_count (documents); i++)
    if (!apply_document (self->policy, lanes_json_object_at (documents, i), error))
      return FALSE;
  return lanes_policy_add_options (self->policy, options, error);
}

static gboolean
parse_change (JsonObject *change, LanesEdit *edit, LanesSite *site, GError **error)
{
  const char *text = NULL;

  for (LanesEdit each = 0; text == NULL && each < G_N_ELEMENTS (edit_names); each++)
    text = lanes_json_get_string (change, edit_names[ *edit = each], NULL);
  return lanes_site_parse (site, text ?: "",
                           *edit == LANES_EDIT_BLOCK ? LANES_SENSE_RESTRICT : LANES_SENSE_PERMIT,
                           error);
}

static gboolean
restore_state (LanesGate *self, JsonObject *stored, GError **error)
{
  JsonArray *changes = lanes_json_get_array (stored, "site_changes");
  g_auto (GStrv) grants = lanes_json_dup_strings (stored, "grants");

  self->holds_private = lanes_json_get_boolean (stored, "private", TRUE);
  self->unattended = lanes_json_get_boolean (stored, "unattended", FALSE);
  self->destinations_only = lanes_json_get_boolean (stored, "destinations_only", FALSE);
  lanes_downloads_restore (self->downloads, lanes_json_get_object (stored, "downloads"));
  for (char **key = grants; *key != NULL; key++)
    lanes_grants_add (self->lane_grants, *key);

  for (guint i = 0; i < lanes_json_count (changes); i++)
    {
      LanesEdit edit;
      LanesSite site;

      if (!parse_change (lanes_json_object_at (changes, i), &edit, &site, error))
        return FALSE;
      lanes_gate_edit_sites (self, edit, &site);
    }
  return TRUE;
}

LanesGate *
lanes_gate_restore (const LanesOptions *options,
                    JsonObject *policy,
                    JsonObject *state,
                    LanesApprovals *approvals,
                    LanesJournal *journal,
                    GError **error)
{
  g_autoptr (LanesGate) self = lanes_gate_new_without_policy (options, approvals, journal);

  return restore_policy (self, options, policy, error) && restore_state (self, state, error)
             ? g_steal_pointer (&self)
             : NULL;
}

static gboolean
is_from_keyring (LanesGate *self, const LanesSecretUse *use)
{
  return g_ptr_array_find_with_equal_func (self->keyring_secrets, use->name, g_str_equal, NULL);
}

GStrv
lanes_gate_recover_secrets (LanesGate *self, GStrv environment)
{
  g_autoptr (GStrvBuilder) lacking = g_strv_builder_new ();

  for (guint i = 0; i < self->policy->secrets->len; i++)
    {
      const LanesSecretUse *use = self->policy->secrets->pdata[i];
      g_autofree char *value = NULL;

      if (lanes_secrets_contain (self->secrets, use))
        continue;
      value = is_from_keyring (self, use) ? lanes_keyring_lookup (use->name, NULL)
                                          : g_strdup (g_environ_getenv (environment, use->name));
      if (value == NULL || !lanes_secrets_add (self->secrets, use, value, self->opened, NULL))
        g_strv_builder_add (lacking, use->name);
      else
        g_signal_emit_by_name (self, "ports-changed");
    }
  return g_strv_builder_end (lacking);
}

gboolean
lanes_gate_holds_passing_secret (LanesGate *self)
{
  for (guint i = 0; i < self->policy->secrets->len; i++)
    if (lanes_secrets_contain (self->secrets, self->policy->secrets->pdata[i]) &&
        !is_from_keyring (self, self->policy->secrets->pdata[i]))
      return TRUE;
  return FALSE;
}

gboolean
lanes_gate_began_alike (LanesGate *self, LanesGate *other)
{
  g_autoptr (JsonNode) own = json_node_init_array (json_node_alloc (), self->policy->documents);
  g_autoptr (JsonNode) others = json_node_init_array (json_node_alloc (), other->policy->documents);
  g_autofree char *own_text = lanes_json_print (own);
  g_autofree char *other_text = lanes_json_print (others);

  return g_str_equal (own_text, other_text) &&
         g_string_equal (self->trusted_pem, other->trusted_pem);
}

/* Every change goes to every gate of a group, so a shorter list is the start of a longer one. */
void
lanes_gate_follow (LanesGate *self, LanesGate *other)
{
  static const char *const summaries[] = {
    [LANES_EDIT_ALLOW] = N_ ("Allowed %s, with its group"),
    [LANES_EDIT_BLOCK] = N_ ("Blocked %s, with its group"),
    [LANES_EDIT_UNBLOCK] = N_ ("Unblocked %s, with its group"),
  };

  if (other->holds_private)
    lanes_gate_mark_private (self);

  for (guint i = 0; (i = MAX (i, lanes_json_count (self->site_changes))) <
                    lanes_json_count (other->site_changes);
       i++)
    {
      g_autoptr (GString) summary = NULL;
      g_autofree char *text = NULL;
      LanesEdit edit;
      LanesSite site;

      if (!parse_change (lanes_json_object_at (other->site_changes, i), &edit, &site, NULL))
        continue;
      text = lanes_site_to_string (&site);
      summary = g_string_new (_ (summaries[edit]));
      g_string_replace (summary, "%s", text, 1);
      lanes_journal_note (self->journal, LANES_EVENT_POLICY, summary->str, NULL);
      lanes_gate_edit_sites (self, edit, &site);
      lanes_gate_apply_site_change (self, &site);
    }
}
