#include "config.h"

#include "lanes-lane-actions.h"

#include "lanes-application.h"
#include "lanes-call-dialog.h"
#include "lanes-lane-prompts.h"
#include "lanes-replay.h"
#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-run-plan.h"
#include "lanes-template.h"
#include "lanes-verify-dialog.h"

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

void
lanes_lane_actions_pause (LanesLaneItem *item)
{
  lanes_bus_lane_call_pause (lanes_lane_item_get_lane (item), NULL, lanes_report_call, NULL);
}

void
lanes_lane_actions_resume (LanesLaneItem *item)
{
  lanes_bus_lane_call_resume (lanes_lane_item_get_lane (item), NULL, lanes_report_call, NULL);
}

void
lanes_lane_actions_park (LanesLaneItem *item)
{
  lanes_bus_lane_call_park (lanes_lane_item_get_lane (item), FALSE, NULL, lanes_report_call, NULL);
}

static void
wake (LanesLaneItem *item)
{
  lanes_bus_lane_call_wake (lanes_lane_item_get_lane (item), FALSE, NULL, lanes_report_call, NULL);
}

static void
move_to_front (LanesLaneItem *item)
{
  LanesBusClaim *claim = lanes_bus_object_peek_claim (lanes_lane_item_get_object (item));

  if (claim != NULL)
    lanes_bus_claim_call_move_to_front (claim, NULL, lanes_report_call, NULL);
}

static void
accept_offer (LanesLaneItem *item)
{
  LanesBusClaim *claim = lanes_bus_object_peek_claim (lanes_lane_item_get_object (item));

  if (lanes_bus_lane_get_offers_cold_boot (lanes_lane_item_get_lane (item)))
    lanes_prompt_cold_boot (item);
  else
    lanes_bus_claim_call_give_memory (claim, lanes_bus_claim_get_offered_bytes (claim), NULL,
                                      lanes_report_call, NULL);
}

static void
toggle_pause (LanesLaneItem *item)
{
  if (lanes_lane_item_can_resume (item))
    lanes_lane_actions_resume (item);
  else
    lanes_lane_actions_pause (item);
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
verify (LanesLaneItem *item)
{
  lanes_application_present_dialog (
      lanes_verify_dialog_new (lanes_bus_object_peek_files (lanes_lane_item_get_object (item))));
}

static void
replay (LanesLaneItem *item)
{
  lanes_application_present_dialog (
      lanes_replay_new (lanes_lane_item_get_name (item), LANES_REPLAY_LATEST));
}

static void
call_tool (LanesLaneItem *item)
{
  lanes_application_present_dialog (lanes_call_dialog_new (item));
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
  { "park", lanes_lane_actions_park, "can-park" },
  { "park-files", lanes_prompt_park_files, "can-park-files" },
  { "wake", wake, "is-parked" },
  { "cold-boot", lanes_prompt_cold_boot, "can-boot-cold" },
  { "move-to-front", move_to_front, "can-move-up" },
  { "give-memory", lanes_prompt_give_memory, "is-running" },
  { "accept-offer", accept_offer, "has-offer" },
  { "fork", lanes_prompt_fork, "can-fork" },
  { "checkpoint", lanes_prompt_checkpoint, "can-checkpoint" },
  { "roll-back", lanes_prompt_roll_back, "can-roll-back" },
  { "verify", verify, "is-running" },
  { "replay", replay },
  { "call", call_tool, "is-running" },
  { "variables", lanes_prompt_variables, "is-live" },
  { "save-image", lanes_prompt_save_image, "is-running" },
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

static void
create_menu (GtkMenuButton *button, gpointer unused)
{
  static GtkBuilder *builder;

  if (builder == NULL)
    builder = gtk_builder_new_from_resource (LANES_RESOURCE_PATH "/lanes-lane-menu.ui");
  if (gtk_menu_button_get_popover (button) == NULL)
    gtk_menu_button_set_menu_model (button,
                                    G_MENU_MODEL (gtk_builder_get_object (builder, "menu")));
}

void
lanes_lane_actions_add_menu (GtkMenuButton *button)
{
  gtk_menu_button_set_create_popup_func (button, create_menu, NULL, NULL);
}
