#include "config.h"

#include "lanes-watchdog.h"

#include "lanes-units.h"

/* About what two cores can allocate. */
#define GROWTH_PER_MILLISECOND (2 * LANES_MB)
#define MIN_INTERVAL_MS 20
#define BUSY_INTERVAL_MS 100
#define MAX_INTERVAL_MS 500

/* On a host that allocates less than this, nothing is growing. */
#define QUIET_PER_MILLISECOND (8 * LANES_KB)
#define MIN_QUIET_INTERVAL_MS 200

/* The host is out of memory, and a lane that is taking more is to blame. */
#define HOST_FLOOR (256 * LANES_MB)
#define NOTABLE_GROWTH (64 * LANES_MB)

#define NO_ALLOWANCE G_MAXINT64
#define KERNEL_LEEWAY_PERCENT 3
#define KERNEL_STEP (4 * LANES_MB)
#define KERNEL_HEADROOM (64 * LANES_MB)

static struct
{
  GMutex lock;
  GCond changed;
  GPtrArray *wards; /* NULL while there are none, and so no thread */
  guint64 allowance;
} watchdog = { .allowance = NO_ALLOWANCE };

/* All containers together. */
typedef struct
{
  guint64 allowance;
  guint64 used;
  guint64 uncharged;
  guint64 common_margin; /* how far they may grow together */
  guint64 margin;        /* the least of that and of each one's own */
  gboolean is_busy;
} Total;

static guint64
subtract (guint64 a, guint64 b)
{
  return a - MIN (a, b);
}

/* A limit below what is in use would have the kernel end processes of its own choice at once. */
static void
limit_parent (GPtrArray *wards, const Total *total)
{
  g_autoptr (LanesCgroup) parent = NULL;
  guint64 wanted = subtract (total->allowance + total->allowance / 100 * KERNEL_LEEWAY_PERCENT,
                             total->uncharged);
  guint64 limit;

  for (guint i = 0; parent == NULL && i < wards->len; i++)
    if (lanes_ward_get_cgroup (wards->pdata[i]) != NULL)
      parent = lanes_cgroup_open_parent (lanes_ward_get_cgroup (wards->pdata[i]));
  if (parent == NULL)
    return;

  limit = lanes_cgroup_read_limit (parent);
  if (wanted + KERNEL_STEP < limit)
    wanted = MIN (limit, MAX (wanted, lanes_cgroup_read_memory (parent) + KERNEL_HEADROOM));
  if (MAX (wanted, limit) - MIN (wanted, limit) > KERNEL_STEP)
    lanes_cgroup_write_limit (parent, wanted);
}

static Total
patrol (GPtrArray *wards, guint64 allowance, const LanesOdometer *now, guint64 common_margin)
{
  g_autofree LanesStanding *standings = g_new (LanesStanding, wards->len);
  Total total = { .margin = G_MAXUINT64 };
  guint64 reserved = 0;
  int culprit;

  for (guint i = 0; i < wards->len; i++)
    {
      LanesReport report = lanes_ward_patrol (wards->pdata[i], now, common_margin);

      standings[i] = report.standing;
      reserved += report.standing.reserved;
      total.used += report.standing.used;
      total.uncharged += report.uncharged;
      total.margin = MIN (total.margin, report.margin);
      total.is_busy |= report.is_busy;
    }

  total.allowance = MAX (allowance, reserved);
  total.common_margin =
      MIN (subtract (total.allowance, total.used), subtract (now->available, HOST_FLOOR));
  total.margin = MIN (total.margin, total.common_margin);

  culprit = lanes_culprit_for_total (standings, wards->len);
  if (culprit >= 0 && total.used > total.allowance)
    lanes_ward_cut_back (wards->pdata[culprit], total.used - total.allowance);
  else if (culprit >= 0 && now->available < HOST_FLOOR &&
           standings[culprit].used > standings[culprit].recent + NOTABLE_GROWTH)
    lanes_ward_cut_back (wards->pdata[culprit], NOTABLE_GROWTH);
  if (allowance != NO_ALLOWANCE)
    limit_parent (wards, &total);
  return total;
}

static gint64
choose_interval (const Total *total, const LanesOdometer *now, const LanesOdometer *before)
{
  gboolean is_quiet =
      now->allocated - before->allocated < (now->time_ms - before->time_ms) * QUIET_PER_MILLISECOND;
  guint64 interval = MAX (total->margin / GROWTH_PER_MILLISECOND,
                          is_quiet ? MIN_QUIET_INTERVAL_MS : MIN_INTERVAL_MS);

  return (gint64) MIN (interval, total->is_busy ? BUSY_INTERVAL_MS : MAX_INTERVAL_MS);
}

static gpointer
copy_ward (gconstpointer ward, gpointer unused)
{
  return g_object_ref ((gpointer) ward);
}

static gpointer
run (gpointer unused)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&watchdog.lock);
  LanesOdometer before = { 0 };
  Total total = { 0 };

  while (watchdog.wards->len > 0)
    {
      GPtrArray *wards = g_ptr_array_copy (watchdog.wards, copy_ward, NULL);
      guint64 allowance = watchdog.allowance;
      LanesOdometer now;

      g_mutex_unlock (&watchdog.lock);
      now = lanes_odometer_read ();
      total = patrol (wards, allowance, &now,
                      MIN (total.common_margin, subtract (allowance, total.used)));
      g_ptr_array_unref (wards);
      g_mutex_lock (&watchdog.lock);

      g_cond_wait_until (&watchdog.changed, &watchdog.lock,
                         g_get_monotonic_time () + choose_interval (&total, &now, &before) * 1000);
      before = now;
    }
  g_clear_pointer (&watchdog.wards, g_ptr_array_unref);
  return NULL;
}

void
lanes_watchdog_add (LanesWard *ward)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&watchdog.lock);

  if (watchdog.wards == NULL)
    {
      watchdog.wards = g_ptr_array_new_with_free_func (g_object_unref);
      g_thread_unref (g_thread_new ("watchdog", run, NULL));
    }
  g_ptr_array_add (watchdog.wards, g_object_ref (ward));
  g_cond_signal (&watchdog.changed);
}

void
lanes_watchdog_remove (LanesWard *ward)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&watchdog.lock);

  if (watchdog.wards != NULL)
    g_ptr_array_remove (watchdog.wards, ward);
  g_cond_signal (&watchdog.changed);
}

guint
lanes_watchdog_count (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&watchdog.lock);

  return watchdog.wards != NULL ? watchdog.wards->len : 0;
}

void
lanes_watchdog_set_allowance (guint64 bytes)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&watchdog.lock);

  if (bytes > watchdog.allowance + KERNEL_HEADROOM)
    g_cond_signal (&watchdog.changed);
  watchdog.allowance = bytes;
}
