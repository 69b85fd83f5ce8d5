#include "config.h"

#include "lanes-line.h"

#include <glib/gi18n.h>

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-message.h"
#include "lanes-stream.h"
#include "lanes-terms.h"
#include "lanes-tether.h"
#include "lanes-wire.h"

#define HELLO_LIMIT_MS 60000
#define ANSWER_LIMIT_MS 300000
#define EXIT_LIMIT_MS 2000

/* A server that keeps refusing a key may ban the address, so the pauses grow with the outage. */
#define MIN_PAUSE_MS 500
#define MAX_PAUSE_MS 60000
#define PAUSE_SHARE 10

typedef struct
{
  LanesLineState state;
  GError *problem;
  LanesCondition changed;
  GCancellable *closing;
  GCancellable *pause; /* cancelled to dial at once */

  LanesTether *tether;
  LanesWire *wire; /* NULL until the anchor has greeted on this tether */

  gboolean dialling;
  gboolean carried;
  guint64 failures;
  guint n_waiting;
} LanesLinePrivate;

enum
{
  OPENED,
  CHANGED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (LanesLine, lanes_line, G_TYPE_OBJECT)

static void
lanes_line_finalize (GObject *object)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (LANES_LINE (object));

  g_clear_error (&priv->problem);
  g_clear_object (&priv->closing);
  g_clear_object (&priv->pause);
  g_clear_object (&priv->tether);
  g_clear_object (&priv->wire);
  G_OBJECT_CLASS (lanes_line_parent_class)->finalize (object);
}

static void
lanes_line_class_init (LanesLineClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_line_finalize;

  signals[OPENED] = g_signal_new ("opened", LANES_TYPE_LINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 0);
  signals[CHANGED] = g_signal_new ("changed", LANES_TYPE_LINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
}

static void
lanes_line_init (LanesLine *self)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (self);

  priv->closing = g_cancellable_new ();
}

/* Takes @problem. Without one the line is up. */
static void
set_problem (LanesLine *self, GError *problem)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (self);

  g_clear_error (&priv->problem);
  priv->problem = problem;
  priv->failures += problem != NULL;
  priv->state = problem != NULL ? LANES_LINE_DOWN : LANES_LINE_UP;
  lanes_condition_broadcast (&priv->changed);
  g_signal_emit (self, signals[CHANGED], 0);
}

static LANES_SUSPENDS void
run_wire (LanesLine *self)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (self);
  g_autoptr (LanesTether) tether = g_object_ref (priv->tether);
  g_autoptr (GCancellable) deadline = lanes_deadline_new (priv->closing, HELLO_LIMIT_MS);
  g_autoptr (LanesWire) wire =
      lanes_wire_connect (lanes_tether_get_stream (tether), deadline, NULL);

  if (wire != NULL && tether == priv->tether)
    {
      g_set_object (&priv->wire, wire);
      if (priv->carried)
        set_problem (self, NULL);
      g_signal_emit (self, signals[OPENED], 0);
      lanes_wire_wait (wire);
    }
  if (priv->wire == wire)
    g_clear_object (&priv->wire);
  lanes_tether_close (tether);
}

static gboolean
join_session (LanesLine *self, guint64 session, GError **error)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (self);
  LanesTether *tether;

  if (session != 0 && session == lanes_tether_get_session (priv->tether))
    return TRUE;
  if ((tether = lanes_tether_new (session, error)) == NULL)
    return FALSE;

  if (priv->tether != NULL)
    lanes_tether_close (priv->tether);
  g_clear_object (&priv->wire);
  g_clear_object (&priv->tether);
  priv->tether = tether;
  lanes_fiber_spawn_for (self, run_wire);
  return TRUE;
}

