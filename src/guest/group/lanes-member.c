#include "config.h"

#include "lanes-member.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-layout.h"
#include "lanes-stream.h"
#include "lanes-subtree.h"
#include "lanes-system.h"
#include "lanes-units.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/mount.h>
#include <sys/sysinfo.h>

#define CGROUP_ROOT "/sys/fs/cgroup"
#define CGROUPS CGROUP_ROOT "/lanes"
#define CONTROLLERS "+cpu +memory +pids"
#define KEEPER_MEMORY (96 * LANES_MB)
#define MAX_THREADS 2048
#define CPU_PERIOD 100000
#define FIRST_USER 100000
#define POLL_INTERVAL_MS 20

struct _LanesMember
{
  GObject parent_instance;

  char *folder;
  char *socket;
  char *cgroup;
  GSubprocess *process;
};

G_DEFINE_FINAL_TYPE (LanesMember, lanes_member, G_TYPE_OBJECT)

static void
lanes_member_finalize (GObject *object)
{
  LanesMember *self = LANES_MEMBER (object);

  g_free (self->folder);
  g_free (self->socket);
  g_free (self->cgroup);
  g_clear_object (&self->process);
  G_OBJECT_CLASS (lanes_member_parent_class)->finalize (object);
}

static void
lanes_member_class_init (LanesMemberClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_member_finalize;
}

static void
lanes_member_init (LanesMember *self)
{
}

LanesMember *
lanes_member_new (const char *id)
{
  LanesMember *self = g_object_new (LANES_TYPE_MEMBER, NULL);

  self->folder = g_build_filename (LANES_GUEST_MEMBERS, id, NULL);
  self->socket = g_build_filename (self->folder, "wire", NULL);
  self->cgroup = g_build_filename (CGROUPS, id, NULL);
  return self;
}

static gboolean
set_text (const char *cgroup, const char *name, const char *value, GError **error)
{
  g_autofree char *path = g_build_filename (cgroup, name, NULL);

  return lanes_system_write_setting (path, value, error);
}

static gboolean
set_number (const char *cgroup, const char *name, guint64 value, GError **error)
{
  g_autofree char *text = g_strdup_printf ("%" G_GUINT64_FORMAT, value);

  return set_text (cgroup, name, text, error);
}

/* The number on the line of the cgroup's file @name that starts with @key, or 0. */
static guint64
read_counter (LanesMember *self, const char *name, const char *key)
{
  g_autofree char *path = g_build_filename (self->cgroup, name, NULL);
  g_autofree char *text = NULL;
  g_auto (GStrv) words = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return 0;
  words = g_strsplit_set (text, " \n", -1);
  for (gsize i = 0; words[i] != NULL && words[i + 1] != NULL; i += 2)
    if (g_str_equal (words[i], key))
      return g_ascii_strtoull (words[i + 1], NULL, 10);
  return 0;
}

static gboolean
make_folder (const char *path, int mode, GError **error)
{
  return g_mkdir_with_parents (path, mode) == 0 ||
         lanes_fail_errno (error, _ ("Could not create %s in the lane"), path);
}

gboolean
lanes_members_prepare (GError **error)
{
  static const LanesMount cgroups = { "cgroup2", CGROUP_ROOT, "cgroup2",
                                      MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL };
  struct sysinfo system;

  sysinfo (&system);
  return make_folder (LANES_GUEST_MEMBERS, 0700, error) &&
         lanes_system_mount (&cgroups, 1, error) &&
         set_text (CGROUP_ROOT, "cgroup.subtree_control", CONTROLLERS, error) &&
         make_folder (CGROUPS, 0755, error) &&
         set_text (CGROUPS, "cgroup.subtree_control", CONTROLLERS, error) &&
         set_number (CGROUPS, "memory.max",
                     (guint64) system.totalram * system.mem_unit - KEEPER_MEMORY, error);
}

typedef struct
{
  const char *from;
  const char *to;
  uid_t owner;
} Copy;

static gboolean copy_tree (gpointer data, GError **error);

static gboolean
copy_children (const Copy *copy, GError **error)
{
  g_autoptr (GDir) folder = g_dir_open (copy->from, 0, error);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *from = g_build_filename (copy->from, name, NULL);
      g_autofree char *to = g_build_filename (copy->to, name, NULL);

      if (!copy_tree (&(Copy){ from, to, copy->owner }, error))
        return FALSE;
    }
  return folder != NULL;
}

/* The source is the image's home, to which no member can write. */
static gboolean
copy_tree (gpointer data, GError **error)
{
  const Copy *copy = data;
  g_autoptr (GFile) from = g_file_new_for_path (copy->from);
  g_autoptr (GFile) to = g_file_new_for_path (copy->to);
  GStatBuf status;
  gboolean copied;

  if (g_lstat (copy->from, &status) < 0)
    return lanes_fail_errno (error, _ ("Could not open %s"), copy->from);
  if (S_ISDIR (status.st_mode))
    copied =
        make_folder (copy->to, (int) (status.st_mode & 0777), error) && copy_children (copy, error);
  else if (S_ISREG (status.st_mode) || S_ISLNK (status.st_mode))
    copied = g_file_copy (from, to, G_FILE_COPY_NOFOLLOW_SYMLINKS, NULL, NULL, NULL, error);
  else
    return TRUE;

  return copied && (lchown (copy->to, copy->owner, copy->owner) == 0 ||
                    lanes_fail_errno (error, _ ("Could not create %s in the lane"), copy->to));
}

