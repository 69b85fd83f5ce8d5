#include "config.h"

#include "lanes-file-change.h"

#include "lanes-hazards.h"

#include <glib/gi18n.h>

static const char *
find_obstacle (const LanesEntry *lane, const LanesEntry *host)
{
  if (lane->kind == LANES_ENTRY_OTHER)
    return _ ("it is a special file, cannot be read, or has an unsafe name");
  if (lane->kind == LANES_ENTRY_LINK && !lanes_hazard_link_stays_inside (lane))
    return _ ("it is a link that may lead out of the folder");
  if (host->kind == LANES_ENTRY_OTHER)
    return _ ("a link, a file or something unreadable is in the way on this computer");
  if (host->kind != LANES_ENTRY_ABSENT &&
      (host->kind == LANES_ENTRY_FOLDER) != (lane->kind == LANES_ENTRY_FOLDER))
    return _ ("it is a folder on one side only");
  return NULL;
}

LanesFileChange *
lanes_file_change_new (const char *host_path,
                       const LanesEntry *lane,
                       const LanesEntry *host,
                       const LanesEntry *base)
{
  LanesFileChange *self;

  /* What the lane has left alone stays as the person has it now. */
  if ((lanes_entry_equal (lane, host) && lane->kind != LANES_ENTRY_OTHER) ||
      (base != NULL && lanes_entry_equal (lane, base)))
    return NULL;

  self = g_new0 (LanesFileChange, 1);
  self->lane = lanes_entry_copy (lane);
  self->host = lanes_entry_copy (host);
  self->host_path = g_strdup (host_path);
  self->skipped = find_obstacle (lane, host);
  if (self->skipped != NULL)
    {
      self->kind = LANES_FILE_SKIPPED;
      return self;
    }

  if (lane->kind == LANES_ENTRY_ABSENT)
    self->kind = LANES_FILE_DELETED;
  else
    self->kind = host->kind == LANES_ENTRY_ABSENT ? LANES_FILE_ADDED : LANES_FILE_MODIFIED;
  self->conflict = base != NULL && !lanes_entry_equal (host, base);
  self->runs = lanes_hazard_of_running (host_path, lane, host);
  return self;
}

void
lanes_file_change_free (LanesFileChange *self)
{
  lanes_entry_free (self->lane);
  lanes_entry_free (self->host);
  g_free (self->host_path);
  g_free (self->patch);
  g_free (self);
}

char *
lanes_file_change_dup_token (const LanesFileChange *self)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree char *numbers =
      g_strdup_printf ("%d %d %d %d", self->lane->kind, self->lane->executable, self->host->kind,
                       self->host->executable);
  const char *fields[] = { self->host_path, self->lane->content, self->host->content, numbers };

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    g_checksum_update (checksum, (const guchar *) fields[i], (gssize) strlen (fields[i]) + 1);
  return g_strdup (g_checksum_get_string (checksum));
}
