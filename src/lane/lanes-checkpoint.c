#include "config.h"

#include "lanes-checkpoint.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "lanes-backends.h"
#include "lanes-error.h"
#include "lanes-lane-folder.h"
#include "lanes-lane-private.h"
#include "lanes-paths.h"
#include "lanes-recorder.h"

#define VERSION 1
#define FOLDER "checkpoints"
#define KEY "lanes-checkpoint"

typedef struct
{
  LanesSave *save;
  gint64 time;
  LanesLock lock;
} Checkpoint;

static void
checkpoint_free (gpointer data)
{
  g_clear_object (&((Checkpoint *) data)->save);
  g_free (data);
}

static Checkpoint *
checkpoint_of (LanesLane *lane)
{
  if (g_object_get_data (G_OBJECT (lane), KEY) == NULL)
    g_object_set_data_full (G_OBJECT (lane), KEY, g_new0 (Checkpoint, 1), checkpoint_free);
  return g_object_get_data (G_OBJECT (lane), KEY);
}

/* Not in the lane's own folder, which a rollback makes anew. */
static char *
dup_path (const char *lane_id)
{
  g_autofree char *folder = lanes_path (LANES_FOLDER_STATE, FOLDER);

  return g_build_filename (folder, lane_id, NULL);
}

LanesSave *
lanes_checkpoint_get_save (LanesLane *lane)
{
  return checkpoint_of (lane)->save;
}

gint64
lanes_checkpoint_get_time (LanesLane *lane)
{
  return checkpoint_of (lane)->time;
}

typedef struct
{
  const char *lane_id;
  const char *save;
  gint64 time;
} Writing;

static gboolean
write_in_thread (gpointer data, GError **error)
{
  const Writing *writing = data;
  g_autofree char *folder = dup_path (NULL);
  g_autofree char *path = dup_path (writing->lane_id);
  g_autoptr (JsonObject) record = json_object_new ();
  g_autofree char *text = NULL;

  json_object_set_int_member (record, "version", VERSION);
  lanes_json_set_text (record, "save", writing->save);
  json_object_set_int_member (record, "time", writing->time);
  text = lanes_json_print_object (record);

  if (g_mkdir_with_parents (folder, 0700) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), folder);
  return g_file_set_contents_full (
      path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

/* @record is NULL if there is none. One that this version cannot read is an error. */
static gboolean
read_record (const char *lane_id, JsonObject **record, GError **error)
{
  g_autofree char *path = dup_path (lane_id);
  g_autofree char *text = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return TRUE;
  if (g_file_get_contents (path, &text, NULL, NULL))
    *record = lanes_json_parse_object (text, -1, NULL);
  return (lanes_json_get_int (*record, "version", 0) == VERSION &&
          lanes_backend_id_is_valid (lanes_json_get_string (*record, "save", ""))) ||
         lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("“%s” is damaged, or from a newer version of Lanes."), path);
}

gboolean
lanes_checkpoint_take (LanesLane *lane, GCancellable *cancellable, GError **error)
{
  Checkpoint *self = checkpoint_of (lane);
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->lock, cancellable, error);
  g_autoptr (JsonObject) earlier = NULL;
  g_autoptr (LanesSave) save = NULL;
  Writing writing = { lane->parts.id };

  if (lock == NULL || !read_record (lane->parts.id, &earlier, error) ||
      (save = lanes_save_take (lane, cancellable, error)) == NULL)
    return FALSE;

  writing.save = lanes_save_get_id (save);
  writing.time = g_get_real_time ();
  if (!lanes_await_thread (write_in_thread, &writing, error))
    return FALSE;

  g_set_object (&self->save, save);
  self->time = writing.time;
  lanes_journal_note (lane->parts.journal, LANES_EVENT_NOTICE, _ ("Checkpoint taken"), NULL);
  lanes_lane_emit_changed (lane);
  lanes_saves_settle ();
  return TRUE;
}

