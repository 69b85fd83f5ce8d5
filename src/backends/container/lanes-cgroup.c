#include "config.h"

#include "lanes-cgroup.h"

#include "lanes-counters.h"
#include "lanes-paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#define PODMAN_ROOT "/libpod_parent/"
#define SLICE ".slice"
#define NAME_DIGITS 12

typedef struct
{
  const char *marker; /* what comes before the path in /proc/PID/cgroup */
  const char *mount;
  const char *limit;
  const char *usage;
  const char *peak;
  const char *active_cache;
  const char *inactive_cache;
  const char *events;
} Version;

static const Version versions[] = {
  { ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
    "memory.max_usage_in_bytes", "total_active_file", "total_inactive_file", "memory.oom_control" },
  { "0::", "/sys/fs/cgroup", "memory.max", "memory.current", "memory.peak", "active_file",
    "inactive_file", "memory.events" },
};

struct _LanesCgroup
{
  const Version *version;
  int fd;
  gboolean is_in_parent;
};

/* 0 for a missing file, and for "max". */
static guint64
read_number (int fd, const char *name)
{
  LanesCounters file;

  lanes_counters_read (&file, fd, name);
  return g_ascii_strtoull (file.text, NULL, 10);
}

/* A dash in the name of a slice would be a further level. */
static char *
dup_parent_name (void)
{
  g_autofree char *hash =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, lanes_instance_name (), -1);

  return g_strdup_printf ("lanes-%.*s", NAME_DIGITS, hash);
}

char *
lanes_cgroup_dup_parent_option (gboolean by_systemd)
{
  g_autofree char *name = dup_parent_name ();

  /* Podman refuses the name of a slice where systemd does not make the cgroups. */
  return by_systemd ? g_strconcat ("--cgroup-parent=", name, SLICE, NULL)
                    : g_strconcat ("--cgroup-parent=" PODMAN_ROOT, name, NULL);
}

gboolean
lanes_cgroup_remove_parent (void)
{
  g_autofree char *name = dup_parent_name ();
  g_autofree char *pattern =
      g_strconcat ("/sys/fs/cgroup{,/*}" PODMAN_ROOT, name, "{/conmon,}", NULL);
  gboolean removed = TRUE;
  glob_t found = { 0 };

  glob (pattern, GLOB_BRACE | GLOB_ONLYDIR, NULL, &found);
  for (gsize i = 0; i < found.gl_pathc; i++)
    removed &= rmdir (found.gl_pathv[i]) == 0 || errno != EBUSY;
  globfree (&found);
  return removed;
}

/* Some runtimes put the processes in a child of the cgroup that has the container's name. */
static char *
dup_own_folder (const Version *version, const char *memberships, const char *container_id)
{
  const char *marker = strstr (memberships, version->marker);
  const char *path = marker != NULL ? marker + strlen (version->marker) : "";
  const char *name = g_strstr_len (path, (gssize) strcspn (path, "\n"), container_id);

  if (name == NULL)
    return NULL;
  return g_strdup_printf ("%s%.*s", version->mount, (int) (name + strcspn (name, "/\n") - path),
                          path);
}

static gboolean
is_in_parent (const char *folder)
{
  g_autofree char *above = g_path_get_dirname (folder);
  g_autofree char *name = dup_parent_name ();
  g_autofree char *slice = g_strconcat (name, SLICE, NULL);

  return g_str_has_suffix (above, name) || g_str_has_suffix (above, slice);
}

LanesCgroup *
lanes_cgroup_find (GPid pid, const char *container_id, guint64 limit)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/cgroup", pid);
  LanesCounters memberships;

  lanes_counters_read (&memberships, AT_FDCWD, path);
  for (gsize i = 0; i < G_N_ELEMENTS (versions); i++)
    {
      g_autofree char *folder = dup_own_folder (&versions[i], memberships.text, container_id);
      LanesCgroup found = { &versions[i],
                            folder != NULL ? open (folder, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1 };

      if (found.fd < 0)
        continue;
      found.is_in_parent = is_in_parent (folder);
      if (lanes_cgroup_read_limit (&found) <= limit)
        return g_memdup2 (&found, sizeof found);
      close (found.fd);
    }
  return NULL;
}

LanesCgroup *
lanes_cgroup_open_parent (const LanesCgroup *self)
{
  LanesCgroup parent = { self->version,
                         self->is_in_parent
                             ? openat (self->fd, "..", O_PATH | O_DIRECTORY | O_CLOEXEC)
                             : -1 };

  return parent.fd >= 0 ? g_memdup2 (&parent, sizeof parent) : NULL;
}

void
lanes_cgroup_free (LanesCgroup *self)
{
  close (self->fd);
  g_free (self);
}

guint64
lanes_cgroup_read_memory (const LanesCgroup *self)
{
  guint64 usage = read_number (self->fd, self->version->usage);
  LanesCounters file;

  lanes_counters_read (&file, self->fd, "memory.stat");
  return usage - MIN (usage, lanes_counters_get (&file, self->version->active_cache) +
                                 lanes_counters_get (&file, self->version->inactive_cache));
}

guint64
lanes_cgroup_read_limit (const LanesCgroup *self)
{
  guint64 limit = read_number (self->fd, self->version->limit);

  return limit != 0 ? limit : G_MAXUINT64;
}

void
lanes_cgroup_write_limit (const LanesCgroup *self, guint64 bytes)
{
  int fd = openat (self->fd, self->version->limit, O_WRONLY | O_CLOEXEC);

  if (fd < 0)
    return;
  dprintf (fd, "%" G_GUINT64_FORMAT, bytes);
  close (fd);
}

gboolean
lanes_cgroup_has_been_full (const LanesCgroup *self)
{
  guint64 peak = read_number (self->fd, self->version->peak);

  /* Older kernels keep no peak. */
  return peak == 0 || peak >= lanes_cgroup_read_limit (self) / 20 * 19;
}

guint64
lanes_cgroup_count_kills (const LanesCgroup *self)
{
  LanesCounters file;

  lanes_counters_read (&file, self->fd, self->version->events);
  return lanes_counters_get (&file, "oom_kill");
}
