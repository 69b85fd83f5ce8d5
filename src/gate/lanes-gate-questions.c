/* Putting a question to the person, and the questions about commands and controls. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-approval-private.h"
#include "lanes-classify.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-gate-private.h"

#define MAX_QUESTIONS 8
#define PASS_LIFETIME (60 * G_USEC_PER_SEC)

static const struct
{
  const char *nick;
  const char *summary;
} answers[] = {
  [LANES_ANSWER_ALLOWED] = { "allowed", N_ ("Allowed") },
  [LANES_ANSWER_DENIED] = { "denied", N_ ("Denied") },
  [LANES_ANSWER_EXPIRED] = { "expired", N_ ("Not answered in time") },
  [LANES_ANSWER_WITHDRAWN] = { "withdrawn", N_ ("Withdrawn") },
};

char *
lanes_gate_summarize (LanesClass action_class, const char *site)
{
  switch (action_class)
    {
    case LANES_CLASS_DESTINATION:
      return g_strdup_printf (_ ("Send a request to %s, which is not an allowed site."), site);
    case LANES_CLASS_PURCHASE:
      return g_strdup_printf (_ ("Buy something at %s."), site);
    case LANES_CLASS_PAYMENT:
      return g_strdup_printf (_ ("Make a payment at %s."), site);
    case LANES_CLASS_SEND:
      return g_strdup_printf (_ ("Send or publish a message at %s."), site);
    case LANES_CLASS_DELETE:
      return g_strdup_printf (_ ("Delete something at %s."), site);
    case LANES_CLASS_UPLOAD:
      return g_strdup_printf (_ ("Upload data to %s."), site);
    default:
      return g_strdup_printf (_ ("Send a request that may change something at %s."), site);
    }
}

LanesScope
lanes_gate_get_widest_scope (LanesGate *self)
{
  return self->run_grants ? LANES_SCOPE_RUN : LANES_SCOPE_LANE;
}

gboolean
lanes_gate_has_granted (LanesGate *self, const char *key)
{
  return lanes_grants_contain (self->lane_grants, key) ||
         (self->run_grants && lanes_grants_contain (self->run_grants, key));
}

static JsonObject *
describe_approval (LanesApproval *approval)
{
  JsonObject *details = json_object_new ();

  lanes_json_set_text (details, "approval", lanes_approval_get_id (approval));
  lanes_json_set_text (
      details, "class",
      lanes_enum_to_nick (LANES_TYPE_CLASS, lanes_approval_get_card (approval)->action_class));
  return details;
}

/* For a replay to draw around what the question is about. */
static void
add_mark (JsonObject *details, const int target[4])
{
  JsonObject *mark = lanes_json_add_object (details, "mark");
  JsonArray *corners = lanes_json_add_array (mark, "points");

  json_object_set_string_member (mark, "shape", "box");
  for (gint64 far = 0; far <= 1; far++)
    {
      JsonArray *corner = json_array_new ();

      json_array_add_int_element (corner, target[0] + far * target[2]);
      json_array_add_int_element (corner, target[1] + far * target[3]);
      json_array_add_array_element (corners, corner);
    }
}

static LANES_SUSPENDS gboolean
record_question (LanesGate *self, LanesApproval *approval, gboolean personal, GError **error)
{
  const LanesCard *card = lanes_approval_get_card (approval);
  g_autoptr (JsonObject) details = describe_approval (approval);

  lanes_json_set_text (details, "host", card->host);
  lanes_json_set_text (details, "rule", card->rule);
  if (!personal)
    {
      lanes_json_set_text (details, "url", card->url);
      lanes_json_set_text (details, "untrusted", card->untrusted);
      if (card->target[2] > 0)
        add_mark (details, card->target);
      /* The body of a request may hold a password or a card number. */
      lanes_json_set_text (details, "detail", card->url ? NULL : card->detail);
    }
  return lanes_journal_write (self->journal, LANES_EVENT_APPROVAL, card->summary, details, error);
}

static LANES_SUSPENDS gboolean
record_answer (LanesGate *self, LanesApproval *approval, GError **error)
{
  LanesAnswer answer = lanes_approval_get_answer (approval);
  g_autoptr (JsonObject) details = describe_approval (approval);
  g_autofree char *summary = g_strdup_printf ("%s: %s", _ (answers[answer].summary),
                                              lanes_approval_get_card (approval)->summary);

  lanes_json_set_text (details, "answer", answers[answer].nick);
  lanes_json_set_text (details, "note", lanes_approval_get_note (approval));
  if (answer == LANES_ANSWER_ALLOWED)
    lanes_json_set_text (
        details, "scope",
        lanes_enum_to_nick (LANES_TYPE_SCOPE, lanes_approval_get_scope (approval)));
  return lanes_journal_write (self->journal, LANES_EVENT_DECISION, summary, details, error);
}

