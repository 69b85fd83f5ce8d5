#include "config.h"

#include "lanes-obituary.h"

#include "lanes-machine.h"
#include "lanes-text.h"

#include <fcntl.h>
#include <glib/gi18n.h>

#define TAIL_SIZE 16384
#define MAX_QUOTE 160

static char *
quote_after (const char *console, const char *marker)
{
  const char *found = g_strrstr (console, marker);
  g_autofree char *line = NULL;

  if (found == NULL)
    return NULL;
  found += strlen (marker);
  line = g_strndup (found, strcspn (found, "\r\n"));
  return lanes_text_line (line, MAX_QUOTE);
}

char *
lanes_obituary_compose (LanesDomainState state, const char *console)
{
  g_autofree char *panic = quote_after (console, "Kernel panic - not syncing: ");
  g_autofree char *complaint = quote_after (console, "lanes-init: ");

  if (complaint != NULL)
    return g_strdup_printf (_ ("The guest gave up, and said: “%s”."), complaint);
  if (panic != NULL)
    return g_strdup_printf (_ ("The guest’s kernel panicked, and said: “%s”."), panic);

  switch (state)
    {
    case LANES_DOMAIN_POWERED_OFF:
      return g_strdup (_ ("The guest shut down."));
    case LANES_DOMAIN_CRASHED:
      return g_strdup (_ ("The VM crashed, or QEMU was killed."));
    case LANES_DOMAIN_ABSENT:
      return g_strdup (_ ("The VM was removed from libvirt."));
    default:
      return g_strdup (_ ("The VM was stopped from outside Lanes."));
    }
}

char *
lanes_obituary_write (LanesDomainState state, const char *folder, GCancellable *cancellable)
{
  g_autofree char *path = g_build_filename (folder, LANES_MACHINE_CONSOLE, NULL);
  g_autofree char *tail = g_malloc0 (TAIL_SIZE + 1);
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  if (fd >= 0)
    {
      off_t size = lseek (fd, 0, SEEK_END);
      gssize length = pread (fd, tail, TAIL_SIZE, MAX (size - TAIL_SIZE, 0));

      for (gssize i = 0; i < length; i++)
        if (tail[i] == '\0')
          tail[i] = ' ';
      close (fd);
    }
  return g_cancellable_is_cancelled (cancellable) ? NULL : lanes_obituary_compose (state, tail);
}
