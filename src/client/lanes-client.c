#include "config.h"

#include "lanes-client.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib-unix.h>
#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-paths.h"
#include "lanes-stream.h"
#include "lanes-text.h"

#define MANAGER_PATH "/io/github/agentlanes/Lanes"
#define ROOT_PATH MANAGER_PATH "/Fleet"
#define READY_FD 3
#define CONNECT_TIME_LIMIT_MS 120000
#define MAX_STARTS 5
#define MAX_MESSAGE_BYTES 4096
#define MAX_NAME_CHARS 60

struct _LanesClient
{
  GObject parent_instance;

  GDBusConnection *connection;
  GDBusObjectManager *objects;
  LanesBusObject *root;
  GListStore *lanes;
  GListStore *approvals;
  GListStore *runs;
};

G_DEFINE_FINAL_TYPE (LanesClient, lanes_client, G_TYPE_OBJECT)

static guint closed_signal;

static void
lanes_client_finalize (GObject *object)
{
  LanesClient *self = LANES_CLIENT (object);

  /* Proxies may outlive us, and the daemon takes the closing as the end of our leases. */
  if (self->connection != NULL)
    g_dbus_connection_close (self->connection, NULL, NULL, NULL);

  g_clear_object (&self->lanes);
  g_clear_object (&self->approvals);
  g_clear_object (&self->runs);
  g_clear_object (&self->root);
  g_clear_object (&self->objects);
  g_clear_object (&self->connection);

  G_OBJECT_CLASS (lanes_client_parent_class)->finalize (object);
}

static void
lanes_client_class_init (LanesClientClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_client_finalize;

  closed_signal = g_signal_new ("closed", LANES_TYPE_CLIENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);

  /* Registers the domain, so that the daemon's errors arrive with their codes. */
  lanes_error_quark ();
}

static void
lanes_client_init (LanesClient *self)
{
  self->lanes = g_list_store_new (LANES_BUS_TYPE_LANE);
  self->approvals = g_list_store_new (LANES_BUS_TYPE_APPROVAL);
  self->runs = g_list_store_new (LANES_BUS_TYPE_RUN);
}

static int
compare_lanes (gconstpointer a, gconstpointer b, gpointer data)
{
  guint64 first = lanes_bus_lane_get_serial ((LanesBusLane *) a);
  guint64 second = lanes_bus_lane_get_serial ((LanesBusLane *) b);

  return (first > second) - (first < second);
}

static int
compare_approvals (gconstpointer a, gconstpointer b, gpointer data)
{
  gint64 first = lanes_bus_approval_get_created ((LanesBusApproval *) a);
  gint64 second = lanes_bus_approval_get_created ((LanesBusApproval *) b);

  return (first > second) - (first < second);
}

static int
compare_runs (gconstpointer a, gconstpointer b, gpointer data)
{
  gint64 first = lanes_bus_run_get_created ((LanesBusRun *) a);
  gint64 second = lanes_bus_run_get_created ((LanesBusRun *) b);

  return (first > second) - (first < second);
}

static void
remove_from (GListStore *store, GDBusInterface *interface)
{
  guint position;

  if (g_list_store_find (store, interface, &position))
    g_list_store_remove (store, position);
}

static void
on_interface_removed (LanesClient *self, GDBusInterface *interface)
{
  if (LANES_BUS_IS_LANE (interface))
    remove_from (self->lanes, interface);
  else if (LANES_BUS_IS_APPROVAL (interface))
    remove_from (self->approvals, interface);
  else if (LANES_BUS_IS_RUN (interface))
    remove_from (self->runs, interface);
}

static void
on_interface_added (LanesClient *self, GDBusInterface *interface)
{
  g_dbus_proxy_set_default_timeout (G_DBUS_PROXY (interface), G_MAXINT);

  if (LANES_BUS_IS_LANE (interface))
    g_list_store_insert_sorted (self->lanes, interface, compare_lanes, NULL);
  else if (LANES_BUS_IS_APPROVAL (interface))
    g_list_store_insert_sorted (self->approvals, interface, compare_approvals, NULL);
  else if (LANES_BUS_IS_RUN (interface))
    g_list_store_insert_sorted (self->runs, interface, compare_runs, NULL);
}

