#include "config.h"

#include "lanes-hoard.h"

#include "lanes-units.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Descriptors, mounts and mappings. A lane must not be able to keep the watchdog busy. */
#define MAX_ENTRIES 200000
#define RECENT_SECONDS 5

/* An error of this size is not worth reading every mapping for. */
#define OVERLAP_IGNORED (32 * LANES_MB)

#define KEY(number) GSIZE_TO_POINTER (number)

typedef struct
{
  const LanesCensus *census;
  GArray *residents;
  LanesWeighing weighing;
  dev_t memfd_device;
  GHashTable *devices;    /* of the file systems in memory */
  GHashTable *memfds;     /* inodes */
  GHashTable *deleted;    /* inodes */
  GHashTable *namespaces; /* inodes */
  guint n_entries;
  LanesHoard hoard;
} Survey;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FILE, fclose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (DIR, closedir)

static FILE *
open_lines (Survey *self, const LanesResident *resident, const char *name)
{
  int fd = lanes_census_open (self->census, resident->pid, name, O_RDONLY);

  return fd >= 0 ? fdopen (fd, "r") : NULL;
}

/* A descriptor of the namespace @name of @pid, or -1 if it is among @seen already. */
static int
open_new_namespace (const LanesCensus *census, int pid, const char *name, GHashTable *seen)
{
  int fd = lanes_census_open (census, pid, name, O_RDONLY);
  struct stat status;

  if (fd < 0 || (fstat (fd, &status) == 0 && g_hash_table_add (seen, KEY (status.st_ino))))
    return fd;
  close (fd);
  return -1;
}

static gboolean
enter_new_ipc_namespace (const LanesCensus *census, int pid, GHashTable *seen)
{
  int fd = open_new_namespace (census, pid, "ns/ipc", seen);
  gboolean entered = fd >= 0 && setns (fd, CLONE_NEWIPC) == 0;

  if (fd >= 0)
    close (fd);
  return entered;
}

static void
count_segments (Survey *self, const LanesResident *resident)
{
  struct shm_info info;

  if (enter_new_ipc_namespace (self->census, resident->pid, self->namespaces) &&
      shmctl (0, SHM_INFO, (struct shmid_ds *) &info) >= 0)
    self->hoard.segments += (guint64) (info.shm_rss + info.shm_swp) * getpagesize ();
}

static guint64
weigh_mount (Survey *self, const LanesResident *resident, const char *path, dev_t device)
{
  struct open_how how = { .flags = O_PATH | O_CLOEXEC,
                          .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS };
  int root = lanes_census_open (self->census, resident->pid, "root", O_PATH);
  int fd = root >= 0 ? (int) syscall (SYS_openat2, root, path, &how, sizeof how) : -1;
  struct statvfs usage;
  struct stat status;
  gboolean found =
      fd >= 0 && fstat (fd, &status) == 0 && status.st_dev == device && fstatvfs (fd, &usage) == 0;

  if (root >= 0)
    close (root);
  if (fd >= 0)
    close (fd);
  return found ? (usage.f_blocks - usage.f_bfree) * usage.f_frsize : 0;
}

/* "MAJOR:MINOR", as in mountinfo and smaps. */
static dev_t
parse_device (const char *text, guint base)
{
  char *end;
  guint64 first = g_ascii_strtoull (text, &end, base);

  return makedev (first, *end == ':' ? g_ascii_strtoull (end + 1, NULL, base) : 0);
}

/* A lane can mount a tmpfs in a namespace of its own. Those of the first process are the host's, or
 * are known to the census. */
static void
count_mounts (Survey *self, LanesResident *resident)
{
  int fd = open_new_namespace (self->census, resident->pid, "ns/mnt", self->namespaces);
  g_autoptr (FILE) mounts = fd >= 0 ? open_lines (self, resident, "mountinfo") : NULL;
  g_autofree char *line = NULL;
  size_t size = 0;

  if (fd >= 0)
    close (fd);
  while (mounts != NULL && self->n_entries++ < MAX_ENTRIES && getline (&line, &size, mounts) > 0)
    {
      g_auto (GStrv) fields = strstr (line, " - tmpfs ") != NULL ? g_strsplit (line, " ", 6) : NULL;
      g_autofree char *path =
          fields != NULL && g_strv_length (fields) == 6 ? g_strcompress (fields[4]) : NULL;
      dev_t device = path != NULL ? parse_device (fields[2], 10) : 0;

      if (path != NULL && g_hash_table_add (self->devices, KEY (device)) && resident->pid != 1)
        resident->kept += weigh_mount (self, resident, path, device);
    }
}

static gboolean
is_being_written (int folder_fd, const char *name, const struct stat *file)
{
  struct stat link;

  return file->st_ctime >= time (NULL) - RECENT_SECONDS &&
         fstatat (folder_fd, name, &link, AT_SYMLINK_NOFOLLOW) == 0 &&
         (link.st_mode & S_IWUSR) != 0;
}

