#include "config.h"

#include "lanes-invocation.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

#include "lanes-paths.h"
#include "lanes-text.h"

#define MAX_ARGUMENT_CHARS 60

static const int interruptions[] = { SIGINT, SIGTERM, SIGHUP };

void
lanes_invocation_release_signals (LanesInvocation *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (self->signal_sources); i++)
    g_clear_handle_id (&self->signal_sources[i], g_source_remove);
}

/* The first signal lets the command undo its work. A second one ends the process. */
static gboolean
on_signal (gpointer data)
{
  LanesInvocation *self = data;

  for (gsize i = 0; i < G_N_ELEMENTS (interruptions); i++)
    if (self->signal_sources[i] == g_source_get_id (g_main_current_source ()))
      self->signal_number = interruptions[i];

  lanes_invocation_release_signals (self);
  g_cancellable_cancel (self->cancellable);
  return G_SOURCE_REMOVE;
}

static void
catch_signals (LanesInvocation *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (interruptions); i++)
    {
      struct sigaction action;

      /* Whoever started us under nohup wants the hang-up ignored. */
      if (interruptions[i] == SIGHUP && sigaction (SIGHUP, NULL, &action) == 0 &&
          action.sa_handler == SIG_IGN)
        continue;
      self->signal_sources[i] = g_unix_signal_add (interruptions[i], on_signal, self);
    }
}

LanesInvocation *
lanes_invocation_new (const LanesCommand *command, const char *const *args)
{
  LanesInvocation *self = g_new0 (LanesInvocation, 1);

  self->command = command;
  self->args = g_strdupv ((GStrv) args);
  self->cancellable = g_cancellable_new ();
  self->watched = g_ptr_array_new_with_free_func (g_object_unref);
  catch_signals (self);
  return self;
}

void
lanes_invocation_free (LanesInvocation *self)
{
  lanes_invocation_release_signals (self);
  for (guint i = 0; i < self->watched->len; i++)
    g_signal_handlers_disconnect_by_data (self->watched->pdata[i], self);

  g_ptr_array_unref (self->watched);
  g_clear_object (&self->client);
  g_object_unref (self->cancellable);
  g_strfreev (self->args);
  g_free (self);
}

gboolean
lanes_invocation_refuse (LanesInvocation *self, const char *cause, GError **error)
{
  const char *stop = g_str_has_suffix (cause, ".") || g_str_has_suffix (cause, "?") ? "" : ".";

  return lanes_fail (error, LANES_ERROR_INVALID, _ ("%s%s See “lanes %s --help”."), cause, stop,
                     self->command->name);
}

static gboolean
check_argument_count (LanesInvocation *self, GError **error)
{
  const LanesCommand *command = self->command;
  g_autofree char *cause = NULL;

  if (self->n_args < command->min_args)
    cause = g_strdup_printf (_ ("An argument is missing from “lanes %s %s”."), command->name,
                             command->usage);
  else if (self->n_args > command->max_args)
    {
      g_autofree char *extra = lanes_text_line (self->args[command->max_args], MAX_ARGUMENT_CHARS);

      cause = g_strdup_printf (_ ("“%s” is one argument too many."), extra);
    }

  return cause == NULL || lanes_invocation_refuse (self, cause, error);
}

gboolean
lanes_invocation_parse (LanesInvocation *self,
                        const GOptionEntry *entries,
                        LanesOptions *options,
                        GError **error)
{
  g_autofree char *program = g_strconcat ("lanes ", self->command->name, NULL);
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GError) cause = NULL;
  g_auto (GStrv) argv = NULL;
  const GOptionEntry json_entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &self->json, N_ ("Print one JSON object a line") },
    G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry rest_entries[] = {
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->args, NULL,
      self->command->usage },
    G_OPTION_ENTRY_NULL,
  };

  g_strv_builder_add (builder, program);
  g_strv_builder_addv (builder, (const char **) self->args);
  argv = g_strv_builder_end (builder);
  g_clear_pointer (&self->args, g_strfreev);

  g_set_prgname (program);
  g_option_context_set_summary (context, _ (self->command->summary));
  /* As the main group, the lane options are part of the plain --help. */
  if (options != NULL)
    g_option_context_set_main_group (context, lanes_options_create_group (options));
  if (entries != NULL)
    g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (self->command->has_json)
    g_option_context_add_main_entries (context, json_entries, GETTEXT_PACKAGE);
  g_option_context_add_main_entries (context, rest_entries, NULL);

  if (!g_option_context_parse_strv (context, &argv, &cause))
    return lanes_invocation_refuse (self, cause->message, error);

  if (self->args == NULL)
    self->args = g_new0 (char *, 1);
  self->n_args = g_strv_length (self->args);
  return check_argument_count (self, error);
}

