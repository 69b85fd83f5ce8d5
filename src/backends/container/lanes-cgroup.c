#include "lanes-cgroup.h"

#include "lanes-counters.h"

#include <fcntl.h>
#include <unistd.h>

typedef struct
{
  const char *marker; /* what comes before the path in /proc/PID/cgroup */
  const char *mount;
  const char *limit;
  const char *usage;
  const char *cache;
  const char *events;
} Version;

static const Version versions[] = {
  { ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
    "total_inactive_file", "memory.oom_control" },
  { "0::", "/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file", "memory.events" },
};

struct _LanesCgroup
{
  const Version *version;
  int fd;
};

/* 0 for a missing file, and for "max". */
static guint64
read_number (int fd, const char *name)
{
  LanesCounters file;

  lanes_counters_read (&file, fd, name);
  return g_ascii_strtoull (file.text, NULL, 10);
}

static guint64
read_counter (int fd, const char *file_name, const char *name)
{
  LanesCounters file;

  lanes_counters_read (&file, fd, file_name);
  return lanes_counters_get (&file, name);
}

/* Some runtimes put the processes in a child of the cgroup that has the container's name. */
static int
open_own_folder (const Version *version, const char *memberships, const char *container_id)
{
  const char *marker = strstr (memberships, version->marker);
  const char *path = marker != NULL ? marker + strlen (version->marker) : "";
  const char *name = g_strstr_len (path, (gssize) strcspn (path, "\n"), container_id);
  g_autofree char *folder = NULL;

  if (name == NULL)
    return -1;
  folder =
      g_strdup_printf ("%s%.*s", version->mount, (int) (name + strcspn (name, "/\n") - path), path);
  return open (folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

LanesCgroup *
lanes_cgroup_find (GPid pid, const char *container_id, guint64 limit)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/cgroup", pid);
  LanesCounters memberships;

  lanes_counters_read (&memberships, AT_FDCWD, path);
  for (gsize i = 0; i < G_N_ELEMENTS (versions); i++)
    {
      LanesCgroup found = { &versions[i],
                            open_own_folder (&versions[i], memberships.text, container_id) };
      guint64 enforced;

      if (found.fd < 0)
        continue;
      enforced = read_number (found.fd, found.version->limit);
      if (enforced > 0 && enforced <= limit)
        return g_memdup2 (&found, sizeof found);
      close (found.fd);
    }
  return NULL;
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
  guint64 cache = read_counter (self->fd, "memory.stat", self->version->cache);

  return usage - MIN (usage, cache);
}

guint64
lanes_cgroup_count_kills (const LanesCgroup *self)
{
  return read_counter (self->fd, self->version->events, "oom_kill");
}