static void
count_open_file (Survey *self, LanesResident *resident, int folder_fd, const char *name)
{
  struct stat file;
  guint64 bytes;

  if (fstatat (folder_fd, name, &file, 0) != 0 || !S_ISREG (file.st_mode) ||
      g_hash_table_contains (self->devices, KEY (file.st_dev)))
    return;

  bytes = (guint64) file.st_blocks * S_BLKSIZE;
  if (file.st_dev == self->memfd_device)
    {
      resident->kept += g_hash_table_add (self->memfds, KEY (file.st_ino)) ? bytes : 0;
      return;
    }
  if (file.st_nlink == 0 && g_hash_table_add (self->deleted, KEY (file.st_ino)))
    self->hoard.deleted += bytes;
  if (bytes > resident->writing && is_being_written (folder_fd, name, &file))
    resident->writing = bytes;
}

static void
count_open_files (Survey *self, LanesResident *resident)
{
  int fd = lanes_census_open (self->census, resident->pid, "fd", O_RDONLY | O_DIRECTORY);
  g_autoptr (DIR) folder = fd >= 0 ? fdopendir (fd) : NULL;
  struct dirent *entry;

  while (folder != NULL && self->n_entries++ < MAX_ENTRIES && (entry = readdir (folder)) != NULL)
    count_open_file (self, resident, fd, entry->d_name);
}

/* Whether the mapping that @line of smaps begins is of shared memory that was not counted as a file
 * or as a segment. */
static gboolean
is_nameless (Survey *self, const char *line)
{
  g_auto (GStrv) fields = g_strsplit (line, " ", 6);

  return g_strv_length (fields) == 6 && g_str_has_suffix (fields[1], "s") &&
         parse_device (fields[3], 16) == self->memfd_device &&
         !g_str_has_prefix (g_strchug (fields[5]), "/SYSV") &&
         !g_hash_table_contains (self->memfds, KEY (g_ascii_strtoull (fields[4], NULL, 10)));
}

static guint64
weigh_nameless_mappings (Survey *self, const LanesResident *resident)
{
  g_autoptr (FILE) mappings = resident->shared > 0 ? open_lines (self, resident, "smaps") : NULL;
  g_autofree char *line = NULL;
  gboolean counts = FALSE;
  guint64 bytes = 0;
  size_t size = 0;

  while (mappings != NULL && getline (&line, &size, mappings) > 0)
    if (g_ascii_isupper (line[0]))
      bytes += counts && g_str_has_prefix (line, "Pss:")
                   ? g_ascii_strtoull (line + strlen ("Pss:"), NULL, 10) * LANES_KB
                   : 0;
    else if (self->n_entries++ < MAX_ENTRIES)
      counts = is_nameless (self, line);
    else
      return resident->shared;
  return bytes;
}

/* Mapped shared memory may or may not be among the @named bytes of files and segments. */
static guint64
add_mappings (Survey *self, guint64 named, guint64 mapped)
{
  if (MIN (named, mapped) <= OVERLAP_IGNORED)
    return MAX (named, mapped);
  if (self->weighing == LANES_WEIGH_QUICKLY)
    return named + mapped;

  for (guint i = 0; i < self->residents->len; i++)
    named += weigh_nameless_mappings (self, &g_array_index (self->residents, LanesResident, i));
  return named;
}

static void
survey (gpointer data)
{
  Survey *self = data;
  guint64 named = lanes_census_weigh_files (self->census);
  guint64 mapped = 0;

  for (guint i = 0; i < self->residents->len; i++)
    {
      LanesResident *resident = &g_array_index (self->residents, LanesResident, i);

      resident->kept = resident->writing = 0;
      count_segments (self, resident);
      count_mounts (self, resident);
      count_open_files (self, resident);
      named += resident->kept;
      mapped += resident->shared;
    }
  self->hoard.memory = add_mappings (self, named + self->hoard.segments, mapped);
}

/* All memfds are on one device, which is mounted nowhere. */
static dev_t
find_memfd_device (void)
{
  int fd = memfd_create ("lanes-probe", MFD_CLOEXEC);
  struct stat status = { 0 };

  if (fd >= 0)
    {
      fstat (fd, &status);
      close (fd);
    }
  return status.st_dev;
}

LanesHoard
lanes_hoard_survey (const LanesCensus *census, GArray *residents, LanesWeighing weighing)
{
  g_autoptr (GHashTable) devices = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) memfds = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) deleted = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) namespaces = g_hash_table_new (NULL, NULL);
  Survey self = { census,  residents, weighing, find_memfd_device (),
                  devices, memfds,    deleted,  namespaces };

  lanes_census_call_as_root (census, survey, &self);
  return self.hoard;
}

static void
drop_segments_here (void)
{
  struct shm_info info;
  int last = shmctl (0, SHM_INFO, (struct shmid_ds *) &info);

  for (int index = 0; index <= last; index++)
    {
      struct shmid_ds segment;
      int id = shmctl (index, SHM_STAT, &segment);

      if (id >= 0 && segment.shm_nattch == 0)
        shmctl (id, IPC_RMID, NULL);
    }
}

static void
drop_segments (gpointer data)
{
  Survey *self = data;

  for (guint i = 0; i < self->residents->len; i++)
    if (enter_new_ipc_namespace (
            self->census, g_array_index (self->residents, LanesResident, i).pid, self->namespaces))
      drop_segments_here ();
}

void
lanes_hoard_drop_segments (const LanesCensus *census, GArray *residents)
{
  g_autoptr (GHashTable) namespaces = g_hash_table_new (NULL, NULL);

  lanes_census_call_as_root (census, drop_segments,
                             &(Survey){ census, residents, .namespaces = namespaces });
}
