#include "config.h"

#include "lanes-roster.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-heap.h"
#include "lanes-report.h"
#include "lanes-text.h"
#include "lanes-units.h"

#define RETRY_MS 1000
#define MAX_AGENT 60

struct _LanesRoster
{
  LanesFacts parent_instance;

  LanesClient *client;
  GListStore *lanes;
  GListStore *needs;
  GtkSliceListModel *runs; /* all of the client's */
  LanesConnectMode mode;   /* of the next attempt */
  guint tick_id;
};

G_DEFINE_FINAL_TYPE (LanesRoster, lanes_roster, LANES_TYPE_FACTS)

enum
{
  CONNECTED,
  STOPPED,
  PROBLEM,
  RECONNECTING,
  SELECTING,
  HAS_LANES,
  ANY_FINISHED,
  CAN_PAUSE,
  CAN_RESUME,
  ALL_PAUSED,
  ANYONE_WAITS,
  WAITING,
  WAITING_COUNT,
  BUDGET,
  BUDGET_DETAIL,
  BUDGET_FRACTION
};

static const LanesFact facts[] = {
  [CONNECTED] = { "connected", G_TYPE_BOOLEAN },
  [STOPPED] = { "stopped", G_TYPE_BOOLEAN }, /* there is no daemon, and none is being started */
  [PROBLEM] = { "problem", G_TYPE_STRING },  /* why not */
  [RECONNECTING] = { "reconnecting", G_TYPE_BOOLEAN }, /* the daemon died while it had lanes */
  [SELECTING] = { "selecting", G_TYPE_BOOLEAN },
  [HAS_LANES] = { "has-lanes", G_TYPE_BOOLEAN },
  [ANY_FINISHED] = { "any-finished", G_TYPE_BOOLEAN },
  [CAN_PAUSE] = { "can-pause", G_TYPE_BOOLEAN },
  [CAN_RESUME] = { "can-resume", G_TYPE_BOOLEAN },
  [ALL_PAUSED] = { "all-paused", G_TYPE_BOOLEAN },
  [ANYONE_WAITS] = { "anyone-waits", G_TYPE_BOOLEAN },
  [WAITING] = { "waiting", G_TYPE_STRING },
  [WAITING_COUNT] = { "waiting-count", G_TYPE_STRING },
  [BUDGET] = { "budget", G_TYPE_STRING },
  [BUDGET_DETAIL] = { "budget-detail", G_TYPE_STRING },
  [BUDGET_FRACTION] = { "budget-fraction", G_TYPE_DOUBLE },
};

