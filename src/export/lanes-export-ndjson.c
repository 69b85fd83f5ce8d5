#include "config.h"

/* An export as JSON, an event on each line. */
#include "lanes-export-private.h"

#include <gio/gunixoutputstream.h>

/* Each picture goes with the first event that names it. */
static LANES_SUSPENDS gboolean
add_picture (LanesExport *self,
             JsonObject *event,
             const char *member,
             GHashTable *seen,
             GError **error)
{
  gint64 frame = lanes_json_get_int (event, member, 0);
  g_autofree char *name = g_strconcat (member, "_data", NULL);
  g_autoptr (GBytes) picture = NULL;
  g_autofree char *url = NULL;

  if (!g_hash_table_add (seen, g_memdup2 (&frame, sizeof frame)))
    return TRUE;
  if (!lanes_export_read_frame (self, frame, &picture, error))
    return FALSE;
  url = picture != NULL ? lanes_export_make_data_url (picture) : NULL;
  lanes_json_set_text (event, name, url);
  return TRUE;
}

static LANES_SUSPENDS gboolean
add_event (LanesExport *self, JsonObject *event, GString *text, gpointer seen, GError **error)
{
  g_autofree char *line = NULL;

  if (self->order->with_frames && (!add_picture (self, event, "frame", seen, error) ||
                                   !add_picture (self, event, "frame_after", seen, error)))
    return FALSE;
  line = lanes_json_print_object (event);
  g_string_append_c (g_string_append (text, line), '\n');
  return TRUE;
}

gboolean
lanes_export_ndjson (LanesExport *self, GError **error)
{
  g_autoptr (GOutputStream) stream = g_unix_output_stream_new (self->fd, FALSE);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);

  return lanes_export_each_event (self, stream, add_event, seen, error);
}
