#include "config.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-policy-format.h"
#include "lanes-text.h"
#include "lanes-units.h"
#include "lanes-url.h"

#define VERSION 1
#define MAX_RULES 2000

/* A reader that fails leaves @key at the place that is wrong. */
typedef struct
{
  GString *key;
  LanesPolicy *policy;
  guint n_rules;       /* of this document */
  LanesRule *rule;     /* the one being read */
  LanesSecretUse *use; /* likewise */
  GArray *sites;       /* likewise */
  LanesSense sense;
} Reader;

typedef gboolean (*ReadFunc) (Reader *reader, const char *name, JsonNode *node, GError **error);

typedef struct
{
  const char *name;
  ReadFunc read;
  gboolean required;
} Key;

/* In the order of LanesClass, from LANES_CLASS_PURCHASE. */
static const char *const action_names[] = { "purchase", "payment",      "send",  "delete",
                                            "upload",   "run_download", "shell", NULL };

static gboolean
find_word (const char *word, const char *const *words, int *index, GError **error)
{
  g_autofree char *shown = lanes_text_line (word, 60);
  g_autofree char *near = NULL;
  g_autofree char *all = NULL;

  for (*index = 0; words[*index] != NULL; (*index)++)
    if (g_str_equal (words[*index], word))
      return TRUE;
  near = lanes_text_suggest (shown, words);
  all = g_strjoinv (", ", (char **) words);
  if (near != NULL)
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("“%s” is not known here. Did you mean %s?"),
                       shown, near);
  return lanes_fail (error, LANES_ERROR_INVALID, _ ("“%s” is not known here. Use one of %s."),
                     shown, all);
}

static const char *
get_text (JsonNode *node, GError **error)
{
  if (lanes_json_holds_string (node))
    return json_node_get_string (node);
  lanes_fail (error, LANES_ERROR_INVALID, _ ("This must be text in double quotes."));
  return NULL;
}

static gboolean
read_text (JsonNode *node, char **value, GError **error)
{
  g_free (*value);
  *value = g_strdup (get_text (node, error));
  return *value != NULL && g_strstrip (*value) != NULL;
}

static gboolean
read_choice (JsonNode *node, const char *const *words, int *index, GError **error)
{
  g_autofree char *word = NULL;

  return read_text (node, &word, error) && find_word (word, words, index, error);
}

static gboolean
read_list (Reader *reader, JsonNode *node, ReadFunc read, GError **error)
{
  gsize length = reader->key->len;

  if (!JSON_NODE_HOLDS_ARRAY (node))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("This must be a list in square brackets."));
  for (guint i = 0; i < json_array_get_length (json_node_get_array (node)); i++)
    {
      g_string_append_printf (reader->key, "[%u]", i);
      if (!read (reader, NULL, json_array_get_element (json_node_get_array (node), i), error))
        return FALSE;
      g_string_truncate (reader->key, length);
    }
  return TRUE;
}

/* Reads each member with @read if that is given, and otherwise by @keys. */
static gboolean
read_object (Reader *reader, JsonNode *node, const Key *keys, ReadFunc read, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (16, NULL, TRUE);
  gsize length = reader->key->len;
  JsonObjectIter iter;
  const char *name;
  JsonNode *member;
  int index = 0;

  if (!JSON_NODE_HOLDS_OBJECT (node))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("This must be an object in curly brackets."));
  for (const Key *key = keys; key != NULL && key->name != NULL; key++)
    g_ptr_array_add (names, (char *) key->name);

  json_object_iter_init_ordered (&iter, json_node_get_object (node));
  while (json_object_iter_next_ordered (&iter, &name, &member))
    {
      g_string_append_printf (reader->key, "%s%s", length > 0 ? "." : "", name);
      if (keys != NULL && !find_word (name, (const char *const *) names->pdata, &index, error))
        return FALSE;
      if (keys != NULL)
        read = keys[index].read;
      if (read != NULL && !read (reader, name, member, error))
        return FALSE;
      g_string_truncate (reader->key, length);
    }
  for (const Key *key = keys; key != NULL && key->name != NULL; key++)
    if (key->required && !json_object_has_member (json_node_get_object (node), key->name))
      return lanes_fail (error, LANES_ERROR_INVALID, _ ("The key “%s” is missing."), key->name);
  return TRUE;
}

