#include "lanes-system.h"

#include "lanes-layout.h"

#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define PORTS_FOLDER "/sys/class/virtio-ports"
#define PORT_PATIENCE (120 * G_TIME_SPAN_SECOND)
#define PORT_INTERVAL (10 * G_TIME_SPAN_MILLISECOND)
#define DEFAULT_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static const char *const user_folders[] = { LANES_GUEST_HOME, LANES_GUEST_DOWNLOADS };

static const LanesMount lane_mounts[] = {
  { "devpts", "/dev/pts", "devpts", MS_NOSUID | MS_NOEXEC, "gid=5,mode=620,ptmxmode=666" },
  { "shm", "/dev/shm", "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, "mode=1777" },
  { "tmp", "/tmp", "tmpfs", MS_NOSUID | MS_NODEV, "mode=1777" },
  { LANES_GUEST_DOWNLOADS, LANES_GUEST_DOWNLOADS, NULL, MS_BIND, NULL },
  { NULL, LANES_GUEST_DOWNLOADS, NULL, MS_BIND | MS_REMOUNT | MS_NOSUID | MS_NODEV | MS_NOEXEC,
    NULL },
};

/* What udev would have made. */
static const struct
{
  const char *path;
  const char *target;
} links[] = {
  { "/dev/fd", "/proc/self/fd" },
  { "/dev/stdin", "/proc/self/fd/0" },
  { "/dev/stdout", "/proc/self/fd/1" },
  { "/dev/stderr", "/proc/self/fd/2" },
};

/* A kernel that is hurt restarts at once, which the host takes for the end of the lane. */
static const struct
{
  const char *path;
  const char *value;
} settings[] = {
  { "/proc/sys/kernel/panic", "-1" },
  { "/proc/sys/kernel/panic_on_oops", "1" },
  { "/proc/sys/kernel/panic_on_unrecovered_nmi", "1" },
  { "/proc/sys/kernel/hostname", LANES_GUEST_HOSTNAME },
  { "/etc/hosts", LANES_GUEST_HOSTS },
};

static gboolean
fail (const char *what, GError **error)
{
  int code = errno;

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (code), "%s: %s", what,
               g_strerror (code));
  return FALSE;
}

gboolean
lanes_system_write_setting (const char *path, const char *value, GError **error)
{
  int fd = open (path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
  gboolean written = (fd >= 0 && write (fd, value, strlen (value)) >= 0) || fail (path, error);

  if (fd >= 0)
    close (fd);
  return written;
}

static gboolean
raise_loopback (GError **error)
{
  struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING };
  int fd = socket (AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  gboolean raised = ioctl (fd, SIOCSIFFLAGS, &request) == 0 || fail ("lo", error);

  if (fd >= 0)
    close (fd);
  return raised;
}

gboolean
lanes_system_mount (const LanesMount *mounts, gsize n_mounts, GError **error)
{
  for (gsize i = 0; i < n_mounts; i++)
    if (g_mkdir_with_parents (mounts[i].target, 0755) < 0 ||
        mount (mounts[i].source, mounts[i].target, mounts[i].type, mounts[i].flags,
               mounts[i].options) < 0)
      return fail (mounts[i].target, error);
  return TRUE;
}

gboolean
lanes_system_furnish (GError **error)
{
  return lanes_system_mount (lane_mounts, G_N_ELEMENTS (lane_mounts), error) &&
         raise_loopback (error);
}

gboolean
lanes_system_prepare (GError **error)
{
  umask (022);
  g_mkdir_with_parents ("/etc", 0755);

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (!lanes_system_write_setting (settings[i].path, settings[i].value, error))
      return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (user_folders); i++)
    if (g_mkdir_with_parents (user_folders[i], 0755) < 0 ||
        chown (user_folders[i], LANES_GUEST_UID, LANES_GUEST_UID) < 0)
      return fail (user_folders[i], error);
  for (gsize i = 0; i < G_N_ELEMENTS (links); i++)
    if (symlink (links[i].target, links[i].path) < 0 && errno != EEXIST)
      return fail (links[i].path, error);
  return lanes_system_furnish (error);
}

GStrv
lanes_system_dup_environment (void)
{
  GStrv environment = g_environ_setenv (NULL, "PATH", DEFAULT_PATH, TRUE);
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;

  g_file_get_contents ("/etc/lanes/environment", &text, NULL, NULL);
  lines = g_strsplit (text != NULL ? text : "", "\n", -1);
  for (gsize i = 0; lines[i] != NULL; i++)
    {
      g_auto (GStrv) parts = g_strsplit (lines[i], "=", 2);

      if (g_strv_length (parts) == 2)
        environment = g_environ_setenv (environment, parts[0], parts[1], TRUE);
    }
  return g_environ_setenv (environment, "HOME", LANES_GUEST_HOME, TRUE);
}

static char *
find_port (const char *name)
{
  g_autoptr (GDir) ports = g_dir_open (PORTS_FOLDER, 0, NULL);
  const char *port;

  while (ports != NULL && (port = g_dir_read_name (ports)) != NULL)
    {
      g_autofree char *path = g_build_filename (PORTS_FOLDER, port, "name", NULL);
      g_autofree char *text = NULL;

      if (g_file_get_contents (path, &text, NULL, NULL) && g_str_equal (g_strchomp (text), name))
        return g_build_filename ("/dev", port, NULL);
    }
  return NULL;
}

char *
lanes_system_wait_for_port (const char *name, GError **error)
{
  gint64 limit = g_get_monotonic_time () + PORT_PATIENCE;
  char *device;

  while ((device = find_port (name)) == NULL && g_get_monotonic_time () < limit)
    g_usleep (PORT_INTERVAL);
  if (device == NULL)
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_NODEV, "there is no port %s", name);
  return device;
}