static void
on_object_added (LanesClient *self, GDBusObject *object)
{
  g_autolist (GObject) interfaces = g_dbus_object_get_interfaces (object);

  /* The object's own signals, unlike the manager's, also tell of a proxy that was replaced. */
  g_signal_connect_object (object, "interface-added", G_CALLBACK (on_interface_added), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (object, "interface-removed", G_CALLBACK (on_interface_removed), self,
                           G_CONNECT_SWAPPED);

  for (GList *link = interfaces; link != NULL; link = link->next)
    on_interface_added (self, link->data);
}

static void
on_object_removed (LanesClient *self, GDBusObject *object)
{
  g_autolist (GObject) interfaces = g_dbus_object_get_interfaces (object);

  g_signal_handlers_disconnect_by_data (object, self);

  for (GList *link = interfaces; link != NULL; link = link->next)
    on_interface_removed (self, link->data);
}

static void
on_closed (LanesClient *self)
{
  g_list_store_remove_all (self->runs);
  g_list_store_remove_all (self->approvals);
  g_list_store_remove_all (self->lanes);
  g_signal_emit (self, closed_signal, 0);
}

static gboolean
load_objects (LanesClient *self, GCancellable *cancellable, GError **error)
{
  g_autolist (GObject) objects = NULL;

  /* One round trip to a daemon that has just answered. The asynchronous form builds its proxies on
   * a thread while this one dispatches their signals, and loses the changes made meanwhile. */
  self->objects = lanes_bus_object_manager_client_new_sync (
      self->connection, G_DBUS_OBJECT_MANAGER_CLIENT_FLAGS_DO_NOT_AUTO_START, NULL, MANAGER_PATH,
      cancellable, error);
  if (self->objects == NULL)
    return FALSE;

  self->root = (LanesBusObject *) g_dbus_object_manager_get_object (self->objects, ROOT_PATH);
  if (self->root == NULL || lanes_bus_object_peek_fleet (self->root) == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CLOSED, _ ("The daemon is closing"));
      return FALSE;
    }

  objects = g_dbus_object_manager_get_objects (self->objects);
  for (GList *link = objects; link != NULL; link = link->next)
    on_object_added (self, link->data);

  g_signal_connect_object (self->objects, "object-added", G_CALLBACK (on_object_added), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->objects, "object-removed", G_CALLBACK (on_object_removed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->connection, "closed", G_CALLBACK (on_closed), self,
                           G_CONNECT_SWAPPED);
  return TRUE;
}

/* The link may outlive its socket, whose path another user could then take. */
static gboolean
check_peer (GSocketConnection *stream, GError **error)
{
  g_autoptr (GCredentials) peer =
      g_socket_get_credentials (g_socket_connection_get_socket (stream), error);

  if (peer == NULL)
    return FALSE;
  if (g_credentials_get_unix_user (peer, NULL) != geteuid ())
    return lanes_fail (
        error, LANES_ERROR_DENIED,
        _ ("The daemon’s socket belongs to another user. Run Lanes with your own home folder."));
  return TRUE;
}

LANES_SUSPENDS static LanesClient *
open_door (GCancellable *cancellable, GError **error)
{
  g_autofree char *link = lanes_path (LANES_FOLDER_STATE, "owner");
  g_autofree char *path = g_file_read_link (link, error);
  g_autoptr (GSocketClient) dialer = g_socket_client_new ();
  g_autoptr (LanesClient) self = g_object_new (LANES_TYPE_CLIENT, NULL);
  g_autoptr (GSocketAddress) address = NULL;
  g_autoptr (GSocketConnection) stream = NULL;

  if (path == NULL)
    return NULL;

  address = g_unix_socket_address_new (path);
  g_socket_client_set_enable_proxy (dialer, FALSE);
  g_socket_client_connect_async (dialer, G_SOCKET_CONNECTABLE (address), cancellable, LANES_AWAIT);
  stream = g_socket_client_connect_finish (dialer, lanes_await (), error);
  if (stream == NULL || !check_peer (stream, error))
    return NULL;

  g_dbus_connection_new (G_IO_STREAM (stream), NULL, G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT,
                         NULL, cancellable, LANES_AWAIT);
  self->connection = g_dbus_connection_new_finish (lanes_await (), error);
  if (self->connection == NULL || !load_objects (self, cancellable, error))
    return NULL;

  return g_steal_pointer (&self);
}

static GInputStream *
spawn_daemon (GError **error)
{
  g_autofree char *program = lanes_program_path (LANES_PROGRAM_DAEMON);
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GSubprocess) process = NULL;
  g_autoptr (GInputStream) ready = NULL;
  g_autoptr (GError) cause = NULL;
  int fds[2];

  if (!g_unix_open_pipe (fds, FD_CLOEXEC, error))
    return NULL;

  ready = g_unix_input_stream_new (fds[0], TRUE);
  g_subprocess_launcher_take_fd (launcher, fds[1], READY_FD);
  g_subprocess_launcher_set_cwd (launcher, "/");
  process = g_subprocess_launcher_spawn (launcher, &cause, program, "--ready-fd",
                                         G_STRINGIFY (READY_FD), NULL);
  g_subprocess_launcher_close (launcher);
  if (process == NULL)
    {
      lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("%s. Build or install Lanes again."),
                  cause->message);
      return NULL;
    }

  return g_buffered_input_stream_new (ready);
}