gboolean
lanes_checkpoint_roll_back (LanesLane *lane, GError **error)
{
  Checkpoint *self = checkpoint_of (lane);
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->lock, NULL, NULL);
  g_autoptr (JsonObject) record = NULL;

  if (!read_record (lane->parts.id, &record, error))
    return FALSE;
  if (self->save == NULL)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The lane has no checkpoint. “lanes checkpoint %s” takes one."),
                       lanes_lane_get_name (lane));
  if (lanes_lane_is_over (lane))
    return lanes_fail (
        error, LANES_ERROR_FAILED,
        _ ("The lane has ended. “lanes fork %s” starts a new one from its checkpoint."),
        lanes_lane_get_name (lane));

  /* The checkpoint may hold what a person left, in this lane or in its original. */
  if (lane->status.takeovers > 0 || lanes_lane_get_options (lane)->from != NULL)
    lanes_recorder_withhold (lanes_recorder_for_lane (lane));
  if (!lanes_lane_restart_from (lane, lanes_save_get_id (self->save), NULL, error))
    return FALSE;

  lanes_journal_note (lane->parts.journal, LANES_EVENT_NOTICE, _ ("Rolled back to its checkpoint"),
                      NULL);
  lanes_lane_tell_agent (lane,
                         _ ("The person rolled the lane back to an earlier state. What was sent to "
                            "sites since then is not undone. Look at the lane again."));
  return TRUE;
}

void
lanes_checkpoint_remove (LanesLane *lane)
{
  Checkpoint *self = checkpoint_of (lane);
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->lock, NULL, NULL);
  g_autofree char *path = dup_path (lane->parts.id);

  g_unlink (path);
  g_clear_object (&self->save);
  self->time = 0;
}

static LanesLane *
find_lane (GListModel *lanes, const char *id)
{
  for (guint i = 0; i < g_list_model_get_n_items (lanes); i++)
    {
      g_autoptr (LanesLane) lane = g_list_model_get_item (lanes, i);

      if (g_str_equal (lane->parts.id, id))
        return lane;
    }
  return NULL;
}

static gboolean
has_folder (const char *lane_id)
{
  for (LanesTier tier = LANES_TIER_CONTAINER; tier <= LANES_TIER_VM; tier++)
    if (lanes_lane_folder_exists (tier, lane_id))
      return TRUE;
  return FALSE;
}

/* FALSE if it may name a save that has to stay, though no lane here holds it. */
static gboolean
adopt (GListModel *lanes, const char *lane_id)
{
  LanesLane *lane = find_lane (lanes, lane_id);
  g_autofree char *path = dup_path (lane_id);
  g_autoptr (JsonObject) record = NULL;

  if (!read_record (lane_id, &record, NULL) || record == NULL)
    return FALSE;
  if (lane == NULL)
    return !has_folder (lane_id) && g_unlink (path) == 0;

  checkpoint_of (lane)->save =
      lanes_save_open (lane->parts.backend, lanes_json_get_string (record, "save", ""));
  checkpoint_of (lane)->time = lanes_json_get_int (record, "time", 0);
  return TRUE;
}

void
lanes_checkpoints_adopt (GListModel *lanes)
{
  g_autoptr (GHashTable) backends = g_hash_table_new (NULL, NULL);
  g_autofree char *folder = dup_path (NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  gboolean knows_all = TRUE;
  GHashTableIter iter;
  gpointer backend;
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    if (lanes_backend_id_is_valid (name))
      knows_all &= adopt (lanes, name);

  for (guint i = 0; i < g_list_model_get_n_items (lanes); i++)
    {
      g_autoptr (LanesLane) lane = g_list_model_get_item (lanes, i);

      lanes_save_keep_for_start (lane);
      g_hash_table_add (backends, lane->parts.backend);
    }
  for (LanesTier tier = LANES_TIER_CONTAINER; tier <= LANES_TIER_VM; tier++)
    g_hash_table_add (backends, lanes_backend_for_tier (tier));

  for (g_hash_table_iter_init (&iter, backends);
       knows_all && g_hash_table_iter_next (&iter, &backend, NULL);)
    lanes_fiber_spawn_for ((LanesBackend *) backend, lanes_saves_sweep);
}