static LANES_SUSPENDS gboolean
exchange_hellos (LanesLine *self, GIOStream *stream, GError **error)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (self);
  g_autoptr (GCancellable) deadline = lanes_deadline_new (priv->closing, HELLO_LIMIT_MS);
  guint64 session = lanes_tether_get_session (priv->tether);

  if (!lanes_tether_write_hello (stream, session, deadline, error) ||
      !lanes_tether_read_hello (stream, &session, deadline, error))
    return lanes_deadline_explain (deadline, error,
                                   _ ("The host does not answer. Check that it is running."));
  return join_session (self, session, error);
}

static LANES_SUSPENDS void
carry (LanesLine *self, GIOStream *stream)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (self);

  priv->carried = TRUE;
  if (priv->wire != NULL)
    set_problem (self, NULL);
  lanes_tether_carry (priv->tether, stream);
  priv->carried = FALSE;
  set_problem (self, g_error_new_literal (LANES_ERROR, LANES_ERROR_UNAVAILABLE,
                                          _ ("The link to the host is down.")));
}

typedef enum
{
  ATTEMPT_FAILED,
  ATTEMPT_MENDED,
  ATTEMPT_CARRIED,
} Attempt;

static LANES_SUSPENDS Attempt
attempt (LanesLine *self, GError **error)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (self);
  LanesLineClass *klass = LANES_LINE_GET_CLASS (self);
  g_autoptr (LanesCarrier) carrier = NULL;
  g_autoptr (GCancellable) grace = NULL;
  g_autoptr (GError) cause = NULL;
  int fd, status;
  g_autoptr (GIOStream) stream = lanes_stream_new_pair (&fd, error);

  if (stream == NULL || (carrier = klass->dial (self, fd, priv->closing, error)) == NULL)
    return ATTEMPT_FAILED;
  if (exchange_hellos (self, stream, &cause))
    carry (self, stream);

  grace = lanes_deadline_new (priv->closing, cause != NULL ? EXIT_LIMIT_MS : 0);
  status = lanes_carrier_wait (carrier, grace);
  if (cause == NULL)
    return ATTEMPT_CARRIED;

  /* A stream that merely ended has its reason in the program's last words. */
  if (cause->domain == LANES_ERROR || lanes_error_is_cancelled (cause))
    g_propagate_error (error, g_steal_pointer (&cause));
  else if (klass->mend (self, carrier, status, priv->closing, error))
    return ATTEMPT_MENDED;
  return ATTEMPT_FAILED;
}

static LANES_SUSPENDS void
keep_dialling (LanesLine *self)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (self);
  gint64 outage_began = g_get_monotonic_time ();
  Attempt last = ATTEMPT_FAILED;

  while (!g_cancellable_is_cancelled (priv->closing) &&
         (priv->tether != NULL || priv->n_waiting > 0))
    {
      gboolean was_mended = last == ATTEMPT_MENDED;
      GError *error = NULL;
      gint64 pause_ms;

      last = attempt (self, &error);
      if (last == ATTEMPT_MENDED && !was_mended)
        continue;
      if (last == ATTEMPT_MENDED)
        lanes_fail (&error, LANES_ERROR_UNAVAILABLE,
                    _ ("The host does not keep what Lanes sends it. Check its home folder."));
      if (last == ATTEMPT_CARRIED)
        outage_began = g_get_monotonic_time ();

      g_clear_object (&priv->pause);
      priv->pause = lanes_deadline_new (priv->closing, LANES_NO_TIME_LIMIT);
      if (error != NULL)
        set_problem (self, error);
      pause_ms = (g_get_monotonic_time () - outage_began) / 1000 / PAUSE_SHARE;
      lanes_sleep (CLAMP (pause_ms, MIN_PAUSE_MS, MAX_PAUSE_MS), priv->pause, NULL);
    }
  priv->dialling = FALSE;
}

static LANES_SUSPENDS gboolean
wait_for_change (LanesLine *self, GCancellable *cancellable, GError **error)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (self);
  gboolean changed;

  if (g_cancellable_is_cancelled (priv->closing))
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("The link to the host is closed."));
  if (!priv->dialling)
    lanes_fiber_spawn_for (self, keep_dialling);
  priv->dialling = TRUE;

  priv->n_waiting++;
  changed = lanes_condition_wait (&priv->changed, cancellable, error);
  priv->n_waiting--;
  return changed;
}

