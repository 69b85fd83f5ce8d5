/* The stored record of a shared VM: what it was started with, and who is in it.
 *
 * It is a file in the VM's folder, so it goes when the VM does.
 */
#pragma once

#include "lanes-options.h"

typedef struct
{
  char *id;
  guint64 reserved;
  gboolean parked;
  guint64 own_memory; /* the guest's word; not stored */
} LanesRollEntry;

typedef struct
{
  char *id;              /* the VM's */
  LanesOptions *options; /* the VM's; "share" is the group's name */
  GArray *entries;
} LanesRoll;

/* Takes @options. */
LanesRoll *lanes_roll_new (const char *id, LanesOptions *options);
void lanes_roll_free (LanesRoll *self);

/* G_FILE_ERROR_NOENT if @id is no shared VM's. */
LanesRoll *lanes_roll_load (const char *id, GError **error);
gboolean lanes_roll_store (const LanesRoll *self, GError **error);

/* An entry is valid until the next is added or removed. */
LanesRollEntry *lanes_roll_at (const LanesRoll *self, guint index);
LanesRollEntry *lanes_roll_find (const LanesRoll *self, const char *id);
void lanes_roll_add (LanesRoll *self, const char *id, guint64 reserved);
void lanes_roll_remove (LanesRoll *self, const char *id);

guint lanes_roll_count_awake (const LanesRoll *self);

/* The part of the VM's @total that falls to the lane @id: its own memory, and an equal part of the
 * rest. Whatever the guest has claimed, the parts of those awake add up to @total. */
guint64 lanes_roll_apportion (const LanesRoll *self, const char *id, guint64 total);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesRoll, lanes_roll_free)
