#include "config.h"

/* A lane's Files interface: copying in, reviewing, copying out, and verifying its walls. */
#include "lanes-interfaces.h"

#include "lanes-copies.h"
#include "lanes-copy-in.h"
#include "lanes-error.h"
#include "lanes-lane-folder.h"
#include "lanes-review.h"
#include "lanes-verify.h"

#include <glib/gi18n.h>

#define LOCK_KEY "lanes-files-lock"
#define PROGRESS_MS 200

static const char *const change_names[] = {
  [LANES_FILE_ADDED] = "added",
  [LANES_FILE_MODIFIED] = "modified",
  [LANES_FILE_DELETED] = "deleted",
  [LANES_FILE_SKIPPED] = "skipped",
};

static const char *const kind_names[] = {
  [LANES_ENTRY_ABSENT] = "absent", [LANES_ENTRY_FILE] = "file",   [LANES_ENTRY_FOLDER] = "folder",
  [LANES_ENTRY_LINK] = "link",     [LANES_ENTRY_OTHER] = "other",
};

/* What a call holds while it works on a lane's files. */
typedef struct
{
  LanesTransfer transfer;
  GCancellable *cancellable;
  char *record;
  LanesLock *lock;
  LanesLaneUse *use;
} Visit;

static void
visit_clear (Visit *self)
{
  g_clear_pointer (&self->lock, lanes_lock_release);
  g_clear_pointer (&self->use, lanes_lane_use_end);
  g_clear_object (&self->transfer.link);
  g_free (self->record);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Visit, visit_clear)

static char *
dup_record_path (LanesLane *lane)
{
  return lanes_lane_folder_path (lanes_lane_get_options (lane)->tier, lanes_lane_get_id (lane),
                                 LANES_COPIES_RECORD);
}

static LANES_SUSPENDS LanesLink *
dup_link (LanesLane *lane, GCancellable *cancellable, GError **error)
{
  if (lanes_lane_get_status (lane)->state.control != LANES_CONTROL_PAUSED)
    return lanes_lane_dup_link (lane, cancellable, error);

  lanes_fail (error, LANES_ERROR_UNAVAILABLE,
              _ ("The lane “%s” is paused, so nothing in it can answer. Resume it, or take it "
                 "over, first."),
              lanes_lane_get_name (lane));
  return NULL;
}

static LANES_SUSPENDS gboolean
visit_begin (Visit *self, LanesLane *lane, GDBusMethodInvocation *invocation, GError **error)
{
  self->cancellable = lanes_bus_get_presence (invocation);
  self->use = lanes_lane_use (lane);
  self->transfer.record = self->record = dup_record_path (lane);
  if (!g_path_is_absolute (self->transfer.host_path))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("The path “%s” is not absolute."),
                       self->transfer.host_path);

  return (self->transfer.link = dup_link (lane, self->cancellable, error)) != NULL &&
         (self->lock = lanes_lock_acquire (g_object_get_data (G_OBJECT (lane), LOCK_KEY),
                                           self->cancellable, error)) != NULL;
}

static LANES_SUSPENDS gboolean
record_copy (LanesLane *lane, const LanesTransfer *transfer, const char *summary, GError **error)
{
  g_autoptr (JsonObject) details = json_object_new ();

  lanes_json_set_text (details, "host_path", transfer->host_path);
  lanes_json_set_text (details, "lane_path", transfer->lane_path);
  return lanes_journal_write (lanes_lane_get_journal (lane), LANES_EVENT_NOTICE, summary, details,
                              error);
}

/* The gate is told before the first byte goes in. */
static LANES_SUSPENDS gboolean
announce_copy_in (LanesLane *lane, const LanesTransfer *transfer, GError **error)
{
  g_autofree char *summary =
      g_strdup_printf (_ ("Copying “%s” into the lane"), transfer->host_path);

  if (!record_copy (lane, transfer, summary, error))
    return FALSE;

  lanes_gate_mark_private (lanes_lane_get_gate (lane));
  lanes_lane_commit (lane);
  return TRUE;
}

typedef struct
{
  LanesBusFiles *bus;
  LanesCopyIn *copy;
} Sending;

