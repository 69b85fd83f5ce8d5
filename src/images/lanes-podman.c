#include "config.h"

#include "lanes-podman.h"

#include <glib/gi18n.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-process.h"
#include "lanes-store.h"
#include "lanes-text.h"

/* The ids that a Debian system uses end with nobody's, 65534. */
#define IDS_NEEDED 65535

/* Podman's exit status once the runtime has got as far as looking for the command. */
#define EXIT_COMMAND_NOT_FOUND 127

#define STEP_LIMIT_MS 120000

#define MAX_FILES 65536
#define MAX_PROCESSES 32768
#define USUAL_PID_MAX 32768

static const char *const runtimes[] = { "crun", "runc" };

static char *runtime;
static gboolean prepared;

char *
lanes_find_system_program (const char *name)
{
  static const char *const folders[] = { "/usr/sbin", "/sbin" };
  char *path = g_find_program_in_path (name);

  for (gsize i = 0; path == NULL && i < G_N_ELEMENTS (folders); i++)
    {
      g_autofree char *candidate = g_build_filename (folders[i], name, NULL);

      path = g_find_program_in_path (candidate);
    }
  return path;
}

GStrvBuilder *
lanes_podman_new_argv (void)
{
  g_autofree char *root = lanes_store_path (NULL);
  g_autofree char *runroot = lanes_store_runtime_path ("run");
  g_autofree char *tmpdir = lanes_store_runtime_path ("tmp");
  GStrvBuilder *argv = g_strv_builder_new ();

  g_strv_builder_add_many (argv, "podman", "--root", root, "--runroot", runroot, "--tmpdir", tmpdir,
                           "--storage-driver=overlay", "--events-backend=none", "--log-level=error",
                           "--default-mounts-file=/dev/null", NULL);
  if (runtime != NULL)
    g_strv_builder_add_many (argv, "--runtime", runtime, NULL);
  return argv;
}

GStrvBuilder *
lanes_podman_new_unshare_argv (void)
{
  GStrvBuilder *argv;

  if (geteuid () == 0)
    return g_strv_builder_new ();
  argv = lanes_podman_new_argv ();
  g_strv_builder_add (argv, "unshare");
  return argv;
}

static void
add_ulimit (GStrvBuilder *argv, const char *name, int resource, rlim_t wanted)
{
  struct rlimit limit = { .rlim_max = wanted };
  g_autofree char *option = NULL;

  getrlimit (resource, &limit);
  option = g_strdup_printf ("--ulimit=%s=%" G_GUINT64_FORMAT, name,
                            (guint64) MIN (limit.rlim_max, wanted));
  g_strv_builder_add (argv, option);
}

/* The kernel counts the processes of all lanes against this one limit. It leaves the host some ids
 * when a fork bomb outruns the watchdog, or no daemon is there to watch. */
static rlim_t
choose_process_limit (void)
{
  g_autofree char *text = NULL;
  guint64 ids = g_file_get_contents ("/proc/sys/kernel/pid_max", &text, NULL, NULL)
                    ? g_ascii_strtoull (text, NULL, 10)
                    : 0;

  return MIN ((ids ?: USUAL_PID_MAX) / 4 * 3, geteuid () == 0 ? MAX_PROCESSES : RLIM_INFINITY);
}

void
lanes_podman_add_ulimits (GStrvBuilder *argv)
{
  /* As root, podman asks for limits that it may not be allowed to raise its own to. */
  if (geteuid () == 0)
    add_ulimit (argv, "nofile", RLIMIT_NOFILE, MAX_FILES);
  add_ulimit (argv, "nproc", RLIMIT_NPROC, choose_process_limit ());
}

void
lanes_podman_add_run (GStrvBuilder *argv)
{
  g_strv_builder_add_many (argv, "run", "--pull=never", "--http-proxy=false",
                           "--image-volume=ignore", NULL);
  lanes_podman_add_ulimits (argv);
}

GSubprocessLauncher *
lanes_podman_new_launcher (GSubprocessFlags flags)
{
  static const char *const overrides[] = {
    "CONTAINER_HOST", "CONTAINER_CONNECTION", "CONTAINERS_CONF_OVERRIDE",
    "STORAGE_DRIVER", "STORAGE_OPTS",         "NOTIFY_SOCKET",
    "LISTEN_FDS",
  };
  GSubprocessLauncher *launcher = g_subprocess_launcher_new (flags);
  g_autofree char *own_folder = lanes_store_runtime_path (NULL);
  g_autofree char *folder = g_path_get_dirname (own_folder);
  g_autofree char *storage = lanes_store_runtime_path ("storage.conf");

  for (gsize i = 0; i < G_N_ELEMENTS (overrides); i++)
    g_subprocess_launcher_unsetenv (launcher, overrides[i]);
  g_subprocess_launcher_setenv (launcher, "XDG_RUNTIME_DIR", folder, TRUE);
  g_subprocess_launcher_setenv (launcher, "CONTAINERS_CONF", "/dev/null", TRUE);
  g_subprocess_launcher_setenv (launcher, "CONTAINERS_STORAGE_CONF", storage, TRUE);
  return launcher;
}

