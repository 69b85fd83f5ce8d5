/* log. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-commands.h"
#include "lanes-output.h"
#include "lanes-paths.h"
#include "lanes-recording.h"

#define PAGE_EVENTS 500

static void
print_event (JsonObject *event)
{
  g_autofree char *when =
      lanes_recording_format_time (lanes_json_get_string (event, "time", ""), "%F %T");

  lanes_print ("%s  %-8s  %s", when, lanes_json_get_string (event, "type", ""),
               lanes_json_get_string (event, "summary", ""));
}

/* Prints every event after @last_id, and moves that on. */
LANES_SUSPENDS static gboolean
print_new_events (LanesInvocation *invocation, gint64 *last_id, GError **error)
{
  LanesBusFleet *fleet = lanes_client_get_fleet (invocation->client);

  for (;;)
    {
      g_auto (GStrv) events = NULL;

      lanes_bus_fleet_call_read_history (fleet, invocation->args[0], *last_id, PAGE_EVENTS,
                                         invocation->cancellable, LANES_AWAIT);
      if (!lanes_bus_fleet_call_read_history_finish (fleet, &events, lanes_await (), error))
        return FALSE;
      if (events[0] == NULL)
        return TRUE;

      for (guint i = 0; events[i] != NULL; i++)
        {
          g_autoptr (JsonObject) event = lanes_json_parse_object (events[i], -1, error);

          if (event == NULL)
            return FALSE;
          *last_id = lanes_json_get_int (event, "id", G_MAXINT64);
          if (invocation->json)
            lanes_print_json (event);
          else
            print_event (event);
        }
      if (!lanes_print_check (error))
        return FALSE;
    }
}

gboolean
lanes_command_log (LanesInvocation *invocation, GError **error)
{
  g_autofree char *state = lanes_path (LANES_FOLDER_STATE, NULL);
  gboolean follow = FALSE;
  gint64 last_id = 0;
  const GOptionEntry entries[] = {
    { "follow", 'f', 0, G_OPTION_ARG_NONE, &follow,
      N_ ("Keep printing until the lane is removed") },
    G_OPTION_ENTRY_NULL,
  };

  if (!lanes_invocation_parse (invocation, entries, NULL, error))
    return FALSE;

  /* Only the daemon reads the history, but there is none before a daemon has ever run. */
  if (g_file_test (state, G_FILE_TEST_EXISTS))
    {
      if (!lanes_invocation_connect (invocation, error))
        return FALSE;
      lanes_invocation_watch (invocation, lanes_client_get_fleet (invocation->client),
                              "history-grew");
    }

  while (invocation->client != NULL)
    {
      gboolean more =
          follow && lanes_client_find_lane (invocation->client, invocation->args[0], NULL) != NULL;

      if (!print_new_events (invocation, &last_id, error))
        return FALSE;
      if (!more)
        break;
      if (!lanes_invocation_wait (invocation, error))
        return FALSE;
    }

  return last_id > 0 ||
         lanes_client_find_lane (invocation->client, invocation->args[0], error) != NULL;
}