static gboolean
show_progress (gpointer data)
{
  const Sending *sending = data;

  lanes_bus_files_set_sending (
      sending->bus, g_variant_new ("(tt)", (guint64) g_atomic_pointer_get (&sending->copy->sent),
                                   sending->copy->bytes));
  return G_SOURCE_CONTINUE;
}

static void
clear_progress (LanesBusFiles *bus)
{
  lanes_bus_files_set_sending (bus, g_variant_new ("(tt)", (guint64) 0, (guint64) 0));
}

static LANES_SUSPENDS gboolean
send_with_progress (LanesBusFiles *bus, LanesCopyIn *copy, gboolean overwrite, GError **error)
{
  Sending sending = { bus, copy };
  guint source = g_timeout_add (PROGRESS_MS, show_progress, &sending);
  gboolean sent = lanes_copy_in_send (copy, overwrite, error);

  g_source_remove (source);
  clear_progress (bus);
  return sent;
}

static LANES_SUSPENDS void
copy_in (LanesBusFiles *bus,
         GDBusMethodInvocation *invocation,
         const char *host_path,
         const char *lane_path,
         const char *const *exclude,
         gboolean include_secrets,
         gboolean overwrite,
         GError **error,
         LanesLane *lane)
{
  g_auto (Visit) visit = { { .lane_path = lane_path, .host_path = host_path, .exclude = exclude } };
  g_autoptr (LanesCopyIn) copy = NULL;
  GVariantBuilder left_out = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ss)"));

  if (!visit_begin (&visit, lane, invocation, error) ||
      (copy = lanes_copy_in_gather (&visit.transfer, include_secrets, visit.cancellable, error)) ==
          NULL ||
      !announce_copy_in (lane, &visit.transfer, error) ||
      !send_with_progress (bus, copy, overwrite, error))
    return;

  for (guint i = 0; i < copy->left_out->len; i++)
    {
      const LanesLeftOut *file = &g_array_index (copy->left_out, LanesLeftOut, i);

      g_variant_builder_add (&left_out, "(ss)", file->path, file->reason);
    }
  lanes_bus_files_complete_copy_in (bus, invocation, copy->lane_root, copy->n_files, copy->bytes,
                                    g_variant_builder_end (&left_out));
}

typedef struct
{
  const char *record;
  GPtrArray *copies;
} Loading;

static gboolean
load_in_thread (gpointer data, GError **error)
{
  Loading *loading = data;

  loading->copies = lanes_copies_load (loading->record, error);
  return loading->copies != NULL;
}

static LANES_SUSPENDS void
list_copies (LanesBusFiles *bus, GDBusMethodInvocation *invocation, GError **error, LanesLane *lane)
{
  g_autofree char *record = dup_record_path (lane);
  Loading loading = { record };
  g_autoptr (GPtrArray) copies =
      lanes_await_thread (load_in_thread, &loading, error) ? loading.copies : NULL;
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ss)"));

  if (copies == NULL)
    return;

  for (guint i = 0; i < copies->len; i++)
    g_variant_builder_add (&list, "(ss)", ((LanesCopy *) copies->pdata[i])->lane_root,
                           ((LanesCopy *) copies->pdata[i])->host_root);
  lanes_bus_files_complete_list_copies (bus, invocation, g_variant_builder_end (&list));
}

static GVariant *
describe_change (const LanesFileChange *change)
{
  g_autofree char *token = lanes_file_change_dup_token (change);
  g_autofree char *name = g_path_get_basename (change->host_path);
  GVariantBuilder members = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  const char *texts[][2] = {
    { "change", change_names[change->kind] },
    { "path", *change->lane->path != '\0' ? change->lane->path : name },
    { "host_path", change->host_path },
    { "kind", kind_names[change->lane->kind] },
    { "target", change->lane->kind == LANES_ENTRY_LINK ? change->lane->content : NULL },
    { "runs_on_host", change->runs },
    { "skipped", change->skipped },
    { "patch", change->patch },
    { "token", token },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    if (texts[i][1] != NULL)
      g_variant_builder_add (&members, "{sv}", texts[i][0], g_variant_new_string (texts[i][1]));
  g_variant_builder_add (&members, "{sv}", "size", g_variant_new_uint64 (change->lane->size));
  g_variant_builder_add (&members, "{sv}", "conflict", g_variant_new_boolean (change->conflict));
  return g_variant_builder_end (&members);
}

typedef struct
{
  GPtrArray *changes;
  GVariant *list;
} Description;

static gboolean
describe_in_thread (gpointer data, GError **error)
{
  static const gsize max_bytes = (gsize) 48 * 1024 * 1024; /* D-Bus takes arrays of 64 MB */
  Description *description = data;
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aa{sv}"));

  for (guint i = 0; i < description->changes->len; i++)
    g_variant_builder_add_value (&list, describe_change (description->changes->pdata[i]));

  description->list = g_variant_ref_sink (g_variant_builder_end (&list));
  return g_variant_get_size (description->list) <= max_bytes ||
         lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("There are too many changes to review. Name a part of the folder, or leave "
                        "parts out with --exclude."));
}

