#include "config.h"

#include "lanes-review.h"

#include "lanes-copies.h"
#include "lanes-error.h"
#include "lanes-link-files.h"

#include <glib/gi18n.h>

typedef struct
{
  LanesReview *review;
  const LanesTransfer *transfer;
  GCancellable *cancellable;
  GPtrArray *copies;
  LanesCopy *copy; /* or NULL */
  const char *below;
  GStrv exclude;
  GPtrArray *entries; /* the lane's */
  LanesStage *stage;
} Job;

static void
job_clear (Job *self)
{
  g_clear_pointer (&self->copies, g_ptr_array_unref);
  g_clear_pointer (&self->entries, g_ptr_array_unref);
  g_strfreev (self->exclude);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

void
lanes_review_free (LanesReview *self)
{
  g_object_unref (self->link);
  g_free (self->record);
  g_free (self->lane_root);
  g_free (self->host_root);
  g_ptr_array_unref (self->changes);
  g_free (self);
}

static gboolean
find_copy (Job *job, GError **error)
{
  job->copies = lanes_copies_load (job->review->record, error);
  if (job->copies != NULL)
    job->copy = lanes_copies_find (job->copies, job->review->lane_root, job->review->host_root,
                                   &job->below);
  return job->copies != NULL;
}

/* A file goes into a folder under the name that the person gave, never one that the lane chose. */
static char *
choose_host_root (const LanesTransfer *transfer, gboolean is_folder)
{
  g_autofree char *named = lanes_tree_resolve (transfer->host_path, "/");
  g_autofree char *name = g_path_get_basename (transfer->lane_path);

  if (is_folder)
    return g_steal_pointer (&named);
  if (g_str_has_suffix (transfer->host_path, "/") || g_file_test (named, G_FILE_TEST_IS_DIR))
    return lanes_entry_name_is_valid (name) ? g_build_filename (named, name, NULL) : NULL;
  return g_steal_pointer (&named);
}

typedef struct
{
  Job *job;
  gboolean is_folder;
} Preparation;

static gboolean
prepare_in_thread (gpointer data, GError **error)
{
  Preparation *preparation = data;
  Job *job = preparation->job;
  g_autoptr (GStrvBuilder) exclude = g_strv_builder_new ();

  job->review->host_root = choose_host_root (job->transfer, preparation->is_folder);
  if (job->review->host_root == NULL || !g_utf8_validate (job->review->host_root, -1, NULL))
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("“%s” cannot be copied to “%s”."),
                       job->transfer->lane_path, job->transfer->host_path);
  if (!find_copy (job, error))
    return FALSE;

  g_strv_builder_addv (exclude, (const char **) job->transfer->exclude);
  if (job->copy != NULL)
    g_strv_builder_addv (exclude, (const char **) job->copy->exclude);
  job->exclude = g_strv_builder_end (exclude);
  return TRUE;
}

static void
compare (Job *job, const LanesEntry *lane)
{
  static const LanesEntry absent = { .kind = LANES_ENTRY_ABSENT, .content = (char *) "" };
  const LanesEntry *base =
      job->copy != NULL ? lanes_copy_get (job->copy, job->below, lane->path) : NULL;
  g_autoptr (LanesEntry) host = NULL;
  g_autofree char *host_path = NULL;
  LanesFileChange *change;

  if (lanes_tree_excludes ((const char *const *) job->exclude, lane->path) ||
      (base != NULL && lanes_entry_equal (lane, base)))
    return;

  host = lanes_tree_look (job->review->host_root, lane->path, job->cancellable);
  host_path = lanes_tree_join (job->review->host_root, lane->path);
  change = lanes_file_change_new (host_path, lane, host,
                                  job->copy != NULL && base == NULL ? &absent : base);
  if (change != NULL)
    g_ptr_array_add (job->review->changes, change);
}

static void
compare_deleted (Job *job)
{
  g_autoptr (GHashTable) present = g_hash_table_new (g_str_hash, g_str_equal);
  const LanesEntry *base;
  GHashTableIter iter;

  for (guint i = 0; i < job->entries->len; i++)
    g_hash_table_add (present, ((LanesEntry *) job->entries->pdata[i])->path);

  g_hash_table_iter_init (&iter, job->copy->entries);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &base))
    {
      const char *path = lanes_path_get_below (job->below, base->path);

      if (path != NULL && base->kind != LANES_ENTRY_FOLDER &&
          !g_hash_table_contains (present, path))
        {
          g_autoptr (LanesEntry) gone = lanes_entry_new (path, LANES_ENTRY_ABSENT);

          compare (job, gone);
        }
    }
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(LanesFileChange *const *) a)->lane->path,
                 (*(LanesFileChange *const *) b)->lane->path);
}

