/* demo. */
#include "config.h"

#include "lanes-commands.h"

#include "lanes-follow-run.h"
#include "lanes-output.h"
#include "lanes-paths.h"
#include "lanes-process.h"

#include <glib/gi18n.h>

#define USUAL_LANES 5

static gboolean
is_set (const char *variable)
{
  const char *value = g_getenv (variable);

  return value != NULL && *value != '\0';
}

LANES_SUSPENDS static LanesBusRun *
start_demo (LanesInvocation *invocation, guint n_lanes, GError **error)
{
  LanesBusDemo *demo = lanes_bus_object_peek_demo (lanes_client_get_root (invocation->client));
  g_autofree char *id = NULL;

  /* Not cancellable: to take the demo back, we must learn its name. */
  lanes_bus_demo_call_start (demo, n_lanes, NULL, LANES_AWAIT);
  return lanes_bus_demo_call_start_finish (demo, &id, lanes_await (), error)
             ? lanes_invocation_dup_run (invocation, id, error)
             : NULL;
}

/* Returns when the window has closed, or at once if one was open already. A window that cannot open
 * says why itself, and its exit code becomes the command's. */
LANES_SUSPENDS static gboolean
show_window (LanesInvocation *invocation, GError **error)
{
  g_autofree char *program = lanes_program_path (LANES_PROGRAM_WINDOW);
  g_autoptr (GSubprocess) window = g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, error, program, NULL);

  if (window == NULL)
    return FALSE;

  g_subprocess_wait_async (window, invocation->cancellable, LANES_AWAIT);
  if (!g_subprocess_wait_finish (window, lanes_await (), error))
    {
      lanes_process_end (window);
      return FALSE;
    }
  invocation->status = g_subprocess_get_if_exited (window) ? g_subprocess_get_exit_status (window)
                                                           : LANES_ERROR_FAILED;
  return TRUE;
}

gboolean
lanes_command_demo (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusRun) run = NULL;
  gboolean no_window = FALSE;
  int n_lanes = USUAL_LANES;
  const GOptionEntry entries[] = {
    { "lanes", 0, 0, G_OPTION_ARG_INT, &n_lanes,
      N_ ("How many lanes (5); from five on, the last waits for the budget"), N_ ("N") },
    { "no-window", 0, 0, G_OPTION_ARG_NONE, &no_window, N_ ("Follow the demo on the terminal") },
    G_OPTION_ENTRY_NULL,
  };
  gboolean shown;

  if (!lanes_invocation_parse (invocation, entries, NULL, error))
    return FALSE;
  no_window |= invocation->json;
  if (n_lanes < 1)
    return lanes_invocation_refuse (invocation, _ ("--lanes must be at least 1."), error);
  if (!no_window && !is_set ("WAYLAND_DISPLAY") && !is_set ("DISPLAY"))
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("There is no display to open the window on. Run this in a desktop "
                          "session, or follow the demo here with “lanes demo --no-window”."));
  if (!lanes_invocation_connect (invocation, error) ||
      (run = start_demo (invocation, n_lanes, error)) == NULL)
    return FALSE;

  shown = no_window ? lanes_follow_run (invocation, run, LANES_FOLLOW_DEMO, error)
                    : show_window (invocation, error);
  if (shown && !no_window && invocation->status == EXIT_SUCCESS)
    {
      if (lanes_bus_run_get_active (run))
        lanes_print_note (_ ("The demo goes on. “lanes” opens the window, and “lanes rm --all” "
                             "removes every lane."));
      return TRUE;
    }

  lanes_bus_run_call_dismiss (run, NULL, LANES_AWAIT);
  lanes_bus_run_call_dismiss_finish (run, lanes_await (), NULL);
  return shown;
}
