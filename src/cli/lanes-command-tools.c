/* call, env and mcp: the ways to a lane's tools from the command line. */
#include "config.h"

#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "lanes-commands.h"
#include "lanes-output.h"
#include "lanes-run-plan.h"
#include "lanes-stream.h"
#include "lanes-units.h"

#define MAX_FLEET 1000
#define MAX_ARGUMENTS_BYTES (32 * LANES_MB)

static const int exit_codes[] = {
  [LANES_OUTCOME_DONE] = EXIT_SUCCESS,
  [LANES_OUTCOME_FAILED] = LANES_ERROR_FAILED,
  [LANES_OUTCOME_INVALID] = LANES_ERROR_INVALID,
  [LANES_OUTCOME_DENIED] = LANES_ERROR_DENIED,
  [LANES_OUTCOME_UNAVAILABLE] = LANES_ERROR_UNAVAILABLE,
  [LANES_OUTCOME_TIMED_OUT] = LANES_ERROR_TIMED_OUT,
  [LANES_OUTCOME_PENDING] = LANES_ERROR_TIMED_OUT,
};

LANES_SUSPENDS static gboolean
read_standard_input (GString *text, GCancellable *cancellable, GError **error)
{
  g_autoptr (GInputStream) input = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  g_autofree char *limit = NULL;
  char buffer[16384];

  while (text->len <= MAX_ARGUMENTS_BYTES)
    {
      gssize count = lanes_stream_read (input, buffer, sizeof buffer, cancellable, error);

      if (count <= 0)
        return count == 0;
      g_string_append_len (text, buffer, count);
    }

  limit = lanes_size_format (MAX_ARGUMENTS_BYTES);
  return lanes_fail (error, LANES_ERROR_INVALID, _ ("The arguments are larger than %s."), limit);
}

LANES_SUSPENDS static GString *
read_arguments (LanesInvocation *invocation, GError **error)
{
  const char *given = invocation->n_args > 2 ? invocation->args[2] : "{}";
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (JsonObject) object = NULL;

  if (!g_str_equal (given, "-"))
    g_string_assign (text, given);
  else if (!read_standard_input (text, invocation->cancellable, error))
    return NULL;

  object = lanes_json_parse_object (text->str, (gssize) text->len, error);
  if (object == NULL)
    {
      g_prefix_error_literal (error, _ ("The tool’s arguments must be one JSON object. "));
      return NULL;
    }
  return g_steal_pointer (&text);
}

gboolean
lanes_command_call (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusLane) lane = NULL;
  g_autoptr (GString) arguments = NULL;
  g_autoptr (JsonObject) result = NULL;
  g_autofree char *text = NULL;
  g_autofree char *outcome = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error))
    return FALSE;

  arguments = read_arguments (invocation, error);
  if (arguments == NULL)
    return FALSE;
  lane = lanes_invocation_dup_lane (invocation, invocation->args[0], error);
  if (lane == NULL)
    return FALSE;

  lanes_bus_lane_call_call (lane, invocation->args[1], arguments->str, invocation->cancellable,
                            LANES_AWAIT);
  if (!lanes_bus_lane_call_call_finish (lane, &text, &outcome, lanes_await (), error))
    return FALSE;
  result = lanes_json_parse_object (text, -1, error);
  if (result == NULL)
    return FALSE;

  lanes_print_json (result);
  invocation->status =
      exit_codes[lanes_enum_from_nick (LANES_TYPE_OUTCOME, outcome, LANES_OUTCOME_FAILED)];
  return TRUE;
}

gboolean
lanes_command_env (LanesInvocation *invocation, GError **error)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (LanesBusLane) lane = NULL;
  g_auto (GStrv) variables = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      (lane = lanes_invocation_dup_lane (invocation, invocation->args[0], error)) == NULL)
    return FALSE;

  lanes_bus_lane_call_open_port (lane, invocation->cancellable, LANES_AWAIT);
  if (!lanes_bus_lane_call_open_port_finish (lane, &variables, lanes_await (), error))
    return FALSE;

  for (gsize i = 0; variables[i] != NULL; i++)
    {
      g_auto (GStrv) parts = g_strsplit (variables[i], "=", 2);

      lanes_json_set_text (object, parts[0], parts[1]);
      if (!invocation->json)
        lanes_print ("%s", variables[i]);
    }
  if (invocation->json)
    lanes_print_json (object);
  return TRUE;
}

static gboolean
are_defaults (const LanesOptions *options)
{
  g_autoptr (LanesOptions) defaults = lanes_options_new ();
  g_autoptr (GVariant) given = g_variant_ref_sink (lanes_options_to_variant (options));
  g_autoptr (GVariant) usual = g_variant_ref_sink (lanes_options_to_variant (defaults));

  return g_variant_equal (given, usual);
}

typedef struct
{
  char *lane;
  char *fleet;
  char *agent;
  char *base_url;
  guint64 max_lanes;
} McpFlags;

