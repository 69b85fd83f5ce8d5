/* new, pause, resume, park and rm. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-commands.h"
#include "lanes-output.h"

typedef struct
{
  LANES_SUSPENDS gboolean (*apply) (LanesBusLane *, gboolean flag, GCancellable *, GError **);
  gboolean (*applies) (LanesBusLane *); /* to which lanes --all applies; NULL for every one */
  const char *flag;                     /* the verb's own, or NULL */
  const char *flag_help;
} Verb;

static LanesPhase
get_phase (LanesBusLane *lane)
{
  return lanes_enum_from_nick (LANES_TYPE_PHASE, lanes_bus_lane_get_phase (lane),
                               LANES_PHASE_STARTING);
}

static LanesControl
get_control (LanesBusLane *lane)
{
  return lanes_enum_from_nick (LANES_TYPE_CONTROL, lanes_bus_lane_get_control (lane),
                               LANES_CONTROL_HUMAN);
}

static gboolean
is_listed (LanesInvocation *invocation, LanesBusLane *lane)
{
  return lanes_client_find_lane (invocation->client, lanes_bus_lane_get_name (lane), NULL) == lane;
}

static void
tell_if_queued (LanesBusLane *lane, guint *told_position)
{
  guint position = lanes_bus_lane_get_queue_position (lane);

  if (get_phase (lane) != LANES_PHASE_QUEUED || position == *told_position)
    return;

  *told_position = position;
  lanes_print_note (_ ("%s is number %u in the queue. %s"), lanes_bus_lane_get_name (lane),
                    position, lanes_bus_lane_get_reason (lane));
}

LANES_SUSPENDS static gboolean
wait_until_running (LanesInvocation *invocation, LanesBusLane *lane, GError **error)
{
  guint told_position = 0;

  lanes_invocation_watch (invocation, lane, "notify");

  while (get_phase (lane) != LANES_PHASE_RUNNING)
    {
      if (get_phase (lane) == LANES_PHASE_FAILED)
        return lanes_fail (error, LANES_ERROR_FAILED, "%s", lanes_bus_lane_get_reason (lane));
      if (get_phase (lane) == LANES_PHASE_ENDED || !is_listed (invocation, lane))
        return lanes_fail (error, LANES_ERROR_FAILED, _ ("%s was removed before it started."),
                           lanes_bus_lane_get_name (lane));

      tell_if_queued (lane, &told_position);
      if (!lanes_invocation_wait (invocation, error))
        return FALSE;
    }
  return TRUE;
}

/* Not cancellable: to take a lane back, we must learn its name. */
LANES_SUSPENDS static char *
create_lane (LanesInvocation *invocation, LanesOptions *options, GError **error)
{
  LanesBusFleet *fleet = lanes_client_get_fleet (invocation->client);
  char *name = NULL;

  if (!lanes_client_add_secrets (invocation->client, options, error))
    return NULL;
  lanes_bus_fleet_call_create_lane (fleet, lanes_options_to_variant (options), NULL, LANES_AWAIT);
  lanes_bus_fleet_call_create_lane_finish (fleet, &name, lanes_await (), error);
  return name;
}

static gboolean
announce (LanesInvocation *invocation, LanesBusLane *lane, GError **error)
{
  guint told_position = 0;

  if (g_cancellable_set_error_if_cancelled (invocation->cancellable, error))
    return FALSE;

  tell_if_queued (lane, &told_position);
  if (invocation->json)
    lanes_print_lane_json (lane);
  else
    lanes_print ("%s", lanes_bus_lane_get_name (lane));
  return lanes_print_check (error);
}

LANES_SUSPENDS static void
take_back (LanesInvocation *invocation, const char *name)
{
  g_autoptr (LanesBusLane) lane = lanes_invocation_dup_lane (invocation, name, NULL);

  if (lane == NULL)
    return;
  lanes_bus_lane_call_remove (lane, NULL, LANES_AWAIT);
  lanes_bus_lane_call_remove_finish (lane, lanes_await (), NULL);
}

gboolean
lanes_present_new_lanes (LanesInvocation *invocation,
                         const char *const *names,
                         gboolean wait,
                         GError **error)
{
  guint count = g_strv_length ((GStrv) names);

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (LanesBusLane) lane = lanes_invocation_dup_lane (invocation, names[i], error);

      if (lane != NULL && (!wait || wait_until_running (invocation, lane, error)) &&
          announce (invocation, lane, error))
        continue;
      for (guint j = count; j > i; j--)
        take_back (invocation, names[j - 1]);
      return FALSE;
    }
  return TRUE;
}

gboolean
lanes_command_new (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_new ();
  g_autofree char *name = NULL;
  g_autofree char *made = NULL;
  gboolean no_wait = FALSE;
  const GOptionEntry entries[] = {
    { "name", 0, 0, G_OPTION_ARG_STRING, &name, N_ ("What to call the lane"), N_ ("NAME") },
    { "no-wait", 0, 0, G_OPTION_ARG_NONE, &no_wait, N_ ("Return before the lane is running") },
    G_OPTION_ENTRY_NULL,
  };

  if (!lanes_invocation_parse (invocation, entries, options, error) ||
      (name != NULL && !lanes_options_set (options, "name", name, error)) ||
      !lanes_invocation_connect (invocation, error))
    return FALSE;

  made = create_lane (invocation, options, error);
  return made != NULL &&
         lanes_present_new_lanes (invocation, (const char *[]){ made, NULL }, !no_wait, error);
}

