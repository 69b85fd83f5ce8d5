#include "config.h"

#include "lanes-recording.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-text.h"

#define MAX_NAME 60

void
lanes_recording_free (LanesRecording *self)
{
  g_free (self->lane_id);
  g_free (self->name);
  g_free (self->started);
  g_free (self->last_time);
  g_free (self->last_summary);
  g_free (self);
}

static LanesRecording *
parse (const char *json)
{
  g_autoptr (JsonObject) object = lanes_json_parse_object (json, -1, NULL);
  LanesRecording *self = g_new (LanesRecording, 1);

  *self = (LanesRecording){
    .lane_id = g_strdup (lanes_json_get_string (object, "lane_id", "")),
    .name = g_strdup (lanes_json_get_string (object, "lane", "")),
    .started = g_strdup (lanes_json_get_string (object, "started", "")),
    .last_time = g_strdup (lanes_json_get_string (object, "time", "")),
    .last_summary = g_strdup (lanes_json_get_string (object, "summary", "")),
    .positions = { lanes_json_get_int (object, "first_position", 1),
                   lanes_json_get_int (object, "last_position", 0) },
    .steps = { lanes_json_get_int (object, "first_step", 1),
               lanes_json_get_int (object, "last_step", 0) },
  };
  return self;
}

LanesBusHistory *
lanes_recording_get_history (LanesClient *client)
{
  return lanes_bus_object_peek_history (lanes_client_get_root (client));
}

static LANES_SUSPENDS GPtrArray *
list (LanesClient *client, const char *lane, guint limit, GCancellable *cancellable, GError **error)
{
  LanesBusHistory *history = lanes_recording_get_history (client);
  g_auto (GStrv) lanes = NULL;
  GPtrArray *recordings;

  if (lanes_client_check_interface (history, error) == NULL)
    return NULL;
  lanes_bus_history_call_list_lanes (history, lane, limit, cancellable, LANES_AWAIT);
  if (!lanes_bus_history_call_list_lanes_finish (history, &lanes, lanes_await (), error))
    return NULL;

  recordings = g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_recording_free);
  for (gsize i = 0; lanes[i] != NULL; i++)
    g_ptr_array_add (recordings, parse (lanes[i]));
  return recordings;
}

GPtrArray *
lanes_recording_list (LanesClient *client, guint limit, GCancellable *cancellable, GError **error)
{
  return list (client, "", limit, cancellable, error);
}

LanesRecording *
lanes_recording_find (LanesClient *client,
                      const char *lane,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (GPtrArray) found = list (client, lane, *lane != '\0' ? 1 : 0, cancellable, error);
  g_autofree char *shown = lanes_text_line (lane, MAX_NAME);

  if (found != NULL && found->len > 0)
    return g_ptr_array_steal_index (found, 0);
  if (found != NULL)
    lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("The history has no lane called “%s”. “lanes history list” shows those that it has."),
        shown);
  return NULL;
}

GBytes *
lanes_recording_read_frame (LanesClient *client,
                            const char *lane_id,
                            gint64 frame,
                            GCancellable *cancellable,
                            GError **error)
{
  LanesBusHistory *history = lanes_recording_get_history (client);
  g_autoptr (GVariant) picture = NULL;

  lanes_bus_history_call_read_frame (history, lane_id, frame, cancellable, LANES_AWAIT);
  if (!lanes_bus_history_call_read_frame_finish (history, &picture, lanes_await (), error))
    return NULL;
  return g_variant_get_data_as_bytes (picture);
}

char *
lanes_recording_format_time (const char *iso_8601, const char *format)
{
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (iso_8601, NULL);
  g_autoptr (GDateTime) local = time != NULL ? g_date_time_to_local (time) : NULL;

  return local != NULL ? g_date_time_format (local, format) : g_strdup ("");
}

guint
lanes_span_count (LanesSpan span)
{
  return (guint) CLAMP (span.last - span.first + 1, 0, G_MAXINT);
}