static void
mcp_flags_clear (McpFlags *self)
{
  g_free (self->lane);
  g_free (self->fleet);
  g_free (self->agent);
  g_free (self->base_url);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (McpFlags, mcp_flags_clear)

static gboolean
parse_mcp_flags (LanesInvocation *invocation,
                 McpFlags *flags,
                 LanesOptions *options,
                 GError **error)
{
  /* clang-format off */
  const GOptionEntry entries[] = {
    { "lane", 0, 0, G_OPTION_ARG_STRING, &flags->lane, N_ ("Use this lane instead of a new one"), N_ ("LANE") },
    { "fleet", 0, 0, G_OPTION_ARG_STRING, &flags->fleet, N_ ("Let the client run up to N lanes"), N_ ("N") },
    { "agent", 0, 0, G_OPTION_ARG_STRING, &flags->agent, N_ ("With --fleet: who does the tasks that the client starts"), N_ ("AGENT") },
    { "base-url", 0, 0, G_OPTION_ARG_STRING, &flags->base_url, N_ ("Where that agent’s model is served"), N_ ("URL") },
    G_OPTION_ENTRY_NULL,
  };
  /* clang-format on */
  const char *cause = NULL;

  if (!lanes_invocation_parse (invocation, entries, options, error))
    return FALSE;

  if (flags->fleet != NULL &&
      !g_ascii_string_to_unsigned (flags->fleet, 10, 1, MAX_FLEET, &flags->max_lanes, NULL))
    cause = _ ("--fleet takes a number of lanes from 1 to 1000.");
  else if (flags->lane != NULL && (flags->fleet != NULL || !are_defaults (options)))
    cause = _ ("A lane that exists keeps its own options, so --lane takes no others.");
  else if ((flags->agent != NULL && flags->fleet == NULL) ||
           (flags->base_url != NULL && flags->agent == NULL))
    cause = _ ("--agent goes with --fleet, and --base-url with --agent.");
  return cause == NULL || lanes_invocation_refuse (invocation, cause, error);
}

static const char *
or_empty (const char *text)
{
  return text != NULL ? text : "";
}

LANES_SUSPENDS static GIOStream *
open_mcp (LanesInvocation *invocation, const McpFlags *flags, LanesOptions *options, GError **error)
{
  LanesBusFleet *fleet = lanes_client_get_fleet (invocation->client);
  g_autoptr (GUnixFDList) fds = NULL;
  g_autoptr (GVariant) handle = NULL;
  int fd;

  if (!lanes_client_add_secrets (invocation->client, options, error))
    return NULL;
  if (flags->max_lanes > 0)
    {
      g_auto (GStrv) environment = lanes_run_plan_dup_environment ();
      g_autofree char *folder = g_get_current_dir ();
      g_autofree char *valid_folder = g_utf8_make_valid (folder, -1);

      lanes_bus_fleet_call_open_mcp_fleet (
          fleet, (guint) flags->max_lanes, lanes_options_to_variant (options),
          or_empty (flags->agent), or_empty (flags->base_url), valid_folder,
          (const char *const *) environment, NULL, invocation->cancellable, LANES_AWAIT);
      lanes_bus_fleet_call_open_mcp_fleet_finish (fleet, &handle, &fds, lanes_await (), error);
    }
  else
    {
      lanes_bus_fleet_call_open_mcp (fleet, or_empty (flags->lane),
                                     lanes_options_to_variant (options), NULL,
                                     invocation->cancellable, LANES_AWAIT);
      lanes_bus_fleet_call_open_mcp_finish (fleet, &handle, &fds, lanes_await (), error);
    }
  if (handle == NULL)
    return NULL;

  fd = g_unix_fd_list_get (fds, g_variant_get_handle (handle), error);
  return fd >= 0 ? lanes_stream_new_for_socket (fd, error) : NULL;
}

/* Standard input and output block, and are not ours to change, so each way has a thread. */
static gpointer
pass_requests (gpointer data)
{
  g_autoptr (GSocketConnection) server = data;
  g_autoptr (GInputStream) input = g_unix_input_stream_new (STDIN_FILENO, FALSE);

  g_output_stream_splice (g_io_stream_get_output_stream (G_IO_STREAM (server)), input,
                          G_OUTPUT_STREAM_SPLICE_NONE, NULL, NULL);

  /* Only our half closes: requests that were piped in are still answered. */
  g_socket_shutdown (g_socket_connection_get_socket (server), FALSE, TRUE, NULL);
  return NULL;
}

static gboolean
pass_answers (gpointer server, GError **error)
{
  g_autoptr (GOutputStream) output = g_unix_output_stream_new (STDOUT_FILENO, FALSE);

  return g_output_stream_splice (output, g_io_stream_get_input_stream (server),
                                 G_OUTPUT_STREAM_SPLICE_NONE, NULL, error) >= 0;
}

/* The stream ends in the same way whether the session is over or the daemon has died. */
LANES_SUSPENDS static gboolean
check_daemon_lives (LanesInvocation *invocation, GError **error)
{
  GDBusProxy *fleet = G_DBUS_PROXY (lanes_client_get_fleet (invocation->client));
  g_autoptr (GVariant) reply = NULL;

  g_dbus_proxy_call (fleet, "org.freedesktop.DBus.Peer.Ping", NULL, G_DBUS_CALL_FLAGS_NONE, -1,
                     NULL, LANES_AWAIT);
  reply = g_dbus_proxy_call_finish (fleet, lanes_await (), NULL);
  return reply != NULL || lanes_fail (error, LANES_ERROR_FAILED, _ ("The daemon has stopped."));
}

gboolean
lanes_command_mcp (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_new ();
  g_autoptr (LanesBusLane) lane = NULL;
  g_autoptr (GIOStream) server = NULL;
  g_auto (McpFlags) flags = { 0 };

  lanes_invocation_release_signals (invocation);
  if (!parse_mcp_flags (invocation, &flags, options, error) ||
      (flags.lane != NULL &&
       (lane = lanes_invocation_dup_lane (invocation, flags.lane, error)) == NULL) ||
      !lanes_invocation_connect (invocation, error))
    return FALSE;

  server = open_mcp (invocation, &flags, options, error);
  if (server == NULL)
    return FALSE;

  g_thread_unref (g_thread_new ("requests", pass_requests, g_object_ref (server)));
  return lanes_await_thread (pass_answers, server, error) && check_daemon_lives (invocation, error);
}