/* The daemon closes the pipe once some daemon's door is open, or first writes why none can be. */
LANES_SUSPENDS static gboolean
start_daemon (GCancellable *cancellable, GError **error)
{
  g_autoptr (GInputStream) ready = spawn_daemon (error);
  g_autoptr (GString) complaint = NULL;
  g_autoptr (GError) cause = NULL;

  if (ready == NULL)
    return FALSE;

  complaint = lanes_stream_read_line (G_BUFFERED_INPUT_STREAM (ready), MAX_MESSAGE_BYTES,
                                      cancellable, &cause);
  if (cause != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }
  if (complaint != NULL)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE, "%s", complaint->str);
  return TRUE;
}

/* A daemon that is gone or going fails a connection in many ways, and all mean the same. */
static gboolean
means_no_daemon (const GError *error)
{
  return error->domain != LANES_ERROR && !lanes_error_is_cancelled (error) &&
         !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
}

LANES_SUSPENDS static LanesClient *
connect_or_start (LanesConnectMode mode, GCancellable *cancellable, GError **error)
{
  for (guint starts = 0;; starts++)
    {
      g_autoptr (GError) cause = NULL;
      LanesClient *self = open_door (cancellable, &cause);

      if (self != NULL)
        return self;

      if (!means_no_daemon (cause))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return NULL;
        }
      if (mode == LANES_CONNECT_IF_RUNNING)
        {
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                               _ ("Lanes is not running."));
          return NULL;
        }
      if (starts == MAX_STARTS)
        {
          g_autofree char *folder = lanes_path (LANES_FOLDER_STATE, NULL);

          lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                      _ ("Could not reach the daemon: %s. Its log is in %s."), cause->message,
                      folder);
          return NULL;
        }
      if (!lanes_sleep ((gint64) starts * starts * 100, cancellable, error) ||
          !start_daemon (cancellable, error))
        return NULL;
    }
}

LanesClient *
lanes_client_connect (LanesConnectMode mode, GCancellable *cancellable, GError **error)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (cancellable, CONNECT_TIME_LIMIT_MS);
  LanesClient *self;

  if (!lanes_instance_check (error))
    return NULL;

  self = connect_or_start (mode, deadline, error);
  if (self == NULL)
    lanes_deadline_explain (
        deadline, error, _ ("The daemon does not answer. End the lanesd process and try again."));
  return self;
}

