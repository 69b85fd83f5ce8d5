#include "lanes-counters.h"

#include "lanes-units.h"

#include <fcntl.h>
#include <unistd.h>

gboolean
lanes_counters_read (LanesCounters *self, int folder_fd, const char *path)
{
  int fd = openat (folder_fd, path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  gssize length = fd >= 0 ? read (fd, self->text, sizeof self->text - 1) : -1;

  if (fd >= 0)
    close (fd);
  self->text[MAX (length, 0)] = '\0';
  return length > 0;
}

const char *
lanes_counters_find (const LanesCounters *self, const char *name)
{
  gsize length = strlen (name);

  for (const char *line = self->text; *line != '\0'; line += *line == '\n')
    {
      if (strncmp (line, name, length) == 0 && g_ascii_isspace (line[length]))
        return line + length + strspn (line + length, " \t");
      line = strchrnul (line, '\n');
    }
  return "";
}

guint64
lanes_counters_get (const LanesCounters *self, const char *name)
{
  char *unit;
  guint64 value = g_ascii_strtoull (lanes_counters_find (self, name), &unit, 10);

  return g_str_has_prefix (unit, " kB") ? value * LANES_KB : value;
}

guint64
lanes_counters_weigh_process (GPid pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/smaps_rollup", pid);
  LanesCounters file;

  lanes_counters_read (&file, AT_FDCWD, path);
  return lanes_counters_get (&file, "Pss_Anon:") + lanes_counters_get (&file, "Pss_File:") +
         lanes_counters_get (&file, "SwapPss:");
}
