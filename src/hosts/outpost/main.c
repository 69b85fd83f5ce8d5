/* lanes-host: runs a daemon's lanes on an SSH host. It comes in a parcel, and lives in ~/.cache.
 *
 *   attach TENANT           makes standard input and output a carrier for the tenant's resident
 *   serve TENANT            is that resident; it watches the lanes' caps whether or not a link is
 * up receive ID PART SIZE    takes a part of an image from standard input
 *
 * A tenant is an instance, so its lanes are apart from all others on this machine.
 */
#include "config.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <utime.h>

#include "lanes-deadline.h"
#include "lanes-errands.h"
#include "lanes-error.h"
#include "lanes-parcel.h"
#include "lanes-paths.h"
#include "lanes-sent-image.h"
#include "lanes-stream.h"

#define LOCK_FILE "host.lock"
#define LOG_FILE "host.log"
#define START_LIMIT_MS 50000
#define RETRY_MS 20
#define IDLE_SECONDS 10
#define IDLE_CHECK_MS 2000
#define PARCEL_LIFETIME_SECONDS ((time_t) 30 * 24 * 60 * 60)

typedef struct
{
  char *parcel; /* its folder, whose name is its fingerprint */
  char **words;
  GError *error;
} Invocation;

static gboolean
become_tenant (Invocation *self, GError **error)
{
  g_setenv ("LANES_INSTANCE", self->words[1], TRUE);
  return lanes_instance_check (error) && lanes_folder_ensure (LANES_FOLDER_STATE, error) &&
         lanes_folder_ensure (LANES_FOLDER_RUNTIME, error);
}

/* A resident of another parcel is not found, and so gets replaced. */
static char *
dup_socket_path (Invocation *self)
{
  g_autofree char *fingerprint = g_path_get_basename (self->parcel);

  return lanes_path (LANES_FOLDER_RUNTIME, fingerprint);
}

static void
leave_session (gpointer data)
{
  setsid ();
}

static GSubprocess *
spawn_resident (Invocation *self, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autofree char *loader = g_build_filename (self->parcel, "ld.so", NULL);
  g_autofree char *program = g_build_filename (self->parcel, LANES_PARCEL_PROGRAM, NULL);
  g_autofree char *log = lanes_path (LANES_FOLDER_STATE, LOG_FILE);

  g_unlink (log);
  g_subprocess_launcher_set_stderr_file_path (launcher, log);
  g_subprocess_launcher_set_cwd (launcher, "/");
  g_subprocess_launcher_set_child_setup (launcher, leave_session, NULL, NULL);
  return g_subprocess_launcher_spawn (launcher, error, loader, "--library-path", self->parcel,
                                      program, "serve", self->words[1], NULL);
}

static LANES_SUSPENDS gboolean
attach (Invocation *self, GError **error)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, START_LIMIT_MS);
  g_autoptr (GSubprocess) resident = NULL;
  g_autoptr (GIOStream) connection = NULL;
  g_autofree char *path = NULL;

  if (!become_tenant (self, error))
    return FALSE;

  g_utime (self->parcel, NULL);
  path = dup_socket_path (self);
  while ((connection = lanes_stream_connect (path, NULL, NULL)) == NULL)
    {
      if (resident == NULL && (resident = spawn_resident (self, error)) == NULL)
        return FALSE;
      if (g_subprocess_get_identifier (resident) == NULL || !lanes_sleep (RETRY_MS, deadline, NULL))
        {
          g_autofree char *log = lanes_path (LANES_FOLDER_STATE, LOG_FILE);

          return lanes_fail (error, LANES_ERROR_FAILED, _ ("It did not start; see %s."), log);
        }
    }

  lanes_anchor_relay (connection);
  return TRUE;
}

/* Ends the tenant's last resident, if it is still there. The lock lasts until this process exits.
 */
