#include "config.h"

#include "lanes-deadline.h"

#include "lanes-condition.h"
#include "lanes-error.h"

struct _LanesDeadline
{
  GCancellable parent_instance;
  gint64 milliseconds;
  guint timer;
  gboolean expired;
};

G_DEFINE_FINAL_TYPE (LanesDeadline, lanes_deadline, G_TYPE_CANCELLABLE)

static void
on_expired (gpointer data)
{
  LanesDeadline *self = data;

  self->timer = 0;
  self->expired = !g_cancellable_is_cancelled (G_CANCELLABLE (self));
  g_cancellable_cancel (G_CANCELLABLE (self));
}

static void
lanes_deadline_finalize (GObject *object)
{
  g_clear_handle_id (&LANES_DEADLINE (object)->timer, g_source_remove);
  G_OBJECT_CLASS (lanes_deadline_parent_class)->finalize (object);
}

static void
lanes_deadline_class_init (LanesDeadlineClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_deadline_finalize;
}

static void
lanes_deadline_init (LanesDeadline *self)
{
}

GCancellable *
lanes_deadline_new (GCancellable *parent, gint64 milliseconds)
{
  LanesDeadline *self = g_object_new (lanes_deadline_get_type (), NULL);

  self->milliseconds = milliseconds;
  lanes_deadline_hold (G_CANCELLABLE (self), FALSE);
  lanes_deadline_follow (G_CANCELLABLE (self), parent);
  return G_CANCELLABLE (self);
}

void
lanes_deadline_follow (GCancellable *deadline, GCancellable *parent)
{
  if (g_cancellable_is_cancelled (parent))
    g_cancellable_cancel (deadline);
  else if (parent != NULL)
    g_signal_connect_object (parent, "cancelled", G_CALLBACK (g_cancellable_cancel), deadline,
                             G_CONNECT_SWAPPED);
}

void
lanes_deadline_hold (GCancellable *deadline, gboolean held)
{
  LanesDeadline *self = LANES_DEADLINE (deadline);

  if (held)
    g_clear_handle_id (&self->timer, g_source_remove);
  else if (self->timer == 0 && self->milliseconds != LANES_NO_TIME_LIMIT &&
           !g_cancellable_is_cancelled (deadline))
    self->timer =
        g_timeout_add_once ((guint) CLAMP (self->milliseconds, 0, G_MAXUINT), on_expired, self);
}

gboolean
lanes_deadline_has_expired (GCancellable *deadline)
{
  return LANES_DEADLINE (deadline)->expired;
}

gboolean
lanes_deadline_explain (GCancellable *deadline, GError **error, const char *message)
{
  if (!lanes_deadline_has_expired (deadline))
    return FALSE;
  g_clear_error (error);
  return lanes_fail (error, LANES_ERROR_TIMED_OUT, "%s", message);
}

gboolean
lanes_sleep (gint64 milliseconds, GCancellable *cancellable, GError **error)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (cancellable, milliseconds);
  LanesCondition never = { 0 };

  lanes_condition_wait (&never, deadline, NULL);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}
