#include "config.h"

#include "lanes-container.h"

#include "lanes-bundle.h"
#include "lanes-cgroup.h"
#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-layout.h"
#include "lanes-podman.h"
#include "lanes-process.h"
#include "lanes-stream.h"
#include "lanes-watchdog.h"

#include <glib-unix.h>
#include <glib/gi18n.h>
#include <sys/syscall.h>

#define KILL_COUNT_INTERVAL 1000
#define EXIT_STATUS_TIME_LIMIT 30000
#define KEEP_TIME_LIMIT 120000
#define EXIT_CODE_KILLED (128 + SIGKILL)

struct _LanesContainer
{
  GObject parent_instance;

  char *name;
  LanesContainerHost host;
  guint64 memory_limit;
  LanesCensus *census;
  LanesCgroup *cgroup; /* NULL unless the kernel caps the memory */

  int pidfd;
  guint exit_source;
  GCancellable *gone; /* it has ended, or we have let go of it */

  LanesLock freezing;
  gboolean frozen; /* as it was last asked to be */
  gboolean frozen_by_kernel;
};

G_DEFINE_FINAL_TYPE (LanesContainer, lanes_container, G_TYPE_OBJECT)

static guint notice_signal;

static void
lanes_container_finalize (GObject *object)
{
  LanesContainer *self = LANES_CONTAINER (object);

  g_clear_handle_id (&self->exit_source, g_source_remove);
  if (self->pidfd >= 0)
    close (self->pidfd);
  g_clear_pointer (&self->census, lanes_census_free);
  g_clear_pointer (&self->cgroup, lanes_cgroup_free);
  g_object_unref (self->gone);
  g_free (self->name);

  G_OBJECT_CLASS (lanes_container_parent_class)->finalize (object);
}

