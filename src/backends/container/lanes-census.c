#include "config.h"

#include "lanes-census.h"

#include "lanes-counters.h"
#include "lanes-error.h"
#include "lanes-layout.h"

#include <dirent.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_STOP_ROUNDS 50
#define STOP_ROUND_MICROSECONDS 2000

#define CHILD_STACK_BYTES (512 * 1024)

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum
{
  STAT_STATE = 0,
  STAT_USER_TIME = 11,
  STAT_SYSTEM_TIME,
  STAT_CHILD_USER_TIME,
  STAT_CHILD_SYSTEM_TIME,
  STAT_THREADS = 17,
  STAT_STARTED = 19,
  STAT_PAGES = 21,
  N_STAT_FIELDS
};

static const char *const memory_mounts[] = { "/dev/shm", LANES_GUEST_DOWNLOADS };

/* Descriptors, so that nothing that the lane renames later changes what is read. */
struct _LanesCensus
{
  int proc_fd;
  int user_namespace_fd;
  int mount_fds[G_N_ELEMENTS (memory_mounts)];
};

static int
open_inside (GPid pid, const char *path)
{
  g_autofree char *from_host = g_strdup_printf ("/proc/%d/root%s", pid, path);

  return open (from_host, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static gboolean
is_proc_of (int proc_fd, GPid pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/ns/pid", pid);
  struct stat outside;
  struct stat inside;
  struct stat own;

  return stat (path, &outside) == 0 && fstatat (proc_fd, "1/ns/pid", &inside, 0) == 0 &&
         stat ("/proc/self/ns/pid", &own) == 0 && inside.st_dev == outside.st_dev &&
         inside.st_ino == outside.st_ino && inside.st_ino != own.st_ino;
}

LanesCensus *
lanes_census_new (GPid pid, GError **error)
{
  LanesCensus *self = g_new (LanesCensus, 1);

  self->proc_fd = open_inside (pid, "/proc");
  self->user_namespace_fd = lanes_census_open (self, 1, "ns/user", O_RDONLY);
  for (gsize i = 0; i < G_N_ELEMENTS (memory_mounts); i++)
    self->mount_fds[i] = open_inside (pid, memory_mounts[i]);

  if (!is_proc_of (self->proc_fd, pid))
    {
      lanes_fail (error, LANES_ERROR_FAILED,
                  _ ("The container’s processes cannot be watched from the host, so its limits "
                     "cannot be kept."));
      g_clear_pointer (&self, lanes_census_free);
    }
  return self;
}

void
lanes_census_free (LanesCensus *self)
{
  if (self->proc_fd >= 0)
    close (self->proc_fd);
  if (self->user_namespace_fd >= 0)
    close (self->user_namespace_fd);
  for (gsize i = 0; i < G_N_ELEMENTS (memory_mounts); i++)
    if (self->mount_fds[i] >= 0)
      close (self->mount_fds[i]);
  g_free (self);
}

static gboolean
read_file_of (const LanesCensus *self, int pid, const char *name, LanesCounters *file)
{
  char path[64];

  g_snprintf (path, sizeof path, "%d/%s", pid, name);
  return lanes_counters_read (file, self->proc_fd, path);
}

static gboolean
identify (const LanesCensus *self, LanesResident *resident)
{
  guint64 fields[N_STAT_FIELDS];
  LanesCounters file;
  const char *name;
  char *cursor;

  read_file_of (self, resident->pid, "stat", &file);
  name = strchr (file.text, '(');
  cursor = strrchr (file.text, ')');
  if (name == NULL || cursor == NULL || strlen (cursor) < strlen (") S "))
    return FALSE;

  *cursor = '\0';
  g_strlcpy (resident->name, name + 1, sizeof resident->name);
  fields[STAT_STATE] = (guchar) cursor[2];
  cursor += strlen (") S");
  for (gsize i = STAT_STATE + 1; i < N_STAT_FIELDS; i++)
    fields[i] = g_ascii_strtoull (cursor, &cursor, 10);

  resident->threads = fields[STAT_THREADS];
  resident->dead = strchr ("ZX", (int) fields[STAT_STATE]) != NULL && resident->threads <= 1;
  resident->stopped = strchr ("TtZX", (int) fields[STAT_STATE]) != NULL;
  resident->started = fields[STAT_STARTED];
  resident->mapped = fields[STAT_PAGES] * getpagesize ();
  resident->cpu_ms = (fields[STAT_USER_TIME] + fields[STAT_SYSTEM_TIME] +
                      fields[STAT_CHILD_USER_TIME] + fields[STAT_CHILD_SYSTEM_TIME]) *
                     1000 / sysconf (_SC_CLK_TCK);
  return TRUE;
}

GArray *
lanes_census_take (const LanesCensus *self)
{
  GArray *residents = g_array_new (FALSE, FALSE, sizeof (LanesResident));
  int fd = openat (self->proc_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *folder = fd >= 0 ? fdopendir (fd) : NULL;
  struct dirent *entry;

  while (folder != NULL && (entry = readdir (folder)) != NULL)
    {
      LanesResident resident = { .pid = (int) g_ascii_strtoll (entry->d_name, NULL, 10) };

      if (resident.pid > 0 && identify (self, &resident))
        g_array_append_val (residents, resident);
    }
  if (folder != NULL)
    closedir (folder);
  return residents;
}

static void
weigh (const LanesCensus *self, LanesResident *resident, LanesWeighing weighing)
{
  LanesCounters file;

  read_file_of (self, resident->pid, "status", &file);
  resident->held = lanes_counters_get (&file, "VmPTE:");
  if (weighing == LANES_WEIGH_EXACTLY && read_file_of (self, resident->pid, "smaps_rollup", &file))
    {
      resident->held +=
          lanes_counters_get (&file, "Pss_Anon:") + lanes_counters_get (&file, "SwapPss:");
      resident->shared = lanes_counters_get (&file, "Pss_Shmem:");
      resident->cached = lanes_counters_get (&file, "Pss_File:");
      return;
    }
  resident->held += lanes_counters_get (&file, "RssAnon:") + lanes_counters_get (&file, "VmSwap:");
  resident->shared = lanes_counters_get (&file, "RssShmem:");
}

void
lanes_census_weigh (const LanesCensus *self, GArray *residents, LanesWeighing weighing)
{
  for (guint i = 0; i < residents->len; i++)
    weigh (self, &g_array_index (residents, LanesResident, i), weighing);
}

guint64
lanes_census_weigh_files (const LanesCensus *self)
{
  guint64 total = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (memory_mounts); i++)
    {
      struct statvfs usage;

      if (fstatvfs (self->mount_fds[i], &usage) == 0)
        total += (usage.f_blocks - usage.f_bfree) * usage.f_frsize;
    }
  return total;
}

int
lanes_census_open (const LanesCensus *self, int pid, const char *name, int flags)
{
  char path[64];

  g_snprintf (path, sizeof path, "%d/%s", pid, name);
  return openat (self->proc_fd, path, flags | O_CLOEXEC);
}

typedef struct
{
  const LanesCensus *census;
  void (*func) (gpointer data);
  gpointer data;
} Errand;

static int
run_errand (gpointer data)
{
  const Errand *errand = data;

  /* This fails only for the host's root, who is in that namespace already. */
  setns (errand->census->user_namespace_fd, CLONE_NEWUSER);
  errand->func (errand->data);
  return 0;
}

/* The kernel lets no thread of a larger process enter a user namespace. So a child does, which as
 * in posix_spawn() shares this thread's memory while this thread waits. It stays outside the
 * container's pid namespace, where the lane can neither see nor signal it. */
void
lanes_census_call_as_root (const LanesCensus *self, void (*func) (gpointer data), gpointer data)
{
  _Alignas(max_align_t) char stack[CHILD_STACK_BYTES];
  Errand errand = { self, func, data };
  sigset_t all, before;
  pid_t child;

  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  child = clone (run_errand, stack + sizeof stack, CLONE_VM | CLONE_VFORK | CLONE_FILES, &errand);
  if (child > 0)
    waitpid (child, NULL, __WCLONE);
  pthread_sigmask (SIG_SETMASK, &before, NULL);
}

void
lanes_census_signal (const LanesCensus *self, int pid, int signal_number)
{
  char name[16];
  int fd;

  /* A process's folder serves as its pidfd, so a signal cannot reach outside the container. */
  g_snprintf (name, sizeof name, "%d", pid);
  fd = openat (self->proc_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (fd < 0)
    return;
  syscall (SYS_pidfd_send_signal, fd, signal_number, NULL, 0);
  close (fd);
}

/* Parents stop first and continue last, so that a shell does not see its job stop. */
void
lanes_census_stop_all (const LanesCensus *self)
{
  gboolean any_ran = TRUE;

  for (guint round = 0; any_ran && round < MAX_STOP_ROUNDS; round++)
    {
      g_autoptr (GArray) residents = lanes_census_take (self);

      any_ran = FALSE;
      for (guint i = 0; i < residents->len; i++)
        {
          const LanesResident *resident = &g_array_index (residents, LanesResident, i);

          lanes_census_signal (self, resident->pid, SIGSTOP);
          any_ran |= !resident->stopped;
        }
      if (any_ran)
        g_usleep (STOP_ROUND_MICROSECONDS);
    }
}

void
lanes_census_continue_all (const LanesCensus *self)
{
  g_autoptr (GArray) residents = lanes_census_take (self);

  for (guint i = residents->len; i > 0; i--)
    lanes_census_signal (self, g_array_index (residents, LanesResident, i - 1).pid, SIGCONT);
}