static LANES_SUSPENDS gboolean
take_over (GError **error)
{
  g_autofree char *path = lanes_path (LANES_FOLDER_STATE, LOCK_FILE);
  int fd = open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

  while (fd < 0 || fcntl (fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK }) != 0)
    {
      struct flock holder = { .l_type = F_WRLCK };

      if (fd < 0 || (errno != EAGAIN && errno != EACCES) || fcntl (fd, F_GETLK, &holder) != 0)
        return lanes_fail_errno (error, _ ("Could not lock %s"), path);
      if (holder.l_type != F_UNLCK && holder.l_pid > 0)
        kill (holder.l_pid, SIGTERM);
      lanes_sleep (RETRY_MS, NULL, NULL);
    }
  return TRUE;
}

static gboolean
remove_unused_parcels (gpointer parcel, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (parcel);
  g_autoptr (GDir) folder = g_dir_open (parent, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *path = g_build_filename (parent, name, NULL);
      GStatBuf status;

      if (g_lstat (path, &status) == 0 && time (NULL) - status.st_mtime > PARCEL_LIFETIME_SECONDS)
        lanes_remove_tree (path, NULL);
    }
  return TRUE;
}

static LANES_SUSPENDS gboolean
serve (Invocation *self, GError **error)
{
  g_autoptr (LanesAnchor) anchor = NULL;
  g_autofree char *path = NULL;

  if (!become_tenant (self, error) || !take_over (error))
    return FALSE;

  lanes_errands_begin ();
  path = dup_socket_path (self);
  if ((anchor = lanes_anchor_new (path, lanes_errands, error)) == NULL)
    return FALSE;

  lanes_await_thread (remove_unused_parcels, self->parcel, NULL);
  while (lanes_anchor_get_time_alone (anchor) < IDLE_SECONDS || lanes_errands_have_lanes ())
    lanes_sleep (IDLE_CHECK_MS, NULL, NULL);

  g_unlink (path);
  return TRUE;
}

static LANES_SUSPENDS gboolean
receive (Invocation *self, GError **error)
{
  guint64 size;

  return g_ascii_string_to_unsigned (self->words[3], 10, 0, G_MAXINT64, &size, error) &&
         lanes_sent_image_receive (self->words[1], self->words[2], size, error);
}

static const struct
{
  const char *name;
  guint n_words;
  gboolean (*run) (Invocation *self, GError **error);
} commands[] = {
  { "attach", 2, attach },
  { "serve", 2, serve },
  { "receive", 4, receive },
};

static LANES_SUSPENDS void
run (gpointer data)
{
  Invocation *self = data;
  gsize i = 0;

  while (i < G_N_ELEMENTS (commands) && (g_strv_length (self->words) != commands[i].n_words ||
                                         !g_str_equal (self->words[0], commands[i].name)))
    i++;

  /* Anywhere else, the folders beside its own are not old parcels. */
  if (i == G_N_ELEMENTS (commands) ||
      !g_regex_match_simple ("/lanes/host/[0-9a-f]+$", self->parcel, G_REGEX_RAW, 0))
    lanes_fail (&self->error, LANES_ERROR_INVALID, _ ("Only Lanes runs this program."));
  else
    commands[i].run (self, &self->error);
}

int
main (int argc, char **argv)
{
  g_autofree char *parcel = g_path_get_dirname (argv[0]);
  Invocation self = { parcel, argv + 1 };

  /* This machine's GIO modules were built for its own GLib. */
  g_setenv ("GIO_MODULE_DIR", "/nonexistent", TRUE);
  g_setenv ("GIO_USE_VFS", "local", TRUE);
  (void) signal (SIGPIPE, SIG_IGN);
  lanes_init_locale ();
  lanes_programs_move (parcel);

  lanes_fiber_main (run, &self);
  if (self.error == NULL)
    return EXIT_SUCCESS;
  g_printerr ("%s\n", self.error->message);
  return (int) lanes_error_classify (self.error);
}
