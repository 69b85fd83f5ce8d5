#include "config.h"

#include "lanes-export-private.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "lanes-error.h"
#include "lanes-stream.h"
#include "lanes-text.h"

#define PAGE_EVENTS 200
#define BUFFER_BYTES 32768
#define MAX_SHOWN 300

static const struct
{
  const char *name;
  gboolean (*write) (LanesExport *self, GError **error);
} formats[] = {
  [LANES_EXPORT_NDJSON] = { "ndjson", lanes_export_ndjson },
  [LANES_EXPORT_HTML] = { "html", lanes_export_html },
  [LANES_EXPORT_WEBM] = { "webm", lanes_export_webm },
};

const char *
lanes_export_format_get_name (LanesExportFormat format)
{
  return formats[format].name;
}

gboolean
lanes_export_format_parse (const char *name, LanesExportFormat *format, GError **error)
{
  g_autofree char *shown = lanes_text_line (name, MAX_SHOWN);

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strcasecmp (name, formats[i].name) == 0)
      {
        *format = (LanesExportFormat) i;
        return TRUE;
      }
  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("There is no format “%s”. Use ndjson, html or webm."), shown);
}

static LANES_SUSPENDS gboolean
flush (LanesExport *self, GOutputStream *stream, GString *text, GError **error)
{
  gboolean written =
      text->len == 0 || lanes_stream_write (stream, text->str, text->len, self->cancellable, error);

  g_string_truncate (text, 0);
  return written;
}

gboolean
lanes_export_each_event (LanesExport *self,
                         GOutputStream *stream,
                         LanesExportFunc func,
                         gpointer state,
                         GError **error)
{
  LanesBusFleet *fleet = lanes_client_get_fleet (self->client);
  LanesSpan all = self->recording->positions;
  g_autoptr (GString) text = g_string_new (NULL);
  gint64 id = 0, position = 0;

  while (position < all.last)
    {
      g_auto (GStrv) events = NULL;

      lanes_bus_fleet_call_read_history (fleet, self->recording->lane_id, id, PAGE_EVENTS,
                                         self->cancellable, LANES_AWAIT);
      if (!lanes_bus_fleet_call_read_history_finish (fleet, &events, lanes_await (), error))
        return FALSE;
      if (events[0] == NULL)
        break;

      for (gsize i = 0; events[i] != NULL && position < all.last; i++)
        {
          g_autoptr (JsonObject) event = lanes_json_parse_object (events[i], -1, error);

          id = lanes_json_get_int (event, "id", G_MAXINT64);
          position = lanes_json_get_int (event, "position", all.last);
          if (event == NULL || !func (self, event, text, state, error) ||
              (text->len > BUFFER_BYTES && !flush (self, stream, text, error)))
            return FALSE;
          if (self->order->progress != NULL)
            self->order->progress (
                self->order->progress_data,
                MIN (1, (double) (position - all.first + 1) / lanes_span_count (all)));
        }
    }
  return flush (self, stream, text, error);
}

static int
read_uint16 (const guint8 *at)
{
  return at[0] << 8 | at[1];
}

static gboolean
is_png (GBytes *picture)
{
  return g_bytes_get_size (picture) >= 24 &&
         memcmp (g_bytes_get_data (picture, NULL), "\x89PNG", 4) == 0;
}

gboolean
lanes_export_measure_picture (GBytes *picture, int *width, int *height)
{
  const int start_of_frame = 0xffc0;
  gsize size;
  const guint8 *data = g_bytes_get_data (picture, &size);

  if (is_png (picture))
    {
      *width = read_uint16 (data + 18);
      *height = read_uint16 (data + 22);
      return TRUE;
    }
  for (gsize at = 2; at + 9 <= size && data[at] == 0xff; at += 2 + read_uint16 (data + at + 2))
    if (read_uint16 (data + at) == start_of_frame)
      {
        *height = read_uint16 (data + at + 5);
        *width = read_uint16 (data + at + 7);
        return TRUE;
      }
  return FALSE;
}

char *
lanes_export_make_data_url (GBytes *picture)
{
  g_autofree char *base64 =
      g_base64_encode (g_bytes_get_data (picture, NULL), g_bytes_get_size (picture));

  return g_strconcat (is_png (picture) ? "data:image/png;base64," : "data:image/jpeg;base64,",
                      base64, NULL);
}

gboolean
lanes_export_read_frame (LanesExport *self, gint64 frame, GBytes **picture, GError **error)
{
  g_autoptr (GError) cause = NULL;

  *picture = frame != 0 ? lanes_recording_read_frame (self->client, self->recording->lane_id, frame,
                                                      self->cancellable, &cause)
                        : NULL;
  if (cause == NULL || g_error_matches (cause, LANES_ERROR, LANES_ERROR_UNAVAILABLE))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

/* Renaming over a device or a pipe would replace it, so those are refused. */
static LANES_SUSPENDS gboolean
write_file (LanesExport *self, const char *path, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (path, -1);
  g_autofree char *shown = lanes_text_line (valid, MAX_SHOWN);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *draft = g_build_filename (folder, ".lanes-export-XXXXXX", NULL);
  gboolean done;

  if (*path == '\0' ||
      (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_REGULAR)))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("“%s” is not a file. Give the name of a file to write."), shown);
  if ((self->fd = g_mkstemp_full (draft, O_RDWR | O_CLOEXEC, 0600)) < 0)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("Cannot write %s: %s. Choose another folder."), shown,
                       g_strerror (errno));

  done = formats[self->order->format].write (self, error);
  done = g_close (self->fd, done ? error : NULL) && done;
  done = done &&
         (g_rename (draft, path) == 0 || lanes_fail_errno (error, _ ("Could not write %s"), shown));
  if (!done)
    g_unlink (draft);
  return done;
}

gboolean
lanes_export (LanesClient *client,
              const LanesExportOrder *order,
              GCancellable *cancellable,
              GError **error)
{
  g_autoptr (LanesRecording) recording =
      lanes_recording_find (client, order->lane, cancellable, error);
  LanesExport self = { client, order, recording, STDOUT_FILENO, cancellable };
  g_autofree char *target = NULL;

  if (recording == NULL)
    return FALSE;
  if (order->path == NULL)
    return formats[order->format].write (&self, error);

  /* A link stays a link. */
  target = realpath (order->path, NULL);
  return write_file (&self, target ?: order->path, error);
}