static gboolean
explain_answer (LanesApproval *approval, GError **error)
{
  const char *note = lanes_approval_get_note (approval);

  if (lanes_approval_get_answer (approval) == LANES_ANSWER_ALLOWED)
    return TRUE;
  if (lanes_approval_get_answer (approval) == LANES_ANSWER_EXPIRED)
    return lanes_fail (error, LANES_ERROR_TIMED_OUT,
                       _ ("Nobody answered in time, which counts as a no."));
  if (note != NULL)
    return lanes_fail (error, LANES_ERROR_DENIED, _ ("The person denied this, and wrote: %s"),
                       note);
  return lanes_fail (error, LANES_ERROR_DENIED,
                     _ ("The person denied this. Do not try it another way."));
}

LanesApproval *
lanes_gate_new_approval (LanesGate *self, const LanesCard *card)
{
  return lanes_approval_new (lanes_journal_get_lane_name (self->journal), card, self->ask_timeout);
}

static LANES_SUSPENDS gboolean
await_answer (LanesGate *self, LanesApproval *approval, GCancellable *cancellable, GError **error)
{
  g_autoptr (GCancellable) either = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);

  lanes_deadline_follow (either, self->closed);

  if (self->unattended)
    lanes_approval_deny (approval, _ ("Nobody is there to ask in this run."), NULL);
  lanes_approvals_present (self->approvals, approval, either);
  if (!record_answer (self, approval, error) ||
      g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (g_cancellable_is_cancelled (self->closed))
    return lanes_fail (error, LANES_ERROR_DENIED, _ ("The lane has ended."));
  if (self->unattended && lanes_approval_get_answer (approval) == LANES_ANSWER_DENIED)
    return lanes_fail (error, LANES_ERROR_DENIED,
                       _ ("This needs a person, and nobody is there to ask in this run."));
  return explain_answer (approval, error);
}

gboolean
lanes_gate_put (LanesGate *self,
                LanesApproval *approval,
                const char *key,
                gboolean personal,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (LanesGate) alive = g_object_ref (self);
  gboolean allowed;

  if (self->n_questions >= MAX_QUESTIONS)
    return lanes_fail (error, LANES_ERROR_DENIED,
                       _ ("This lane has too many open questions. Wait for their answers."));

  alive->n_questions++;
  lanes_gate_emit_changed (self);
  allowed = record_question (self, approval, personal, error) &&
            await_answer (self, approval, cancellable, error);
  self->n_questions--;
  if (allowed && key != NULL && lanes_approval_get_scope (approval) != LANES_SCOPE_ONCE)
    lanes_grants_add (lanes_approval_get_scope (approval) == LANES_SCOPE_RUN ? self->run_grants
                                                                             : self->lane_grants,
                      key);
  lanes_gate_emit_changed (self);
  return allowed;
}

gboolean
lanes_gate_ask (LanesGate *self,
                const LanesCard *card,
                char **note,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (LanesApproval) approval = lanes_gate_new_approval (self, card);
  gboolean allowed = lanes_gate_put (self, approval, NULL, FALSE, cancellable, error);

  if (note != NULL)
    *note = g_strdup (lanes_approval_get_note (approval));
  return allowed;
}

static gboolean
refuse_action (LanesGate *self, const char *rule, GError **error)
{
  return lanes_fail (error, LANES_ERROR_DENIED, _ ("The lane’s policy denies this (%s)."), rule);
}

/* @card has a summary and a detail. @download_summary is NULL unless a download is used. */
static LANES_SUSPENDS gboolean
check_shell (LanesGate *self,
             LanesCard card,
             const char *download_summary,
             GCancellable *cancellable,
             GError **error)
{
  LanesDecision decision = lanes_decide_classes (
      self->policy, LANES_CLASS_BIT (LANES_CLASS_SHELL) |
                        (download_summary ? LANES_CLASS_BIT (LANES_CLASS_RUN_DOWNLOAD) : 0));
  g_autofree char *rule = lanes_decision_explain (&decision, self->policy);
  gboolean is_plain = decision.action_class == LANES_CLASS_SHELL;
  g_autoptr (LanesApproval) approval = NULL;

  card.action_class = decision.action_class;
  card.summary = is_plain ? card.summary : download_summary;
  card.rule = rule;
  card.widest_scope = is_plain ? lanes_gate_get_widest_scope (self) : LANES_SCOPE_ONCE;

  if (decision.verdict == LANES_VERDICT_DENY)
    return refuse_action (self, rule, error);
  if (decision.verdict == LANES_VERDICT_ALLOW ||
      (is_plain && lanes_gate_has_granted (self, "shell")))
    return TRUE;
  approval = lanes_gate_new_approval (self, &card);
  return lanes_gate_put (self, approval, "shell", FALSE, cancellable, error);
}

gboolean
lanes_gate_check_command (LanesGate *self,
                          const char *command,
                          GCancellable *cancellable,
                          GError **error)
{
  gboolean uses_download = lanes_downloads_check_command (self->downloads, command);

  return check_shell (
      self, (LanesCard){ .summary = _ ("Run a command in the lane."), .detail = command },
      uses_download ? _ ("Run a command that uses a downloaded file.") : NULL, cancellable, error);
}

