#include "config.h"

#include "lanes-census.h"

#include "lanes-counters.h"
#include "lanes-error.h"
#include "lanes-layout.h"

#include <dirent.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_STOP_ROUNDS 50
#define STOP_ROUND_MICROSECONDS 2000

/* Fields of /proc/PID/stat, counted from the one after the name. */
#define STAT_STATE 0
#define STAT_THREADS 17
#define STAT_STARTED 19

static const char *const memory_mounts[] = { "/dev/shm", LANES_GUEST_DOWNLOADS };

/* Descriptors, so that nothing that the lane renames later changes what is read. */
struct _LanesCensus
{
  int proc_fd;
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
  g_auto (GStrv) fields = NULL;
  LanesCounters file;
  const char *name;
  char *name_end;

  read_file_of (self, resident->pid, "stat", &file);
  name = strchr (file.text, '(');
  name_end = strrchr (file.text, ')');
  if (name == NULL || name_end == NULL)
    return FALSE;

  *name_end = '\0';
  fields = g_strsplit (g_strchug (name_end + 1), " ", STAT_STARTED + 2);
  if (g_strv_length (fields) <= STAT_STARTED)
    return FALSE;

  g_strlcpy (resident->name, name + 1, sizeof resident->name);
  resident->stopped = strpbrk (fields[STAT_STATE], "TtZX") != NULL;
  resident->threads = g_ascii_strtoull (fields[STAT_THREADS], NULL, 10);
  resident->started = g_ascii_strtoull (fields[STAT_STARTED], NULL, 10);
  return TRUE;
}

static void
weigh (const LanesCensus *self, LanesResident *resident, LanesWeighing weighing)
{
  LanesCounters file;

  if (weighing == LANES_WEIGH_EXACTLY && read_file_of (self, resident->pid, "smaps_rollup", &file))
    {
      resident->held = lanes_counters_get (&file, "Pss_Anon:") +
                       lanes_counters_get (&file, "Pss_Shmem:") +
                       lanes_counters_get (&file, "SwapPss:");
      resident->cached = lanes_counters_get (&file, "Pss_File:");
    }
  else if (read_file_of (self, resident->pid, "status", &file))
    resident->held = lanes_counters_get (&file, "RssAnon:") +
                     lanes_counters_get (&file, "RssShmem:") +
                     lanes_counters_get (&file, "VmSwap:");
}

GArray *
lanes_census_take (const LanesCensus *self, LanesWeighing weighing)
{
  GArray *residents = g_array_new (FALSE, FALSE, sizeof (LanesResident));
  struct dirent **entries = NULL;
  int n_entries = scandirat (self->proc_fd, ".", &entries, NULL, versionsort);

  for (int i = 0; i < n_entries; i++)
    {
      LanesResident resident = { .pid = (int) g_ascii_strtoll (entries[i]->d_name, NULL, 10) };

      if (resident.pid > 0 && identify (self, &resident))
        {
          weigh (self, &resident, weighing);
          g_array_append_val (residents, resident);
        }
      free (entries[i]);
    }
  free (entries);
  return residents;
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
      g_autoptr (GArray) residents = lanes_census_take (self, LANES_WEIGH_QUICKLY);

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
  g_autoptr (GArray) residents = lanes_census_take (self, LANES_WEIGH_QUICKLY);

  for (guint i = residents->len; i > 0; i--)
    lanes_census_signal (self, g_array_index (residents, LanesResident, i - 1).pid, SIGCONT);
}
