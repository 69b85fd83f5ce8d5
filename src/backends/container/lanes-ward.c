#include "config.h"

#include "lanes-ward.h"

#include "lanes-gauge.h"
#include "lanes-text.h"
#include "lanes-throttle.h"
#include "lanes-units.h"

#include <glib/gi18n.h>

#define MIN_GROWTH (8 * LANES_MB) /* that is worth a look */
#define BUSY_MS 200
#define ROUTINE_MS 30000
#define SETTLING_MS 30000

/* The kernel takes a while to get an ended process's memory back. No second one is ended for it. */
#define MIN_DYING_MS 100
#define MAX_DYING_MS 10000

struct _LanesWard
{
  GObject parent_instance;
  char *name;
  LanesCensus *census;
  LanesCgroup *cgroup;
  gboolean counts_threads;

  GMutex lock; /* for all below */
  LanesCaps caps;
  LanesGauge gauge;
  LanesThrottle throttle; /* for 0 CPUs if none is needed */
  LanesOdometer looked;   /* at the last patrol that looked */
  LanesOdometer patrolled;
  gint64 suspect_ms; /* CPU time beyond its cap that the host has used since that look */
  guint64 recent;
  guint64 kernel_kills;
  gboolean frozen;
  int dying_pid;
  gint64 dying_since_ms; /* 0 if nothing is dying */
};

G_DEFINE_FINAL_TYPE (LanesWard, lanes_ward, G_TYPE_OBJECT)

static guint breach_signal;

static void
lanes_ward_finalize (GObject *object)
{
  LanesWard *self = LANES_WARD (object);

  lanes_throttle_release (&self->throttle, self->census);
  lanes_gauge_clear (&self->gauge);
  g_clear_pointer (&self->census, lanes_census_free);
  g_clear_pointer (&self->cgroup, lanes_cgroup_free);
  g_free (self->name);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (lanes_ward_parent_class)->finalize (object);
}

static void
lanes_ward_class_init (LanesWardClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_ward_finalize;
  breach_signal = g_signal_new ("breach", LANES_TYPE_WARD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_UINT);
}

static void
lanes_ward_init (LanesWard *self)
{
  g_mutex_init (&self->lock);
}

LanesWard *
lanes_ward_new (const char *name,
                const char *id,
                GPid pid,
                const LanesCaps *caps,
                const LanesContainerHost *host,
                GError **error)
{
  g_autoptr (LanesWard) self = g_object_new (LANES_TYPE_WARD, NULL);

  if ((self->census = lanes_census_new (pid, error)) == NULL)
    return NULL;
  self->name = g_strdup (name);
  self->cgroup = lanes_cgroup_find (pid, id, caps->memory);
  self->counts_threads = !host->caps_processes;
  self->caps = *caps;
  self->gauge = (LanesGauge){ self->census, self->cgroup, self->name };
  if (self->cgroup != NULL)
    self->kernel_kills = lanes_cgroup_count_kills (self->cgroup);
  if (!host->caps_cpu && caps->cpus < g_get_num_processors ())
    {
      self->throttle.cpus = caps->cpus;
      lanes_throttle_recover (self->census);
    }
  return g_steal_pointer (&self);
}

const LanesCensus *
lanes_ward_get_census (LanesWard *self)
{
  return self->census;
}

const LanesCgroup *
lanes_ward_get_cgroup (LanesWard *self)
{
  return self->cgroup;
}

void
lanes_ward_set_caps (LanesWard *self, const LanesCaps *caps)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->caps = *caps;
}

void
lanes_ward_set_frozen (LanesWard *self, gboolean frozen)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  lanes_throttle_release (&self->throttle, self->census);
  self->frozen = frozen;
}

void
lanes_ward_expect_helpers (LanesWard *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  lanes_gauge_expect_helpers (&self->gauge);
}

/* Telling */

typedef struct
{
  LanesWard *ward;
  LanesBreach breach;
  char *text;
} Message;

static void
deliver (gpointer data)
{
  g_autofree Message *message = data;

  g_signal_emit (message->ward, breach_signal, 0, message->text, message->breach);
  g_object_unref (message->ward);
  g_free (message->text);
}

