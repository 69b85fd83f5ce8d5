#include "config.h"

#include "lanes-call-record.h"

#include "lanes-recorder.h"

/* More than any command or typed text can have. */
#define MAX_RECORDED_TEXT 120000

#define LEAST_FRAME_WIDTH 640
#define SCROLL_MARK 80

/* A larger text stands as its size and digest. A batch's actions each have a record of their own.
 */
static void
record_argument (JsonObject *arguments, const char *name, JsonNode *value, gpointer recorded)
{
  const char *text = lanes_json_holds_string (value) ? json_node_get_string (value) : "";

  if (strlen (text) > MAX_RECORDED_TEXT)
    {
      g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
      JsonObject *stand_in = lanes_json_add_object (recorded, name);

      json_object_set_int_member (stand_in, "bytes", (gint64) strlen (text));
      json_object_set_string_member (stand_in, "sha256", digest);
    }
  else if (!g_str_equal (name, "actions"))
    json_object_set_member (recorded, name, json_node_copy (value));
}

static void
add_pair (JsonArray *array, gint64 a, gint64 b)
{
  json_array_add_int_element (array, a);
  json_array_add_int_element (array, b);
}

static void
add_point (JsonArray *points, LanesPoint point)
{
  JsonArray *pair = json_array_new ();

  add_pair (pair, point.x, point.y);
  json_array_add_array_element (points, pair);
}

static int
get_sign (LanesCall *call, const char *name)
{
  return (int) CLAMP (lanes_json_get_int (call->arguments, name, 0), -1, 1);
}

/* Where on the screen the call points: at one place, along a drag, or in the way that it scrolls.
 */
static JsonArray *
find_points (LanesCall *call)
{
  JsonObject *arguments = call->arguments;
  JsonArray *path = lanes_json_get_array (arguments, "path");
  JsonArray *points = json_array_new ();
  LanesPoint point = call->point;

  for (guint i = 0; i < lanes_json_count (path); i++)
    {
      JsonArray *pair = json_array_get_array_element (path, i);

      if (lanes_call_locate (call, json_array_get_int_element (pair, 0),
                             json_array_get_int_element (pair, 1), &point, NULL))
        add_point (points, point);
    }
  if (json_object_has_member (arguments, "ref") ||
      lanes_call_locate (call, lanes_json_get_int (arguments, "x", -1),
                         lanes_json_get_int (arguments, "y", -1), &point, NULL))
    add_point (points, point);
  if (json_array_get_length (points) == 1 &&
      (get_sign (call, "dx") != 0 || get_sign (call, "dy") != 0))
    add_point (points, (LanesPoint){ point.x + SCROLL_MARK * get_sign (call, "dx"),
                                     point.y + SCROLL_MARK * get_sign (call, "dy") });
  return points;
}

static void
add_mark (LanesCall *call, JsonObject *details)
{
  LanesScreen *screen = lanes_lane_get_screen (call->lane);
  g_autoptr (JsonArray) points = find_points (call);
  JsonObject *mark;

  if (json_array_get_length (points) == 0)
    return;
  mark = lanes_json_add_object (details, "mark");
  json_object_set_string_member (mark, "shape",
                                 json_array_get_length (points) > 1 ? "path" : "point");
  json_object_set_array_member (mark, "points", g_steal_pointer (&points));
  add_pair (lanes_json_add_array (mark, "screen"), lanes_screen_get_width (screen),
            lanes_screen_get_height (screen));
}

LanesEvent *
lanes_call_record_action (LanesCall *call, const char *summary, GError **error)
{
  g_autoptr (JsonObject) details = json_object_new ();

  json_object_set_string_member (details, "tool", call->tool->name);
  json_object_foreach_member (call->arguments, record_argument,
                              lanes_json_add_object (details, "arguments"));
  if (call->tool->risk == LANES_RISK_INPUT)
    add_mark (call, details);
  return lanes_journal_write_event (lanes_lane_get_journal (call->lane), LANES_EVENT_ACTION,
                                    summary, details, error);
}

/* The agent's picture, unless it is of a part of the screen or too small to read. */
static GBytes *
find_whole_picture (LanesCall *call)
{
  guint least_width =
      MIN (LEAST_FRAME_WIDTH, lanes_screen_get_width (lanes_lane_get_screen (call->lane)));

  if (json_object_has_member (call->arguments, "region") || call->session->view.width < least_width)
    return NULL;
  return call->result->picture;
}

void
lanes_call_record_frame (LanesCall *call, LanesEvent *action)
{
  LanesRecorder *recorder = lanes_recorder_for_lane (call->lane);

  if (call->result->picture != NULL || call->tool->risk == LANES_RISK_INPUT)
    lanes_recorder_note_screen_use (recorder);
  lanes_recorder_finish_action (recorder, action, find_whole_picture (call));
}

void
lanes_call_record_failure (LanesCall *call)
{
  g_autoptr (JsonObject) details = json_object_new ();
  g_autofree char *text = lanes_result_dup_text (call->result);

  json_object_set_string_member (details, "tool", call->tool->name);
  json_object_set_string_member (
      details, "outcome", lanes_enum_to_nick (LANES_TYPE_OUTCOME, (int) call->result->outcome));
  lanes_journal_note (lanes_lane_get_journal (call->lane), LANES_EVENT_RESULT, text, details);
}