static gboolean
compare_in_thread (gpointer data, GError **error)
{
  Job *job = data;

  for (guint i = 0; i < job->entries->len; i++)
    {
      const LanesEntry *entry = job->entries->pdata[i];
      const LanesEntry *next = i + 1 < job->entries->len ? job->entries->pdata[i + 1] : NULL;

      /* A folder is a change of its own only when it is empty. */
      if (next == NULL || lanes_path_get_below (entry->path, next->path) == NULL)
        compare (job, entry);
    }

  if (job->copy != NULL)
    compare_deleted (job);
  g_ptr_array_sort (job->review->changes, compare_paths);
  return !g_cancellable_set_error_if_cancelled (job->cancellable, error);
}

LanesReview *
lanes_review_new (const LanesTransfer *transfer, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesReview) self = g_new0 (LanesReview, 1);
  g_auto (Job) job = { self, transfer, cancellable };
  Preparation preparation = { &job };

  self->link = g_object_ref (transfer->link);
  self->record = g_strdup (transfer->record);
  self->changes = g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_file_change_free);
  self->lane_root = lanes_link_resolve_path (self->link, transfer->lane_path,
                                             &preparation.is_folder, cancellable, error);
  if (self->lane_root == NULL || !lanes_await_thread (prepare_in_thread, &preparation, error))
    return NULL;

  job.entries = lanes_link_scan_tree (self->link, self->lane_root,
                                      (const char *const *) job.exclude, cancellable, error);
  if (job.entries == NULL || !lanes_await_thread (compare_in_thread, &job, error))
    return NULL;

  return g_steal_pointer (&self);
}

gboolean
lanes_review_choose (LanesReview *self, const char *const *tokens, GError **error)
{
  g_autoptr (GHashTable) wanted = g_hash_table_new (g_str_hash, g_str_equal);
  gsize count;
  g_autofree LanesFileChange **all = (LanesFileChange **) g_ptr_array_steal (self->changes, &count);

  for (gsize i = 0; tokens[i] != NULL; i++)
    g_hash_table_add (wanted, (gpointer) tokens[i]);

  for (gsize i = 0; i < count; i++)
    {
      g_autofree char *token = lanes_file_change_dup_token (all[i]);

      if (all[i]->kind != LANES_FILE_SKIPPED && g_hash_table_remove (wanted, token))
        g_ptr_array_add (self->changes, all[i]);
      else
        lanes_file_change_free (all[i]);
    }

  return g_hash_table_size (wanted) == 0 ||
         lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("Some files have changed since the review, so nothing was copied. Review "
                        "them again."));
}

static gboolean
check_host_is_as_reviewed (Job *job, GError **error)
{
  for (guint i = 0; i < job->review->changes->len; i++)
    {
      const LanesFileChange *change = job->review->changes->pdata[i];
      g_autoptr (LanesEntry) now =
          lanes_tree_look (job->review->host_root, change->host->path, NULL);

      if (change->kind != LANES_FILE_SKIPPED && !lanes_entry_equal (now, change->host))
        return lanes_fail (
            error, LANES_ERROR_FAILED,
            _ ("“%s” has changed since the review, so nothing was copied. Review it again."),
            change->host_path);
    }

  return TRUE;
}

static gboolean
commit_in_thread (gpointer data, GError **error)
{
  Job *job = data;
  g_autoptr (LanesStage) stage = job->stage;
  gboolean ok = TRUE;
  guint index = 0;

  if (!find_copy (job, error) || !check_host_is_as_reviewed (job, error))
    return FALSE;

  for (guint i = 0; ok && i < job->review->changes->len; i++)
    {
      const LanesFileChange *change = job->review->changes->pdata[i];

      if (change->kind == LANES_FILE_SKIPPED)
        continue;

      ok = lanes_stage_commit (stage, index++, change->kind == LANES_FILE_MODIFIED, error);
      if (ok && job->copy != NULL)
        lanes_copy_set (job->copy, job->below, change->lane);
    }

  return (job->copy == NULL ||
          lanes_copies_save (job->copies, job->review->record, ok ? error : NULL)) &&
         ok;
}

gboolean
lanes_review_apply (LanesReview *self, GCancellable *cancellable, GError **error)
{
  g_auto (Job) job = { self, .entries = g_ptr_array_new () };

  for (guint i = 0; i < self->changes->len; i++)
    {
      const LanesFileChange *change = self->changes->pdata[i];

      if (change->kind != LANES_FILE_SKIPPED)
        g_ptr_array_add (job.entries, change->lane);
    }

  if (job.entries->len == 0)
    return TRUE;

  job.stage = lanes_link_get_tree (self->link, self->lane_root, job.entries, self->host_root,
                                   cancellable, error);
  return job.stage != NULL && lanes_await_thread (commit_in_thread, &job, error);
}
