/* Telling the history, the person and the agent what became of requests. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-gate-private.h"
#include "lanes-text.h"

#define MAX_SITE_USES 1000
#define MAX_REFUSALS 10
#define MAX_RECORDED_URL 2000
#define MAX_SHOWN_URL 200

void
lanes_site_use_free (LanesSiteUse *self)
{
  g_free (self->site);
  g_free (self);
}

static gboolean
is_use_of (gconstpointer use, gconstpointer site)
{
  return g_str_equal (((const LanesSiteUse *) use)->site, site);
}

static LanesSiteUse *
find_use (LanesGate *self, const char *site)
{
  LanesSiteUse *use;
  guint index;

  if (g_ptr_array_find_with_equal_func (self->site_uses, site, is_use_of, &index))
    return self->site_uses->pdata[index];
  if (self->site_uses->len == MAX_SITE_USES)
    g_ptr_array_remove_index (self->site_uses, 0);
  use = g_new0 (LanesSiteUse, 1);
  use->site = g_strdup (site);
  g_ptr_array_add (self->site_uses, use);
  return use;
}

GPtrArray *
lanes_gate_get_site_uses (LanesGate *self)
{
  return self->site_uses;
}

/* What may be said of a request: if it may be a person's, only where it went. */
static char *
name_request (const LanesRequest *request)
{
  g_autofree char *url = lanes_url_to_string (request->url);
  g_autofree char *shown = lanes_text_line (url, MAX_SHOWN_URL);

  if (request->personal)
    return lanes_destination_to_site (&request->url->destination);
  return g_strjoin (" ", request->method, shown, NULL);
}

static JsonObject *
describe_verdict (const LanesRequest *request, LanesVerdict verdict, const char *reason)
{
  g_autofree char *site = lanes_destination_to_site (&request->url->destination);
  g_autofree char *url = lanes_url_to_string (request->url);
  g_autofree char *recorded = lanes_text_line (url, MAX_RECORDED_URL);
  JsonObject *details = json_object_new ();

  lanes_json_set_text (details, "verdict", lanes_verdict_names[verdict]);
  lanes_json_set_text (details, "host", site);
  lanes_json_set_text (details, "rule", reason);
  if (!request->personal)
    {
      lanes_json_set_text (details, "method", request->method);
      lanes_json_set_text (details, "url", recorded);
    }
  if (!request->in_takeover)
    json_object_set_boolean_member (
        details, "write", verdict == LANES_VERDICT_ALLOW && lanes_request_is_write (request));
  if (!request->personal && g_bytes_get_size (request->body) > 0)
    {
      json_object_set_int_member (details, "body_bytes", g_bytes_get_size (request->body));
      lanes_json_set_text (details, "body_sha256", request->body_hash);
    }
  return details;
}

gboolean
lanes_gate_record_allowed (LanesGate *self,
                           const LanesRequest *request,
                           const char *reason,
                           GError **error)
{
  g_autoptr (JsonObject) details = describe_verdict (request, LANES_VERDICT_ALLOW, reason);
  g_autofree char *name = name_request (request);
  g_autofree char *summary = g_strdup_printf (_ ("Allowed %s"), name);
  LanesSiteUse *use = find_use (self, json_object_get_string_member (details, "host"));

  use->reached++;
  use->last_blocked = FALSE;
  return lanes_journal_write (self->journal, LANES_EVENT_REQUEST, summary, details, error);
}

static void
keep_once (GPtrArray *texts, const char *text)
{
  if (texts->len < MAX_REFUSALS &&
      !g_ptr_array_find_with_equal_func (texts, text, g_str_equal, NULL))
    g_ptr_array_add (texts, g_strdup (text));
}

gboolean
lanes_gate_refuse (LanesGate *self,
                   const LanesRequest *request,
                   LanesCause cause,
                   const char *reason,
                   GError **error)
{
  g_autoptr (JsonObject) details = describe_verdict (request, LANES_VERDICT_DENY, reason);
  const char *site = json_object_get_string_member (details, "host");
  g_autofree char *name = name_request (request);
  g_autofree char *summary = g_strdup_printf (_ ("Denied %s"), name);
  g_autofree char *sentence = g_strdup_printf (_ ("Lanes denied %s: %s"), name, reason);
  gboolean of_site = cause < LANES_CAUSE_RULE;
  LanesSiteUse *use;

  lanes_fail (error, LANES_ERROR_DENIED, "%s", sentence);
  /* The browser calls home again and again. That is recorded once, and is news to nobody. */
  if (request->sender == LANES_SENDER_BROWSER &&
      g_hash_table_size (self->browser_sites) < MAX_SITE_USES)
    {
      json_object_set_boolean_member (details, "background", TRUE);
      if (g_hash_table_add (self->browser_sites, g_strdup (site)))
        lanes_journal_note (self->journal, LANES_EVENT_REQUEST, summary, details);
      return FALSE;
    }

  lanes_journal_note (self->journal, LANES_EVENT_REQUEST, summary, details);
  use = find_use (self, site);
  use->blocked++;
  use->last_blocked |= of_site;
  if (request->in_takeover)
    return FALSE;
  if (of_site && (request->sender == LANES_SENDER_PAGE || request->sender == LANES_SENDER_FRAME))
    keep_once (self->refused_parts, site);
  else
    keep_once (self->refusals, sentence);
  return FALSE;
}

GStrv
lanes_gate_take_refusals (LanesGate *self, gboolean *denied)
{
  GStrv sentences;

  if (denied != NULL)
    *denied = self->refusals->len > 0;
  if (self->refused_parts->len > 0)
    {
      g_autofree char *sites = g_strjoinv (", ", (char **) self->refused_parts->pdata);

      g_ptr_array_add (
          self->refusals,
          g_strdup_printf (_ ("The page’s own requests to these sites were blocked: %s. Navigating "
                              "to one asks the person, if the policy lets it."),
                           sites));
      g_ptr_array_set_size (self->refused_parts, 0);
    }
  sentences =
      self->refusals->len > 0 ? g_strdupv ((char **) self->refusals->pdata) : g_new0 (char *, 1);
  g_ptr_array_set_size (self->refusals, 0);
  return sentences;
}