void
lanes_ward_tell (LanesWard *self, LanesBreach breach, const char *format, ...)
{
  Message message = { g_object_ref (self), breach };
  va_list values;

  va_start (values, format);
  message.text = g_strdup_vprintf (format, values);
  va_end (values);
  g_timeout_add_once (0, deliver, g_memdup2 (&message, sizeof message));
}

/* Acting */

char *
lanes_ward_end (LanesWard *self, const LanesResident *resident)
{
  lanes_census_signal (self->census, resident->pid, SIGKILL);
  return lanes_text_line (resident->name, sizeof resident->name);
}

/* After an exact weighing. Returns what was done, as a sentence. */
static char *
free_memory (LanesWard *self)
{
  const LanesResident *largest = lanes_culprit_for_memory (self->gauge.residents);
  guint64 segments = self->gauge.hoard.segments;
  g_autofree char *name = NULL;

  self->dying_since_ms = g_get_monotonic_time () / 1000;
  self->dying_pid = 0;
  if (largest == NULL)
    return NULL;

  if (segments > largest->held + MAX (largest->shared, largest->kept))
    {
      lanes_hoard_drop_segments (self->census, self->gauge.residents);
      lanes_gauge_weigh_exactly (&self->gauge);
      if (self->gauge.hoard.segments < segments / 2)
        return g_strdup (_ ("Its unused shared memory was removed."));
    }

  self->dying_pid = largest->pid;
  name = lanes_ward_end (self, largest);
  return g_strdup_printf (_ ("“%s” was ended."), name);
}

static void
keep_to_memory_cap (LanesWard *self)
{
  g_autofree char *cap = NULL;
  g_autofree char *done = NULL;

  lanes_gauge_weigh_exactly (&self->gauge);
  if (self->gauge.held <= self->caps.memory || (done = free_memory (self)) == NULL)
    return;
  cap = lanes_size_format (self->caps.memory);
  lanes_ward_tell (self, LANES_BREACH_MEMORY, _ ("The lane passed its memory cap of %s. %s"), cap,
                   done);
}

static void
tell_of_full_budget (LanesWard *self, const char *done)
{
  g_autofree char *reserved = lanes_size_format (self->caps.reserved);

  lanes_ward_tell (
      self, LANES_BREACH_BUDGET,
      _ ("The lane grew past the %s reserved for it, and there was no more memory to give. %s"),
      reserved, done);
}

static void
report_kernel_kills (LanesWard *self)
{
  guint64 kills = lanes_cgroup_count_kills (self->cgroup);
  g_autofree char *cap = NULL;

  if (kills <= self->kernel_kills)
    return;
  self->kernel_kills = kills;
  cap = lanes_size_format (self->caps.memory);
  if (lanes_cgroup_has_been_full (self->cgroup))
    lanes_ward_tell (self, LANES_BREACH_MEMORY,
                     _ ("The lane reached its memory cap of %s. Its largest process was ended."),
                     cap);
  else
    lanes_ward_tell (self, LANES_BREACH_BUDGET,
                     _ ("The memory budget ran out. The lane’s largest process was ended."));
}

static void
keep_to_thread_cap (LanesWard *self)
{
  g_autoptr (GArray) pids = lanes_culprits_for_threads (self->gauge.residents, LANES_MAX_THREADS);

  for (guint i = 0; i < pids->len; i++)
    lanes_census_signal (self->census, g_array_index (pids, int, i), SIGKILL);
  self->dying_since_ms = self->gauge.pulse.time_ms;
  self->dying_pid = pids->len > 0 ? g_array_index (pids, int, pids->len - 1) : 0;
  lanes_ward_tell (
      self, LANES_BREACH_OTHER,
      _ ("The lane passed its cap of %u processes and threads, so the newest were ended."),
      LANES_MAX_THREADS);
}

static void
keep_to_cpu_cap (LanesWard *self, const LanesPulse *before)
{
  const LanesPulse *now = &self->gauge.pulse;
  const LanesResident *defiant = lanes_throttle_apply (
      &self->throttle, self->census, self->gauge.residents,
      now->cpu_ms - MIN (now->cpu_ms, before->cpu_ms), now->time_ms - before->time_ms);
  g_autofree char *name = defiant != NULL ? lanes_ward_end (self, defiant) : NULL;

  if (name != NULL)
    lanes_ward_tell (self, LANES_BREACH_OTHER,
                     _ ("“%s” kept running past the lane’s CPU cap, so it was ended."), name);
}

