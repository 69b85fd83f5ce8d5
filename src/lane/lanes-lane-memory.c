#include "config.h"

/* What a lane costs the host, and what follows when it meets a cap. */
#include "lanes-lane-private.h"

#include "lanes-counters.h"
#include "lanes-deadline.h"
#include "lanes-units.h"

#define INTERVAL_MS 2000

/* A lane that nobody uses and that has not changed is measured only this often. */
#define QUIET_INTERVALS 5
#define NOTABLE_CHANGE LANES_MB

typedef struct
{
  GPid pid;
  guint64 bytes;
} Weighing;

static gboolean
weigh_in_thread (gpointer data, GError **error)
{
  Weighing *weighing = data;

  weighing->bytes = lanes_counters_weigh_process (weighing->pid);
  return TRUE;
}

/* Its decoder and its framebuffer. Another host's budget is not charged for them. */
static LANES_SUSPENDS guint64
weigh_screen (LanesLane *self)
{
  Weighing decoder = { lanes_screen_get_pid (self->screen) };

  if (decoder.pid == 0 || self->parts.options->on != NULL)
    return 0;
  lanes_await_thread (weigh_in_thread, &decoder, NULL);
  return decoder.bytes + (guint64) lanes_screen_get_width (self->screen) *
                             lanes_screen_get_height (self->screen) * sizeof (guint32);
}

static gboolean
differs (guint64 a, guint64 b)
{
  return MAX (a, b) - MIN (a, b) >= NOTABLE_CHANGE;
}

gboolean
lanes_lane_measure (LanesLane *self, GCancellable *stint)
{
  guint64 bytes;

  if (!lanes_backend_read_memory (self->parts.backend, self->parts.id, &bytes, stint, NULL))
    return FALSE;
  if (self->screen_bytes == 0 || differs (bytes + self->screen_bytes, self->status.memory_used))
    self->screen_bytes = weigh_screen (self);
  bytes += self->screen_bytes;
  if (g_cancellable_is_cancelled (stint) ||
      (self->status.memory_used != 0 && !differs (bytes, self->status.memory_used)))
    return FALSE;

  self->status.memory_used = bytes;
  lanes_lane_emit_changed (self);
  return TRUE;
}

void
lanes_lane_keep_measuring (LanesLane *self)
{
  g_autoptr (GCancellable) stint = g_object_ref (self->stint);
  gint64 measured = 0;
  guint skips = 0;

  while (lanes_sleep (INTERVAL_MS, stint, NULL))
    {
      if (skips > 0 && lanes_lane_get_idle_since (self) < measured)
        {
          skips--;
          continue;
        }
      measured = g_get_monotonic_time ();
      skips = lanes_lane_measure (self, stint) ? 0 : QUIET_INTERVALS - 1;
    }
}

static void
on_breach (LanesLane *self, const char *id, LanesBreach breach)
{
  guint64 cap = self->parts.plan->memory_limit;

  if (!g_str_equal (id, self->parts.id))
    return;
  if (breach == LANES_BREACH_MEMORY)
    self->status.memory_offered = 2 * cap;
  else if (breach == LANES_BREACH_BUDGET)
    self->status.memory_offered = cap;
  else if (breach == LANES_BREACH_DISK)
    lanes_lane_change (self, LANES_CHANGE_PAUSE, NULL, NULL);
  lanes_lane_emit_changed (self);
}

void
lanes_lane_heed_breaches (LanesLane *self)
{
  g_signal_connect_object (self->parts.backend, "breach", G_CALLBACK (on_breach), self,
                           G_CONNECT_SWAPPED);
}
