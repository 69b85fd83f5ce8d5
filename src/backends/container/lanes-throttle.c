#include "config.h"

#include "lanes-throttle.h"

#include "lanes-culprit.h"

/* Each for one CPU. */
#define MAX_SAVED_MS 500
#define MAX_DEBT_MS 2000
#define MAX_DEFIANCE_MS 3000

/* It only waits for its child. That it is not stopped tells a throttle from a pause. */
#define INIT_PID 1

gint64
lanes_throttle_predict (const LanesThrottle *self, guint64 cpu_ms, gint64 elapsed_ms)
{
  gint64 cpus = self->cpus;

  return CLAMP (self->debt_ms + (gint64) cpu_ms - cpus * elapsed_ms, -cpus * MAX_SAVED_MS,
                cpus * MAX_DEBT_MS);
}

gboolean
lanes_throttle_is_near (const LanesThrottle *self)
{
  return self->debt_ms > -(gint64) self->cpus * MAX_SAVED_MS / 2;
}

/* What the lane has stopped itself stays so afterwards. */
static void
stop (LanesThrottle *self, const LanesCensus *census, GArray *residents)
{
  if (self->stopped == NULL)
    self->stopped = g_array_new (FALSE, FALSE, sizeof (int));
  for (guint i = 0; i < residents->len; i++)
    {
      const LanesResident *resident = &g_array_index (residents, LanesResident, i);

      if (resident->pid == INIT_PID || resident->stopped)
        continue;
      lanes_census_signal (census, resident->pid, SIGSTOP);
      g_array_append_val (self->stopped, resident->pid);
    }
}

/* Children first, so that a shell does not see its job stopped. */
void
lanes_throttle_release (LanesThrottle *self, const LanesCensus *census)
{
  g_autoptr (GArray) stopped = g_steal_pointer (&self->stopped);

  for (guint i = stopped != NULL ? stopped->len : 0; i > 0; i--)
    lanes_census_signal (census, g_array_index (stopped, int, i - 1), SIGCONT);
  self->defiance_ms = 0;
}

const LanesResident *
lanes_throttle_apply (LanesThrottle *self,
                      const LanesCensus *census,
                      GArray *residents,
                      guint64 cpu_ms,
                      gint64 elapsed_ms)
{
  self->debt_ms = lanes_throttle_predict (self, cpu_ms, elapsed_ms);
  if (self->stopped != NULL)
    self->defiance_ms += cpu_ms;

  if (self->debt_ms <= 0)
    lanes_throttle_release (self, census);
  else if (self->defiance_ms <= (guint64) self->cpus * MAX_DEFIANCE_MS)
    stop (self, census, residents);
  else
    {
      lanes_throttle_release (self, census);
      return lanes_culprit_for_cpu (residents);
    }
  return NULL;
}

void
lanes_throttle_recover (const LanesCensus *census)
{
  g_autoptr (GArray) residents = lanes_census_take (census);

  if (residents->len > 0 && !g_array_index (residents, LanesResident, 0).stopped)
    lanes_census_continue_all (census);
}
