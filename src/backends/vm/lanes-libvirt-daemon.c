#include "config.h"

#include "lanes-libvirt-daemon.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-paths.h"
#include "lanes-podman.h"
#include "lanes-process.h"
#include "lanes-stream.h"

#include <glib/gi18n.h>

#define START_TIME_LIMIT 120000
#define RIVAL_TIME_LIMIT 5000
#define RETRY_INTERVAL 100

static const struct
{
  const char *program;
  const char *socket;
} daemons[] = {
  { "virtqemud", "virtqemud-sock" },
  { "libvirtd", "libvirt-sock" },
};

/* The daemon outlives us and starts QEMU, so it gets no other variable: some hold keys. */
static const char *const passed_variables[] = {
  "HOME", "USER", "LOGNAME", "PATH", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"
};

char *
lanes_libvirt_daemon_find (void)
{
  char *path = NULL;

  for (gsize i = 0; path == NULL && i < G_N_ELEMENTS (daemons); i++)
    path = lanes_find_system_program (daemons[i].program);
  return path;
}

static char *
dup_runtime_folder (void)
{
  const char *folder = g_getenv ("XDG_RUNTIME_DIR");

  return folder != NULL && access (folder, W_OK) == 0 && geteuid () != 0
             ? g_strdup (folder)
             : lanes_path (LANES_FOLDER_SHARED_RUNTIME, NULL);
}

static char *
find_listener (const char *runtime)
{
  for (gsize i = 0; i < G_N_ELEMENTS (daemons); i++)
    {
      g_autofree char *path = g_build_filename (runtime, "libvirt", daemons[i].socket, NULL);
      g_autofree char *escaped = g_uri_escape_string (path, "/", FALSE);
      g_autoptr (GIOStream) connection = lanes_stream_connect (path, NULL, NULL);

      if (connection != NULL)
        return g_strconcat ("qemu+unix:///session?socket=", escaped, NULL);
    }
  return NULL;
}

static gboolean
start_daemon (const char *runtime, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, START_TIME_LIMIT);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *program = lanes_libvirt_daemon_find ();
  g_autofree char *output = NULL;
  g_auto (GStrv) argv = NULL;

  g_subprocess_launcher_set_environ (launcher, (char *[]){ NULL });
  g_subprocess_launcher_setenv (launcher, "XDG_RUNTIME_DIR", runtime, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (passed_variables); i++)
    if (g_getenv (passed_variables[i]) != NULL)
      g_subprocess_launcher_setenv (launcher, passed_variables[i], g_getenv (passed_variables[i]),
                                    TRUE);

  /* A daemon that finds itself to be root serves the whole system. In a user namespace it is
   * nobody, has no capabilities, and serves a session. */
  if (geteuid () == 0)
    g_strv_builder_add_many (builder, "unshare", "--map-user=65534", "--map-group=65534", NULL);
  g_strv_builder_add_many (builder, program != NULL ? program : "libvirtd", "--daemon",
                           "--timeout=120", NULL);
  argv = g_strv_builder_end (builder);

  output = lanes_process_run (launcher, (const char *const *) argv, deadline, error);
  return output != NULL ||
         lanes_deadline_explain (deadline, error, _ ("The libvirt daemon did not start in time."));
}

char *
lanes_libvirt_daemon_ensure (GError **error)
{
  g_autofree char *runtime = dup_runtime_folder ();
  g_autoptr (GCancellable) deadline = NULL;
  g_autoptr (GError) refusal = NULL;
  char *uri = find_listener (runtime);

  if (uri != NULL || !lanes_folder_ensure (LANES_FOLDER_SHARED_RUNTIME, error))
    return uri;

  /* Ours refuses to start if another program has just started one, which will do as well. */
  start_daemon (runtime, &refusal);
  deadline = lanes_deadline_new (NULL, RIVAL_TIME_LIMIT);
  do
    uri = find_listener (runtime);
  while (uri == NULL && lanes_sleep (RETRY_INTERVAL, deadline, NULL));

  if (uri == NULL)
    lanes_fail (
        error, LANES_ERROR_UNAVAILABLE,
        _ ("Libvirt cannot be reached (%s). Check that “virsh -c qemu:///session list” works."),
        refusal != NULL ? refusal->message : _ ("its daemon does not listen"));
  return uri;
}