gboolean
lanes_gate_check_file (LanesGate *self,
                       const char *path,
                       const char *content,
                       GCancellable *cancellable,
                       GError **error)
{
  gboolean is_download = lanes_downloads_check_path (self->downloads, path);
  g_autofree char *detail = g_strjoin ("\n\n", path, content, NULL);

  if (content == NULL)
    return check_shell (
        self, (LanesCard){ .summary = _ ("Read a file in the lane."), .detail = detail },
        is_download ? _ ("Read a downloaded file, which the agent could then copy and run.") : NULL,
        cancellable, error);

  return check_shell (self,
                      (LanesCard){ .summary = _ ("Write a file in the lane."), .detail = detail },
                      is_download || lanes_downloads_check_command (self->downloads, content)
                          ? _ ("Write a file that is or uses a downloaded file.")
                          : NULL,
                      cancellable, error);
}

static LanesRequest *
foresee_request (const LanesTarget *target)
{
  g_auto (LanesPairs) headers = { 0 };
  g_autoptr (GBytes) body = NULL;
  LanesUrl *url;

  if (target->form_method == NULL || target->form_url == NULL ||
      (url = lanes_url_parse (target->form_url, NULL)) == NULL)
    return NULL;
  if (target->form_body != NULL)
    body = g_bytes_new (target->form_body, strlen (target->form_body));
  lanes_pairs_add (&headers, "Content-Type", "application/x-www-form-urlencoded");
  return lanes_request_new (target->form_method, url, &headers, body);
}

static char *
fingerprint (const LanesTarget *target)
{
  g_autoptr (GVariant) all = g_variant_ref_sink (g_variant_new (
      "(^ay^ay(iiii)^ay^ay^ay^ay)", target->role ?: "", target->label ?: "", target->bounds[0],
      target->bounds[1], target->bounds[2], target->bounds[3], target->page_url ?: "",
      target->form_method ?: "", target->form_url ?: "", target->form_body ?: ""));

  return g_compute_checksum_for_data (G_CHECKSUM_SHA256, g_variant_get_data (all),
                                      g_variant_get_size (all));
}

static LANES_SUSPENDS gboolean
ask_about_target (LanesGate *self,
                  const LanesTarget *target,
                  const LanesRequest *request,
                  const LanesDecision *decision,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (LanesUrl) page = target->page_url ? lanes_url_parse (target->page_url, NULL) : NULL;
  const LanesUrl *url = request ? request->url : page;
  g_autofree char *site = url ? lanes_destination_to_site (&url->destination) : NULL;
  g_autofree char *effect = site ? lanes_gate_summarize (decision->action_class, site) : NULL;
  g_autofree char *address = url ? lanes_url_to_string (url) : NULL;
  g_autofree char *detail = request ? lanes_request_describe (request) : NULL;
  g_autofree char *rule = lanes_decision_explain (decision, self->policy);
  LanesCard card = {
    .action_class = decision->action_class,
    .summary = effect ?: _ ("Press a control whose label suggests a risky action."),
    .url = address,
    .host = site,
    .domain = url ? lanes_host_get_domain (url->destination.host) : NULL,
    .detail =
        detail ?: _ ("Only the press is allowed. A risky request that follows asks for itself."),
    .untrusted = target->label,
    .rule = rule,
  };

  if (decision->verdict == LANES_VERDICT_DENY)
    return refuse_action (self, rule, error);
  memcpy (card.target, target->bounds, sizeof card.target);
  return lanes_gate_ask (self, &card, NULL, cancellable, error);
}

static void
set_pass (LanesGate *self, char *target, char *request, gint64 ends)
{
  g_free (self->pass.target);
  g_free (self->pass.request);
  self->pass = (LanesPass){ target, request, ends };
}

gboolean
lanes_gate_check_target (LanesGate *self,
                         const LanesTarget *target,
                         gboolean *asked,
                         GCancellable *cancellable,
                         GError **error)
{
  LanesDecision decision = lanes_decide_classes (
      self->policy, lanes_classify_control (target->role ?: "", target->label ?: ""));
  g_autoptr (LanesRequest) request = NULL;

  *asked = FALSE;
  if (decision.verdict == LANES_VERDICT_ALLOW)
    return TRUE;

  request = foresee_request (target);
  if (request != NULL)
    {
      LanesDecision of_request = lanes_gate_decide (self, request);

      /* What will be refused is not asked about, and a label must not make a request look milder.
       */
      if (of_request.verdict > decision.verdict ||
          (of_request.verdict == decision.verdict && of_request.action_class > LANES_CLASS_WRITE))
        decision = of_request;
    }
  if (!ask_about_target (self, target, request, &decision, cancellable, error))
    return FALSE;
  set_pass (self, fingerprint (target), request ? lanes_request_dup_identity (request) : NULL, 0);
  *asked = TRUE;
  return TRUE;
}

gboolean
lanes_gate_confirm_target (LanesGate *self, const LanesTarget *target)
{
  g_autofree char *now = target ? fingerprint (target) : NULL;
  gboolean same = now != NULL && g_strcmp0 (now, self->pass.target) == 0;

  set_pass (self, NULL, same ? g_steal_pointer (&self->pass.request) : NULL,
            g_get_monotonic_time () + PASS_LIFETIME);
  return same;
}
