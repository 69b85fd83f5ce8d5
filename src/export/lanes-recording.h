/* What the history holds of one lane, running or gone, as a client reads it. */
#pragma once

#include "lanes-client.h"
#include "lanes-json.h"

typedef struct
{
  gint64 first;
  gint64 last; /* less than @first if there is none */
} LanesSpan;

typedef struct
{
  char *lane_id;
  char *name;
  char *started; /* this and the next are ISO 8601 */
  char *last_time;
  char *last_summary;
  LanesSpan positions;
  LanesSpan steps;
} LanesRecording;

void lanes_recording_free (LanesRecording *self);

/* @lane is an id, or the name of the newest lane that had it. */
LANES_SUSPENDS LanesRecording *lanes_recording_find (LanesClient *client,
                                                     const char *lane,
                                                     GCancellable *cancellable,
                                                     GError **error);

/* LanesRecording, newest first. */
LANES_SUSPENDS GPtrArray *
lanes_recording_list (LanesClient *client, guint limit, GCancellable *cancellable, GError **error);

/* A PNG or a JPEG. LANES_ERROR_UNAVAILABLE if it is no longer kept. */
LANES_SUSPENDS GBytes *lanes_recording_read_frame (LanesClient *client,
                                                   const char *lane_id,
                                                   gint64 frame,
                                                   GCancellable *cancellable,
                                                   GError **error);

LanesBusHistory *lanes_recording_get_history (LanesClient *client);

/* A time of the history in local time, in a format of g_date_time_format(). Empty if it is none. */
char *lanes_recording_format_time (const char *iso_8601, const char *format);

guint lanes_span_count (LanesSpan span);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesRecording, lanes_recording_free)
