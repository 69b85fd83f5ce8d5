#include "config.h"

#include "lanes-gauge.h"

#include "lanes-counters.h"
#include "lanes-units.h"

#include <fcntl.h>

#define HELPER_START_MS 5000

/* How far a pulse may drift before the container is weighed again. Memory that is not mapped takes
 * CPU time to fill. */
static const LanesPulse quick_drift = { .time_ms = 300000, .cpu_ms = 30, .mapped = 2 * LANES_MB };
static const LanesPulse exact_drift = { .time_ms = 300000, .cpu_ms = 1000, .mapped = 8 * LANES_MB };

void
lanes_gauge_clear (LanesGauge *self)
{
  g_clear_pointer (&self->residents, g_array_unref);
  g_clear_pointer (&self->helper_pids, g_array_unref);
}

static guint64
distance (guint64 a, guint64 b)
{
  return MAX (a, b) - MIN (a, b);
}

static gboolean
has_drifted (const LanesPulse *now, const LanesPulse *then, const LanesPulse *drift)
{
  return now->processes != then->processes || now->time_ms - then->time_ms >= drift->time_ms ||
         distance (now->cpu_ms, then->cpu_ms) >= drift->cpu_ms ||
         distance (now->mapped, then->mapped) >= drift->mapped;
}

/* Returns what is held. */
static guint64
weigh (LanesGauge *self, LanesWeighing weighing)
{
  guint64 held = 0;
  guint64 cached = 0;

  lanes_census_weigh (self->census, self->residents, weighing);
  self->hoard = lanes_hoard_survey (self->census, self->residents, weighing);
  for (guint i = 0; i < self->residents->len; i++)
    {
      held += g_array_index (self->residents, LanesResident, i).held;
      cached += g_array_index (self->residents, LanesResident, i).cached;
    }
  if (weighing == LANES_WEIGH_EXACTLY)
    self->cached = cached;
  return held + self->hoard.memory;
}

static void
weigh_quickly (LanesGauge *self)
{
  self->at_most = weigh (self, LANES_WEIGH_QUICKLY);
  self->at_weighing = self->pulse;
  self->is_fresh = TRUE;

  /* Pages are shared for as long as the processes that share them last. */
  if (self->pulse.processes < self->at_exact_weighing.processes)
    self->counted_twice = 0;
  self->held = self->at_most - MIN (self->at_most, self->counted_twice);
}

void
lanes_gauge_read (LanesGauge *self)
{
  g_clear_pointer (&self->residents, g_array_unref);
  self->residents = lanes_census_take (self->census);
  self->is_fresh = FALSE;
  self->pulse = (LanesPulse){ g_get_monotonic_time () / 1000, .processes = self->residents->len };
  for (guint i = 0; i < self->residents->len; i++)
    {
      const LanesResident *resident = &g_array_index (self->residents, LanesResident, i);

      self->pulse.cpu_ms += resident->cpu_ms;
      self->pulse.mapped += resident->mapped;
      self->pulse.threads += resident->threads;
    }

  if (self->cgroup != NULL)
    self->held = self->at_most = lanes_cgroup_read_memory (self->cgroup);
  else if (has_drifted (&self->pulse, &self->at_weighing, &quick_drift))
    weigh_quickly (self);
}

void
lanes_gauge_weigh_exactly (LanesGauge *self)
{
  guint64 held;

  if (self->cgroup == NULL && !self->is_fresh)
    weigh_quickly (self);
  held = weigh (self, LANES_WEIGH_EXACTLY);
  self->at_exact_weighing = self->pulse;
  self->is_fresh = FALSE;
  if (self->cgroup != NULL)
    return;
  self->held = held;
  self->counted_twice = self->at_most - MIN (self->at_most, held);
}

static gboolean
read_host_file (int pid, const char *name, LanesCounters *file)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/%s", pid, name);

  memset (file, 0, sizeof *file);
  return lanes_counters_read (file, AT_FDCWD, path);
}

/* Each has the container's name as one of its arguments. */
static gboolean
is_helper (const LanesGauge *self, int pid)
{
  LanesCounters file;

  return read_host_file (pid, "comm", &file) &&
         (g_str_equal (file.text, "conmon\n") || g_str_equal (file.text, "podman\n")) &&
         read_host_file (pid, "cmdline", &file) &&
         memmem (file.text, sizeof file.text, self->name, strlen (self->name) + 1) != NULL;
}

static void
find_helpers (LanesGauge *self)
{
  g_autoptr (GDir) processes = g_dir_open ("/proc", 0, NULL);
  const char *name;

  g_clear_pointer (&self->helper_pids, g_array_unref);
  self->helper_pids = g_array_new (FALSE, FALSE, sizeof (int));
  while (processes != NULL && (name = g_dir_read_name (processes)) != NULL)
    {
      int pid = (int) g_ascii_strtoll (name, NULL, 10);

      if (pid > 0 && is_helper (self, pid))
        g_array_append_val (self->helper_pids, pid);
    }
}

static void
weigh_helpers (LanesGauge *self)
{
  if (self->helper_pids == NULL || self->seeks_helpers_until_ms != 0)
    find_helpers (self);
  if (self->pulse.time_ms > self->seeks_helpers_until_ms)
    self->seeks_helpers_until_ms = 0;

  self->helpers = 0;
  for (guint i = 0; i < self->helper_pids->len; i++)
    {
      int pid = g_array_index (self->helper_pids, int, i);

      self->helpers += is_helper (self, pid) ? lanes_counters_weigh_process (pid) : 0;
    }
}

void
lanes_gauge_refine (LanesGauge *self, guint n_containers)
{
  if (n_containers == self->n_containers && self->seeks_helpers_until_ms == 0 &&
      !has_drifted (&self->pulse, &self->at_exact_weighing, &exact_drift))
    return;
  self->n_containers = n_containers;
  lanes_gauge_weigh_exactly (self);
  weigh_helpers (self);
}

void
lanes_gauge_expect_helpers (LanesGauge *self)
{
  self->seeks_helpers_until_ms = g_get_monotonic_time () / 1000 + HELPER_START_MS;
}

guint64
lanes_gauge_get_total (const LanesGauge *self)
{
  return self->held + self->cached + self->helpers;
}
