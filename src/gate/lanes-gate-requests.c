/* Holding requests for the person.
 *
 * A lane's held requests form a queue of which only the first has a card, so that a flood is one
 * card. Each of the others is decided afresh when its turn comes.
 */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-approval-private.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-gate-private.h"

#define MAX_HELD 64
#define FLOOD 6
#define VISIT_LIFETIME (G_GINT64_CONSTANT (10) * 60 * G_USEC_PER_SEC)

typedef struct
{
  GList link;
  const LanesRequest *request;
  LanesApproval *approval; /* while it has a card */
  GCancellable *withdraw;  /* likewise */
  gboolean flooded;        /* its card says that many wait behind it */
  char *refusal;           /* it was denied together with an earlier one */
} Held;

static char *
dup_site_key (const LanesRequest *request)
{
  g_autofree char *site = lanes_destination_to_site (&request->url->destination);

  return g_strconcat ("site ", site, NULL);
}

gboolean
lanes_gate_key_is_site (const char *key)
{
  return g_str_has_prefix (key, "site ") && strchr (key + strlen ("site "), ' ') == NULL;
}

/* Allowing an action for longer covers one method, path and set of classes, asked about for one
 * reason. */
static char *
dup_key (LanesGate *self, const LanesRequest *request, const LanesDecision *decision)
{
  g_autofree char *site = dup_site_key (request);
  g_autofree char *rule = lanes_decision_explain (decision, self->policy);

  if (decision->action_class == LANES_CLASS_DESTINATION)
    return g_steal_pointer (&site);
  return g_strdup_printf ("%s %x %s%s %.*s %s", site, request->classes, request->method,
                          request->websocket || lanes_request_overrides_method (request) ? "+" : "",
                          (int) strcspn (request->url->target, "?"), request->url->target, rule);
}

static gboolean
can_be_granted (const LanesDecision *decision)
{
  static const LanesClasses repeatable =
      LANES_CLASS_BIT (LANES_CLASS_DESTINATION) | LANES_CLASS_BIT (LANES_CLASS_WRITE) |
      LANES_CLASS_BIT (LANES_CLASS_SEND) | LANES_CLASS_BIT (LANES_CLASS_UPLOAD);

  return !decision->new_site && (repeatable & LANES_CLASS_BIT (decision->action_class));
}

static gboolean
is_at_site (const LanesUrl *url, const char *site)
{
  g_autofree char *own = url ? lanes_destination_to_site (&url->destination) : NULL;

  return own != NULL && g_strcmp0 (own, site) == 0;
}

/* The card of a visit speaks of the whole site. These headers only make it cover less. */
static gboolean
is_part_of_visit (const LanesVisit *visit, const LanesRequest *request)
{
  const char *from = lanes_pairs_get (&request->headers, "Referer")
                         ?: lanes_pairs_get (&request->headers, "Origin");
  g_autoptr (LanesUrl) page = NULL;
  g_autofree char *url = NULL;

  if (g_get_monotonic_time () > visit->ends || request->sender == LANES_SENDER_PROGRAM ||
      !is_at_site (request->url, visit->site))
    return FALSE;
  page = from ? lanes_url_parse (from, NULL) : NULL;
  url = lanes_url_to_string (request->url);
  return is_at_site (page, visit->site) ||
         lanes_pairs_has (&request->headers, "Sec-Fetch-Site", "same-origin") ||
         g_strcmp0 (url, visit->redirect) == 0;
}

static gboolean
starts_visit (const LanesRequest *request, const LanesDecision *decision)
{
  return decision->action_class == LANES_CLASS_DESTINATION && !lanes_request_is_tunnel (request) &&
         (request->sender == LANES_SENDER_NAVIGATION || request->sender == LANES_SENDER_USED_FRAME);
}

static void
set_visit (LanesGate *self, char *site)
{
  g_free (self->visit.site);
  g_free (self->visit.redirect);
  self->visit = (LanesVisit){ site, NULL, g_get_monotonic_time () + VISIT_LIFETIME };
}

LanesDecision
lanes_gate_decide (LanesGate *self, const LanesRequest *request)
{
  g_autofree char *site = dup_site_key (request);
  LanesStanding standing = {
    .site_granted = lanes_gate_has_granted (self, site) || is_part_of_visit (&self->visit, request),
    .holds_private = self->holds_private,
  };
  LanesDecision decision = lanes_decide (self->policy, request, standing);
  g_autofree char *key = NULL;

  if (g_cancellable_is_cancelled (self->closed))
    return (LanesDecision){ LANES_VERDICT_DENY, LANES_CAUSE_DENIED };
  if (decision.verdict != LANES_VERDICT_ASK || !can_be_granted (&decision))
    return decision;
  key = dup_key (self, request, &decision);
  return lanes_gate_has_granted (self, key)
             ? (LanesDecision){ LANES_VERDICT_ALLOW, LANES_CAUSE_GRANTED }
             : decision;
}