static GStrv
list_names (LanesInvocation *invocation, const Verb *verb)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  GListModel *lanes =
      invocation->client != NULL ? lanes_client_get_lanes (invocation->client) : NULL;

  /* Newest first, so that removing a running lane does not start a queued one. */
  for (guint i = lanes != NULL ? g_list_model_get_n_items (lanes) : 0; i > 0; i--)
    {
      g_autoptr (LanesBusLane) lane = g_list_model_get_item (lanes, i - 1);

      if (verb->applies == NULL || verb->applies (lane))
        g_strv_builder_add (names, lanes_bus_lane_get_name (lane));
    }
  return g_strv_builder_end (names);
}

LANES_SUSPENDS static gboolean
apply_to_lane (LanesInvocation *invocation,
               const Verb *verb,
               gboolean flag,
               const char *name,
               GError **error)
{
  g_autoptr (LanesBusLane) lane = lanes_invocation_dup_lane (invocation, name, error);

  return lane != NULL && verb->apply (lane, flag, invocation->cancellable, error);
}

LANES_SUSPENDS static gboolean
apply_to_lanes (LanesInvocation *invocation, const Verb *verb, GError **error)
{
  g_auto (GStrv) names = NULL;
  gboolean all = FALSE;
  gboolean flag = FALSE;
  const GOptionEntry entries[] = {
    { "all", 'a', 0, G_OPTION_ARG_NONE, &all, N_ ("Every lane") },
    { verb->flag, 0, 0, G_OPTION_ARG_NONE, &flag, verb->flag_help },
    G_OPTION_ENTRY_NULL,
  };

  if (!lanes_invocation_parse (invocation, entries, NULL, error))
    return FALSE;
  if (all == (invocation->n_args > 0))
    return lanes_invocation_refuse (invocation, _ ("Name one or more lanes, or else give --all."),
                                    error);
  if (!lanes_invocation_connect_if_running (invocation, error))
    return FALSE;

  /* One bad name must not keep the other lanes from being paused. */
  names = all ? list_names (invocation, verb) : g_strdupv (invocation->args);
  for (guint i = 0; names[i] != NULL; i++)
    {
      g_autoptr (GError) cause = NULL;

      if (apply_to_lane (invocation, verb, flag, names[i], &cause))
        continue;
      if (g_cancellable_set_error_if_cancelled (invocation->cancellable, error))
        return FALSE;
      lanes_print_error (cause);
      invocation->status = lanes_error_classify (cause);
    }
  return TRUE;
}

static gboolean
is_with_agent (LanesBusLane *lane)
{
  return get_control (lane) == LANES_CONTROL_AGENT && get_phase (lane) != LANES_PHASE_ENDED &&
         get_phase (lane) != LANES_PHASE_FAILED;
}

static gboolean
is_paused (LanesBusLane *lane)
{
  return get_control (lane) == LANES_CONTROL_PAUSED;
}

static gboolean
can_be_parked (LanesBusLane *lane)
{
  return get_phase (lane) == LANES_PHASE_RUNNING && get_control (lane) != LANES_CONTROL_HUMAN;
}

LANES_SUSPENDS static gboolean
pause_lane (LanesBusLane *lane, gboolean flag, GCancellable *cancellable, GError **error)
{
  lanes_bus_lane_call_pause (lane, cancellable, LANES_AWAIT);
  return lanes_bus_lane_call_pause_finish (lane, lanes_await (), error);
}

LANES_SUSPENDS static gboolean
resume_lane (LanesBusLane *lane, gboolean cold, GCancellable *cancellable, GError **error)
{
  if (cold)
    {
      lanes_bus_lane_call_wake (lane, TRUE, cancellable, LANES_AWAIT);
      if (!lanes_bus_lane_call_wake_finish (lane, lanes_await (), error))
        return FALSE;
    }
  lanes_bus_lane_call_resume (lane, cancellable, LANES_AWAIT);
  return lanes_bus_lane_call_resume_finish (lane, lanes_await (), error);
}

LANES_SUSPENDS static gboolean
park_lane (LanesBusLane *lane, gboolean files_only, GCancellable *cancellable, GError **error)
{
  lanes_bus_lane_call_park (lane, files_only, cancellable, LANES_AWAIT);
  if (!lanes_bus_lane_call_park_finish (lane, lanes_await (), error))
    return FALSE;
  if (get_phase (lane) == LANES_PHASE_PARKED)
    lanes_print_note ("%s: %s", lanes_bus_lane_get_name (lane), lanes_bus_lane_get_reason (lane));
  return TRUE;
}

LANES_SUSPENDS static gboolean
remove_lane (LanesBusLane *lane, gboolean flag, GCancellable *cancellable, GError **error)
{
  lanes_bus_lane_call_remove (lane, cancellable, LANES_AWAIT);
  return lanes_bus_lane_call_remove_finish (lane, lanes_await (), error);
}

gboolean
lanes_command_pause (LanesInvocation *invocation, GError **error)
{
  static const Verb verb = { pause_lane, is_with_agent };

  return apply_to_lanes (invocation, &verb, error);
}

gboolean
lanes_command_resume (LanesInvocation *invocation, GError **error)
{
  static const Verb verb = {
    resume_lane, is_paused, "cold",
    N_ ("Start a parked lane from its files, and give up its saved programs")
  };

  return apply_to_lanes (invocation, &verb, error);
}

gboolean
lanes_command_park (LanesInvocation *invocation, GError **error)
{
  static const Verb verb = { park_lane, can_be_parked, "files-only",
                             N_ ("End the lane’s programs, and keep only its files") };

  return apply_to_lanes (invocation, &verb, error);
}

gboolean
lanes_command_rm (LanesInvocation *invocation, GError **error)
{
  static const Verb verb = { remove_lane };

  return apply_to_lanes (invocation, &verb, error);
}