enum
{
  LANE_CHANGED,
  REGROUPED,
  SCREEN_REPLACED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

/* For a model that keeps its items alive. */
static gpointer
peek (gpointer model, guint position)
{
  g_autoptr (GObject) item = g_list_model_get_item (model, position);

  return item;
}

static guint
count (gpointer model)
{
  return g_list_model_get_n_items (model);
}

static void
refresh_budget (LanesRoster *self, GParamSpec *spec, LanesBusFleet *fleet)
{
  LanesFacts *shown = LANES_FACTS (self);
  guint64 budget_bytes = lanes_bus_fleet_get_budget_bytes (fleet);
  guint64 committed_bytes = lanes_bus_fleet_get_committed_bytes (fleet);
  g_autofree char *budget = lanes_size_format (budget_bytes);
  g_autofree char *committed = lanes_size_format (committed_bytes);
  g_autofree char *used = lanes_size_format (lanes_bus_fleet_get_used_bytes (fleet));

  /* Translators: memory, as in “5.1 GB of 8 GB”. */
  lanes_facts_take_text (shown, BUDGET, g_strdup_printf (_ ("%s of %s"), committed, budget));
  lanes_facts_take_text (
      shown, BUDGET_DETAIL,
      g_strdup_printf (
          _ ("Lanes have reserved %s and are using %s. A lane that does not fit waits in line."),
          committed, used));
  lanes_facts_set_number (shown, BUDGET_FRACTION,
                          MIN (1, (double) committed_bytes / MAX (1, budget_bytes)));
}

static void
refresh_controls (LanesRoster *self)
{
  gboolean can_pause = FALSE, can_resume = FALSE, any_finished = FALSE;

  for (guint i = 0; i < count (self->lanes); i++)
    {
      if (lanes_lane_item_is_ending (peek (self->lanes, i)))
        continue;
      any_finished |= lanes_lane_item_is_over (peek (self->lanes, i));
      can_pause |= lanes_lane_item_can_pause (peek (self->lanes, i));
      can_resume |= lanes_lane_item_can_resume (peek (self->lanes, i));
    }
  lanes_facts_set_flag (LANES_FACTS (self), HAS_LANES, count (self->lanes) > 0);
  lanes_facts_set_flag (LANES_FACTS (self), ANY_FINISHED, any_finished);
  lanes_facts_set_flag (LANES_FACTS (self), CAN_PAUSE, can_pause);
  lanes_facts_set_flag (LANES_FACTS (self), CAN_RESUME, can_resume);
  lanes_facts_set_flag (LANES_FACTS (self), ALL_PAUSED, can_resume && !can_pause);
}

static gboolean
on_tick (gpointer data)
{
  LanesRoster *self = data;

  for (guint i = 0; i < count (self->needs); i++)
    lanes_need_tick (peek (self->needs, i));
  return G_SOURCE_CONTINUE;
}

static LanesNeed *
find_oldest_question (LanesRoster *self, LanesLaneItem *item)
{
  for (guint i = 0; i < count (self->needs); i++)
    if (lanes_need_get_approval (peek (self->needs, i)) != NULL &&
        g_str_equal (lanes_need_get_lane_name (peek (self->needs, i)),
                     lanes_lane_item_get_name (item)))
      return peek (self->needs, i);
  return NULL;
}

static void
refresh_needs (LanesRoster *self)
{
  guint n = count (self->needs);

  for (guint i = 0; i < count (self->lanes); i++)
    lanes_lane_item_set_need (peek (self->lanes, i),
                              find_oldest_question (self, peek (self->lanes, i)));

  lanes_facts_take_text (LANES_FACTS (self), WAITING,
                         g_strdup_printf (ngettext ("%u Waiting", "%u Waiting", n), n));
  lanes_facts_take_text (LANES_FACTS (self), WAITING_COUNT, g_strdup_printf ("%u", n));
  lanes_facts_set_flag (LANES_FACTS (self), ANYONE_WAITS, n > 0);

  if (n == 0)
    g_clear_handle_id (&self->tick_id, g_source_remove);
  else if (self->tick_id == 0)
    self->tick_id = g_timeout_add (1000, on_tick, self);
}

static void
drop_trouble (LanesRoster *self, LanesLaneItem *item)
{
  for (guint i = count (self->needs); i-- > 0;)
    {
      LanesNeed *need = peek (self->needs, i);

      if (lanes_need_get_approval (need) == NULL &&
          g_str_equal (lanes_need_get_lane_name (need), lanes_lane_item_get_name (item)))
        g_list_store_remove (self->needs, i);
    }
}

static void
on_trouble_changed (LanesRoster *self, GParamSpec *spec, LanesLaneItem *item)
{
  g_autoptr (LanesNeed) need = lanes_lane_item_create_trouble (item);

  drop_trouble (self, item);
  if (need != NULL)
    g_list_store_insert_sorted (self->needs, need, lanes_need_compare, NULL);
}

static void
on_lane_changed (LanesRoster *self)
{
  refresh_controls (self);
  g_signal_emit (self, signals[LANE_CHANGED], 0);
}

static void
on_regrouped (LanesRoster *self)
{
  g_signal_emit (self, signals[REGROUPED], 0);
}

static void
on_screen_replaced (LanesRoster *self)
{
  g_signal_emit (self, signals[SCREEN_REPLACED], 0);
}

static void
add_lane (LanesRoster *self, guint position, LanesBusLane *lane)
{
  g_autoptr (LanesLaneItem) item = lanes_lane_item_new (lane);

  g_signal_connect_swapped (item, "notify::can-pause", G_CALLBACK (refresh_controls), self);
  g_signal_connect_swapped (item, "notify::can-resume", G_CALLBACK (refresh_controls), self);
  g_signal_connect_swapped (item, "notify::trouble", G_CALLBACK (on_trouble_changed), self);
  g_signal_connect_swapped (item, "notify::style", G_CALLBACK (on_lane_changed), self);
  g_signal_connect_swapped (item, "notify::ending", G_CALLBACK (on_lane_changed), self);
  g_signal_connect_swapped (item, "notify::selected", G_CALLBACK (on_lane_changed), self);
  g_signal_connect_swapped (item, "notify::run-id", G_CALLBACK (on_regrouped), self);
  g_signal_connect_swapped (lanes_lane_item_get_feed (item), "replaced",
                            G_CALLBACK (on_screen_replaced), self);
  g_list_store_insert (self->lanes, position, item);
  on_trouble_changed (self, NULL, item);
}

static void
on_lanes_changed (LanesRoster *self, guint position, guint removed, guint added, GListModel *lanes)
{
  /* Lanes that vanish with the connection were not shut down: a new daemon must look after them. */
  if (removed > 0 && g_dbus_connection_is_closed (g_dbus_proxy_get_connection (
                         G_DBUS_PROXY (lanes_lane_item_get_lane (peek (self->lanes, position))))))
    self->mode = LANES_CONNECT_START;

  for (guint i = 0; i < removed; i++)
    {
      g_signal_handlers_disconnect_by_data (peek (self->lanes, position), self);
      drop_trouble (self, peek (self->lanes, position));
      g_list_store_remove (self->lanes, position);
    }
  for (guint i = position; i < position + added; i++)
    add_lane (self, i, peek (lanes, i));
  if (count (self->lanes) == 0)
    lanes_roster_set_selecting (self, FALSE);
  refresh_controls (self);
  refresh_needs (self);
}

static gboolean
holds (GListModel *model, gpointer item)
{
  for (guint i = 0; i < count (model); i++)
    if (peek (model, i) == item)
      return TRUE;
  return FALSE;
}

static void
on_approvals_changed (LanesRoster *self,
                      guint position,
                      guint removed,
                      guint added,
                      GListModel *approvals)
{
  for (guint i = count (self->needs); removed > 0 && i-- > 0;)
    {
      LanesBusApproval *approval = lanes_need_get_approval (peek (self->needs, i));

      if (approval != NULL && !holds (approvals, approval))
        g_list_store_remove (self->needs, i);
    }
  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (LanesNeed) need = lanes_need_new_for_approval (peek (approvals, i));

      g_list_store_insert_sorted (self->needs, need, lanes_need_compare, NULL);
    }
}

