#include "config.h"

/* The object and its status. lanes-lane-control.c has its changes of state, and
 * lanes-lane-life.c starts, parks and stops it. */
#include "lanes-lane-private.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-recorder.h"
#include "lanes-text.h"
#include "lanes-token.h"

#define TOKEN_BYTES 24
#define MAX_MESSAGES 32
#define MAX_LINE 200
#define MAX_BLOCK 4000

G_DEFINE_FINAL_TYPE (LanesLane, lanes_lane, G_TYPE_OBJECT)

enum
{
  CHANGED,
  CLICKED,
  CALLED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

void
lanes_lane_parts_clear (LanesLaneParts *parts)
{
  g_clear_pointer (&parts->id, g_free);
  g_clear_pointer (&parts->options, lanes_options_free);
  g_clear_pointer (&parts->plan, lanes_plan_free);
  g_clear_pointer (&parts->save, g_free);
  g_clear_object (&parts->link);
  g_clear_object (&parts->backend);
  g_clear_object (&parts->authority);
  g_clear_object (&parts->approvals);
  g_clear_object (&parts->journal);
  g_clear_object (&parts->gate);
}

static void
lanes_lane_finalize (GObject *object)
{
  LanesLane *self = LANES_LANE (object);

  lanes_lane_parts_clear (&self->parts);
  g_free (self->token);
  g_free (self->ties.run);
  g_free (self->record.id);
  g_free (self->record.written);
  g_object_unref (self->proxy);
  g_object_unref (self->screen);
  g_object_unref (self->life);
  g_object_unref (self->turn);
  g_clear_error (&self->setback);
  g_ptr_array_unref (self->messages);
  g_free (self->status.reason);
  g_free (self->status.agent);
  g_free (self->status.task);
  g_free (self->status.activity);
  g_free (self->status.transcript);
  g_free (self->status.result);

  G_OBJECT_CLASS (lanes_lane_parent_class)->finalize (object);
}

static void
lanes_lane_class_init (LanesLaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_lane_finalize;

  signals[CHANGED] = g_signal_new ("changed", LANES_TYPE_LANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
  signals[CLICKED] = g_signal_new ("clicked", LANES_TYPE_LANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 2, G_TYPE_INT, G_TYPE_INT);
  signals[CALLED] = g_signal_new ("called", LANES_TYPE_LANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 3, G_TYPE_STRING, G_TYPE_POINTER, G_TYPE_POINTER);
}

static void
lanes_lane_init (LanesLane *self)
{
  self->created = g_get_real_time ();
  self->token = lanes_token_new (TOKEN_BYTES);
  self->screen = lanes_screen_new ();
  self->life = g_cancellable_new ();
  self->turn = g_cancellable_new ();
  self->messages = g_ptr_array_new_with_free_func (g_free);
  self->status.pointer = (LanesPoint){ -1, -1 };
}

static void
wake_waiters (LanesLane *self)
{
  lanes_condition_broadcast (&self->changed);
}

LanesLane *
lanes_lane_new (LanesLaneParts *parts)
{
  LanesLane *self = g_object_new (LANES_TYPE_LANE, NULL);

  self->parts = *parts;
  *parts = (LanesLaneParts){ 0 };
  self->proxy = lanes_proxy_new (self->parts.gate, self->parts.authority);
  g_free (self->parts.plan->authority);
  self->parts.plan->authority = g_strdup (lanes_authority_get_pem (self->parts.authority));
  lanes_recorder_for_lane (self);
  self->status.memory_reserved = self->parts.plan->memory_expected;

  /* Only the guest program installs the gate's certificate by itself. */
  if (!self->parts.plan->has_guest)
    lanes_gate_set_destinations_only (self->parts.gate, TRUE);

  g_signal_connect_object (self->parts.gate, "changed", G_CALLBACK (lanes_lane_emit_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->proxy, "changed", G_CALLBACK (wake_waiters), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->screen, "disconnected", G_CALLBACK (wake_waiters), self,
                           G_CONNECT_SWAPPED);
  return self;
}

const char *
lanes_lane_get_id (LanesLane *self)
{
  return self->parts.id;
}

const char *
lanes_lane_get_name (LanesLane *self)
{
  return self->parts.options->name;
}

const char *
lanes_lane_get_token (LanesLane *self)
{
  return self->token;
}

const LanesOptions *
lanes_lane_get_options (LanesLane *self)
{
  return self->parts.options;
}

const LanesPlan *
lanes_lane_get_plan (LanesLane *self)
{
  return self->parts.plan;
}

const LanesLaneStatus *
lanes_lane_get_status (LanesLane *self)
{
  return &self->status;
}

LanesBackend *
lanes_lane_get_backend (LanesLane *self)
{
  return self->parts.backend;
}

LanesJournal *
lanes_lane_get_journal (LanesLane *self)
{
  return self->parts.journal;
}

GStrv
lanes_lane_dup_caveats (LanesLane *self)
{
  g_autoptr (GStrvBuilder) caveats = g_strv_builder_new ();

  if (lanes_gate_get_destinations_only (self->parts.gate))
    g_strv_builder_add (caveats, _ ("Only destinations are checked. In the guest, set the proxy "
                                    "10.0.2.100:3128 and open http://lanes.invalid/"));
  if (self->parts.plan->caveats != NULL)
    g_strv_builder_addv (caveats, (const char **) self->parts.plan->caveats);
  return g_strv_builder_end (caveats);
}

LanesGate *
lanes_lane_get_gate (LanesLane *self)
{
  return self->parts.gate;
}

LanesProxy *
lanes_lane_get_proxy (LanesLane *self)
{
  return self->proxy;
}

LanesScreen *
lanes_lane_get_screen (LanesLane *self)
{
  return self->screen;
}

gboolean
lanes_lane_has_display (LanesLane *self)
{
  return self->has_display;
}

gboolean
lanes_lane_is_over (LanesLane *self)
{
  return lanes_phase_is_over (self->status.state.phase);
}

gboolean
lanes_lane_is_asking (LanesLane *self)
{
  GListModel *approvals = G_LIST_MODEL (self->parts.approvals);

  for (guint i = 0; i < g_list_model_get_n_items (approvals); i++)
    {
      g_autoptr (LanesApproval) approval = g_list_model_get_item (approvals, i);

      if (g_str_equal (lanes_approval_get_lane_name (approval), lanes_lane_get_name (self)))
        return TRUE;
    }
  return FALSE;
}

void
lanes_lane_emit_changed (LanesLane *self)
{
  wake_waiters (self);
  g_signal_emit (self, signals[CHANGED], 0);
}

gboolean
lanes_lane_wait_for_change (LanesLane *self, GCancellable *cancellable, GError **error)
{
  if (self->status.state.phase == LANES_PHASE_FAILED)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("The lane has failed. %s"),
                       self->status.reason);
  if (self->status.state.phase == LANES_PHASE_ENDED)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("The lane has ended."));
  return lanes_condition_wait (&self->changed, cancellable, error);
}

void
lanes_lane_set_label (LanesLane *self, LanesLabel label, const char *text)
{
  char **fields[] = {
    [LANES_LABEL_AGENT] = &self->status.agent,
    [LANES_LABEL_TASK] = &self->status.task,
    [LANES_LABEL_ACTIVITY] = &self->status.activity,
    [LANES_LABEL_RESULT] = &self->status.result,
    [LANES_LABEL_REASON] = &self->status.reason,
    [LANES_LABEL_TRANSCRIPT] = &self->status.transcript,
  };
  gboolean one_line = label == LANES_LABEL_AGENT || label == LANES_LABEL_ACTIVITY;
  g_autofree char *harmless = NULL;

  if (text != NULL)
    harmless = one_line ? lanes_text_line (text, MAX_LINE) : lanes_text_block (text, MAX_BLOCK);
  if (g_strcmp0 (*fields[label], harmless) == 0)
    return;

  g_free (*fields[label]);
  *fields[label] = g_steal_pointer (&harmless);
  lanes_lane_emit_changed (self);
}

void
lanes_lane_show_pointer (LanesLane *self, LanesPoint point, gboolean clicked)
{
  self->status.pointer = point;
  lanes_lane_emit_changed (self);
  if (clicked)
    g_signal_emit (self, signals[CLICKED], 0, point.x, point.y);
}

void
lanes_lane_mark_agent_ran_code (LanesLane *self)
{
  self->status.agent_ran_code = TRUE;
  lanes_lane_emit_changed (self);
}

void
lanes_lane_tell_agent (LanesLane *self, const char *text)
{
  if (self->messages->len == MAX_MESSAGES)
    g_ptr_array_remove_index (self->messages, 0);
  g_ptr_array_add (self->messages, g_strdup (text));
}

GStrv
lanes_lane_take_messages (LanesLane *self)
{
  g_ptr_array_add (self->messages, NULL);
  return (GStrv) g_ptr_array_steal (self->messages, NULL);
}

void
lanes_lane_report (LanesLane *self, const char *text)
{
  lanes_journal_note (self->parts.journal, LANES_EVENT_NOTICE, text, NULL);
  lanes_lane_tell_agent (self, text);
  lanes_lane_set_label (self, LANES_LABEL_REASON, text);
}
