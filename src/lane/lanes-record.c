#include "config.h"

#include "lanes-record.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-gate-store.h"
#include "lanes-paths.h"
#include "lanes-recorder.h"

#define FORMAT_VERSION 1
#define RETRY_MS 250
#define LANE_FILE "lane.json"
#define STALE_FILE "stale.json"
#define POLICY_FILE "policy.json"
#define FRAME_FILE "frame.gz"

/* @id and @name may be NULL, for the folder above. */
static char *
build_path (const char *id, const char *name)
{
  g_autofree char *records = lanes_path (LANES_FOLDER_STATE, "lanes");

  return g_build_filename (records, id, name, NULL);
}

GStrv
lanes_record_list (void)
{
  g_autofree char *path = build_path (NULL, NULL);
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    if (lanes_backend_id_is_valid (name))
      g_strv_builder_add (ids, name);
  return g_strv_builder_end (ids);
}

/* Writing */

typedef struct
{
  const char *id;
  const char *lane;
  const char *policy; /* NULL if it is written already */
} Writing;

static gboolean
write_file (const char *id, const char *name, const char *text, GError **error)
{
  g_autofree char *path = build_path (id, name);

  return g_file_set_contents_full (
      path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

/* Renaming works on a full disk too. */
static gboolean
write_in_thread (gpointer data, GError **error)
{
  Writing *job = data;
  g_autofree char *folder = build_path (job->id, NULL);
  g_autofree char *current = build_path (job->id, LANE_FILE);
  g_autofree char *stale = build_path (job->id, STALE_FILE);

  if (g_mkdir_with_parents (folder, 0700) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), folder);
  if ((job->policy != NULL && !write_file (job->id, POLICY_FILE, job->policy, error)) ||
      !write_file (job->id, LANE_FILE, job->lane, error))
    {
      (void) g_rename (current, stale);
      return FALSE;
    }
  g_unlink (stale);
  return TRUE;
}

/* Without its lane.json a record is one that was never finished, so that goes first. */
static gboolean
remove_in_thread (gpointer id, GError **error)
{
  g_autofree char *folder = build_path (id, NULL);
  g_autofree char *current = build_path (id, LANE_FILE);

  g_unlink (current);
  return lanes_remove_tree (folder, error);
}

void
lanes_record_remove (const char *id)
{
  g_autoptr (GError) error = NULL;

  if (!lanes_await_thread (remove_in_thread, (char *) id, &error))
    g_message ("%s", error->message);
}

/* Takes @object. */
static char *
print_with_version (JsonObject *object)
{
  g_autoptr (JsonObject) taken = object;

  json_object_set_int_member (taken, "version", FORMAT_VERSION);
  return lanes_json_print_object (taken);
}

static char *
print_lane (LanesLane *lane)
{
  JsonObject *record = lanes_record_describe (lane);

  json_object_set_object_member (record, "gate", lanes_gate_store_state (lane->parts.gate));
  return print_with_version (record);
}

/* A lane that does not change again would otherwise stay stale long after the disk has room. */
static LANES_SUSPENDS void
commit_again (LanesLane *lane)
{
  lanes_sleep (RETRY_MS, NULL, NULL);
  lane->record.will_retry = FALSE;
  lanes_lane_commit (lane);
}

static LANES_SUSPENDS void
bring_up_to_date (LanesLane *lane)
{
  LanesRecordKeeping *record = &lane->record;
  g_autofree char *text = print_lane (lane);
  g_autofree char *policy = NULL;
  g_autoptr (GError) error = NULL;

  if (g_strcmp0 (text, record->written) == 0)
    return;
  if (record->written == NULL)
    policy = print_with_version (lanes_gate_store_policy (lane->parts.gate));

  g_clear_pointer (&record->written, g_free);
  if (lanes_await_thread (write_in_thread, &(Writing){ record->id, text, policy }, &error))
    record->written = g_steal_pointer (&text);
  else if (!record->is_stale)
    g_message ("The record of %s is stale: %s", lanes_lane_get_name (lane), error->message);
  record->is_stale = error != NULL;
  if (record->is_stale && !record->will_retry)
    lanes_fiber_spawn_for (lane, commit_again);
  record->will_retry |= record->is_stale;
}

void
lanes_lane_commit (LanesLane *self)
{
  g_autoptr (LanesLane) lane = g_object_ref (self);
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&lane->record.lock, NULL, NULL);
  LanesRecordKeeping *record = &lane->record;

  record->is_due = FALSE;
  if (record->id != NULL && !lanes_lane_is_over (lane))
    bring_up_to_date (lane);
  else if (record->id != NULL)
    {
      lanes_record_remove (record->id);
      g_clear_pointer (&record->id, g_free);
    }
}

