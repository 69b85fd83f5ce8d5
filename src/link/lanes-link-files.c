/* After the reply to "list-folder" and "scan-tree" comes a list of entries. After that to
 * "get-tree" the host sends a list, and the guest its bytes. After that to "put-tree" the host
 * sends both, and the guest a last message, which on failure has a "message". */
#include "config.h"

#include "lanes-link-files.h"

#include "lanes-error.h"
#include "lanes-message.h"
#include "lanes-text.h"

#include <glib/gi18n.h>

#define MAX_ERROR_CHARS 500

typedef struct
{
  GIOStream *channel;
  GCancellable *cancellable;
  gboolean partial;
  GPtrArray *entries;
  const char *host_root;
  gsize *sent;
  LanesStage *stage;
} Job;

static JsonObject *
arguments_new (const char *path)
{
  JsonObject *arguments = json_object_new ();

  json_object_set_string_member (arguments, "path", path);
  return arguments;
}

static char *
take_path (JsonObject *reply, GError **error)
{
  const char *path = lanes_json_get_string (reply, "path", "");

  if (g_path_is_absolute (path) && strlen (path) < PATH_MAX)
    return g_canonicalize_filename (path, "/");

  lanes_fail (error, LANES_ERROR_FAILED, _ ("The lane gave a path that makes no sense."));
  return NULL;
}

char *
lanes_link_resolve_path (LanesLink *self,
                         const char *path,
                         gboolean *is_folder,
                         GCancellable *cancellable,
                         GError **error)
{
  g_autoptr (JsonObject) arguments = arguments_new (path);
  g_autoptr (JsonObject) reply =
      lanes_link_ask (self, "resolve-path", arguments, cancellable, error);

  if (is_folder != NULL)
    *is_folder = lanes_json_get_boolean (reply, "is_folder", FALSE);
  return reply != NULL ? take_path (reply, error) : NULL;
}

GBytes *
lanes_link_read_file (LanesLink *self,
                      const char *path,
                      gint64 offset,
                      gsize limit,
                      gint64 *size,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (JsonObject) arguments = arguments_new (path);
  g_autoptr (JsonObject) reply = NULL;
  guchar *content;
  gsize count;

  json_object_set_int_member (arguments, "offset", offset);
  json_object_set_int_member (arguments, "limit", (gint64) limit);
  reply = lanes_link_ask (self, "read-file", arguments, cancellable, error);
  if (reply == NULL)
    return NULL;

  content = g_base64_decode (lanes_json_get_string (reply, "content", ""), &count);
  *size = lanes_json_get_int (reply, "size", 0);
  return g_bytes_new_take (content, MIN (count, limit));
}

gboolean
lanes_link_write_file (LanesLink *self,
                       const char *path,
                       GBytes *content,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (JsonObject) arguments = arguments_new (path);
  g_autofree char *encoded =
      g_base64_encode (g_bytes_get_data (content, NULL), g_bytes_get_size (content));
  g_autoptr (JsonObject) reply = NULL;

  json_object_set_string_member (arguments, "content", encoded);
  reply = lanes_link_ask (self, "write-file", arguments, cancellable, error);
  return reply != NULL;
}

static gboolean
read_entries_in_thread (gpointer data, GError **error)
{
  Job *job = data;

  job->entries = lanes_entries_read (g_io_stream_get_input_stream (job->channel), job->partial,
                                     job->cancellable, error);
  return job->entries != NULL;
}

GPtrArray *
lanes_link_list_folder (LanesLink *self,
                        const char *path,
                        guint *total,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (JsonObject) arguments = arguments_new (path);
  g_autoptr (JsonObject) reply = NULL;
  g_autoptr (GIOStream) channel =
      lanes_link_open_channel (self, "list-folder", arguments, &reply, cancellable, error);
  Job job = { channel, cancellable, .partial = TRUE };

  if (channel == NULL || !lanes_await_thread (read_entries_in_thread, &job, error))
    return NULL;

  *total = CLAMP (lanes_json_get_int (reply, "total", 0), job.entries->len, G_MAXINT);
  return job.entries;
}

