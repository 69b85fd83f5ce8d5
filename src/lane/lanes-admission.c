#include "config.h"

#include "lanes-admission.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-lane-private.h"
#include "lanes-units.h"

#define OWN_ACCOUNT 0

/* A lane as admission knows it. */
typedef struct
{
  LanesLane *lane;
  GPtrArray *places;
  GArray *bids;  /* one for each place */
  gint64 ticket; /* the lowest is first in line; 0 while it is not queued */
} Seat;

struct _LanesAdmission
{
  GObject parent_instance;
  GPtrArray *seats;
  GArray *accounts;
  GPtrArray *hosts; /* the name of each account */
  GPtrArray *units; /* the name of each unit, from 1 */
  gint64 last_ticket;
  gboolean scheduling;
  gboolean closed;
};

G_DEFINE_FINAL_TYPE (LanesAdmission, lanes_admission, G_TYPE_OBJECT)

static guint changed_signal;

static void
seat_free (Seat *seat)
{
  g_object_unref (seat->lane);
  g_ptr_array_unref (seat->places);
  g_array_unref (seat->bids);
  g_free (seat);
}

static void
lanes_admission_finalize (GObject *object)
{
  LanesAdmission *self = LANES_ADMISSION (object);

  g_ptr_array_unref (self->seats);
  g_array_unref (self->accounts);
  g_ptr_array_unref (self->hosts);
  g_ptr_array_unref (self->units);
  G_OBJECT_CLASS (lanes_admission_parent_class)->finalize (object);
}

static void
lanes_admission_class_init (LanesAdmissionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_admission_finalize;
  changed_signal = g_signal_new ("changed", LANES_TYPE_ADMISSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
lanes_admission_init (LanesAdmission *self)
{
  self->seats = g_ptr_array_new_with_free_func ((GDestroyNotify) seat_free);
  self->accounts = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (LanesAccount)), 1);
  self->hosts = g_ptr_array_new_with_free_func (g_free);
  self->units = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->hosts, NULL);
  g_ptr_array_add (self->units, NULL);
}

LanesAdmission *
lanes_admission_new (void)
{
  return g_object_new (LANES_TYPE_ADMISSION, NULL);
}

static LanesAccount *
get_account (LanesAdmission *self, guint index)
{
  return &g_array_index (self->accounts, LanesAccount, index);
}

/* The index of @name in @names, where it is added if need be. */
static guint
intern (GPtrArray *names, const char *name)
{
  for (guint i = 0; i < names->len; i++)
    if (g_strcmp0 (names->pdata[i], name) == 0)
      return i;
  g_ptr_array_add (names, g_strdup (name));
  return names->len - 1;
}

static LanesBid
bid_for (LanesAdmission *self, const LanesPlace *place)
{
  guint account = intern (self->hosts, place->host);

  g_array_set_size (self->accounts, self->hosts->len);
  if (account != OWN_ACCOUNT)
    get_account (self, account)->budget = place->host_budget;
  return (LanesBid){ account, place->plan->memory_expected, intern (self->units, place->unit),
                     place->unit_expected };
}

static LanesClaim
claim_of (const Seat *seat)
{
  LanesClaimState state = seat->lane->holds_memory ? LANES_CLAIM_HELD : LANES_CLAIM_NONE;

  return (LanesClaim){ seat->ticket != 0 ? LANES_CLAIM_QUEUED : state,
                       (const LanesBid *) seat->bids->data, seat->bids->len,
                       seat->lane->status.memory_used };
}

static char *
explain_wait (const LanesClaim *claim)
{
  g_autofree char *size = lanes_size_format (
      claim->state == LANES_CLAIM_TOO_LARGE ? claim->bids->reserved + claim->bids->unit_reserved
                                            : claim->missing);

  if (claim->state == LANES_CLAIM_TOO_LARGE)
    return g_strdup_printf (_ ("Needs %s, which is more than the whole memory budget."), size);
  if (claim->position == 1)
    return g_strdup_printf (_ ("Next in line. Needs %s more of the memory budget."), size);
  return g_strdup_printf (_ ("Number %u in line. Needs %s more of the memory budget."),
                          claim->position, size);
}

/* Makes the place @chosen the lane's only one. */
static void
settle (Seat *seat, guint chosen)
{
  const LanesPlace *place = seat->places->pdata[chosen];
  LanesLaneParts *parts = &seat->lane->parts;

  if (chosen != 0)
    {
      g_set_object (&parts->backend, place->backend);
      lanes_plan_free (parts->plan);
      parts->plan = lanes_plan_copy (place->plan);
      seat->lane->status.memory_reserved = place->plan->memory_expected;
    }
  g_free (parts->options->on);
  parts->options->on = g_strdup (place->host);

  g_array_set_size (g_array_remove_range (seat->bids, 0, chosen), 1);
  g_ptr_array_set_size (g_ptr_array_remove_range (seat->places, 0, chosen), 1);
}