static LANES_SUSPENDS char *
run_once (GSubprocessLauncher *launcher,
          const char *const *arguments,
          GCancellable *cancellable,
          GError **error)
{
  g_autoptr (GSubprocessLauncher) plain = lanes_podman_new_launcher (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GStrvBuilder) builder = lanes_podman_new_argv ();
  g_auto (GStrv) argv = NULL;

  g_strv_builder_addv (builder, (const char **) arguments);
  argv = g_strv_builder_end (builder);
  return lanes_process_run (launcher ?: plain, (const char *const *) argv, cancellable, error);
}

/* If all of a user's processes were killed, as a logout may do, podman looks for its user namespace
 * in containers that are gone, and refuses every command until it has been reset. */
static gboolean
wants_reset (const GError *error)
{
  return error != NULL && strstr (error->message, "podman system migrate") != NULL;
}

/* A reset stops all containers, so podman is asked again in case it has just had one. */
static LANES_SUSPENDS void
reset (void)
{
  static LanesLock resetting;
  g_autoptr (LanesLock) lock G_GNUC_UNUSED = lanes_lock_acquire (&resetting, NULL, NULL);
  g_autoptr (GError) error = NULL;

  g_free (run_once (NULL, LANES_ARGV ("ps", "--quiet"), NULL, &error));
  if (wants_reset (error))
    g_free (run_once (NULL, LANES_ARGV ("system", "migrate"), NULL, NULL));
}

static LANES_SUSPENDS char *
run (GSubprocessLauncher *launcher,
     const char *const *arguments,
     GCancellable *cancellable,
     GError **error)
{
  g_autoptr (GError) refusal = NULL;
  char *output = run_once (launcher, arguments, cancellable, &refusal);

  if (wants_reset (refusal))
    {
      reset ();
      return run_once (launcher, arguments, cancellable, error);
    }
  if (output == NULL)
    g_propagate_error (error, g_steal_pointer (&refusal));
  return output;
}

char *
lanes_podman_run (const char *const *arguments, GCancellable *cancellable, GError **error)
{
  return run (NULL, arguments, cancellable, error);
}

gboolean
lanes_podman_run_step (GSubprocessLauncher *launcher, const char *const *arguments, GError **error)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, STEP_LIMIT_MS);
  g_autofree char *output = run (launcher, arguments, deadline, error);

  return output != NULL || lanes_deadline_explain (deadline, error, _ ("Podman did not answer."));
}

guint64
lanes_subordinate_ids_count (const char *table, const char *user, guint uid)
{
  g_auto (GStrv) lines = g_strsplit (table, "\n", -1);
  g_autofree char *number = g_strdup_printf ("%u", uid);
  guint64 count = 0;

  for (gsize i = 0; lines[i] != NULL; i++)
    {
      g_auto (GStrv) fields = g_strsplit (lines[i], ":", 3);

      if (g_strv_length (fields) == 3 &&
          (g_str_equal (fields[0], user) || g_str_equal (fields[0], number)))
        count += g_ascii_strtoull (fields[2], NULL, 10);
    }
  return count;
}

static gboolean
has_subordinate_ids (const char *path)
{
  g_autofree char *table = NULL;

  return g_file_get_contents (path, &table, NULL, NULL) &&
         lanes_subordinate_ids_count (table, g_get_user_name (), geteuid ()) >= IDS_NEEDED;
}

/* A directory service may hand them out in place of the two files. Podman then has the last word.
 */
static gboolean
gets_subordinate_ids_elsewhere (void)
{
  g_autofree char *services = NULL;

  return g_file_get_contents ("/etc/nsswitch.conf", &services, NULL, NULL) &&
         g_regex_match_simple ("^subid:[ \t]*+(?!files)\\w", services, G_REGEX_MULTILINE, 0);
}

static gboolean
check_program (GPtrArray *findings)
{
  g_autofree char *path = g_find_program_in_path ("podman");

  if (path == NULL)
    lanes_findings_add (findings, "podman", LANES_HEALTH_ERROR, _ ("Podman is not installed."),
                        _ ("Install the package “podman”."));
  else
    lanes_findings_add (findings, "podman", LANES_HEALTH_OK, _ ("Podman is installed."), NULL);
  return path != NULL;
}

static gboolean
check_subordinate_ids (GPtrArray *findings)
{
  g_autofree char *mapper = g_find_program_in_path ("newuidmap");
  g_autofree char *fix = NULL;

  if (geteuid () == 0)
    {
      lanes_findings_add (findings, "subuids", LANES_HEALTH_OK, _ ("Root needs no subuids."), NULL);
      return TRUE;
    }
  if ((!has_subordinate_ids ("/etc/subuid") || !has_subordinate_ids ("/etc/subgid")) &&
      !gets_subordinate_ids_elsewhere ())
    {
      fix = g_strdup_printf (_ ("Run “sudo usermod --add-subuids %1$s --add-subgids %1$s %2$s”, or "
                                "the same with another range that is free in /etc/subuid."),
                             "1000000-1065535", g_get_user_name ());
      lanes_findings_add (
          findings, "subuids", LANES_HEALTH_ERROR,
          _ ("Your account lacks the 65536 subuids and subgids that containers need."), fix);
      return FALSE;
    }
  if (mapper == NULL)
    {
      lanes_findings_add (
          findings, "subuids", LANES_HEALTH_ERROR,
          _ ("The program newuidmap, which gives containers your subuids, is not installed."),
          _ ("Install the package “uidmap” or “shadow-utils”."));
      return FALSE;
    }
  lanes_findings_add (findings, "subuids", LANES_HEALTH_OK, _ ("Your account has subuids."), NULL);
  return TRUE;
}

