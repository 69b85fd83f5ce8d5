#include "config.h"

#include "lanes-ledger.h"

#include "lanes-error.h"
#include "lanes-paths.h"
#include "lanes-subtree.h"
#include "lanes-text.h"
#include "lanes-token.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define ID_BYTES 3
#define PLAN_FILE "plan.json"
#define RECORDS_FILE "tasks.jsonl"

/* What a worker thread is given, and what it gives back. */
typedef struct
{
  const char *id;
  const char *text;
  const LanesRunPlan *plan;
  LanesRunPlan *read_plan;
  GPtrArray *records;
  char *found;
  const char *file;
  gboolean durable;
} Job;

/* @id and @name may be NULL, for the folder above. */
static char *
build_path (const char *id, const char *name)
{
  g_autofree char *runs = lanes_path (LANES_FOLDER_STATE, "runs");

  return g_build_filename (runs, id, name, NULL);
}

char *
lanes_ledger_choose_id (void)
{
  for (;;)
    {
      g_autofree char *token = lanes_token_new (ID_BYTES);
      g_autofree char *folder = build_path (token, NULL);

      /* With a letter in front, no spreadsheet or parser takes it for a number. */
      if (g_ascii_isalpha (token[0]) && !g_file_test (folder, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&token);
    }
}

static gboolean
write_plan (gpointer data, GError **error)
{
  Job *job = data;
  g_autofree char *folder = build_path (job->id, NULL);
  g_autofree char *path = build_path (job->id, PLAN_FILE);
  g_autofree char *json = lanes_run_plan_to_json (job->plan);

  if (g_mkdir_with_parents (folder, 0700) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), folder);
  return g_file_set_contents_full (
      path, json, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

gboolean
lanes_ledger_write_plan (const char *id, const LanesRunPlan *plan, GError **error)
{
  return lanes_await_thread (write_plan, &(Job){ id, .plan = plan }, error);
}

static gboolean
append (gpointer data, GError **error)
{
  Job *job = data;
  g_autofree char *path = build_path (job->id, job->file);
  int fd = open (path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  gssize length = (gssize) strlen (job->text);
  gboolean written =
      fd >= 0 && write (fd, job->text, length) == length && (!job->durable || fdatasync (fd) == 0);

  if (!written)
    lanes_fail_errno (error, _ ("Could not write to %s"), path);
  if (fd >= 0)
    close (fd);
  return written;
}

gboolean
lanes_ledger_append (const char *id, JsonObject *record, GError **error)
{
  g_autofree char *json = lanes_json_print_object (record);

  /* The newline comes first, so that a record which a crash cut short spoils no other. */
  g_autofree char *line = g_strconcat ("\n", json, NULL);

  return lanes_await_thread (append, &(Job){ id, line, .file = RECORDS_FILE, .durable = TRUE },
                             error);
}

static gboolean
read_records (gpointer data, GError **error)
{
  Job *job = data;
  g_autofree char *path = build_path (job->id, job->file);
  g_autofree char *text = NULL;
  gsize size;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return TRUE;
  if (!g_file_get_contents (path, &text, &size, error))
    return FALSE;

  for (gsize start = 0, length; start < size; start += length + 1)
    {
      JsonObject *record;

      length = strcspn (text + start, "\n");
      record = lanes_json_parse_object (text + start, (gssize) length, NULL);
      if (record != NULL)
        g_ptr_array_add (job->records, record);
    }
  return TRUE;
}

static gboolean
read_run (gpointer data, GError **error)
{
  Job *job = data;
  g_autofree char *path = build_path (job->id, PLAN_FILE);
  g_autofree char *shown = lanes_text_line (job->id, 40);
  g_autofree char *json = NULL;

  if (!lanes_name_is_valid (job->id) || !g_file_test (path, G_FILE_TEST_EXISTS))
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("There is no run called “%s”. “lanes run” prints a run’s name as it starts."), shown);
  return g_file_get_contents (path, &json, NULL, error) && read_records (job, error) &&
         (job->read_plan = lanes_run_plan_new_from_json (json, error)) != NULL;
}

LanesRunPlan *
lanes_ledger_read (const char *id, GPtrArray **records, GError **error)
{
  Job job = { id, .file = RECORDS_FILE,
              .records = g_ptr_array_new_with_free_func ((GDestroyNotify) json_object_unref) };

  lanes_await_thread (read_run, &job, error);
  *records = job.records;
  return job.read_plan;
}

static gboolean
find_lane (gpointer data, GError **error)
{
  Job *job = data;
  g_autofree char *member = g_strdup_printf ("\"lane\":\"%s\"", job->text);
  g_autofree char *runs = build_path (NULL, NULL);
  g_autoptr (GDir) folder = g_dir_open (runs, 0, NULL);
  time_t newest = 0;
  const char *id;

  while (folder != NULL && (id = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *path = build_path (id, RECORDS_FILE);
      g_autofree char *text = NULL;
      GStatBuf status;

      if (g_stat (path, &status) == 0 && status.st_mtime > newest &&
          g_file_get_contents (path, &text, NULL, NULL) && strstr (text, member) != NULL)
        {
          newest = status.st_mtime;
          g_free (job->found);
          job->found = g_strdup (id);
        }
    }
  return TRUE;
}

char *
lanes_ledger_find_lane (const char *lane_name)
{
  Job job = { .text = lane_name };

  lanes_await_thread (find_lane, &job, NULL);
  return job.found;
}

gboolean
lanes_ledger_append_lines (const char *id, const char *file, const char *text, GError **error)
{
  return lanes_await_thread (append, &(Job){ id, text, .file = file }, error);
}

GPtrArray *
lanes_ledger_read_lines (const char *id, const char *file)
{
  Job job = { id, .file = file,
              .records = g_ptr_array_new_with_free_func ((GDestroyNotify) json_object_unref) };

  lanes_await_thread (read_records, &job, NULL);
  return job.records;
}

void
lanes_ledger_remove_file (const char *id, const char *file)
{
  g_autofree char *path = build_path (id, file);

  lanes_subtree_await_removal (path, NULL);
}
