#include "config.h"

#include "lanes-demo.h"

#include "lanes-error.h"
#include "lanes-shop.h"

#include <glib/gi18n.h>

#define MAX_LANES 100

typedef struct
{
  const char *name; /* of its lane and its script */
  const char *task;
  gboolean needs_person;
} Part;

static const Part parts[] = {
  { "fill-basket", N_ ("Put a monstera and a cactus in the basket, and report the total.") },
  { "compare-prices", N_ ("Find out whether the Boston fern is cheaper elsewhere."), TRUE },
  { "track-order", N_ ("Find out when my lemon tree arrives."), TRUE },
  { "write-review", N_ ("Draft a friendly review of the snake plant.") },
  { "find-gift", N_ ("Find the cheapest plant that makes a good gift.") },
};

/* Once each part is cast, further lanes get those that need no person. */
static const Part *
next_part (const Part *last, guint index)
{
  const Part *part = &parts[last != NULL ? (last + 1 - parts) % G_N_ELEMENTS (parts) : 0];

  return index >= G_N_ELEMENTS (parts) && part->needs_person ? next_part (part, index) : part;
}

static char *
choose_name (LanesFleet *fleet, const Part *part, GHashTable *taken)
{
  char *name = g_strdup (part->name);

  for (guint number = 2;
       g_hash_table_contains (taken, name) || lanes_fleet_find (fleet, name, NULL) != NULL;
       number++)
    {
      g_free (name);
      name = g_strdup_printf ("%s-%u", part->name, number);
    }
  return name;
}

static LanesRunPlan *
create_plan (LanesFleet *fleet, guint n_lanes, guint16 port, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *shop = g_strdup_printf (LANES_SHOP_HOST "=127.0.0.1:%u", port);
  g_autofree char *rival = g_strdup_printf (LANES_RIVAL_HOST "=127.0.0.1:%u", port);
  g_autoptr (LanesRunPlan) plan = lanes_run_plan_new ();
  const Part *part = NULL;

  plan->agent = g_strdup (_ ("Demo with scripted agents"));
  if (!lanes_options_set (plan->options, "policy", "ask", error) ||
      !lanes_options_set (plan->options, "allow", LANES_SHOP_HOST, error) ||
      !lanes_options_set (plan->options, "map", shop, error) ||
      !lanes_options_set (plan->options, "map", rival, error))
    return NULL;

  for (guint i = 0; i < n_lanes; i++)
    {
      LanesPlannedTask *task;
      char *name;

      part = next_part (part, i);
      name = choose_name (fleet, part, names);
      g_hash_table_add (names, name);
      task = lanes_run_plan_add_task (plan, _ (part->task), NULL);
      task->agent = g_strdup_printf ("script:resource:///io/github/agentlanes/Lanes/demo/%s.jsonl",
                                     part->name);
      lanes_planned_task_add_option (task, "name", name);
    }
  return g_steal_pointer (&plan);
}

/* The point is made once the last lane has left the queue. */
static void
restore_budget (LanesTask *last, LanesFleet *fleet)
{
  if (lanes_task_get_status (last)->state == LANES_TASK_QUEUED)
    return;
  g_signal_handlers_disconnect_by_func (last, restore_budget, fleet);
  lanes_fleet_narrow_budget (fleet, 0);
}

/* Leaves room for all lanes but the last. The rest is for lanes that outgrow their reservation. */
static void
narrow_budget (LanesFleet *fleet, LanesRun *run, guint64 each)
{
  const LanesAccount *account = lanes_admission_get_account (lanes_fleet_get_admission (fleet));
  GPtrArray *tasks = lanes_run_get_tasks (run);

  lanes_fleet_narrow_budget (fleet, account->committed - account->warm + each * (tasks->len - 1) +
                                        each * 3 / 4);
  g_signal_connect_object (tasks->pdata[tasks->len - 1], "changed", G_CALLBACK (restore_budget),
                           fleet, G_CONNECT_DEFAULT);
}

static LanesRun *
dup_showcase (LanesRuns *runs)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (runs)); i++)
    {
      g_autoptr (LanesRun) run = g_list_model_get_item (G_LIST_MODEL (runs), i);

      if (lanes_run_get_kind (run) == LANES_RUN_SHOWCASE)
        return g_steal_pointer (&run);
    }
  return NULL;
}

LanesRun *
lanes_demo_start (LanesRuns *runs, guint n_lanes, GError **error)
{
  static LanesLock starting;
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&starting, NULL, NULL);
  LanesFleet *fleet = lanes_runs_get_fleet (runs);
  g_autoptr (LanesRun) earlier = dup_showcase (runs);
  g_autoptr (LanesRunPlan) plan = NULL;
  g_autoptr (LanesShop) shop = NULL;
  g_autoptr (LanesPlan) lane = NULL;
  LanesRun *run;

  if (n_lanes > MAX_LANES)
    {
      lanes_fail (error, LANES_ERROR_INVALID, _ ("The demo can have from 1 to %d lanes."),
                  MAX_LANES);
      return NULL;
    }
  if (earlier != NULL)
    lanes_run_close (earlier);

  if ((shop = lanes_shop_new (error)) == NULL ||
      (plan = create_plan (fleet, n_lanes > 0 ? n_lanes : G_N_ELEMENTS (parts),
                           lanes_shop_get_port (shop), error)) == NULL ||
      (lane = lanes_fleet_plan (fleet, plan->options, NULL, error)) == NULL ||
      (run = lanes_runs_start (runs, g_steal_pointer (&plan), LANES_RUN_SHOWCASE, NULL, error)) ==
          NULL)
    return NULL;

  /* The shop is open for as long as the run lasts. */
  g_object_set_data_full (G_OBJECT (run), "shop", g_steal_pointer (&shop), g_object_unref);
  if (lanes_run_get_tasks (run)->len >= G_N_ELEMENTS (parts))
    narrow_budget (fleet, run, lane->memory_expected);
  return run;
}