static void
on_history_grew (LanesRoster *self, const char *lane_name)
{
  LanesLaneItem *item = lanes_roster_find_lane (self, lane_name);

  if (item != NULL)
    g_signal_emit_by_name (item, "history-grew");
}

static void
set_stopped (LanesRoster *self, const char *problem)
{
  lanes_facts_set_text (LANES_FACTS (self), PROBLEM, problem);
  lanes_facts_set_flag (LANES_FACTS (self), RECONNECTING, FALSE);
  lanes_facts_set_flag (LANES_FACTS (self), STOPPED, problem != NULL);
}

static void
follow (LanesRoster *self,
        GListModel *model,
        void (*on_changed) (LanesRoster *, guint, guint, guint, GListModel *))
{
  g_signal_connect_object (model, "items-changed", G_CALLBACK (on_changed), self,
                           G_CONNECT_SWAPPED);
  on_changed (self, 0, 0, count (model), model);
}

LANES_SUSPENDS static void
try_to_connect (LanesRoster *self)
{
  g_autoptr (GError) error = NULL;
  LanesConnectMode mode = self->mode;

  self->mode = LANES_CONNECT_IF_RUNNING;
  self->client = lanes_client_connect (mode, NULL, &error);
  if (self->client == NULL && mode == LANES_CONNECT_START)
    {
      g_autofree char *problem = lanes_report_describe (error);

      set_stopped (self, problem);
    }
}