/* Uses up the pass of an approved click, also for a request that would not have needed it. */
static gboolean
use_pass (LanesGate *self, const LanesRequest *request)
{
  g_autofree char *identity = NULL;

  if (self->pass.request == NULL || g_get_monotonic_time () > self->pass.ends)
    return FALSE;
  identity = lanes_request_dup_identity (request);
  if (!g_str_equal (identity, self->pass.request))
    return FALSE;
  g_clear_pointer (&self->pass.request, g_free);
  return TRUE;
}

void
lanes_gate_reconsider (LanesGate *self)
{
  Held *first = g_queue_peek_head (&self->held);

  /* An approval that has just been given stands: it may be what made the grant. */
  if (first != NULL && first->approval != NULL &&
      lanes_approval_get_answer (first->approval) == LANES_ANSWER_PENDING &&
      lanes_gate_decide (self, first->request).verdict != LANES_VERDICT_ASK)
    g_cancellable_cancel (first->withdraw);
  lanes_gate_emit_changed (self);
}

static char *
summarize_request (const LanesRequest *request, const LanesDecision *decision, const char *site)
{
  g_autofree char *effect = NULL;

  if (lanes_request_is_tunnel (request))
    return g_strdup_printf (_ ("Open a connection to %s, whose contents Lanes cannot read."), site);
  if (starts_visit (request, decision))
    return g_strdup_printf (
        _ ("Visit %s, which is not an allowed site, until the browser leaves it."), site);
  effect = request->websocket && decision->action_class == LANES_CLASS_WRITE
               ? g_strdup_printf (_ ("Open a WebSocket to %s, whose messages Lanes does not read."),
                                  site)
               : lanes_gate_summarize (decision->action_class, site);
  return g_strjoin (" ", effect, decision->new_site ? _ ("It is not an allowed site.") : NULL,
                    NULL);
}

static LanesApproval *
new_approval (LanesGate *self, const LanesRequest *request, const LanesDecision *decision)
{
  g_autofree char *site = lanes_destination_to_site (&request->url->destination);
  g_autofree char *summary = summarize_request (request, decision, site);
  g_autofree char *url = lanes_url_to_string (request->url);
  g_autofree char *detail = lanes_request_describe (request);
  g_autofree char *rule = lanes_decision_explain (decision, self->policy);
  LanesCard card = {
    .action_class = decision->action_class,
    .summary = summary,
    .url = url,
    .host = site,
    .domain = lanes_host_get_domain (request->url->destination.host),
    .detail = detail,
    .rule = rule,
    .widest_scope =
        can_be_granted (decision) ? lanes_gate_get_widest_scope (self) : LANES_SCOPE_ONCE,
  };

  return lanes_gate_new_approval (self, &card);
}

/* Says it once: a card that kept changing could never be allowed. */
static void
mention_flood (LanesGate *self)
{
  Held *first = g_queue_peek_head (&self->held);

  if (self->held.length < FLOOD || first->approval == NULL || first->flooded)
    return;
  first->flooded = TRUE;
  lanes_approval_amend (
      first->approval,
      _ ("Many more requests wait behind this one, and denying it denies them all."));
}

static void
refuse_followers (Held *first, const char *reason)
{
  for (GList *link = first->link.next; link != NULL; link = link->next)
    {
      Held *held = link->data;

      if (held->refusal == NULL &&
          (first->flooded || lanes_destination_equal (&held->request->url->destination,
                                                      &first->request->url->destination)))
        held->refusal = g_strdup (reason);
    }
}

/* TRUE if the person allowed it. Otherwise sets its refusal, unless the card was withdrawn. */
static LANES_SUSPENDS gboolean
ask (LanesGate *self, Held *held, const LanesDecision *decision, GCancellable *cancellable)
{
  g_autofree char *key = dup_key (self, held->request, decision);
  g_autoptr (GError) error = NULL;
  gboolean allowed;

  held->approval = new_approval (self, held->request, decision);
  held->withdraw = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);
  mention_flood (self);
  allowed =
      lanes_gate_put (self, held->approval, key, held->request->personal, held->withdraw, &error);

  if (allowed && starts_visit (held->request, decision))
    set_visit (self, lanes_destination_to_site (&held->request->url->destination));
  if (!allowed && !lanes_error_is_cancelled (error))
    {
      held->refusal = g_strdup (error->message);
      refuse_followers (held, error->message);
    }
  g_clear_object (&held->approval);
  g_clear_object (&held->withdraw);
  return allowed;
}

