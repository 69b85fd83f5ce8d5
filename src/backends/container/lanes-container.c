#include "config.h"

#include "lanes-container.h"

#include "lanes-bundle.h"
#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-layout.h"
#include "lanes-podman.h"
#include "lanes-process.h"
#include "lanes-quota.h"
#include "lanes-readiness.h"
#include "lanes-stream.h"
#include "lanes-watchdog.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/syscall.h>

#define EXIT_STATUS_TIME_LIMIT 30000
#define KEEP_TIME_LIMIT 120000
#define EXIT_CODE_KILLED (128 + SIGKILL)

struct _LanesContainer
{
  GObject parent_instance;

  char *name;
  LanesContainerHost host;
  LanesCaps caps;
  char *layer; /* the folder of its own files */
  LanesWard *ward;

  int pidfd;
  GCancellable *gone; /* it has ended, or we have let go of it */

  LanesLock freezing;
  gboolean frozen; /* as it was last asked to be */
  gboolean frozen_by_kernel;
};

G_DEFINE_FINAL_TYPE (LanesContainer, lanes_container, G_TYPE_OBJECT)

static guint breach_signal;

static void
lanes_container_finalize (GObject *object)
{
  LanesContainer *self = LANES_CONTAINER (object);

  if (self->pidfd >= 0)
    close (self->pidfd);
  g_clear_object (&self->ward);
  g_free (self->layer);
  g_object_unref (self->gone);
  g_free (self->name);

  G_OBJECT_CLASS (lanes_container_parent_class)->finalize (object);
}

static void
lanes_container_class_init (LanesContainerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_container_finalize;

  breach_signal = g_signal_new ("breach", LANES_TYPE_CONTAINER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_UINT);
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

static void
on_breach (LanesContainer *self, const char *text, LanesBreach breach)
{
  g_signal_emit (self, breach_signal, 0, text, breach);
}

static LANES_SUSPENDS void
keep_in_care (LanesContainer *self)
{
  lanes_watchdog_add (self->ward);
  if (self->caps.disk != 0)
    lanes_quota_enforce (self->ward, self->layer, self->caps.disk, self->gone);
  else
    lanes_sleep (LANES_NO_TIME_LIMIT, self->gone, NULL);
  lanes_watchdog_remove (self->ward);
}

static LANES_SUSPENDS void
wait_for_exit (LanesContainer *self)
{
  GPollFD exited = { self->pidfd, G_IO_IN };

  while (g_poll (&exited, 1, 0) != 1 && lanes_wait_for_fd (self->pidfd, G_IO_IN, self->gone, NULL))
    continue;
  g_cancellable_cancel (self->gone);
}

static gboolean
watch (LanesContainer *self, GPid pid, const char *container_id, GError **error)
{
  self->pidfd = (int) syscall (SYS_pidfd_open, pid, 0);
  if (self->pidfd < 0)
    return lanes_fail_errno (error, _ ("Cannot watch the container"));
  self->ward = lanes_ward_new (self->name, container_id, pid, &self->caps, &self->host, error);
  if (self->ward == NULL)
    return FALSE;

  g_signal_connect_object (self->ward, "breach", G_CALLBACK (on_breach), self, G_CONNECT_SWAPPED);
  lanes_fiber_spawn_for (self, wait_for_exit);
  lanes_fiber_spawn_for (self, keep_in_care);
  return TRUE;
}

LanesContainer *
lanes_container_attach (const char *name,
                        const LanesCaps *caps,
                        const LanesContainerHost *host,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (LanesContainer) self = g_object_new (LANES_TYPE_CONTAINER, NULL);
  g_autoptr (JsonObject) description = lanes_container_inspect (name, cancellable, error);
  JsonObject *state = lanes_json_get_object (description, "State");
  JsonObject *storage =
      lanes_json_get_object (lanes_json_get_object (description, "GraphDriver"), "Data");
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
  self->caps = *caps;
  self->layer = g_strdup (lanes_json_get_string (storage, "UpperDir", ""));
  if (!watch (self, pid, lanes_json_get_string (description, "Id", name), error))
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

static gboolean
expect_helpers_in_thread (gpointer ward, GError **error)
{
  lanes_ward_expect_helpers (ward);
  return TRUE;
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
  lanes_await_thread (expect_helpers_in_thread, self->ward, NULL);
  return g_steal_pointer (&wire);
}

static gboolean
lift_throttle_in_thread (gpointer ward, GError **error)
{
  lanes_ward_set_frozen (ward, TRUE);
  return TRUE;
}

static gboolean
allow_throttle_in_thread (gpointer ward, GError **error)
{
  lanes_ward_set_frozen (ward, FALSE);
  return TRUE;
}

static gboolean
stop_in_thread (gpointer ward, GError **error)
{
  lanes_census_stop_all (lanes_ward_get_census (ward));
  return TRUE;
}

static gboolean
continue_in_thread (gpointer ward, GError **error)
{
  lanes_census_continue_all (lanes_ward_get_census (ward));
  return TRUE;
}

/* Podman fails if the container is in that state already, as it is when the command of a daemon
 * that was killed has finished meanwhile. */
static LANES_SUSPENDS gboolean
set_paused (LanesContainer *self, gboolean paused, GError **error)
{
  g_autoptr (JsonObject) description = NULL;
  g_autoptr (GError) refusal = NULL;

  if (tell_podman (paused ? "pause" : "unpause", self->name, NULL, &refusal))
    return TRUE;
  description = lanes_container_inspect (self->name, NULL, NULL);
  if (lanes_json_get_boolean (lanes_json_get_object (description, "State"), "Paused", !paused) ==
      paused)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&refusal));
  return FALSE;
}