/* The user follows from the folder's inode, so it is the same after a restart and no other
 * member's. */
LANES_SUSPENDS static gboolean
provide_home (LanesMember *self, uid_t *user, GError **error)
{
  g_autofree char *home = g_build_filename (self->folder, LANES_GUEST_HOME, NULL);
  GStatBuf status;

  if (!make_folder (self->folder, 0700, error))
    return FALSE;
  if (g_stat (self->folder, &status) < 0)
    return lanes_fail_errno (error, _ ("Could not open %s"), self->folder);

  *user = FIRST_USER + (uid_t) status.st_ino;
  return g_file_test (home, G_FILE_TEST_EXISTS) ||
         lanes_await_thread (copy_tree, &(Copy){ LANES_GUEST_HOME, home, *user }, error);
}

gboolean
lanes_member_allow (LanesMember *self, const LanesAllowance *allowance, GError **error)
{
  return set_number (self->cgroup, "memory.max", allowance->memory, error) &&
         set_number (self->cgroup, "memory.low", allowance->reserved, error) &&
         set_number (self->cgroup, "pids.max", MAX_THREADS, error) &&
         (allowance->cpus == 0 ||
          set_number (self->cgroup, "cpu.max", (guint64) allowance->cpus * CPU_PERIOD, error));
}

/* The socket is outside the lane's reach, so the lane cannot lead a wire anywhere else. */
static GSocket *
create_listener (LanesMember *self, GError **error)
{
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (self->socket);
  g_autoptr (GSocket) listener =
      g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, error);

  g_unlink (self->socket);
  if (listener == NULL || !g_socket_bind (listener, address, FALSE, error) ||
      !g_socket_listen (listener, error))
    return NULL;
  return g_steal_pointer (&listener);
}

LANES_SUSPENDS static gboolean
launch (LanesMember *self, uid_t user, GError **error)
{
  g_autofree char *number = g_strdup_printf ("%u", user);
  const char *const argv[] = { LANES_KIT_COMMAND ("lanes-enclose"), self->folder, self->cgroup,
                               number, NULL };
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_auto (GStrv) environment = g_environ_unsetenv (lanes_system_dup_environment (), "DISPLAY");
  g_autoptr (GSocket) listener = create_listener (self, error);
  char complaint[256] = "";
  gssize length;

  if (listener == NULL)
    return FALSE;
  g_subprocess_launcher_set_environ (launcher, environment);
  g_subprocess_launcher_take_fd (launcher, fcntl (g_socket_get_fd (listener), F_DUPFD_CLOEXEC, 0),
                                 3);
  g_clear_object (&self->process);
  if ((self->process = g_subprocess_launcher_spawnv (launcher, argv, error)) == NULL)
    return FALSE;

  length = lanes_stream_read (g_subprocess_get_stderr_pipe (self->process), complaint,
                              sizeof complaint - 1, NULL, error);
  if (length > 0)
    lanes_fail (error, LANES_ERROR_FAILED, _ ("The lane’s walls could not be built: %s"),
                complaint);
  return length == 0;
}

gboolean
lanes_member_start (LanesMember *self, const LanesAllowance *allowance, GError **error)
{
  uid_t user = 0;

  return provide_home (self, &user, error) && make_folder (self->cgroup, 0755, error) &&
         lanes_member_allow (self, allowance, error) && launch (self, user, error);
}

gboolean
lanes_member_stop (LanesMember *self, GError **error)
{
  if (!g_file_test (self->cgroup, G_FILE_TEST_EXISTS))
    return TRUE;
  if (!set_number (self->cgroup, "cgroup.kill", 1, error))
    return FALSE;
  while (lanes_member_is_running (self) || (g_rmdir (self->cgroup) < 0 && errno == EBUSY))
    lanes_sleep (POLL_INTERVAL_MS, NULL, NULL);
  return TRUE;
}

gboolean
lanes_member_remove (LanesMember *self, GError **error)
{
  return lanes_member_stop (self, error) && lanes_subtree_await_removal (self->folder, error);
}

gboolean
lanes_member_is_running (LanesMember *self)
{
  return self->process != NULL && g_subprocess_get_identifier (self->process) != NULL;
}

int
lanes_member_get_exit_code (LanesMember *self)
{
  if (self->process == NULL)
    return 0;
  return g_subprocess_get_if_exited (self->process)
             ? g_subprocess_get_exit_status (self->process)
             : 128 + g_subprocess_get_term_sig (self->process);
}

gboolean
lanes_member_set_frozen (LanesMember *self,
                         gboolean frozen,
                         GCancellable *cancellable,
                         GError **error)
{
  if (!set_number (self->cgroup, "cgroup.freeze", frozen, error))
    return FALSE;
  while (frozen && read_counter (self, "cgroup.events", "frozen") == 0)
    if (!lanes_sleep (POLL_INTERVAL_MS, cancellable, error))
      return FALSE;
  return TRUE;
}

GIOStream *
lanes_member_connect (LanesMember *self, GCancellable *cancellable, GError **error)
{
  return lanes_stream_connect (self->socket, cancellable, error);
}

guint64
lanes_member_read_memory (LanesMember *self)
{
  return read_counter (self, "memory.stat", "anon") + read_counter (self, "memory.stat", "shmem");
}

guint64
lanes_member_count_kills (LanesMember *self)
{
  return read_counter (self, "memory.events", "oom_kill");
}