/* Waits until @decision is no longer to ask. Returns the reason if the answer was no. */
static LANES_SUSPENDS char *
hold (LanesGate *self,
      const LanesRequest *request,
      LanesDecision *decision,
      GCancellable *cancellable)
{
  Held held = { .link.data = &held, .request = request };

  if (self->held.length >= MAX_HELD)
    return g_strdup (_ ("Too many requests are waiting for the person."));
  g_queue_push_tail_link (&self->held, &held.link);
  mention_flood (self);
  lanes_gate_emit_changed (self);

  while (decision->verdict == LANES_VERDICT_ASK && held.refusal == NULL &&
         !g_cancellable_is_cancelled (cancellable))
    {
      gboolean allowed = FALSE;

      if (self->held.head == &held.link)
        allowed = ask (self, &held, decision, cancellable);
      else
        lanes_condition_wait (&self->moved, cancellable, NULL);

      *decision = lanes_gate_decide (self, request);
      if (allowed && decision->verdict != LANES_VERDICT_DENY)
        *decision = (LanesDecision){ LANES_VERDICT_ALLOW, LANES_CAUSE_GRANTED };
    }

  g_queue_unlink (&self->held, &held.link);
  lanes_gate_emit_changed (self);
  return held.refusal;
}

void
lanes_gate_note_sender (LanesGate *self, LanesRequest *request)
{
  request->in_takeover |= self->control == LANES_CONTROL_HUMAN || self->awaits_hand_back;
  request->personal |=
      request->in_takeover || (self->has_personal_tabs && request->sender != LANES_SENDER_PROGRAM);
}

gboolean
lanes_gate_check_request (LanesGate *self,
                          LanesRequest *request,
                          gboolean *held,
                          GCancellable *cancellable,
                          GError **error)
{
  LanesDecision decision = lanes_gate_decide (self, request);
  g_autofree char *reason = NULL;

  lanes_gate_note_sender (self, request);
  *held = decision.verdict == LANES_VERDICT_ASK;
  if (use_pass (self, request) && *held)
    decision = (LanesDecision){ LANES_VERDICT_ALLOW, LANES_CAUSE_GRANTED };
  if (decision.verdict == LANES_VERDICT_ASK)
    reason = hold (self, request, &decision, cancellable);
  if (reason != NULL)
    return lanes_gate_refuse (self, request, decision.cause, reason, error);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;

  reason = lanes_decision_explain (&decision, self->policy);
  if (decision.verdict != LANES_VERDICT_ALLOW)
    return lanes_gate_refuse (self, request, decision.cause, reason, error);
  if (request->sender == LANES_SENDER_NAVIGATION && !is_at_site (request->url, self->visit.site))
    set_visit (self, NULL);
  return lanes_gate_record_allowed (self, request, reason, error);
}

gboolean
lanes_gate_check_address (LanesGate *self,
                          const LanesRequest *request,
                          GInetAddress *address,
                          GError **error)
{
  LanesDecision decision = lanes_decide_address (self->policy, &request->url->destination, address);
  g_autofree char *reason = lanes_decision_explain (&decision, self->policy);

  return decision.verdict == LANES_VERDICT_ALLOW ||
         lanes_gate_refuse (self, request, decision.cause, reason, error);
}

void
lanes_gate_note_response (LanesGate *self, const LanesRequest *request, const LanesPairs *headers)
{
  const char *location = lanes_pairs_get (headers, "Location");
  g_autoptr (LanesUrl) next = NULL;
  g_autofree char *absolute = NULL;
  g_autofree char *base = NULL;

  lanes_downloads_note_response (self->downloads, request, headers);
  if (!is_at_site (request->url, self->visit.site) || location == NULL)
    return;

  base = lanes_url_to_string (request->url);
  absolute = g_uri_resolve_relative (base, location,
                                     G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
  next = absolute ? lanes_url_parse (absolute, NULL) : NULL;
  g_free (self->visit.redirect);
  self->visit.redirect = next ? lanes_url_to_string (next) : NULL;
}

guint
lanes_gate_count_held (LanesGate *self)
{
  return self->held.length;
}
