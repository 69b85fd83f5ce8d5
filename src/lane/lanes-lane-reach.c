#include "config.h"

/* A lane whose link to its host is down. Nothing is closed and nothing is sent twice: what was on
 * its way waits, and so do the lane's time limits. */
#include "lanes-lane-private.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"

static void
on_reach_changed (LanesLane *self)
{
  gboolean out_of_reach = !lanes_backend_can_reach (self->parts.backend, self->parts.id);

  if (out_of_reach == self->out_of_reach || lanes_lane_is_over (self))
    return;

  self->out_of_reach = out_of_reach;
  self->status.disconnected = out_of_reach;
  self->status.interruptions += out_of_reach;
  lanes_journal_note (self->parts.journal, LANES_EVENT_LANE,
                      out_of_reach ? _ ("The link to its host went down")
                                   : _ ("The link to its host came back"),
                      NULL);
  lanes_lane_update_screen (self);

  /* The person’s input is refused meanwhile, the release of a key included. */
  if (out_of_reach && self->takeover != NULL)
    lanes_screen_abandon_input (self->screen);
  lanes_lane_emit_changed (self);
}

static void
on_progress (LanesLane *self, const char *id, const char *text)
{
  if (g_str_equal (id, self->parts.id) && self->status.state.phase == LANES_PHASE_STARTING)
    lanes_lane_set_label (self, LANES_LABEL_REASON, text);
}

void
lanes_lane_follow_reach (LanesLane *self)
{
  g_signal_connect_object (self->parts.backend, "reach-changed", G_CALLBACK (on_reach_changed),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->parts.backend, "progress", G_CALLBACK (on_progress), self,
                           G_CONNECT_SWAPPED);
  lanes_screen_set_far (self->screen, self->parts.plan->host != NULL);
  on_reach_changed (self);
}

static void
hold_while_out_of_reach (GCancellable *deadline, LanesLane *self)
{
  lanes_deadline_hold (deadline, self->out_of_reach);
}

GCancellable *
lanes_lane_new_deadline (LanesLane *self, GCancellable *parent, gint64 milliseconds)
{
  GCancellable *deadline = lanes_deadline_new (parent, milliseconds);

  g_signal_connect_object (self, "changed", G_CALLBACK (hold_while_out_of_reach), deadline,
                           G_CONNECT_SWAPPED);
  hold_while_out_of_reach (deadline, self);
  return deadline;
}
