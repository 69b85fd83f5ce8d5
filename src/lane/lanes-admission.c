#include "config.h"

#include "lanes-admission.h"

#include <glib/gi18n.h>

#include "lanes-backends.h"
#include "lanes-error.h"
#include "lanes-lane-private.h"
#include "lanes-seat.h"
#include "lanes-units.h"

#define OWN_ACCOUNT 0

/* The computer's free memory changes, and lanes become idle, without any signal. */
#define REVIEW_SECONDS 2

struct _LanesAdmission
{
  GObject parent_instance;
  LanesForecast *forecast;
  GPtrArray *seats;
  GHashTable *seats_by_lane;
  GArray *accounts;
  GPtrArray *hosts; /* the name of each account */
  GPtrArray *units; /* the name of each unit, from 1 */
  gint64 first_ticket;
  gint64 last_ticket;
  guint review_source;
  gboolean scheduling;
  gboolean has_begun;
  gboolean closed;
};

G_DEFINE_FINAL_TYPE (LanesAdmission, lanes_admission, G_TYPE_OBJECT)

static guint changed_signal;

static void
lanes_admission_finalize (GObject *object)
{
  LanesAdmission *self = LANES_ADMISSION (object);

  g_clear_handle_id (&self->review_source, g_source_remove);
  g_object_unref (self->forecast);
  g_ptr_array_unref (self->seats);
  g_hash_table_unref (self->seats_by_lane);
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
  self->seats = g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_seat_free);
  self->seats_by_lane = g_hash_table_new (NULL, NULL);
  self->accounts = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (LanesAccount)), 1);
  self->hosts = g_ptr_array_new_with_free_func (g_free);
  self->units = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->hosts, NULL);
  g_ptr_array_add (self->units, NULL);
}

