/* A review's patches, from diff(1). They are for reading: what could deceive is replaced. */
#include "lanes-review.h"

#include "lanes-link-files.h"
#include "lanes-text.h"

#define MAX_PATCHES 1000
#define MAX_FILE_BYTES ((guint64) 1024 * 1024)
#define MAX_TOTAL_BYTES ((guint64) 8 * 1024 * 1024)

typedef struct
{
  GPtrArray *changes;
  LanesStage *stage;
  GCancellable *cancellable;
} Job;

static gboolean
is_file_or_absent (const LanesEntry *entry)
{
  return entry->kind == LANES_ENTRY_ABSENT ||
         (entry->kind == LANES_ENTRY_FILE && entry->size <= MAX_FILE_BYTES);
}

/* The lines from the first “@@” on, or NULL if the files are not text or differ only in mode. */
static char *
get_hunks (GBytes *output)
{
  gsize size;
  const char *data = g_bytes_get_data (output, &size);
  const char *start = size > 0 ? g_strstr_len (data, (gssize) size, "\n@@ ") : NULL;
  g_autoptr (GString) hunks = NULL;

  if (start == NULL)
    return NULL;

  hunks = g_string_new_len (start + 1, data + size - start - 1);
  g_string_replace (hunks, "\r\n", "\n", 0);
  return lanes_text_block (hunks->str, hunks->len);
}

static gboolean
add_patch (LanesFileChange *change, const char *staged, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) output = NULL;
  g_autoptr (GSubprocess) diff = g_subprocess_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, error, "diff", "-u", "--",
      change->host->kind == LANES_ENTRY_FILE ? change->host_path : "/dev/null",
      change->lane->kind == LANES_ENTRY_FILE ? staged : "/dev/null", NULL);

  if (diff == NULL)
    return FALSE;
  if (!g_subprocess_communicate (diff, NULL, cancellable, &output, NULL, error))
    {
      g_subprocess_force_exit (diff);
      return FALSE;
    }

  change->patch = get_hunks (output);
  return TRUE;
}

static gboolean
diff_in_thread (gpointer data, GError **error)
{
  Job *job = data;
  g_autoptr (LanesStage) stage = job->stage;

  for (guint i = 0; i < job->changes->len; i++)
    {
      g_autofree char *staged = lanes_stage_dup_path (stage, i);

      if (!add_patch (job->changes->pdata[i], staged, job->cancellable, error))
        return FALSE;
    }

  return TRUE;
}

gboolean
lanes_review_add_patches (LanesReview *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) changes = g_ptr_array_new ();
  g_autoptr (GPtrArray) entries = g_ptr_array_new ();
  g_autofree char *scratch = g_path_get_dirname (self->record);
  Job job = { changes, NULL, cancellable };
  guint64 bytes = 0;

  /* What was there before comes first, so that a flood of new files cannot hide an edit. */
  for (int pass = 0; pass < 2; pass++)
    for (guint i = 0; i < self->changes->len && changes->len < MAX_PATCHES; i++)
      {
        LanesFileChange *change = self->changes->pdata[i];
        guint64 size = change->lane->size + change->host->size;

        if ((change->kind == LANES_FILE_MODIFIED) != (pass == 0) ||
            change->kind == LANES_FILE_SKIPPED || !is_file_or_absent (change->lane) ||
            !is_file_or_absent (change->host) || bytes + size > MAX_TOTAL_BYTES)
          continue;

        bytes += size;
        g_ptr_array_add (changes, change);
        g_ptr_array_add (entries, change->lane);
      }

  job.stage =
      lanes_link_get_tree (self->link, self->lane_root, entries, scratch, cancellable, error);
  return job.stage != NULL && lanes_await_thread (diff_in_thread, &job, error);
}
