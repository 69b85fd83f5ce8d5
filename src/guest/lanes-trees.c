/* The requests that copy whole trees: "scan-tree", "get-tree" and "put-tree". */
#include "config.h"

#include "lanes-request.h"

#include "lanes-error.h"
#include "lanes-stage.h"

#include <glib/gi18n.h>

typedef struct
{
  LanesRequest *request;
  const char *root;
  GPtrArray *entries;
} Job;

static gboolean
write_entries_in_thread (gpointer data, GError **error)
{
  Job *job = data;

  return lanes_entries_write (job->entries, g_io_stream_get_output_stream (job->request->channel),
                              job->request->cancellable, error);
}

gboolean
lanes_request_reply_with_entries (LanesRequest *self, GPtrArray *entries, GError **error)
{
  Job job = { self, .entries = entries };

  return lanes_request_reply (self, error) &&
         lanes_await_thread (write_entries_in_thread, &job, error);
}

static gboolean
scan_in_thread (gpointer data, GError **error)
{
  Job *job = data;
  g_auto (GStrv) exclude = lanes_json_dup_strings (job->request->arguments, "exclude");

  job->entries =
      lanes_tree_scan (job->root, (const char *const *) exclude, job->request->cancellable, error);
  return job->entries != NULL;
}

gboolean
lanes_request_scan_tree (LanesRequest *request, GError **error)
{
  g_autofree char *root = lanes_request_dup_path (request);
  Job job = { request, root };
  g_autoptr (GPtrArray) entries =
      lanes_await_thread (scan_in_thread, &job, error) ? job.entries : NULL;

  return entries != NULL && lanes_request_reply_with_entries (request, entries, error);
}

static gboolean
send_in_thread (gpointer data, GError **error)
{
  Job *job = data;
  LanesRequest *request = job->request;
  g_autoptr (GPtrArray) entries = lanes_entries_read (
      g_io_stream_get_input_stream (request->channel), TRUE, request->cancellable, error);

  return entries != NULL &&
         lanes_tree_send (job->root, entries, g_io_stream_get_output_stream (request->channel),
                          NULL, request->cancellable, error);
}

gboolean
lanes_request_get_tree (LanesRequest *request, GError **error)
{
  g_autofree char *root = lanes_request_dup_path (request);
  Job job = { request, root };

  return lanes_request_reply (request, error) && lanes_await_thread (send_in_thread, &job, error);
}

static gboolean
check_place (const Job *job, const LanesEntry *entry, GError **error)
{
  g_autoptr (LanesEntry) old = lanes_tree_look (job->root, entry->path, job->request->cancellable);
  g_autofree char *path = lanes_tree_join (job->root, entry->path);

  if (old->kind == LANES_ENTRY_ABSENT || lanes_entry_equal (old, entry))
    return TRUE;
  if (old->kind == LANES_ENTRY_OTHER || old->kind == LANES_ENTRY_FOLDER ||
      entry->kind == LANES_ENTRY_FOLDER)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("Something of another kind is in the way at “%s”. Nothing was copied."),
                       path);

  return lanes_json_get_boolean (job->request->arguments, "overwrite", FALSE) ||
         lanes_fail (
             error, LANES_ERROR_FAILED,
             _ ("“%s” exists and differs. Nothing was copied; add --overwrite to replace it."),
             path);
}

static gboolean
receive_in_thread (gpointer data, GError **error)
{
  Job *job = data;
  GInputStream *input = g_io_stream_get_input_stream (job->request->channel);
  g_autoptr (GPtrArray) entries =
      lanes_entries_read (input, FALSE, job->request->cancellable, error);
  g_autoptr (LanesStage) stage = NULL;

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    if (!check_place (job, entries->pdata[i], error))
      return FALSE;

  if (entries == NULL || (stage = lanes_stage_receive (job->root, entries, input,
                                                       job->request->cancellable, error)) == NULL)
    return FALSE;

  for (guint i = 0; i < entries->len; i++)
    if (!lanes_stage_commit (stage, i, TRUE, error))
      return FALSE;

  return TRUE;
}

static char *
choose_root (LanesRequest *request)
{
  const char *name = lanes_json_get_string (request->arguments, "name", NULL);
  g_autofree char *path = lanes_request_dup_path (request);

  if (name != NULL &&
      (g_str_has_suffix (lanes_json_get_string (request->arguments, "path", ""), "/") ||
       g_file_test (path, G_FILE_TEST_IS_DIR)))
    return g_build_filename (path, name, NULL);
  return g_steal_pointer (&path);
}

gboolean
lanes_request_put_tree (LanesRequest *request, GError **error)
{
  g_autofree char *root = choose_root (request);
  g_autoptr (JsonObject) verdict = json_object_new ();
  g_autoptr (GError) failure = NULL;
  Job job = { request, root };

  lanes_json_set_text (request->reply, "path", root);
  if (!lanes_request_reply (request, error))
    return FALSE;

  if (!lanes_await_thread (receive_in_thread, &job, &failure))
    lanes_json_set_text (verdict, "message", failure->message);
  return lanes_message_write (request->channel, verdict, request->cancellable, error);
}
