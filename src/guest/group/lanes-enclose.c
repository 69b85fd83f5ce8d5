/* lanes-enclose FOLDER CGROUP USER: runs lanes-guest as one member of a shared VM.
 *
 * The member gets every kind of namespace. It sees the image read-only, with its home from FOLDER,
 * and its user 1000 is USER to the kernel. Descriptor 3, where its wires arrive, is passed on.
 * Standard error is closed once the guest runs, and the exit status is the guest's.
 */
#include "lanes-layout.h"
#include "lanes-system.h"

#include <grp.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PLAIN (MS_NOSUID | MS_NODEV)

static const LanesMount mounts[] = {
  { "proc", "/proc", "proc", PLAIN | MS_NOEXEC, NULL },
  { "sysfs", "/sys", "sysfs", PLAIN | MS_NOEXEC | MS_RDONLY, NULL },
  { "cgroup2", "/sys/fs/cgroup", "cgroup2", PLAIN | MS_NOEXEC | MS_RDONLY, NULL },
  { "tmp", "/var/tmp", "tmpfs", PLAIN, "mode=1777" },
  { NULL, "/", NULL, PLAIN | MS_BIND | MS_REMOUNT | MS_RDONLY, NULL },
};

static void
require (gboolean done, const char *what)
{
  if (done)
    return;
  perror (what);
  _exit (1);
}

static void
require_no_error (const GError *error)
{
  if (error == NULL)
    return;
  (void) fputs (error->message, stderr);
  _exit (1);
}

static void
write_setting (const char *folder, const char *name, const char *value)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GError) error = NULL;

  lanes_system_write_setting (path, value, &error);
  require_no_error (error);
}

/* These namespaces are made before the member's user namespace, so it has no power over them. */
static void
build_walls (const char *folder)
{
  g_autofree char *home = g_build_filename (folder, LANES_GUEST_HOME, NULL);
  g_autoptr (GError) error = NULL;

  require (unshare (CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP) ==
               0,
           "unshare");
  require (mount (NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0, "/");
  require (umount (LANES_GUEST_DOWNLOADS) == 0, LANES_GUEST_DOWNLOADS);
  require (mount (home, LANES_GUEST_HOME, NULL, MS_BIND, NULL) == 0, home);
  if (lanes_system_furnish (&error))
    lanes_system_mount (mounts, G_N_ELEMENTS (mounts), &error);
  require_no_error (error);
}

G_GNUC_NORETURN static void
become_member (const char *folder, int parent)
{
  const char *const argv[] = { LANES_KIT_COMMAND ("lanes-guest"), "serve", "--listener", "3",
                               NULL };
  char byte;

  build_walls (folder);
  require (unshare (CLONE_NEWUSER) == 0, "unshare");
  require (write (parent, "", 1) == 1 && read (parent, &byte, 1) == 1, "uid_map");
  require (setgroups (0, NULL) == 0 && setgid (LANES_GUEST_UID) == 0 &&
               setuid (LANES_GUEST_UID) == 0,
           "setuid");
  require (setsid () >= 0 && dup2 (STDOUT_FILENO, STDERR_FILENO) >= 0, "setsid");
  execv (argv[0], (char **) argv);
  _exit (127);
}

/* The image's system users keep their numbers, so that its files have their usual owners. */
static void
map_user (pid_t child, const char *user)
{
  g_autofree char *process = g_strdup_printf ("/proc/%d", child);
  g_autofree char *map =
      g_strdup_printf ("0 0 %d\n%d %s 1\n", LANES_GUEST_UID, LANES_GUEST_UID, user);

  write_setting (process, "uid_map", map);
  write_setting (process, "gid_map", map);
}

int
main (int argc, char **argv)
{
  int pair[2];
  int status;
  pid_t child;
  char byte;

  if (argc != 4)
    {
      (void) fputs ("Only lanes-keeper runs lanes-enclose.\n", stderr);
      return 2;
    }

  write_setting (argv[2], "cgroup.procs", "0");
  require (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0, "socketpair");
  require (unshare (CLONE_NEWPID) == 0, "unshare");
  require ((child = fork ()) >= 0, "fork");
  close (pair[child == 0 ? 0 : 1]);
  if (child == 0)
    become_member (argv[1], pair[1]);

  if (read (pair[0], &byte, 1) == 1)
    {
      map_user (child, argv[3]);
      require (write (pair[0], "", 1) == 1, "uid_map");
    }
  close (STDERR_FILENO);
  require (waitpid (child, &status, 0) == child, "waitpid");
  return WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
}
