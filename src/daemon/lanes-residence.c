#include "config.h"

#include "lanes-residence.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lanes-error.h"
#include "lanes-paths.h"

#define LINK_NAME "owner"
#define RETRY_MICROSECONDS 20000
#define PATIENCE_SECONDS 120
#define HELPERS_PATIENCE_SECONDS 30
#define MAX_LOG_BYTES ((off_t) 4 * 1024 * 1024)

static gboolean
door_is_open (void)
{
  g_autofree char *link = lanes_path (LANES_FOLDER_STATE, LINK_NAME);
  g_autofree char *path = g_file_read_link (link, NULL);
  g_autoptr (GSocketAddress) address = path != NULL ? g_unix_socket_address_new (path) : NULL;
  g_autoptr (GSocket) socket =
      g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_DEFAULT, NULL);

  return address != NULL && socket != NULL && g_socket_connect (socket, address, NULL, NULL);
}

/* A zombie does nothing more. */
static gboolean
works_in_session (const char *name, pid_t session)
{
  pid_t pid = (pid_t) g_ascii_strtoll (name, NULL, 10);
  g_autofree char *path = g_strdup_printf ("/proc/%d/cwd", pid);

  return pid > 0 && getsid (pid) == session && (access (path, F_OK) == 0 || errno != ENOENT);
}

static gboolean
session_is_at_work (pid_t session)
{
  g_autoptr (GDir) processes = g_dir_open ("/proc", 0, NULL);
  const char *name;

  while (processes != NULL && (name = g_dir_read_name (processes)) != NULL)
    if (works_in_session (name, session))
      return TRUE;
  return FALSE;
}

/* A podman that a killed daemon had started would go on making or removing a container behind our
 * back. The lock file names that daemon's session, which whatever is meant to last has left. */
static void
wait_for_helpers (int lock_fd)
{
  gint64 limit = g_get_monotonic_time () + (gint64) HELPERS_PATIENCE_SECONDS * G_USEC_PER_SEC;
  pid_t own = getpid ();
  pid_t earlier = 0;

  /* With a leader at work, the session is another's. */
  if (pread (lock_fd, &earlier, sizeof earlier, 0) == sizeof earlier && earlier > 0)
    {
      g_autofree char *leader = g_strdup_printf ("%d", earlier);

      while (!works_in_session (leader, earlier) && session_is_at_work (earlier) &&
             g_get_monotonic_time () < limit)
        g_usleep (RETRY_MICROSECONDS);
    }
  if (pwrite (lock_fd, &own, sizeof own, 0) != sizeof own)
    g_debug ("Could not note the daemon's session: %s", g_strerror (errno));
}

LanesResidenceClaim
lanes_residence_claim (GError **error)
{
  g_autofree char *path = lanes_path (LANES_FOLDER_STATE, "daemon.lock");
  gint64 limit = g_get_monotonic_time () + (gint64) PATIENCE_SECONDS * G_USEC_PER_SEC;
  int fd;

  if (!lanes_folder_ensure (LANES_FOLDER_STATE, error) ||
      !lanes_folder_ensure (LANES_FOLDER_RUNTIME, error))
    return LANES_RESIDENCE_FAILED;

  fd = open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  while (fd < 0 || flock (fd, LOCK_EX | LOCK_NB) != 0)
    {
      if (errno != EWOULDBLOCK || g_get_monotonic_time () > limit)
        {
          lanes_fail_errno (error, _ ("Could not lock %s; if a lanesd hangs, end it"), path);
          return LANES_RESIDENCE_FAILED;
        }
      if (door_is_open ())
        return LANES_RESIDENCE_LOST;
      g_usleep (RETRY_MICROSECONDS);
    }
  wait_for_helpers (fd);
  return LANES_RESIDENCE_WON;
}

gboolean
lanes_residence_detach (GError **error)
{
  g_autofree char *path = lanes_path (LANES_FOLDER_STATE, "lanesd.log");
  g_autofree char *older = g_strconcat (path, ".old", NULL);
  struct stat status;
  int fd;

  if (stat (path, &status) == 0 && status.st_size > MAX_LOG_BYTES)
    (void) rename (path, older);

  fd = open (path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (fd < 0 || dup2 (fd, STDOUT_FILENO) < 0 || dup2 (fd, STDERR_FILENO) < 0 || chdir ("/") != 0)
    return lanes_fail_errno (error, _ ("Could not open %s"), path);
  close (fd);
  setsid ();
  return TRUE;
}

gboolean
lanes_residence_announce (const char *socket_path, GError **error)
{
  g_autofree char *link = lanes_path (LANES_FOLDER_STATE, LINK_NAME);

  unlink (link);
  return symlink (socket_path, link) == 0 ||
         lanes_fail_errno (error, _ ("Could not create %s"), link);
}

void
lanes_residence_leave (void)
{
  g_autofree char *link = lanes_path (LANES_FOLDER_STATE, LINK_NAME);

  unlink (link);
}