LanesBusFleet *
lanes_client_get_fleet (LanesClient *self)
{
  return lanes_bus_object_peek_fleet (self->root);
}

LanesBusObject *
lanes_client_get_root (LanesClient *self)
{
  return self->root;
}

gpointer
lanes_client_check_interface (gpointer proxy, GError **error)
{
  if (proxy == NULL)
    lanes_fail (
        error, LANES_ERROR_UNAVAILABLE,
        _ ("An older Lanes is still running. Run “lanes shutdown” once its lanes are done."));
  return proxy;
}

GListModel *
lanes_client_get_lanes (LanesClient *self)
{
  return G_LIST_MODEL (self->lanes);
}

GListModel *
lanes_client_get_approvals (LanesClient *self)
{
  return G_LIST_MODEL (self->approvals);
}

GListModel *
lanes_client_get_runs (LanesClient *self)
{
  return G_LIST_MODEL (self->runs);
}

static guint
count_items (GListStore *store)
{
  return g_list_model_get_n_items (G_LIST_MODEL (store));
}

LanesBusLane *
lanes_client_find_lane (LanesClient *self, const char *name, GError **error)
{
  guint count = self != NULL ? count_items (self->lanes) : 0;
  g_autofree const char **names = g_new0 (const char *, count + 1);
  g_autofree char *shown = NULL;
  g_autofree char *near = NULL;

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (LanesBusLane) lane = g_list_model_get_item (G_LIST_MODEL (self->lanes), i);

      names[i] = lanes_bus_lane_get_name (lane);
      if (g_strcmp0 (names[i], name) == 0)
        return lane;
    }

  shown = lanes_text_line (name, MAX_NAME_CHARS);
  near = lanes_text_suggest (name, names);
  if (near != NULL)
    lanes_fail (error, LANES_ERROR_INVALID, _ ("There is no lane named “%s”. Did you mean %s?"),
                shown, near);
  else
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("There is no lane named “%s”. “lanes list” shows those there are."), shown);
  return NULL;
}

LanesBusApproval *
lanes_client_find_approval (LanesClient *self, const char *id, GError **error)
{
  guint count = self != NULL ? count_items (self->approvals) : 0;
  g_autofree char *shown = NULL;

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (LanesBusApproval) approval =
          g_list_model_get_item (G_LIST_MODEL (self->approvals), i);

      if (g_strcmp0 (lanes_bus_approval_get_id (approval), id) == 0)
        return approval;
    }

  shown = lanes_text_line (id, MAX_NAME_CHARS);
  lanes_fail (
      error, LANES_ERROR_INVALID,
      _ ("No question with the id “%s” is waiting. “lanes approvals” shows those that are."),
      shown);
  return NULL;
}

gboolean
lanes_client_add_secrets (LanesClient *self, LanesOptions *options, GError **error)
{
  g_autoptr (LanesBusPolicies) policies =
      lanes_bus_object_get_policies (lanes_client_get_root (self));
  g_auto (GStrv) names = NULL;

  if (options->policy == NULL && options->from == NULL)
    return TRUE;
  lanes_bus_policies_call_list_secrets (policies, lanes_options_to_variant (options), NULL,
                                        LANES_AWAIT);
  if (!lanes_bus_policies_call_list_secrets_finish (policies, &names, lanes_await (), error))
    return FALSE;

  for (char **name = names; *name != NULL; name++)
    {
      const char *value = g_getenv (*name);

      if (value == NULL || *value == '\0')
        continue;
      if (!g_utf8_validate (value, -1, NULL))
        return lanes_fail (error, LANES_ERROR_INVALID, _ ("The secret %s must be text in UTF-8."),
                           *name);
      options->secrets = g_environ_setenv (options->secrets, *name, value, TRUE);
    }
  return TRUE;
}
