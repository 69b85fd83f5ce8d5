#include "config.h"

#include "lanes-lane-actions.h"

#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-run-plan.h"

static void
ask_application (const char *action, const char *target)
{
  g_action_group_activate_action (G_ACTION_GROUP (g_application_get_default ()), action,
                                  g_variant_new_string (target));
}

static void
open_lane (LanesLaneItem *item)
{
  ask_application ("open-lane", lanes_lane_item_get_name (item));
}

static void
review (LanesLaneItem *item)
{
  ask_application ("attend", lanes_need_get_id (lanes_lane_item_get_need (item)));
}

static void
toggle_pause (LanesLaneItem *item)
{
  if (lanes_lane_item_can_resume (item))
    lanes_bus_lane_call_resume (lanes_lane_item_get_lane (item), NULL, lanes_report_call, NULL);
  else
    lanes_bus_lane_call_pause (lanes_lane_item_get_lane (item), NULL, lanes_report_call, NULL);
}

void
lanes_lane_actions_take_over (LanesLaneItem *item)
{
  lanes_lane_item_take_over (item);
  open_lane (item);
}

static void
stop_task (LanesLaneItem *item)
{
  LanesBusRuns *runner = lanes_roster_get_runner (lanes_roster_get_default ());

  if (runner != NULL)
    lanes_bus_runs_call_stop_task (runner, lanes_lane_item_get_name (item), NULL, lanes_report_call,
                                   NULL);
}

void
lanes_lane_actions_retry (const char *lane_name)
{
  LanesBusRuns *runner = lanes_roster_get_runner (lanes_roster_get_default ());
  g_auto (GStrv) environment = lanes_run_plan_dup_environment ();

  if (runner != NULL)
    lanes_bus_runs_call_retry_task (runner, lane_name, (const char *const *) environment, NULL,
                                    lanes_report_call, NULL);
}

static void
retry_task (LanesLaneItem *item)
{
  lanes_lane_actions_retry (lanes_lane_item_get_name (item));
}

static void
end_lane (LanesLaneItem *item)
{
  ask_application ("end-lane", lanes_lane_item_get_name (item));
}

static const struct
{
  const char *name;
  void (*activate) (LanesLaneItem *item);
  const char *enabled_by; /* a property of the item */
} entries[] = {
  { "open", open_lane },
  { "review", review, "has-question" },
  { "toggle-pause", toggle_pause, "can-toggle-pause" },
  { "take-over", lanes_lane_actions_take_over, "can-take-over" },
  { "stop", stop_task, "can-stop" },
  { "retry", retry_task, "can-retry" },
  { "end", end_lane },
};

static GSimpleActionGroup *
create_group (LanesLaneItem *item)
{
  GSimpleActionGroup *group = g_simple_action_group_new ();

  for (gsize i = 0; item != NULL && i < G_N_ELEMENTS (entries); i++)
    {
      g_autoptr (GSimpleAction) action = g_simple_action_new (entries[i].name, NULL);

      g_signal_connect_object (action, "activate", G_CALLBACK (entries[i].activate), item,
                               G_CONNECT_SWAPPED);
      if (entries[i].enabled_by != NULL)
        g_object_bind_property (item, entries[i].enabled_by, action, "enabled",
                                G_BINDING_SYNC_CREATE);
      g_action_map_add_action (G_ACTION_MAP (group), G_ACTION (action));
    }
  return group;
}

void
lanes_lane_actions_install (GtkWidget *widget, LanesLaneItem *item)
{
  g_autoptr (GSimpleActionGroup) group = create_group (item);

  gtk_widget_insert_action_group (widget, "lane", G_ACTION_GROUP (group));
}