static void
lanes_container_class_init (LanesContainerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_container_finalize;

  notice_signal = g_signal_new ("notice", LANES_TYPE_CONTAINER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
lanes_container_init (LanesContainer *self)
{
  self->pidfd = -1;
  self->gone = g_cancellable_new ();
}

static gboolean
tell_podman (const char *command, const char *name, GCancellable *cancellable, GError **error)
{
  const char *const arguments[] = { command, name, NULL };
  g_autofree char *output = lanes_podman_run (arguments, cancellable, error);

  return output != NULL;
}

JsonObject *
lanes_container_inspect (const char *name, GCancellable *cancellable, GError **error)
{
  const char *const arguments[] = { "container", "inspect", name, NULL };
  g_autofree char *text = lanes_podman_run (arguments, cancellable, error);
  g_autoptr (JsonNode) root = text != NULL ? lanes_json_parse (text, -1, error) : NULL;
  JsonArray *found =
      root != NULL && JSON_NODE_HOLDS_ARRAY (root) ? json_node_get_array (root) : NULL;

  if (found != NULL && json_array_get_length (found) == 1 &&
      JSON_NODE_HOLDS_OBJECT (json_array_get_element (found, 0)))
    return json_object_ref (json_array_get_object_element (found, 0));
  if (root != NULL)
    lanes_fail (error, LANES_ERROR_FAILED, _ ("Podman did not describe the container."));
  return NULL;
}

static char *
explain_exit (JsonObject *description)
{
  JsonObject *state = lanes_json_get_object (description, "State");
  int code = (int) lanes_json_get_int (state, "ExitCode", 0);

  if (state == NULL)
    return g_strdup (_ ("The container was removed."));
  if (lanes_json_get_boolean (state, "OOMKilled", FALSE))
    return g_strdup (_ ("The container ran out of memory. Give a new lane more with --memory."));
  if (code == EXIT_CODE_KILLED)
    return g_strdup (_ ("The container was killed."));
  return g_strdup_printf (_ ("The container stopped with exit code %d."), code);
}

typedef struct
{
  LanesContainer *container;
  char *notice;
  guint interval;
} Patrol;

static gboolean
patrol_in_thread (gpointer data, GError **error)
{
  Patrol *patrol = data;
  LanesContainer *self = patrol->container;

  patrol->notice = lanes_watchdog_patrol (
      self->census, self->cgroup != NULL ? G_MAXUINT64 : self->memory_limit, &patrol->interval);
  return TRUE;
}

static void
run_watchdog (LanesContainer *self)
{
  Patrol patrol = { .container = self };

  do
    {
      lanes_await_thread (patrol_in_thread, &patrol, NULL);
      if (patrol.notice != NULL)
        g_signal_emit (self, notice_signal, 0, patrol.notice);
      g_clear_pointer (&patrol.notice, g_free);
    }
  while (lanes_sleep (patrol.interval, self->gone, NULL));
}

static void
report_kernel_kills (LanesContainer *self)
{
  guint64 reported = lanes_cgroup_count_kills (self->cgroup);

  while (lanes_sleep (KILL_COUNT_INTERVAL, self->gone, NULL))
    {
      guint64 kills = lanes_cgroup_count_kills (self->cgroup);

      if (kills > reported)
        g_signal_emit (self, notice_signal, 0,
                       _ ("The lane reached its memory cap, so its largest process was ended. Give "
                          "a new lane more with --memory."));
      reported = kills;
    }
}

static gboolean
on_exited (int fd, GIOCondition condition, gpointer data)
{
  g_autoptr (LanesContainer) self = g_object_ref (data);

  self->exit_source = 0;
  g_cancellable_cancel (self->gone);
  return G_SOURCE_REMOVE;
}

static gboolean
watch (LanesContainer *self, GPid pid, const char *container_id, GError **error)
{
  self->pidfd = (int) syscall (SYS_pidfd_open, pid, 0);
  if (self->pidfd < 0)
    return lanes_fail_errno (error, _ ("Cannot watch the container"));
  self->census = lanes_census_new (pid, error);
  if (self->census == NULL)
    return FALSE;

  self->exit_source = g_unix_fd_add (self->pidfd, G_IO_IN, on_exited, self);
  self->cgroup = lanes_cgroup_find (pid, container_id, self->memory_limit);
  if (self->cgroup != NULL)
    lanes_fiber_spawn_for (self, report_kernel_kills);
  if (self->cgroup == NULL || !self->host.caps_processes)
    lanes_fiber_spawn_for (self, run_watchdog);
  return TRUE;
}

LanesContainer *
lanes_container_attach (const char *name,
                        const LanesContainerHost *host,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (LanesContainer) self = g_object_new (LANES_TYPE_CONTAINER, NULL);
  g_autoptr (JsonObject) description = lanes_container_inspect (name, cancellable, error);
  JsonObject *state = lanes_json_get_object (description, "State");
  JsonObject *labels =
      lanes_json_get_object (lanes_json_get_object (description, "Config"), "Labels");
  GPid pid = (GPid) lanes_json_get_int (state, "Pid", 0);

  if (description == NULL)
    return NULL;
  if (pid <= 0)
    {
      g_autofree char *reason = explain_exit (description);

      g_set_error_literal (error, LANES_ERROR, LANES_ERROR_FAILED, reason);
      return NULL;
    }

  self->name = g_strdup (name);
  self->host = *host;
  self->frozen = self->frozen_by_kernel = lanes_json_get_boolean (state, "Paused", FALSE);
  if (!g_ascii_string_to_unsigned (lanes_json_get_string (labels, LANES_MEMORY_LABEL, ""), 10, 1,
                                   G_MAXUINT64, &self->memory_limit, error) ||
      !watch (self, pid, lanes_json_get_string (description, "Id", name), error))
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
lanes_container_has_ended (LanesContainer *self)
{
  return g_cancellable_is_cancelled (self->gone);
}

void
lanes_container_detach (LanesContainer *self)
{
  g_cancellable_cancel (self->gone);
}

/* The socket goes straight to lanes-guest, and no process stays between the two ends. */
static gboolean
hand_over (LanesContainer *self, int fd, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = lanes_podman_new_launcher (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GStrvBuilder) builder = lanes_podman_new_argv ();
  g_auto (GStrv) argv = NULL;
  g_autofree char *output = NULL;

  g_strv_builder_add_many (builder, "exec", "--detach", "--preserve-fds=1", self->name,
                           LANES_KIT_COMMAND ("lanes-guest"), "attach", "3", NULL);
  argv = g_strv_builder_end (builder);
  g_subprocess_launcher_take_fd (launcher, fd, 3);
  output = lanes_process_run (launcher, (const char *const *) argv, cancellable, error);
  return output != NULL;
}

/* The relay ends by itself when either the wire or the container does. */
static gboolean
start_relay (LanesContainer *self, int fd, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      lanes_podman_new_launcher (G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GStrvBuilder) builder = lanes_podman_new_argv ();
  g_autoptr (GSubprocess) relay = NULL;
  g_auto (GStrv) argv = NULL;

  g_strv_builder_add_many (builder, "exec", "--interactive", "--detach-keys=", self->name,
                           LANES_KIT_COMMAND ("lanes-guest"), "relay", NULL);
  argv = g_strv_builder_end (builder);
  g_subprocess_launcher_take_stdin_fd (launcher, fcntl (fd, F_DUPFD_CLOEXEC, 3));
  g_subprocess_launcher_take_stdout_fd (launcher, fd);
  relay = g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, error);
  return relay != NULL;
}

GIOStream *
lanes_container_open_wire (LanesContainer *self, GCancellable *cancellable, GError **error)
{
  gboolean by_relay =
      !self->host.passes_sockets || g_strcmp0 (g_getenv ("LANES_WIRE"), "stdio") == 0;
  int fd = -1;
  g_autoptr (GIOStream) wire = lanes_stream_new_pair (&fd, error);

  if (wire == NULL ||
      !(by_relay ? start_relay (self, fd, error) : hand_over (self, fd, cancellable, error)))
    return NULL;
  return g_steal_pointer (&wire);
}

static gboolean
stop_in_thread (gpointer census, GError **error)
{
  lanes_census_stop_all (census);
  return TRUE;
}

static gboolean
continue_in_thread (gpointer census, GError **error)
{
  lanes_census_continue_all (census);
  return TRUE;
}

static LANES_SUSPENDS gboolean
freeze (LanesContainer *self, gboolean frozen, GError **error)
{
  /* Podman is never interrupted here, or nobody would know which state it had left. */
  if (self->frozen_by_kernel)
    {
      self->frozen_by_kernel = frozen || !tell_podman ("unpause", self->name, NULL, error);
      return self->frozen_by_kernel == frozen;
    }
  if (frozen && self->host.freezes && tell_podman ("pause", self->name, NULL, NULL))
    {
      self->frozen_by_kernel = TRUE;
      return TRUE;
    }
  return lanes_await_thread (frozen ? stop_in_thread : continue_in_thread, self->census, error);
}

gboolean
lanes_container_set_frozen (LanesContainer *self,
                            gboolean frozen,
                            GCancellable *cancellable,
                            GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->freezing, cancellable, error);

  if (lock == NULL)
    return FALSE;
  self->frozen = frozen;
  return freeze (self, frozen, error);
}

/* What the lane prints here could have no end, so none of it is read. */
static LANES_SUSPENDS gboolean
keep_browser (LanesContainer *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = lanes_podman_new_launcher (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GCancellable) deadline = lanes_deadline_new (cancellable, KEEP_TIME_LIMIT);
  g_autoptr (GStrvBuilder) builder = lanes_podman_new_argv ();
  g_autoptr (GSubprocess) process = NULL;
  g_auto (GStrv) argv = NULL;

  g_strv_builder_add_many (builder, "exec", self->name, LANES_KIT_COMMAND ("lanes-guest"), "keep",
                           NULL);
  argv = g_strv_builder_end (builder);
  process = g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, error);
  if (process == NULL)
    return FALSE;

  g_subprocess_wait_check_async (process, deadline, LANES_AWAIT);
  if (g_subprocess_wait_check_finish (process, lanes_await (), NULL))
    return TRUE;
  lanes_process_end (process);
  return !g_cancellable_set_error_if_cancelled (cancellable, error) &&
         lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("The lane did not hand over its browser’s cookies, so it was not saved. "
                        "Try again."));
}