static LANES_SUSPENDS void
review (LanesBusFiles *bus,
        GDBusMethodInvocation *invocation,
        const char *lane_path,
        const char *host_path,
        const char *const *exclude,
        gboolean patches,
        GError **error,
        LanesLane *lane)
{
  g_auto (Visit) visit = { { .lane_path = lane_path, .host_path = host_path, .exclude = exclude } };
  g_autoptr (LanesReview) found = NULL;
  Description description = { 0 };

  if (!visit_begin (&visit, lane, invocation, error) ||
      (found = lanes_review_new (&visit.transfer, visit.cancellable, error)) == NULL ||
      (patches && !lanes_review_add_patches (found, visit.cancellable, error)))
    return;

  description.changes = found->changes;
  if (lanes_await_thread (describe_in_thread, &description, error))
    lanes_bus_files_complete_review (bus, invocation, description.list);
  g_variant_unref (description.list);
}

static LANES_SUSPENDS void
copy_out (LanesBusFiles *bus,
          GDBusMethodInvocation *invocation,
          const char *lane_path,
          const char *host_path,
          const char *const *exclude,
          const char *const *tokens,
          GError **error,
          LanesLane *lane)
{
  g_auto (Visit) visit = { { .lane_path = lane_path, .host_path = host_path, .exclude = exclude } };
  g_autofree char *summary =
      g_strdup_printf (_ ("Copying “%s” out of the lane, to “%s”"), lane_path, host_path);
  g_autoptr (LanesReview) found = NULL;

  if (visit_begin (&visit, lane, invocation, error) &&
      (found = lanes_review_new (&visit.transfer, visit.cancellable, error)) != NULL &&
      lanes_review_choose (found, tokens, error) &&
      record_copy (lane, &visit.transfer, summary, error) &&
      lanes_review_apply (found, visit.cancellable, error))
    lanes_bus_files_complete_copy_out (bus, invocation);
}

static LANES_SUSPENDS void
verify (LanesBusFiles *bus, GDBusMethodInvocation *invocation, GError **error, LanesLane *lane)
{
  GCancellable *cancellable = lanes_bus_get_presence (invocation);
  g_autoptr (LanesLink) link = dup_link (lane, cancellable, error);
  g_autoptr (GPtrArray) findings =
      link != NULL
          ? lanes_verify (link, lanes_lane_get_plan (lane)->memory_limit, cancellable, error)
          : NULL;

  if (findings != NULL)
    lanes_bus_files_complete_verify (bus, invocation, lanes_findings_to_variant (findings));
}

static const LanesBusMethod methods[] = {
  { "handle-copy-in", G_CALLBACK (copy_in) }, { "handle-list-copies", G_CALLBACK (list_copies) },
  { "handle-review", G_CALLBACK (review) },   { "handle-copy-out", G_CALLBACK (copy_out) },
  { "handle-verify", G_CALLBACK (verify) },
};

void
lanes_files_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane)
{
  g_autoptr (LanesBusFiles) bus = lanes_bus_files_skeleton_new ();

  g_object_set_data_full (G_OBJECT (lane), LOCK_KEY, g_new0 (LanesLock, 1), g_free);
  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), methods, G_N_ELEMENTS (methods),
                   G_OBJECT (lane));
  clear_progress (bus);
  lanes_bus_object_skeleton_set_files (object, bus);
}