static gboolean
read_site (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  g_autofree char *text = NULL;
  LanesSite site;

  if (!read_text (node, &text, error) || !lanes_site_parse (&site, text, reader->sense, error))
    return FALSE;
  lanes_sites_add (reader->sites, &site);
  return TRUE;
}

static gboolean
read_sites (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  reader->sense = g_str_equal (name, "deny") ? LANES_SENSE_RESTRICT : LANES_SENSE_PERMIT;
  if (reader->use != NULL)
    reader->sites = reader->use->hosts;
  else if (g_str_equal (name, "tunnel"))
    reader->sites = reader->policy->tunnel;
  else
    reader->sites =
        reader->sense == LANES_SENSE_PERMIT ? reader->policy->allow : reader->policy->deny;
  return read_list (reader, node, read_site, error);
}

static gboolean
read_method (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  static const char *const methods[] = { "GET",    "HEAD",    "POST",     "PUT",       "PATCH",
                                         "DELETE", "OPTIONS", "PROPFIND", "PROPPATCH", "MKCOL",
                                         "COPY",   "MOVE",    "LOCK",     "UNLOCK",    "REPORT",
                                         "SEARCH", "PURGE",   "*",        NULL };
  g_autofree char *text = NULL;
  g_autofree char *method = NULL;
  int index;

  if (!read_text (node, &text, error))
    return FALSE;
  method = g_ascii_strup (text, -1);
  if (!g_str_equal (method, "*"))
    reader->rule->method = g_strdup (method);
  return find_word (method, methods, &index, error);
}

static gboolean
read_then (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  return read_choice (node, lanes_verdict_names, (int *) &reader->rule->then, error);
}

static gboolean
read_class (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  static const char *const classes[] = { "write",  "purchase", "payment", "send",
                                         "delete", "upload",   NULL };
  int index = 0;
  gboolean ok = read_choice (node, classes, &index, error);

  reader->rule->action_class = LANES_CLASS_WRITE + index;
  return ok;
}

static gboolean
read_url (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  LanesRule *rule = reader->rule;
  g_autofree char *host = NULL;
  const char *path;

  if (!read_text (node, &rule->text, error))
    return FALSE;
  if (strstr (rule->text, "://") != NULL)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("Leave out the scheme, as in shop.example.com/checkout*. A rule covers "
                          "both http and https."));
  if (strchr (rule->text, '?') != NULL)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("Leave out the query, and match its parameters with “fields”."));

  host = g_strndup (rule->text, strcspn (rule->text, "/"));
  path = rule->text + strlen (host);
  rule->path = *path != '\0' ? lanes_unescape (path, strlen (path), FALSE) : g_strdup ("/*");
  return lanes_site_parse (&rule->site, host, LANES_SENSE_RESTRICT, error);
}

static gboolean
read_field (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  const char *value = get_text (node, error);

  if (value != NULL)
    lanes_pairs_add (&reader->rule->fields, name, value);
  return value != NULL;
}

static gboolean
read_fields (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  return read_object (reader, node, NULL, read_field, error);
}

static gboolean
read_rule (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  static const Key keys[] = {
    { "method", read_method },   { "url", read_url, TRUE }, { "fields", read_fields },
    { "then", read_then, TRUE }, { "class", read_class },   { NULL },
  };
  LanesRule *rule = reader->rule = g_new0 (LanesRule, 1);
  g_autofree char *url = NULL;

  g_ptr_array_insert (reader->policy->rules, reader->n_rules++, rule);
  rule->action_class = LANES_CLASS_WRITE;
  if (reader->n_rules > MAX_RULES)
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("A policy can have at most %d rules."),
                       MAX_RULES);
  if (!read_object (reader, node, keys, NULL, error))
    return FALSE;

  url = rule->text;
  rule->text = g_strjoin (" ", rule->method ?: "*", url, NULL);
  if (rule->then != LANES_VERDICT_ALLOW || rule->site.kind == LANES_SITE_ANY)
    return TRUE;
  url[strcspn (url, "/")] = '\0';
  return lanes_site_parse (&rule->site, url, LANES_SENSE_PERMIT, error);
}

static gboolean
read_rules (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  return read_list (reader, node, read_rule, error);
}

static gboolean
read_secret_name (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  return read_text (node, &reader->use->name, error) &&
         lanes_secret_check_name (reader->use->name, error);
}