gboolean
lanes_container_pack (LanesContainer *self,
                      const char *folder,
                      LanesAfterPacking after,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->freezing, cancellable, error);
  gboolean packed;

  if (lock == NULL)
    return FALSE;
  packed = freeze (self, FALSE, error) && keep_browser (self, cancellable, error) &&
           freeze (self, TRUE, error) && lanes_bundle_pack (folder, self->name, cancellable, error);
  self->frozen |= packed && after == LANES_STAY_FROZEN;
  freeze (self, self->frozen, NULL);
  return packed;
}

typedef struct
{
  const LanesCensus *census;
  guint64 bytes;
} Weighing;

static gboolean
weigh_in_thread (gpointer data, GError **error)
{
  Weighing *weighing = data;
  g_autoptr (GArray) residents = lanes_census_take (weighing->census, LANES_WEIGH_EXACTLY);
  LanesLoad load = lanes_watchdog_sum (residents);

  weighing->bytes = load.held + load.cached + lanes_census_weigh_files (weighing->census);
  return TRUE;
}

guint64
lanes_container_read_memory (LanesContainer *self)
{
  Weighing weighing = { .census = self->census };

  if (self->cgroup != NULL)
    return lanes_cgroup_read_memory (self->cgroup);
  lanes_await_thread (weigh_in_thread, &weighing, NULL);
  return weighing.bytes;
}

char *
lanes_container_wait_for_exit (LanesContainer *self, GCancellable *cancellable)
{
  g_autoptr (GCancellable) either = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);
  g_autoptr (GCancellable) deadline = NULL;
  g_autoptr (JsonObject) description = NULL;
  LanesCondition never = { 0 };

  lanes_deadline_follow (either, self->gone);
  lanes_condition_wait (&never, either, NULL);
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;

  /* Podman learns the exit code a moment after the process has gone. */
  deadline = lanes_deadline_new (cancellable, EXIT_STATUS_TIME_LIMIT);
  tell_podman ("wait", self->name, deadline, NULL);
  description = lanes_container_inspect (self->name, cancellable, NULL);
  return g_cancellable_is_cancelled (cancellable) ? NULL : explain_exit (description);
}
