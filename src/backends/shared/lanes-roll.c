#include "config.h"

#include "lanes-roll.h"

#include "lanes-backend.h"
#include "lanes-error.h"
#include "lanes-json.h"
#include "lanes-lane-folder.h"

#include <glib/gi18n.h>

#define FILE_NAME "group.json"
#define FORMAT_VERSION 1

static void
entry_clear (gpointer entry)
{
  g_free (((LanesRollEntry *) entry)->id);
}

LanesRoll *
lanes_roll_new (const char *id, LanesOptions *options)
{
  LanesRoll *self = g_new (LanesRoll, 1);

  *self =
      (LanesRoll){ g_strdup (id), options, g_array_new (FALSE, FALSE, sizeof (LanesRollEntry)) };
  g_array_set_clear_func (self->entries, entry_clear);
  return self;
}

void
lanes_roll_free (LanesRoll *self)
{
  g_free (self->id);
  lanes_options_free (self->options);
  g_array_unref (self->entries);
  g_free (self);
}

static gboolean
parse (LanesRoll *self, JsonObject *root)
{
  JsonArray *lanes = lanes_json_get_array (root, "lanes");

  self->options->tier = LANES_TIER_MICROVM;
  self->options->kind = LANES_KIND_SHELL;
  self->options->share = g_strdup (lanes_json_get_string (root, "name", ""));
  self->options->image = g_strdup (lanes_json_get_string (root, "image", ""));
  self->options->memory = lanes_json_get_int (root, "memory_bytes", 0);
  self->options->disk = lanes_json_get_int (root, "disk_bytes", 0);
  self->options->cpus = lanes_json_get_int (root, "cpus", 0);

  for (guint i = 0; i < lanes_json_count (lanes); i++)
    {
      JsonObject *lane = lanes_json_object_at (lanes, i);
      const char *id = lanes_json_get_string (lane, "id", NULL);

      if (!lanes_backend_id_is_valid (id))
        return FALSE;
      lanes_roll_add (self, id, lanes_json_get_int (lane, "reserved_bytes", 0));
      lanes_roll_at (self, i)->parked = lanes_json_get_boolean (lane, "parked", FALSE);
    }
  return lanes_name_is_valid (self->options->share) && self->entries->len > 0;
}

LanesRoll *
lanes_roll_load (const char *id, GError **error)
{
  g_autofree char *path = lanes_lane_folder_path (LANES_TIER_MICROVM, id, FILE_NAME);
  g_autoptr (LanesRoll) self = lanes_roll_new (id, lanes_options_new ());
  g_autoptr (JsonObject) root = NULL;
  g_autofree char *text = NULL;
  gint64 version;

  if (!g_file_get_contents (path, &text, NULL, error) ||
      (root = lanes_json_parse_object (text, -1, error)) == NULL)
    return NULL;

  version = lanes_json_get_int (root, "version", 0);
  if (version == FORMAT_VERSION && parse (self, root))
    return g_steal_pointer (&self);
  if (version > FORMAT_VERSION)
    lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                _ ("A newer Lanes wrote this file. Upgrade Lanes to use it."));
  else
    lanes_fail (error, LANES_ERROR_INVALID, _ ("%s is damaged."), path);
  return NULL;
}

gboolean
lanes_roll_store (const LanesRoll *self, GError **error)
{
  g_autofree char *path = lanes_lane_folder_path (LANES_TIER_MICROVM, self->id, FILE_NAME);
  g_autoptr (JsonObject) root = json_object_new ();
  g_autofree char *text = NULL;
  JsonArray *lanes;

  json_object_set_int_member (root, "version", FORMAT_VERSION);
  lanes_json_set_text (root, "name", self->options->share);
  lanes_json_set_text (root, "image", self->options->image);
  json_object_set_int_member (root, "memory_bytes", (gint64) self->options->memory);
  json_object_set_int_member (root, "disk_bytes", (gint64) self->options->disk);
  json_object_set_int_member (root, "cpus", self->options->cpus);

  lanes = lanes_json_add_array (root, "lanes");
  for (guint i = 0; i < self->entries->len; i++)
    {
      JsonObject *lane = lanes_json_append_object (lanes);

      lanes_json_set_text (lane, "id", lanes_roll_at (self, i)->id);
      json_object_set_int_member (lane, "reserved_bytes",
                                  (gint64) lanes_roll_at (self, i)->reserved);
      json_object_set_boolean_member (lane, "parked", lanes_roll_at (self, i)->parked);
    }

  text = lanes_json_print_object (root);
  return g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

LanesRollEntry *
lanes_roll_at (const LanesRoll *self, guint index)
{
  return &g_array_index (self->entries, LanesRollEntry, index);
}

LanesRollEntry *
lanes_roll_find (const LanesRoll *self, const char *id)
{
  for (guint i = 0; i < self->entries->len; i++)
    if (g_str_equal (lanes_roll_at (self, i)->id, id))
      return lanes_roll_at (self, i);
  return NULL;
}

void
lanes_roll_add (LanesRoll *self, const char *id, guint64 reserved)
{
  LanesRollEntry entry = { g_strdup (id), reserved };

  g_array_append_val (self->entries, entry);
}

void
lanes_roll_remove (LanesRoll *self, const char *id)
{
  for (guint i = self->entries->len; i-- > 0;)
    if (g_str_equal (lanes_roll_at (self, i)->id, id))
      g_array_remove_index (self->entries, i);
}

guint
lanes_roll_count_awake (const LanesRoll *self)
{
  guint count = 0;

  for (guint i = 0; i < self->entries->len; i++)
    count += !lanes_roll_at (self, i)->parked;
  return count;
}

guint64
lanes_roll_apportion (const LanesRoll *self, const char *id, guint64 total)
{
  const LanesRollEntry *entry = lanes_roll_find (self, id);
  guint64 claimed = 0;
  guint64 own;

  if (entry == NULL || entry->parked)
    return 0;
  for (guint i = 0; i < self->entries->len; i++)
    if (!lanes_roll_at (self, i)->parked)
      claimed += MIN (lanes_roll_at (self, i)->own_memory, total);

  own = MIN (entry->own_memory, total);
  if (claimed > total)
    return (guint64) ((double) total * (double) own / (double) claimed);
  return own + (total - claimed) / lanes_roll_count_awake (self);
}