static void
commit_soon (LanesLane *lane)
{
  if (!lane->record.is_due)
    lanes_fiber_spawn_for (lane, lanes_lane_commit);
  lane->record.is_due = TRUE;
}

void
lanes_record_keep (LanesLane *lane)
{
  lane->record.id = g_strdup (lane->parts.id);
  g_signal_connect (lane, "changed", G_CALLBACK (commit_soon), NULL);
  commit_soon (lane);
}

LanesTies *
lanes_lane_get_ties (LanesLane *self)
{
  return &self->ties;
}

/* Reading */

typedef struct
{
  const char *id;
  JsonObject *lane;
  JsonObject *policy;
  gboolean is_stale;
} Reading;

static void
reading_clear (Reading *self)
{
  g_clear_pointer (&self->lane, json_object_unref);
  g_clear_pointer (&self->policy, json_object_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reading, reading_clear)

static JsonObject *
read_file (const char *id, const char *name, GError **error)
{
  g_autofree char *path = build_path (id, name);
  g_autoptr (JsonObject) object = NULL;
  g_autofree char *text = NULL;
  gsize length;

  if (!g_file_get_contents (path, &text, &length, error) ||
      (object = lanes_json_parse_object (text, (gssize) length, error)) == NULL)
    return NULL;
  if (lanes_json_get_int (object, "version", 0) <= FORMAT_VERSION)
    return g_steal_pointer (&object);
  lanes_fail (error, LANES_ERROR_UNAVAILABLE,
              _ ("A newer Lanes wrote %s. Upgrade Lanes to use it."), path);
  return NULL;
}

static gboolean
read_in_thread (gpointer data, GError **error)
{
  Reading *job = data;
  g_autofree char *current = build_path (job->id, LANE_FILE);

  job->is_stale = !g_file_test (current, G_FILE_TEST_EXISTS);
  return (job->lane = read_file (job->id, job->is_stale ? STALE_FILE : LANE_FILE, error)) != NULL &&
         (job->policy = read_file (job->id, POLICY_FILE, error)) != NULL;
}

LanesLane *
lanes_record_load (const char *id,
                   LanesHistory *history,
                   const LanesLaneParts *shared,
                   GError **error)
{
  g_auto (LanesLaneParts) parts = { .id = g_strdup (id),
                                    .authority = g_object_ref (shared->authority),
                                    .approvals = g_object_ref (shared->approvals) };
  g_auto (Reading) read = { id };
  LanesLane *lane;

  if (!lanes_await_thread (read_in_thread, &read, error) ||
      !lanes_record_read_parts (read.lane, &parts, error))
    return NULL;
  parts.journal = lanes_journal_new (history, id, parts.options->name);
  parts.gate =
      lanes_gate_restore (parts.options, read.policy, lanes_json_get_object (read.lane, "gate"),
                          parts.approvals, parts.journal, error);
  if (parts.gate == NULL)
    return NULL;

  lane = lanes_lane_new (&parts);
  lanes_record_read_state (read.lane, lane);
  lane->record.is_stale = read.is_stale;
  if (!read.is_stale)
    lane->record.written = lanes_json_print_object (read.lane);
  return lane;
}

/* The last frame */

void
lanes_record_save_frame (LanesLane *lane)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&lane->record.lock, NULL, NULL);
  g_autofree char *path = lane->record.id != NULL ? build_path (lane->record.id, FRAME_FILE) : NULL;

  if (path != NULL && !lanes_recorder_is_withholding (lanes_recorder_for_lane (lane)))
    lanes_screen_save_frame (lane->screen, path);
}

void
lanes_record_load_frame (LanesLane *lane)
{
  g_autofree char *path = build_path (lane->parts.id, FRAME_FILE);

  lanes_screen_load_frame (lane->screen, path);
}