static void on_closed (LanesRoster *self);

LANES_SUSPENDS static void
connect_to_daemon (LanesRoster *self)
{
  LanesBusFleet *fleet;

  g_clear_object (&self->client);
  for (try_to_connect (self); self->client == NULL; try_to_connect (self))
    lanes_sleep (RETRY_MS, NULL, NULL);

  fleet = lanes_client_get_fleet (self->client);
  g_signal_connect_object (self->client, "closed", G_CALLBACK (on_closed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (fleet, "notify", G_CALLBACK (refresh_budget), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (fleet, "history-grew", G_CALLBACK (on_history_grew), self,
                           G_CONNECT_SWAPPED);
  refresh_budget (self, NULL, fleet);
  gtk_slice_list_model_set_model (self->runs, lanes_client_get_runs (self->client));
  lanes_heap_trim_after_removals (lanes_client_get_lanes (self->client));
  follow (self, lanes_client_get_lanes (self->client), on_lanes_changed);
  follow (self, lanes_client_get_approvals (self->client), on_approvals_changed);
  lanes_facts_set_flag (LANES_FACTS (self), CONNECTED, TRUE);
  set_stopped (self, NULL);
}

static void
on_closed (LanesRoster *self)
{
  lanes_facts_set_flag (LANES_FACTS (self), CONNECTED, FALSE);
  gtk_slice_list_model_set_model (self->runs, NULL);
  if (self->mode == LANES_CONNECT_START)
    lanes_facts_set_flag (LANES_FACTS (self), RECONNECTING, TRUE);
  else
    set_stopped (self, _ ("Its background service has stopped. No lanes are running."));
  lanes_fiber_spawn_for (self, connect_to_daemon);
}

LanesRoster *
lanes_roster_get_default (void)
{
  static LanesRoster *roster;

  if (roster == NULL)
    {
      roster = g_object_new (LANES_TYPE_ROSTER, NULL);
      lanes_fiber_spawn_for (roster, connect_to_daemon);
    }
  return roster;
}

void
lanes_roster_start_daemon (LanesRoster *self)
{
  self->mode = LANES_CONNECT_START;
  set_stopped (self, NULL);
}

LanesClient *
lanes_roster_get_client (LanesRoster *self)
{
  return lanes_facts_get_flag (LANES_FACTS (self), CONNECTED) ? self->client : NULL;
}

LanesClient *
lanes_roster_dup_client (LanesRoster *self, GError **error)
{
  if (lanes_roster_get_client (self) != NULL)
    return g_object_ref (self->client);
  lanes_fail (error, LANES_ERROR_UNAVAILABLE,
              _ ("Lanes is not running. Start it from the main window."));
  return NULL;
}

GListModel *
lanes_roster_get_lanes (LanesRoster *self)
{
  return G_LIST_MODEL (self->lanes);
}

GListModel *
lanes_roster_get_needs (LanesRoster *self)
{
  return G_LIST_MODEL (self->needs);
}

GListModel *
lanes_roster_get_runs (LanesRoster *self)
{
  return G_LIST_MODEL (self->runs);
}

LanesBusRuns *
lanes_roster_get_runner (LanesRoster *self)
{
  LanesClient *client = lanes_roster_get_client (self);

  return client != NULL ? lanes_bus_object_peek_runs (lanes_client_get_root (client)) : NULL;
}

LanesLaneItem *
lanes_roster_find_lane (LanesRoster *self, const char *name)
{
  for (guint i = 0; i < count (self->lanes); i++)
    if (g_str_equal (lanes_lane_item_get_name (peek (self->lanes, i)), name))
      return peek (self->lanes, i);
  return NULL;
}

LanesNeed *
lanes_roster_find_need (LanesRoster *self, const char *id)
{
  for (guint i = 0; i < count (self->needs); i++)
    if (g_str_equal (lanes_need_get_id (peek (self->needs, i)), id))
      return peek (self->needs, i);
  return NULL;
}

void
lanes_roster_dismiss (LanesRoster *self, LanesNeed *need)
{
  guint position;

  if (lanes_need_get_approval (need) == NULL && g_list_store_find (self->needs, need, &position))
    g_list_store_remove (self->needs, position);
}

guint
lanes_roster_rank_run (LanesRoster *self, const char *id)
{
  for (guint i = 0; i < count (self->runs); i++)
    if (g_strcmp0 (lanes_bus_run_get_id (peek (self->runs, i)), id) == 0)
      return i + 1;
  return 0;
}

char *
lanes_roster_describe_run (LanesRoster *self, const char *id)
{
  guint rank = lanes_roster_rank_run (self, id);
  g_autoptr (GDateTime) created = NULL;
  g_autofree char *agent = NULL;
  g_autofree char *time = NULL;

  if (rank == 0)
    return g_strdup (_ ("Not in a Run"));
  agent = lanes_text_line (lanes_bus_run_get_agent (peek (self->runs, rank - 1)), MAX_AGENT);
  created = g_date_time_new_from_unix_local (
      lanes_bus_run_get_created (peek (self->runs, rank - 1)) / G_USEC_PER_SEC);
  time = g_date_time_format (created, "%R");
  /* Translators: an agent's name and a time of day. */
  return g_strdup_printf (_ ("%s, started at %s"), agent, time);
}

gboolean
lanes_roster_is_selecting (LanesRoster *self)
{
  return lanes_facts_get_flag (LANES_FACTS (self), SELECTING);
}

void
lanes_roster_set_selecting (LanesRoster *self, gboolean selecting)
{
  for (guint i = 0; !selecting && i < count (self->lanes); i++)
    lanes_lane_item_set_selected (peek (self->lanes, i), FALSE);
  lanes_facts_set_flag (LANES_FACTS (self), SELECTING, selecting);
}

gboolean
lanes_roster_has_queue (LanesRoster *self)
{
  for (guint i = 0; i < count (self->lanes); i++)
    if (lanes_lane_item_get_standing (peek (self->lanes, i)) == LANES_STANDING_QUEUED)
      return TRUE;
  return FALSE;
}

guint
lanes_roster_count_busy_lanes (LanesRoster *self)
{
  guint busy = 0;

  for (guint i = 0; i < count (self->lanes); i++)
    busy += !lanes_lane_item_is_parked (peek (self->lanes, i)) &&
            !lanes_lane_item_is_over (peek (self->lanes, i)) &&
            !lanes_lane_item_is_ending (peek (self->lanes, i));
  return busy;
}

static void
lanes_roster_class_init (LanesRosterClass *klass)
{
  static const char *const names[] = { [LANE_CHANGED] = "lane-changed",
                                       [REGROUPED] = "regrouped",
                                       [SCREEN_REPLACED] = "screen-replaced" };

  lanes_facts_class_install (LANES_FACTS_CLASS (klass), facts, G_N_ELEMENTS (facts));
  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new (names[i], LANES_TYPE_ROSTER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
}

static void
lanes_roster_init (LanesRoster *self)
{
  self->mode = LANES_CONNECT_START;
  self->lanes = g_list_store_new (LANES_TYPE_LANE_ITEM);
  self->runs = gtk_slice_list_model_new (NULL, 0, G_MAXINT);
  g_signal_connect_swapped (self->runs, "items-changed", G_CALLBACK (on_regrouped), self);
  self->needs = g_list_store_new (LANES_TYPE_NEED);
  g_signal_connect_swapped (self->needs, "items-changed", G_CALLBACK (refresh_needs), self);
}