/* Runs a command that does not exist in an empty folder, so that no image is needed. */
static LANES_SUSPENDS gboolean
try_runtime (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = lanes_podman_new_launcher (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autoptr (GStrvBuilder) builder = lanes_podman_new_argv ();
  g_autofree char *probe = lanes_store_runtime_path ("probe");
  g_autoptr (GSubprocess) process = NULL;
  g_autofree char *complaint = NULL;
  g_autofree char *line = NULL;
  g_auto (GStrv) argv = NULL;

  g_strv_builder_add_many (builder, "--runtime", path, NULL);
  lanes_podman_add_run (builder);
  g_strv_builder_add_many (builder, "--rm", "--network=none", "--rootfs", probe, "/absent", NULL);
  argv = g_strv_builder_end (builder);
  process = g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, error);
  if (process == NULL)
    return FALSE;

  g_subprocess_communicate_utf8_async (process, NULL, cancellable, LANES_AWAIT);
  if (!g_subprocess_communicate_utf8_finish (process, lanes_await (), NULL, &complaint, error))
    return FALSE;
  if (g_subprocess_get_if_exited (process) &&
      g_subprocess_get_exit_status (process) == EXIT_COMMAND_NOT_FOUND)
    return TRUE;
  line = lanes_text_line (g_strstrip (complaint), 400);
  return lanes_fail (error, LANES_ERROR_UNAVAILABLE, "%s", line);
}

/* The answer is kept until the next boot. */
static LANES_SUSPENDS char *
choose_runtime (GCancellable *cancellable, GError **error)
{
  g_autofree char *memo = lanes_store_runtime_path ("runtime");
  g_autofree char *remembered = NULL;
  g_autoptr (GError) refusal = NULL;

  if (g_file_get_contents (memo, &remembered, NULL, NULL) &&
      g_file_test (remembered, G_FILE_TEST_IS_EXECUTABLE))
    return g_steal_pointer (&remembered);

  for (gsize i = 0; i < G_N_ELEMENTS (runtimes); i++)
    {
      g_autofree char *path = lanes_find_system_program (runtimes[i]);

      if (path == NULL)
        continue;
      g_clear_error (&refusal);
      if (try_runtime (path, cancellable, &refusal))
        return g_file_set_contents (memo, path, -1, error) ? g_steal_pointer (&path) : NULL;
    }
  lanes_fail (error, LANES_ERROR_UNAVAILABLE, "%s",
              refusal != NULL ? refusal->message : _ ("no runtime is installed"));
  return NULL;
}

static LANES_SUSPENDS void
remove_forgotten_containers (void)
{
  g_autofree char *list =
      lanes_podman_run (LANES_ARGV ("ps", "--all", "--external", "--quiet"), NULL, NULL);
  g_auto (GStrv) ids = g_strsplit (list != NULL ? g_strchomp (list) : "", "\n", -1);

  for (gsize i = 0; ids[i] != NULL; i++)
    g_free (lanes_podman_run (LANES_ARGV ("rm", "--force", ids[i]), NULL, NULL));
}

static LANES_SUSPENDS void
check_runtime (GPtrArray *findings, GCancellable *cancellable)
{
  static LanesLock choosing;
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&choosing, cancellable, &error);
  g_autofree char *summary = NULL;
  gboolean moved = FALSE;

  if (lock != NULL && lanes_store_ensure (&moved, &error) && runtime == NULL)
    runtime = choose_runtime (cancellable, &error);
  if (moved)
    remove_forgotten_containers ();

  if (error != NULL)
    {
      summary = g_strdup_printf (_ ("Podman cannot start a container (%s)."), error->message);
      lanes_findings_add (findings, "runtime", LANES_HEALTH_ERROR, summary,
                          _ ("Install the package “runc”, and check that “podman run” works."));
      return;
    }
  summary = g_strdup_printf (_ ("Containers run with %s."), runtime);
  lanes_findings_add (findings, "runtime", LANES_HEALTH_OK, summary, NULL);
}

void
lanes_podman_probe (GPtrArray *findings, GCancellable *cancellable)
{
  if (check_program (findings) && check_subordinate_ids (findings))
    check_runtime (findings, cancellable);
}

gboolean
lanes_podman_prepare (GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) findings = NULL;

  if (prepared)
    return TRUE;

  findings = lanes_findings_new ();
  lanes_podman_probe (findings, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !lanes_findings_check (findings, error))
    return FALSE;
  prepared = TRUE;
  return TRUE;
}