static void
follow_claim (Seat *seat, const LanesClaim *claim)
{
  if (claim->state == LANES_CLAIM_ADMITTED)
    {
      seat->ticket = 0;
      settle (seat, claim->chosen);
      lanes_lane_admit (seat->lane);
    }
  else if (claim->state == LANES_CLAIM_QUEUED || claim->state == LANES_CLAIM_TOO_LARGE)
    {
      g_autofree char *reason = explain_wait (claim);

      seat->lane->status.queue_position = claim->position;
      lanes_lane_set_label (seat->lane, LANES_LABEL_REASON, reason);
    }
}

static int
compare_tickets (gconstpointer a, gconstpointer b)
{
  const Seat *first = *(Seat *const *) a;
  const Seat *second = *(Seat *const *) b;

  return (first->ticket > second->ticket) - (first->ticket < second->ticket);
}

static void
line_up (LanesAdmission *self)
{
  for (guint i = 0; i < self->seats->len; i++)
    {
      Seat *seat = self->seats->pdata[i];

      if (seat->lane->status.state.phase != LANES_PHASE_QUEUED)
        seat->ticket = 0;
      else if (seat->ticket == 0)
        seat->ticket = ++self->last_ticket;
    }
  g_ptr_array_sort (self->seats, compare_tickets);
}

static void
schedule (LanesAdmission *self)
{
  LanesAccount before = *get_account (self, OWN_ACCOUNT);
  const LanesAccount *after = get_account (self, OWN_ACCOUNT);
  guint n_seats = self->seats->len;
  g_autofree LanesClaim *claims = NULL;

  /* Following a claim changes a lane, which comes back here. */
  if (self->scheduling || self->closed)
    return;

  line_up (self);
  claims = g_new (LanesClaim, n_seats);
  for (guint i = 0; i < n_seats; i++)
    claims[i] = claim_of (self->seats->pdata[i]);
  lanes_budget_schedule (get_account (self, 0), self->accounts->len, claims, n_seats);

  self->scheduling = TRUE;
  for (guint i = 0; i < n_seats; i++)
    follow_claim (self->seats->pdata[i], &claims[i]);
  self->scheduling = FALSE;

  if (after->committed != before.committed || after->used != before.used)
    g_signal_emit (self, changed_signal, 0);
}

void
lanes_admission_close (LanesAdmission *self)
{
  self->closed = TRUE;
}

const LanesAccount *
lanes_admission_get_account (LanesAdmission *self)
{
  return get_account (self, OWN_ACCOUNT);
}

void
lanes_admission_set_budget (LanesAdmission *self, guint64 bytes)
{
  get_account (self, OWN_ACCOUNT)->budget = bytes;
  schedule (self);
  g_signal_emit (self, changed_signal, 0);
}

static gboolean
fail_as_too_large (const LanesPlace *place, guint64 size, guint64 budget_size, GError **error)
{
  g_autofree char *needed = lanes_size_format (size);
  g_autofree char *budget = lanes_size_format (budget_size);

  if (place->host != NULL)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("This lane needs %s and can never fit in the budget of %s that “%s” has. "
                          "Ask for less with --memory."),
                       needed, budget, place->host);
  return lanes_fail (
      error, LANES_ERROR_UNAVAILABLE,
      _ ("This lane needs %s and can never fit in the budget of %s. Raise it with “lanes "
         "budget SIZE”, or ask for less with --memory."),
      needed, budget);
}

gboolean
lanes_admission_sift (LanesAdmission *self, GPtrArray *places, GError **error)
{
  for (guint i = places->len; i-- > 0;)
    {
      const LanesPlace *place = places->pdata[i];
      guint64 size = place->plan->memory_expected + place->unit_expected;
      guint64 budget =
          place->host != NULL ? place->host_budget : get_account (self, OWN_ACCOUNT)->budget;

      if (size > budget && places->len == 1)
        return fail_as_too_large (place, size, budget, error);
      if (size > budget)
        g_ptr_array_remove_index (places, i);
    }
  return TRUE;
}

void
lanes_admission_add (LanesAdmission *self, LanesLane *lane, GPtrArray *places)
{
  Seat *seat = g_new0 (Seat, 1);

  seat->lane = g_object_ref (lane);
  seat->places = g_ptr_array_ref (places);
  seat->bids = g_array_new (FALSE, FALSE, sizeof (LanesBid));
  for (guint i = 0; i < places->len; i++)
    {
      LanesBid bid = bid_for (self, places->pdata[i]);

      g_array_append_val (seat->bids, bid);
    }
  g_ptr_array_add (self->seats, seat);
  g_signal_connect_object (lane, "changed", G_CALLBACK (schedule), self, G_CONNECT_SWAPPED);
  schedule (self);
}

void
lanes_admission_remove (LanesAdmission *self, LanesLane *lane)
{
  g_signal_handlers_disconnect_by_data (lane, self);
  for (guint i = self->seats->len; i-- > 0;)
    if (((Seat *) self->seats->pdata[i])->lane == lane)
      g_ptr_array_remove_index (self->seats, i);
  schedule (self);
}