GPtrArray *
lanes_link_scan_tree (LanesLink *self,
                      const char *root,
                      const char *const *exclude,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (JsonObject) arguments = arguments_new (root);
  g_autoptr (GIOStream) channel = NULL;
  Job job = { .cancellable = cancellable };

  lanes_json_set_strings (arguments, "exclude", exclude);
  job.channel = channel =
      lanes_link_open_channel (self, "scan-tree", arguments, NULL, cancellable, error);
  return channel != NULL && lanes_await_thread (read_entries_in_thread, &job, error) ? job.entries
                                                                                     : NULL;
}

static gboolean
get_in_thread (gpointer data, GError **error)
{
  Job *job = data;

  if (lanes_entries_write (job->entries, g_io_stream_get_output_stream (job->channel),
                           job->cancellable, error))
    job->stage =
        lanes_stage_receive (job->host_root, job->entries,
                             g_io_stream_get_input_stream (job->channel), job->cancellable, error);
  return job->stage != NULL;
}

LanesStage *
lanes_link_get_tree (LanesLink *self,
                     const char *root,
                     GPtrArray *entries,
                     const char *host_root,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (JsonObject) arguments = arguments_new (root);
  g_autoptr (GIOStream) channel =
      lanes_link_open_channel (self, "get-tree", arguments, NULL, cancellable, error);
  Job job = { channel, cancellable, .entries = entries, .host_root = host_root };

  return channel != NULL && lanes_await_thread (get_in_thread, &job, error) ? job.stage : NULL;
}

static gboolean
put_in_thread (gpointer data, GError **error)
{
  Job *job = data;
  GOutputStream *output = g_io_stream_get_output_stream (job->channel);

  return lanes_entries_write (job->entries, output, job->cancellable, error) &&
         lanes_tree_send (job->host_root, job->entries, output, job->sent, job->cancellable, error);
}

static LANES_SUSPENDS gboolean
send_tree (Job *job, GError **error)
{
  g_autoptr (GError) send_error = NULL;
  g_autoptr (JsonObject) verdict = NULL;
  g_autofree char *message = NULL;

  /* A write fails when the guest has refused, and then its reason is the one to give. */
  if (!lanes_await_thread (put_in_thread, job, &send_error) && send_error->domain == LANES_ERROR)
    {
      g_propagate_error (error, g_steal_pointer (&send_error));
      return FALSE;
    }

  verdict = lanes_message_read (job->channel, job->cancellable, error);
  if (verdict == NULL || (send_error == NULL && !json_object_has_member (verdict, "message")))
    return verdict != NULL;

  message = lanes_text_line (lanes_json_get_string (verdict, "message", NULL), MAX_ERROR_CHARS);
  return lanes_fail (error, LANES_ERROR_FAILED, _ ("In the lane: %s"), message);
}

char *
lanes_link_put_tree (LanesLink *self,
                     const LanesPut *put,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (JsonObject) arguments = arguments_new (put->lane_path);
  g_autoptr (JsonObject) reply = NULL;
  g_autoptr (GIOStream) channel = NULL;
  Job job = { .cancellable = cancellable,
              .entries = put->entries,
              .host_root = put->host_root,
              .sent = put->sent };

  if (((LanesEntry *) put->entries->pdata[0])->kind != LANES_ENTRY_FOLDER)
    json_object_set_string_member (arguments, "name", put->name);
  json_object_set_boolean_member (arguments, "overwrite", put->overwrite);

  job.channel = channel =
      lanes_link_open_channel (self, "put-tree", arguments, &reply, cancellable, error);
  return channel != NULL && send_tree (&job, error) ? take_path (reply, error) : NULL;
}