LanesLineState
lanes_line_get_state (LanesLine *self)
{
  return ((LanesLinePrivate *) lanes_line_get_instance_private (self))->state;
}

const char *
lanes_line_get_problem (LanesLine *self)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (self);

  return priv->problem != NULL ? priv->problem->message : NULL;
}

gboolean
lanes_line_connect (LanesLine *self, GCancellable *cancellable, GError **error)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (self);
  guint64 failures = priv->failures;

  g_cancellable_cancel (priv->pause);
  while (priv->state != LANES_LINE_UP && priv->failures == failures)
    if (!wait_for_change (self, cancellable, error))
      return FALSE;

  if (priv->problem != NULL)
    g_propagate_error (error, g_error_copy (priv->problem));
  return priv->problem == NULL;
}

static void
cancel_if_down (GCancellable *cancellable, LanesLine *self)
{
  if (lanes_line_get_state (self) == LANES_LINE_DOWN)
    g_cancellable_cancel (cancellable);
}

GCancellable *
lanes_line_new_while_up (LanesLine *self, GCancellable *cancellable)
{
  GCancellable *deadline = lanes_deadline_new (cancellable, ANSWER_LIMIT_MS);

  g_signal_connect_object (self, "changed", G_CALLBACK (cancel_if_down), deadline,
                           G_CONNECT_SWAPPED);
  cancel_if_down (deadline, self);
  return deadline;
}

static LANES_SUSPENDS GIOStream *
request (LanesLine *self,
         const char *name,
         JsonObject *arguments,
         JsonObject **reply,
         GCancellable *cancellable,
         GError **error)
{
  g_autoptr (LanesLine) held = g_object_ref (self);
  LanesLinePrivate *priv = lanes_line_get_instance_private (held);
  g_autoptr (GIOStream) channel = NULL;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  while (priv->wire == NULL)
    if (!wait_for_change (self, cancellable, error))
      return NULL;

  channel = G_IO_STREAM (lanes_wire_open_channel (priv->wire));
  *reply = lanes_message_ask (channel, name, arguments, cancellable, error);
  return *reply != NULL ? g_steal_pointer (&channel) : NULL;
}

JsonObject *
lanes_line_ask (LanesLine *self,
                const char *name,
                JsonObject *arguments,
                GCancellable *cancellable,
                GError **error)
{
  JsonObject *reply = NULL;
  g_autoptr (GIOStream) channel = request (self, name, arguments, &reply, cancellable, error);

  return reply;
}

gboolean
lanes_line_tell (LanesLine *self,
                 const char *name,
                 JsonObject *arguments,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (JsonObject) reply = lanes_line_ask (self, name, arguments, cancellable, error);

  return reply != NULL;
}

GIOStream *
lanes_line_open (LanesLine *self,
                 const char *name,
                 JsonObject *arguments,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (JsonObject) reply = NULL;

  return request (self, name, arguments, &reply, cancellable, error);
}

gboolean
lanes_line_ask_size (LanesLine *self,
                     const char *name,
                     JsonObject *arguments,
                     guint64 *bytes,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (GCancellable) while_up = lanes_line_new_while_up (self, cancellable);
  g_autoptr (JsonObject) reply = lanes_line_ask (self, name, arguments, while_up, error);

  *bytes = lanes_terms_get_size (reply, "bytes");
  return reply != NULL;
}

void
lanes_line_close (LanesLine *self)
{
  LanesLinePrivate *priv = lanes_line_get_instance_private (self);

  g_cancellable_cancel (priv->closing);
  if (priv->tether != NULL)
    lanes_tether_close (priv->tether);
  g_clear_object (&priv->wire);
  lanes_condition_broadcast (&priv->changed);
}