/* Looking */

static gboolean
is_still_dying (LanesWard *self)
{
  gint64 elapsed = self->gauge.pulse.time_ms - self->dying_since_ms;

  for (guint i = 0; elapsed < MAX_DYING_MS && i < self->gauge.residents->len; i++)
    {
      const LanesResident *resident = &g_array_index (self->gauge.residents, LanesResident, i);

      if (resident->pid == self->dying_pid && !resident->dead)
        return TRUE;
    }
  return elapsed < MIN_DYING_MS;
}

static void
look (LanesWard *self)
{
  LanesPulse before = self->gauge.pulse;
  gint64 used = (gint64) lanes_gauge_get_total (&self->gauge);

  lanes_gauge_read (&self->gauge);
  self->recent += (used - (gint64) self->recent) *
                  MIN (self->gauge.pulse.time_ms - before.time_ms, SETTLING_MS) / SETTLING_MS;

  if (self->cgroup != NULL)
    report_kernel_kills (self);
  if (self->throttle.cpus != 0 && !self->frozen)
    keep_to_cpu_cap (self, &before);
  if (self->dying_since_ms != 0 && is_still_dying (self))
    return;

  self->dying_since_ms = 0;
  if (self->counts_threads && self->gauge.pulse.threads > LANES_MAX_THREADS)
    keep_to_thread_cap (self);
  else if (self->cgroup == NULL && self->gauge.at_most > self->caps.memory)
    keep_to_memory_cap (self);
}

static LanesReport
report (LanesWard *self)
{
  guint64 used = lanes_gauge_get_total (&self->gauge);
  gboolean is_dying = self->dying_since_ms != 0;

  /* One that has all of its cap reserved answers only to that. */
  return (LanesReport){
    .standing = { is_dying || self->caps.reserved >= self->caps.memory
                      ? MIN (used, self->caps.reserved)
                      : used,
                  self->caps.reserved, self->recent },
    .uncharged = used - (self->cgroup != NULL ? self->gauge.held : 0),
    .margin = self->cgroup != NULL ? G_MAXUINT64
                                   : self->caps.memory - MIN (self->caps.memory, self->gauge.held),
    .is_busy = is_dying || (!self->frozen && lanes_throttle_is_near (&self->throttle)),
  };
}

static gboolean
is_due (LanesWard *self, const LanesOdometer *now, guint64 common_margin)
{
  LanesReport last = report (self);
  const LanesOdometer *then = &self->looked;
  gint64 elapsed = now->time_ms - then->time_ms;

  return last.is_busy || elapsed >= ROUTINE_MS || now->kills != then->kills ||
         now->allocated - then->allocated >= MAX (MIN (last.margin, common_margin), MIN_GROWTH) ||
         (self->counts_threads &&
          now->threads + self->gauge.pulse.threads > then->threads + LANES_MAX_THREADS) ||
         (self->throttle.cpus != 0 && self->suspect_ms > BUSY_MS);
}

LanesReport
lanes_ward_patrol (LanesWard *self, const LanesOdometer *now, guint64 common_margin)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 share_ms = self->throttle.cpus * (now->time_ms - self->patrolled.time_ms);

  self->suspect_ms =
      MAX (0, self->suspect_ms + (gint64) (now->busy_ms - self->patrolled.busy_ms) - share_ms);
  self->patrolled = *now;
  if (is_due (self, now, common_margin))
    {
      self->suspect_ms = 0;
      self->looked = *now;
      look (self);
    }
  return report (self);
}

void
lanes_ward_cut_back (LanesWard *self, guint64 excess)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint64 rated = lanes_gauge_get_total (&self->gauge);
  g_autofree char *done = NULL;

  look (self);
  if (self->dying_since_ms != 0)
    return;
  lanes_gauge_weigh_exactly (&self->gauge);
  if (lanes_gauge_get_total (&self->gauge) >
          MAX (rated - MIN (rated, excess), self->caps.reserved) &&
      (done = free_memory (self)) != NULL)
    tell_of_full_budget (self, done);
}

guint64
lanes_ward_measure (LanesWard *self, guint n_containers)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  look (self);
  lanes_gauge_refine (&self->gauge, n_containers);
  return lanes_gauge_get_total (&self->gauge);
}
