#include "config.h"

#include "lanes-lane-private.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-token.h"

#define LEASE_BYTES 16

struct _LanesTakeover
{
  GObject parent_instance;
  LanesLane *lane;
  char *lease;
  GCancellable *ended;
  LanesLock order; /* typing suspends, and later input must not overtake it */
};

G_DEFINE_FINAL_TYPE (LanesTakeover, lanes_takeover, G_TYPE_OBJECT)

static void
lanes_takeover_finalize (GObject *object)
{
  LanesTakeover *self = LANES_TAKEOVER (object);

  g_object_unref (self->lane);
  g_object_unref (self->ended);
  g_free (self->lease);
  G_OBJECT_CLASS (lanes_takeover_parent_class)->finalize (object);
}

static void
lanes_takeover_class_init (LanesTakeoverClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_takeover_finalize;
}

static void
lanes_takeover_init (LanesTakeover *self)
{
  self->lease = lanes_token_new (LEASE_BYTES);
  self->ended = g_cancellable_new ();
}

static void
on_person_gone (LanesTakeover *self)
{
  if (self->lane->takeover == self)
    lanes_lane_change (self->lane, LANES_CHANGE_LOSE_PERSON, NULL, NULL);
}

LanesTakeover *
lanes_takeover_begin (LanesLane *lane, GCancellable *presence, GError **error)
{
  LanesTakeover *self;

  if (!lanes_lane_wake (lane, LANES_KEEP_MEMORY, presence, error) ||
      g_cancellable_set_error_if_cancelled (presence, error) ||
      !lanes_lane_change (lane, LANES_CHANGE_TAKE_OVER, NULL, error))
    return NULL;

  self = lane->takeover = g_object_new (LANES_TYPE_TAKEOVER, NULL);
  self->lane = g_object_ref (lane);
  g_signal_connect_object (presence, "cancelled", G_CALLBACK (on_person_gone), self,
                           G_CONNECT_SWAPPED);
  return self;
}

void
lanes_takeover_end (LanesTakeover *self)
{
  g_cancellable_cancel (self->ended);
  lanes_screen_release_all (self->lane->screen);
}

static gboolean
fail_as_over (GError **error)
{
  return lanes_fail (error, LANES_ERROR_DENIED,
                     _ ("That takeover is over. Take the lane over again."));
}

LanesTakeover *
lanes_takeover_find (LanesLane *lane, const char *lease, GError **error)
{
  if (lane->takeover != NULL && lanes_token_equal (lane->takeover->lease, lease))
    return g_object_ref (lane->takeover);
  fail_as_over (error);
  return NULL;
}

const char *
lanes_takeover_get_lease (LanesTakeover *self)
{
  return self->lease;
}

/* Waits for the input before this one. NULL if the takeover has ended by then. */
static LANES_SUSPENDS LanesLock *
take_place (LanesTakeover *self, GError **error)
{
  g_autoptr (LanesLock) place = lanes_lock_acquire (&self->order, self->ended, NULL);

  if (!g_cancellable_is_cancelled (self->ended))
    return g_steal_pointer (&place);
  fail_as_over (error);
  return NULL;
}

/* Input that waited for the link would land on a screen that the person has not seen. */
static LANES_SUSPENDS LanesLock *
take_place_for_input (LanesTakeover *self, GError **error)
{
  if (!self->lane->out_of_reach)
    return take_place (self, error);
  lanes_fail (error, LANES_ERROR_UNAVAILABLE,
              _ ("The lane is disconnected. It takes input again once the link is back."));
  return NULL;
}

gboolean
lanes_takeover_send_pointer (LanesTakeover *self, LanesPoint point, guint buttons, GError **error)
{
  g_autoptr (LanesLock) place = take_place_for_input (self, error);

  if (place != NULL)
    lanes_screen_send_pointer (self->lane->screen, point, buttons);
  return place != NULL;
}

gboolean
lanes_takeover_send_key (LanesTakeover *self, guint32 keysym, gboolean down, GError **error)
{
  g_autoptr (LanesLock) place = take_place_for_input (self, error);

  if (place != NULL)
    lanes_screen_send_key (self->lane->screen, keysym, down);
  return place != NULL;
}

gboolean
lanes_takeover_send_text (LanesTakeover *self, const char *text, GError **error)
{
  g_autoptr (LanesLock) place = take_place_for_input (self, error);

  return place != NULL && lanes_lane_type (self->lane, text, self->ended, error);
}

gboolean
lanes_takeover_release_input (LanesTakeover *self, GError **error)
{
  g_autoptr (LanesLock) place = take_place (self, error);

  if (place != NULL)
    lanes_screen_release_all (self->lane->screen);
  return place != NULL;
}

/* Returns whether there was one. */
static gboolean
answer_requests_for_help (LanesLane *lane, const char *note)
{
  GListModel *approvals = G_LIST_MODEL (lane->parts.approvals);
  gboolean answered = FALSE;

  for (guint i = g_list_model_get_n_items (approvals); i > 0; i--)
    {
      g_autoptr (LanesApproval) approval = g_list_model_get_item (approvals, i - 1);

      if (lanes_approval_get_card (approval)->action_class == LANES_CLASS_HELP &&
          g_str_equal (lanes_approval_get_lane_name (approval), lanes_lane_get_name (lane)))
        answered |= lanes_approval_allow (approval, lanes_approval_get_revision (approval),
                                          LANES_SCOPE_ONCE, note, NULL);
    }
  return answered;
}

gboolean
lanes_takeover_hand_back (LanesTakeover *self, const char *note, GError **error)
{
  g_autoptr (LanesLock) place = take_place (self, error);
  LanesLane *lane = self->lane;
  gboolean has_note = note != NULL && *note != '\0';

  if (place == NULL || !lanes_lane_change (lane, LANES_CHANGE_HAND_BACK, NULL, error))
    return FALSE;

  if (!answer_requests_for_help (lane, has_note ? note : NULL) && has_note)
    {
      g_autofree char *message = g_strdup_printf (_ ("The person says: %s"), note);

      lanes_journal_note (lane->parts.journal, LANES_EVENT_MESSAGE, message, NULL);
      lanes_lane_tell_agent (lane, message);
    }
  return TRUE;
}