LanesAdmission *
lanes_admission_open (void)
{
  LanesAdmission *self = g_object_new (LANES_TYPE_ADMISSION, NULL);

  self->forecast = lanes_forecast_open ();
  return self;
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

static int
compare_tickets (gconstpointer a, gconstpointer b)
{
  const LanesSeat *first = *(LanesSeat *const *) a;
  const LanesSeat *second = *(LanesSeat *const *) b;

  return (first->ticket > second->ticket) - (first->ticket < second->ticket);
}

static void
line_up (LanesAdmission *self)
{
  for (guint i = 0; i < self->seats->len; i++)
    {
      LanesSeat *seat = self->seats->pdata[i];

      if (seat->state != LANES_CLAIM_QUEUED)
        {
          seat->ticket = 0;
          seat->passed = 0;
        }
      else if (seat->ticket == 0)
        seat->ticket = ++self->last_ticket;
    }
  g_ptr_array_sort (self->seats, compare_tickets);
}

/* Containers can be cut back, and so may have what the VMs leave. */
static void
set_allowance (LanesAdmission *self)
{
  LanesBackend *containers = lanes_backend_for_tier (LANES_TIER_CONTAINER);
  guint64 allowance = get_account (self, OWN_ACCOUNT)->hard_line;

  for (guint i = 0; i < self->seats->len; i++)
    {
      const LanesSeat *seat = self->seats->pdata[i];

      if (g_array_index (seat->bids, LanesBid, 0).account == OWN_ACCOUNT)
        allowance -=
            MIN (allowance,
                 seat->lane->parts.backend == containers ? seat->lane->screen_bytes : seat->used);
    }
  lanes_backend_set_allowance (containers, allowance);
}

static gboolean review (gpointer data);

static void
keep_under_review (LanesAdmission *self)
{
  gboolean is_needed = FALSE;

  for (guint i = 0; i < self->accounts->len; i++)
    is_needed |= get_account (self, i)->committed > 0 || get_account (self, i)->is_tight;
  if (!is_needed)
    g_clear_handle_id (&self->review_source, g_source_remove);
  else if (self->review_source == 0)
    self->review_source = g_timeout_add_seconds (REVIEW_SECONDS, review, self);
}

static void
schedule (LanesAdmission *self)
{
  guint n_seats = self->seats->len;
  g_autofree LanesClaim *claims = NULL;

  /* Obeying a claim changes a lane, which comes back here. */
  if (self->scheduling || !self->has_begun || self->closed)
    return;

  line_up (self);
  claims = g_new (LanesClaim, n_seats);
  for (guint i = 0; i < n_seats; i++)
    claims[i] = lanes_seat_make_claim (self->seats->pdata[i]);
  get_account (self, OWN_ACCOUNT)->host = lanes_host_memory_read ();
  lanes_budget_schedule (get_account (self, 0), self->accounts->len, claims, n_seats);

  self->scheduling = TRUE;
  for (guint i = 0; i < n_seats; i++)
    lanes_seat_obey (self->seats->pdata[i], &claims[i], get_account (self, 0));
  self->scheduling = FALSE;

  set_allowance (self);
  keep_under_review (self);
  g_signal_emit (self, changed_signal, 0);
}

static gboolean
review (gpointer data)
{
  LanesAdmission *self = data;

  for (guint i = 0; i < self->seats->len; i++)
    lanes_seat_follow (self->seats->pdata[i]);
  schedule (self);
  return G_SOURCE_CONTINUE;
}

static void
reprice (LanesAdmission *self, LanesSeat *seat)
{
  lanes_seat_reprice (seat, self->forecast, get_account (self, OWN_ACCOUNT)->budget);
}

static void
on_lane_changed (LanesAdmission *self, LanesLane *lane)
{
  LanesSeat *seat = g_hash_table_lookup (self->seats_by_lane, lane);

  if (!lanes_seat_follow (seat))
    return;
  if (lanes_seat_teach (seat, self->forecast))
    for (guint i = 0; i < self->seats->len; i++)
      reprice (self, self->seats->pdata[i]);
  schedule (self);
}

void
lanes_admission_begin (LanesAdmission *self)
{
  self->has_begun = TRUE;
  schedule (self);
}

void
lanes_admission_close (LanesAdmission *self)
{
  self->closed = TRUE;
}

void
lanes_admission_flush (LanesAdmission *self)
{
  lanes_forecast_flush (self->forecast);
}

const LanesAccount *
lanes_admission_get_account (LanesAdmission *self)
{
  return get_account (self, OWN_ACCOUNT);
}

void
lanes_admission_set_budget (LanesAdmission *self, guint64 budget, guint64 tolerated)
{
  get_account (self, OWN_ACCOUNT)->budget = budget;
  get_account (self, OWN_ACCOUNT)->tolerated = tolerated;
  schedule (self);
}

void
lanes_admission_set_warm (LanesAdmission *self, guint64 committed, guint64 used)
{
  get_account (self, OWN_ACCOUNT)->warm = committed;
  get_account (self, OWN_ACCOUNT)->warm_used = used;
  schedule (self);
}

void
lanes_admission_set_host_budget (LanesAdmission *self, const char *host, guint64 bytes)
{
  for (guint i = 0; i < self->hosts->len; i++)
    if (g_strcmp0 (self->hosts->pdata[i], host) == 0)
      get_account (self, i)->budget = bytes;
  schedule (self);
}

gboolean
lanes_admission_has_lanes_for (LanesAdmission *self, const char *host)
{
  for (guint i = 0; i < self->seats->len; i++)
    {
      const LanesSeat *seat = self->seats->pdata[i];

      for (guint j = 0; j < seat->places->len && !lanes_lane_is_over (seat->lane); j++)
        if (g_strcmp0 (((LanesPlace *) seat->places->pdata[j])->host, host) == 0)
          return TRUE;
    }
  return FALSE;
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
lanes_admission_sift (LanesAdmission *self,
                      const LanesOptions *options,
                      GPtrArray *places,
                      GError **error)
{
  for (guint i = places->len; i-- > 0;)
    {
      LanesPlace *place = places->pdata[i];
      guint64 budget =
          place->host != NULL ? place->host_budget : get_account (self, OWN_ACCOUNT)->budget;
      guint64 size;

      lanes_place_reprice (place, options, self->forecast, budget);
      size = place->plan->memory_expected + place->unit_expected;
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
  LanesSeat *seat = lanes_seat_new (lane, places);

  for (guint i = 0; i < places->len; i++)
    {
      LanesBid bid = bid_for (self, places->pdata[i]);

      g_array_append_val (seat->bids, bid);
    }
  g_ptr_array_add (self->seats, seat);
  g_hash_table_insert (self->seats_by_lane, lane, seat);

  if (lane->parts.link != NULL)
    {
      lanes_seat_reserve (seat, lane->parts.plan->memory_expected);
      lanes_seat_obey (seat, &(LanesClaim){ LANES_CLAIM_ADMITTED, (LanesBid *) seat->bids->data },
                       get_account (self, 0));
    }
  lanes_seat_follow (seat);
  reprice (self, seat);
  g_signal_connect_object (lane, "changed", G_CALLBACK (on_lane_changed), self, G_CONNECT_SWAPPED);
  schedule (self);
}

void
lanes_admission_remove (LanesAdmission *self, LanesLane *lane)
{
  LanesSeat *seat = g_hash_table_lookup (self->seats_by_lane, lane);

  g_signal_handlers_disconnect_by_data (lane, self);
  g_hash_table_remove (self->seats_by_lane, lane);
  g_ptr_array_remove (self->seats, seat);
  schedule (self);
}

gboolean
lanes_admission_move_to_front (LanesAdmission *self, LanesLane *lane, GError **error)
{
  LanesSeat *seat = g_hash_table_lookup (self->seats_by_lane, lane);

  if (seat == NULL || seat->state != LANES_CLAIM_QUEUED)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("The lane is not in the queue."));
  seat->ticket = --self->first_ticket;
  lanes_journal_note (lane->parts.journal, LANES_EVENT_CONTROL,
                      _ ("Moved to the front of the queue"), NULL);
  schedule (self);
  return TRUE;
}

static gboolean
check_gift (LanesAdmission *self, LanesLane *lane, guint64 bytes, GError **error)
{
  const LanesSeat *seat = g_hash_table_lookup (self->seats_by_lane, lane);
  const LanesAccount *account;
  g_autofree char *size = NULL;
  guint64 others;

  if (seat == NULL || lane->status.state.phase != LANES_PHASE_RUNNING)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("Only a running lane can be given memory."));
  if (bytes < lane->parts.plan->memory_limit)
    {
      size = lanes_size_format (lane->parts.plan->memory_limit);
      return lanes_fail (error, LANES_ERROR_INVALID,
                         _ ("The lane’s cap is %s, and can only be raised."), size);
    }

  account = get_account (self, g_array_index (seat->bids, LanesBid, 0).account);
  others = account->committed - account->warm;
  others -= MIN (others, MAX (seat->used, lane->status.memory_reserved));
  if (bytes <= account->budget - MIN (account->budget, others))
    return TRUE;
  size = lanes_size_format (MIN (bytes, LANES_NO_BUDGET) + others);
  return lanes_fail (
      error, LANES_ERROR_UNAVAILABLE,
      _ ("That takes a budget of %s. Raise it with “lanes budget SIZE”, or remove another lane."),
      size);
}

static void
reserve (LanesAdmission *self, LanesLane *lane, guint64 bytes)
{
  LanesSeat *seat = g_hash_table_lookup (self->seats_by_lane, lane);

  if (seat != NULL)
    lanes_seat_reserve (seat, bytes);
  schedule (self);
}

gboolean
lanes_admission_give_memory (LanesAdmission *self, LanesLane *lane, guint64 bytes, GError **error)
{
  g_autoptr (LanesLock) body G_GNUC_UNUSED = lanes_lock_acquire (&lane->body_lock, NULL, NULL);
  guint64 reserved = lane->status.memory_reserved;
  g_autofree char *size = lanes_size_format (bytes);
  g_autofree char *text = g_strdup_printf (_ ("The lane was given %s of memory."), size);

  if (!check_gift (self, lane, bytes, error))
    return FALSE;

  /* First, so that no other lane is admitted into that room meanwhile. */
  reserve (self, lane, bytes);
  if (!lanes_backend_set_memory_limit (lane->parts.backend, lane->parts.id, bytes, lane->life,
                                       error))
    {
      reserve (self, lane, reserved);
      lanes_lane_emit_changed (lane);
      return FALSE;
    }

  lane->parts.plan->memory_limit = lane->parts.options->memory = bytes;
  lane->status.memory_offered = 0;
  lanes_lane_report (lane, text);
  lanes_lane_emit_changed (lane);
  return TRUE;
}