static LANES_SUSPENDS gboolean
freeze (LanesContainer *self, gboolean frozen, GError **error)
{
  lanes_await_thread (frozen ? lift_throttle_in_thread : allow_throttle_in_thread, self->ward,
                      NULL);

  /* Podman is never interrupted here, or nobody would know which state it had left. */
  if (self->frozen_by_kernel)
    {
      self->frozen_by_kernel = frozen || !set_paused (self, FALSE, error);
      return self->frozen_by_kernel == frozen;
    }
  if (frozen && self->host.freezes && set_paused (self, TRUE, NULL))
    {
      self->frozen_by_kernel = TRUE;
      return TRUE;
    }
  return lanes_await_thread (frozen ? stop_in_thread : continue_in_thread, self->ward, error);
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
  LanesWard *ward;
  guint64 bytes;
} Weighing;

static gboolean
weigh_in_thread (gpointer data, GError **error)
{
  Weighing *weighing = data;

  weighing->bytes = lanes_ward_measure (weighing->ward, lanes_watchdog_count ());
  return TRUE;
}

guint64
lanes_container_read_memory (LanesContainer *self)
{
  Weighing weighing = { self->ward };

  lanes_await_thread (weigh_in_thread, &weighing, NULL);
  return weighing.bytes;
}

guint64
lanes_container_read_disk (LanesContainer *self)
{
  return lanes_quota_measure (self->ward, self->layer);
}

static gboolean
set_caps_in_thread (gpointer data, GError **error)
{
  LanesContainer *self = data;

  lanes_ward_set_caps (self->ward, &self->caps);
  return TRUE;
}

static LANES_SUSPENDS gboolean
update_cgroup (LanesContainer *self, const LanesCaps *caps, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) arguments = NULL;
  g_autofree char *output = NULL;

  g_strv_builder_add (builder, "update");
  lanes_caps_add_memory_options (caps, builder);
  g_strv_builder_add (builder, self->name);
  arguments = g_strv_builder_end (builder);
  output = lanes_podman_run ((const char *const *) arguments, NULL, error);
  return output != NULL;
}

gboolean
lanes_container_raise_memory (LanesContainer *self, const LanesCaps *caps, GError **error)
{
  g_autoptr (LanesLock) lock G_GNUC_UNUSED = lanes_lock_acquire (&self->freezing, NULL, NULL);

  if (lanes_ward_get_cgroup (self->ward) != NULL && !update_cgroup (self, caps, error))
    return FALSE;
  self->caps = *caps;
  return lanes_await_thread (set_caps_in_thread, self, error);
}

char *
lanes_container_wait_for_exit (LanesContainer *self, GCancellable *cancellable)
{
  g_autoptr (GCancellable) either = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);
  g_autoptr (GCancellable) deadline = NULL;
  g_autoptr (JsonObject) description = NULL;

  lanes_deadline_follow (either, self->gone);
  lanes_sleep (LANES_NO_TIME_LIMIT, either, NULL);
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;

  /* Podman learns the exit code a moment after the process has gone. */
  deadline = lanes_deadline_new (cancellable, EXIT_STATUS_TIME_LIMIT);
  tell_podman ("wait", self->name, deadline, NULL);
  description = lanes_container_inspect (self->name, cancellable, NULL);
  return g_cancellable_is_cancelled (cancellable) ? NULL : explain_exit (description);
}