static gboolean
read_secret_header (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  return read_text (node, &reader->use->header, error) &&
         (g_regex_match_simple ("\\A[A-Za-z0-9_-]+\\z", reader->use->header, 0, 0) ||
          lanes_fail (error, LANES_ERROR_INVALID,
                      _ ("This must be the name of a header, such as X-Api-Key.")));
}

static gboolean
read_secret_path (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  return read_text (node, &reader->use->path, error) &&
         (*reader->use->path == '/' ||
          lanes_fail (error, LANES_ERROR_INVALID, _ ("A path must start with “/”.")));
}

static gboolean
read_secret_field (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  return read_text (node, &reader->use->field, error);
}

static gboolean
read_expires (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  const char *text = get_text (node, error);

  return text != NULL && lanes_duration_parse (text, &reader->use->lifetime, error);
}

static gboolean
read_secret (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  static const Key keys[] = {
    { "name", read_secret_name, TRUE },
    { "hosts", read_sites, TRUE },
    { "header", read_secret_header },
    { "path", read_secret_path },
    { "field", read_secret_field },
    { "expires", read_expires },
    { NULL },
  };
  LanesSecretUse *use = reader->use = g_new0 (LanesSecretUse, 1);

  use->hosts = lanes_sites_new ();
  g_ptr_array_add (reader->policy->secrets, use);
  if (!read_object (reader, node, keys, NULL, error))
    return FALSE;
  reader->use = NULL;

  /* Without a path, the agent could have the site store the secret and show it again. */
  if (use->field != NULL && (use->path == NULL || use->header != NULL))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A secret with a “field” needs a “path”, and cannot have a “header”."));
  return TRUE;
}

static gboolean
read_secrets (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  return read_list (reader, node, read_secret, error);
}

static gboolean
read_action (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  int index;

  return find_word (name, action_names, &index, error) &&
         read_choice (node, lanes_verdict_names,
                      (int *) &reader->policy->actions[LANES_CLASS_PURCHASE + index], error);
}

static gboolean
read_actions (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  return read_object (reader, node, NULL, read_action, error);
}

static gboolean
read_description (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  return read_text (node, &reader->policy->description, error);
}

static gboolean
read_least_tier (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  const char *text = get_text (node, error);

  return text != NULL &&
         lanes_enum_parse (LANES_TYPE_TIER, text, (int *) &reader->policy->least_tier, error);
}

static gboolean
read_other_sites (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  return read_choice (node, lanes_other_sites_names, (int *) &reader->policy->other_sites, error);
}

static gboolean
read_writes (Reader *reader, const char *name, JsonNode *node, GError **error)
{
  return read_choice (node, lanes_writes_names, (int *) &reader->policy->writes, error);
}

gboolean
lanes_policy_format_read_head (LanesDocument *document, const char **parent, GError **error)
{
  JsonObject *root = lanes_document_get_root (document);
  double version = lanes_json_get_double (root, "version", 0);

  if (version > VERSION)
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("This policy is for a newer Lanes. Upgrade Lanes to use it."));
  else if (version != VERSION)
    lanes_fail (error, LANES_ERROR_INVALID, _ ("A policy must have \"version\": %d."), VERSION);
  if (version != VERSION)
    return lanes_document_blame (document, "version", error);

  *parent = json_object_has_member (root, "extends")
                ? get_text (json_object_get_member (root, "extends"), error)
                : LANES_DEFAULT_POLICY;
  return *parent != NULL || lanes_document_blame (document, "extends", error);
}

gboolean
lanes_policy_format_apply (LanesDocument *document, LanesPolicy *policy, GError **error)
{
  static const Key keys[] = {
    { "version" },
    { "extends" },
    { "description", read_description },
    { "least_tier", read_least_tier },
    { "allow", read_sites },
    { "deny", read_sites },
    { "tunnel", read_sites },
    { "other_sites", read_other_sites },
    { "writes", read_writes },
    { "actions", read_actions },
    { "rules", read_rules },
    { "secrets", read_secrets },
    { NULL },
  };
  g_autoptr (JsonNode) root =
      json_node_init_object (json_node_alloc (), lanes_document_get_root (document));
  g_autoptr (GString) key = g_string_new (NULL);
  Reader reader = { .key = key, .policy = policy };

  g_clear_pointer (&policy->description, g_free);
  json_array_add_element (policy->documents, json_node_copy (root));
  return read_object (&reader, root, keys, NULL, error) ||
         lanes_document_blame (document, key->str, error);
}
