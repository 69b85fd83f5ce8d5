#include "config.h"

#include "lanes-culprit.h"

/* How much more a byte weighs that is new. */
#define GROWTH_WEIGHT 3

int
lanes_culprit_for_total (const LanesStanding *standings, guint n_standings)
{
  guint64 worst = 0;
  int culprit = -1;

  for (guint i = 0; i < n_standings; i++)
    {
      const LanesStanding *standing = &standings[i];
      guint64 excess = standing->used - MIN (standing->used, standing->reserved);
      guint64 growth = standing->used - MIN (standing->used, standing->recent);
      guint64 blame = excess + GROWTH_WEIGHT * MIN (excess, growth);

      if (blame > worst)
        {
          worst = blame;
          culprit = (int) i;
        }
    }
  return culprit;
}

static const LanesResident *
find_worst (GArray *residents, guint64 (*blame) (const LanesResident *))
{
  const LanesResident *worst = NULL;

  for (guint i = 0; i < residents->len; i++)
    {
      const LanesResident *resident = &g_array_index (residents, LanesResident, i);

      if (blame (resident) > (worst != NULL ? blame (worst) : 0))
        worst = resident;
    }
  return worst;
}

static guint64
blame_for_memory (const LanesResident *resident)
{
  return resident->held + MAX (resident->shared, resident->kept);
}

static guint64
blame_for_disk (const LanesResident *resident)
{
  return resident->writing;
}

static guint64
blame_for_cpu (const LanesResident *resident)
{
  return resident->stopped || resident->pid == 1 ? 0 : resident->cpu_ms;
}

const LanesResident *
lanes_culprit_for_memory (GArray *residents)
{
  return find_worst (residents, blame_for_memory);
}

const LanesResident *
lanes_culprit_for_disk (GArray *residents)
{
  return find_worst (residents, blame_for_disk);
}

const LanesResident *
lanes_culprit_for_cpu (GArray *residents)
{
  return find_worst (residents, blame_for_cpu);
}

static int
compare_age (gconstpointer a, gconstpointer b)
{
  const LanesResident *first = a;
  const LanesResident *second = b;

  return (first->started > second->started) - (first->started < second->started);
}

GArray *
lanes_culprits_for_threads (GArray *residents, guint max_threads)
{
  g_autoptr (GArray) by_age = g_array_copy (residents);
  GArray *pids = g_array_new (FALSE, FALSE, sizeof (int));
  guint threads = 0;

  g_array_sort (by_age, compare_age);
  for (guint i = 0; i < by_age->len; i++)
    {
      const LanesResident *resident = &g_array_index (by_age, LanesResident, i);

      threads += resident->threads;
      if (threads > max_threads / 2)
        g_array_append_val (pids, resident->pid);
    }
  return pids;
}