static void
on_news (LanesInvocation *self)
{
  self->has_news = TRUE;
  lanes_condition_broadcast (&self->changed);
}

static void
on_closed (LanesInvocation *self)
{
  self->disconnected = TRUE;
}

void
lanes_invocation_watch (LanesInvocation *self, gpointer object, const char *signal)
{
  g_signal_connect_swapped (object, signal, G_CALLBACK (on_news), self);
  g_ptr_array_add (self->watched, g_object_ref (object));
}

gboolean
lanes_invocation_wait (LanesInvocation *self, GError **error)
{
  while (!self->has_news && !self->disconnected)
    if (!lanes_condition_wait (&self->changed, self->cancellable, error))
      return FALSE;

  self->has_news = FALSE;
  if (self->disconnected)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("The daemon has stopped."));
  return !g_cancellable_set_error_if_cancelled (self->cancellable, error);
}

LANES_SUSPENDS static gboolean
connect_in_mode (LanesInvocation *self, LanesConnectMode mode, GError **error)
{
  if (self->client != NULL)
    return TRUE;

  self->client = lanes_client_connect (mode, self->cancellable, error);
  if (self->client == NULL)
    return FALSE;

  g_signal_connect_swapped (self->client, "closed", G_CALLBACK (on_closed), self);
  lanes_invocation_watch (self, self->client, "closed");
  lanes_invocation_watch (self, lanes_client_get_lanes (self->client), "items-changed");
  lanes_invocation_watch (self, lanes_client_get_approvals (self->client), "items-changed");
  return TRUE;
}

gboolean
lanes_invocation_connect (LanesInvocation *self, GError **error)
{
  return connect_in_mode (self, LANES_CONNECT_START, error);
}

gboolean
lanes_invocation_connect_if_running (LanesInvocation *self, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autofree char *link = NULL;

  if (connect_in_mode (self, LANES_CONNECT_IF_RUNNING, &cause))
    return TRUE;
  if (!g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  /* A daemon that left its link behind has left lanes too, or was killed. */
  link = lanes_path (LANES_FOLDER_STATE, "owner");
  return !g_file_test (link, G_FILE_TEST_IS_SYMLINK) || lanes_invocation_connect (self, error);
}

LanesBusLane *
lanes_invocation_dup_lane (LanesInvocation *self, const char *name, GError **error)
{
  LanesBusLane *lane;

  if (!lanes_invocation_connect_if_running (self, error))
    return NULL;

  lane = lanes_client_find_lane (self->client, name, error);
  return lane != NULL ? g_object_ref (lane) : NULL;
}

gpointer
lanes_invocation_dup_interface (LanesInvocation *self, const char *interface, GError **error)
{
  g_autoptr (LanesBusLane) lane = lanes_invocation_dup_lane (self, self->args[0], error);
  g_autofree char *name = g_strconcat (APP_ID ".", interface, NULL);
  GDBusObject *object;

  if (lane == NULL)
    return NULL;
  object = g_dbus_interface_get_object (G_DBUS_INTERFACE (lane));
  return lanes_client_check_interface (
      object != NULL ? g_dbus_object_get_interface (object, name) : NULL, error);
}

LanesBusApproval *
lanes_invocation_dup_approval (LanesInvocation *self, const char *id, GError **error)
{
  LanesBusApproval *approval;

  if (!lanes_invocation_connect_if_running (self, error))
    return NULL;

  approval = lanes_client_find_approval (self->client, id, error);
  return approval != NULL ? g_object_ref (approval) : NULL;
}
