/* export, history list and history limit. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-commands.h"
#include "lanes-export.h"
#include "lanes-output.h"
#include "lanes-units.h"

#define PROGRESS_INTERVAL_US (2 * G_USEC_PER_SEC)

static void
show_progress (gpointer data, double fraction)
{
  gint64 *last_shown = data;

  if (g_get_monotonic_time () < *last_shown + PROGRESS_INTERVAL_US)
    return;
  *last_shown = g_get_monotonic_time ();
  lanes_print_note (_ ("Exporting… %d%%"), (int) (fraction * 100));
}

gboolean
lanes_command_export (LanesInvocation *invocation, GError **error)
{
  g_autofree char *format = NULL;
  g_autofree char *path = NULL;
  gint64 last_shown = g_get_monotonic_time ();
  LanesExportOrder order = { .progress_data = &last_shown };
  const GOptionEntry entries[] = {
    { "format", 0, 0, G_OPTION_ARG_STRING, &format,
      N_ ("ndjson, html or webm; by default the ending of FILE, or ndjson"), N_ ("FORMAT") },
    { "out", 'o', 0, G_OPTION_ARG_FILENAME, &path, N_ ("Write this file, and not standard output"),
      N_ ("FILE") },
    { "frames", 0, 0, G_OPTION_ARG_NONE, &order.with_frames, N_ ("Put the pictures in NDJSON too"),
      NULL },
    G_OPTION_ENTRY_NULL,
  };

  if (!lanes_invocation_parse (invocation, entries, NULL, error) ||
      (format != NULL && !lanes_export_format_parse (format, &order.format, error)))
    return FALSE;
  if (format == NULL && path != NULL && strrchr (path, '.') != NULL)
    lanes_export_format_parse (strrchr (path, '.') + 1, &order.format, NULL);
  if (invocation->json && order.format != LANES_EXPORT_NDJSON)
    return lanes_invocation_refuse (
        invocation, _ ("--json asks for ndjson, so it cannot go with another format."), error);

  order.lane = invocation->args[0];
  order.path = g_strcmp0 (path, "-") != 0 ? path : NULL;
  order.progress = order.path != NULL ? show_progress : NULL;
  return lanes_invocation_connect (invocation, error) &&
         lanes_export (invocation->client, &order, invocation->cancellable, error);
}

static void
print_recording_json (const LanesRecording *recording)
{
  g_autoptr (JsonObject) object = json_object_new ();

  lanes_json_set_text (object, "lane", recording->name);
  lanes_json_set_text (object, "lane_id", recording->lane_id);
  lanes_json_set_text (object, "started", recording->started);
  lanes_json_set_text (object, "time", recording->last_time);
  lanes_json_set_text (object, "summary", recording->last_summary);
  json_object_set_int_member (object, "events", lanes_span_count (recording->positions));
  lanes_print_json (object);
}

gboolean
lanes_command_history_list (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesTable) table = lanes_table_new ();
  g_autoptr (GPtrArray) recordings = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      !lanes_invocation_connect (invocation, error) ||
      (recordings = lanes_recording_list (invocation->client, G_MAXUINT, invocation->cancellable,
                                          error)) == NULL)
    return FALSE;

  lanes_table_add (table, _ ("NAME"), _ ("ID"), _ ("STARTED"), _ ("EVENTS"), _ ("LAST EVENT"),
                   NULL);
  for (guint i = 0; i < recordings->len; i++)
    {
      const LanesRecording *recording = recordings->pdata[i];
      g_autofree char *started = lanes_recording_format_time (recording->started, "%F %T");
      g_autofree char *count = g_strdup_printf ("%u", lanes_span_count (recording->positions));

      if (invocation->json)
        print_recording_json (recording);
      else
        lanes_table_add (table, recording->name, recording->lane_id, started, count,
                         recording->last_summary, NULL);
    }
  if (!invocation->json && recordings->len > 0)
    lanes_table_print (table);
  else if (!invocation->json)
    lanes_print_note (_ ("The history is empty."));
  return TRUE;
}

static void
print_size (guint64 used, guint64 limit, gboolean json)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autofree char *used_text = lanes_size_format (used);
  g_autofree char *limit_text = lanes_size_format (limit);

  json_object_set_int_member (object, "limit_bytes", (gint64) limit);
  json_object_set_int_member (object, "used_bytes", (gint64) used);
  if (json)
    lanes_print_json (object);
  else
    lanes_print (_ ("The history takes %s of at most %s."), used_text, limit_text);
}

gboolean
lanes_command_history_limit (LanesInvocation *invocation, GError **error)
{
  LanesBusHistory *history;
  guint64 limit = 0, used = 0;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      (invocation->n_args > 0 && !lanes_size_parse (invocation->args[0], &limit, error)) ||
      !lanes_invocation_connect (invocation, error))
    return FALSE;

  history = lanes_recording_get_history (invocation->client);
  if (invocation->n_args > 0)
    {
      lanes_bus_history_call_set_limit (history, limit, invocation->cancellable, LANES_AWAIT);
      if (!lanes_bus_history_call_set_limit_finish (history, lanes_await (), error))
        return FALSE;
    }

  lanes_bus_history_call_measure (history, invocation->cancellable, LANES_AWAIT);
  if (!lanes_bus_history_call_measure_finish (history, &used, &limit, lanes_await (), error))
    return FALSE;
  print_size (used, limit, invocation->json);
  return TRUE;
}
