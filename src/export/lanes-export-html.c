#include "config.h"

/* An export as one web page with its pictures inside. It has no script and no link, and its policy
 * lets it load nothing, so that even a fault in the escaping below could do no harm. */
#include "lanes-export-private.h"

#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>

#include "lanes-export-resources.h"
#include "lanes-mark.h"
#include "lanes-stream.h"
#include "lanes-text.h"

#define MAX_SUMMARY 1000
#define MAX_DETAIL 20000

typedef struct
{
  gint64 frame; /* first, as the key of its table */
  int width;    /* 0 if it is no longer kept */
  int height;
} Picture;

typedef struct
{
  GHashTable *pictures; /* those that the page has already */
  gint64 last_shown;
  gboolean among_requests;
} Report;

static const char *const types[][2] = {
  { "lane", N_ ("Lane") },         { "control", N_ ("Control") }, { "action", N_ ("Action") },
  { "result", N_ ("Failure") },    { "request", N_ ("Request") }, { "approval", N_ ("Question") },
  { "decision", N_ ("Decision") }, { "policy", N_ ("Policy") },   { "message", N_ ("Message") },
  { "notice", N_ ("Notice") },
};

G_GNUC_PRINTF (2, 3)
static void
add_markup (GString *text, const char *format, ...)
{
  g_autofree char *markup = NULL;
  va_list args;

  va_start (args, format);
  markup = g_markup_vprintf_escaped (format, args);
  va_end (args);
  g_string_append (text, markup);
}

static char *
hash_style (const char *style)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  guint8 digest[32];
  gsize size = sizeof digest;

  g_checksum_update (checksum, (const guchar *) style, -1);
  g_checksum_get_digest (checksum, digest, &size);
  return g_base64_encode (digest, size);
}

static GString *
begin_page (const LanesRecording *recording)
{
  g_autoptr (GBytes) resource = g_resource_lookup_data (
      lanes_export_get_resource (), "/io/github/agentlanes/Lanes/report.css", 0, NULL);
  const char *style = g_bytes_get_data (resource, NULL);
  g_autofree char *hash = hash_style (style);
  g_autofree char *name = lanes_text_line (recording->name, MAX_SUMMARY);
  g_autofree char *from = lanes_recording_format_time (recording->started, "%F %T");
  g_autofree char *to = lanes_recording_format_time (recording->last_time, "%F %T %Z");
  g_autofree char *span = g_strdup_printf (_ ("The history of a lane, from %s to %s."), from, to);
  GString *text = g_string_new (NULL);

  g_string_append_printf (
      text,
      "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
      "style-src 'sha256-%s'; base-uri 'none'; form-action 'none'\">\n"
      "<meta name=\"viewport\" content=\"width=device-width\">\n<style>%s</style>\n",
      hash, style);
  add_markup (text, "<title>%s</title>\n<header><h1>%s</h1><p>%s %s %s</p></header>\n<main>\n",
              name, name, span, _ ("Words of pages and models in it may be false."),
              recording->positions.first > 1 ? _ ("Its oldest events are no longer kept.") : "");
  return text;
}

static void
add_details (GString *text, JsonObject *event)
{
  static const char *const told_elsewhere[] = { "id",    "time",        "lane",     "lane_id",
                                                "type",  "summary",     "position", "step",
                                                "frame", "frame_after", "mark",     NULL };
  JsonObjectIter members;
  const char *name;
  JsonNode *value;

  add_markup (text, "<pre>time: %s", lanes_json_get_string (event, "time", ""));
  json_object_iter_init_ordered (&members, event);
  while (json_object_iter_next_ordered (&members, &name, &value))
    if (!g_strv_contains (told_elsewhere, name))
      {
        g_autofree char *printed = lanes_json_holds_string (value) ? json_node_dup_string (value)
                                                                   : lanes_json_print (value);
        g_autofree char *shown = lanes_text_block (printed, MAX_DETAIL);

        add_markup (text, "\n%s: %s", name, shown);
      }
  g_string_append (text, "</pre>");
}

static void
add_words (GString *text, JsonObject *event)
{
  g_autofree char *time =
      lanes_recording_format_time (lanes_json_get_string (event, "time", ""), "%T");
  g_autofree char *summary =
      lanes_text_line (lanes_json_get_string (event, "summary", ""), MAX_SUMMARY);
  gsize type = 0;

  while (type + 1 < G_N_ELEMENTS (types) &&
         !g_str_equal (types[type][0], lanes_json_get_string (event, "type", "")))
    type++;
  add_markup (text,
              "<details class=\"%s\"><summary><time>%s</time><b>%s</b> <bdi>%s</bdi></summary>",
              types[type][0], time, _ (types[type][1]), summary);
  add_details (text, event);
  g_string_append (text, "</details>\n");
}

static void
add_mark (GString *text, const LanesMark *mark, const char *style)
{
  add_markup (text, "<g class=\"%s\">", style);
  if (mark->has_ring)
    add_markup (text, "<circle cx=\"%d\" cy=\"%d\" r=\"%d\"/>", mark->points[0].x,
                mark->points[0].y, LANES_MARK_RING_RADIUS);
  add_markup (text, "<polyline points=\"%d,%d", mark->points[0].x, mark->points[0].y);
  for (guint i = 0; i < mark->n_points; i++)
    add_markup (text, " %d,%d", mark->points[i].x, mark->points[i].y);
  g_string_append (text, "\"/></g>");
}

/* A picture is in the page once, and later figures refer to it. @marked is an event, or NULL. */
static LANES_SUSPENDS gboolean
add_figure (LanesExport *self,
            Report *report,
            gint64 frame,
            JsonObject *marked,
            const char *caption,
            GString *text,
            GError **error)
{
  Picture *picture = g_hash_table_lookup (report->pictures, &frame);
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *url = NULL;
  LanesMark mark;

  if (picture == NULL)
    {
      if (!lanes_export_read_frame (self, frame, &bytes, error))
        return FALSE;
      picture = g_memdup2 (&(Picture){ frame }, sizeof (Picture));
      g_hash_table_add (report->pictures, picture);
      if (bytes != NULL && lanes_export_measure_picture (bytes, &picture->width, &picture->height))
        url = lanes_export_make_data_url (bytes);
    }
  report->last_shown = frame;
  if (picture->width == 0)
    {
      add_markup (text, "<p class=\"note\">%s</p>", _ ("This frame is no longer kept."));
      return TRUE;
    }

  add_markup (text, "<figure><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">",
              picture->width, picture->height, _ ("The lane’s screen"));
  if (url != NULL)
    g_string_append_printf (
        text, "<image id=\"f%" G_GINT64_FORMAT "\" width=\"%d\" height=\"%d\" href=\"%s\"/>", frame,
        picture->width, picture->height, url);
  else
    g_string_append_printf (text, "<use href=\"#f%" G_GINT64_FORMAT "\"/>", frame);
  mark = lanes_mark_of_event (marked, picture->width);
  if (mark.n_points > 0)
    {
      add_mark (text, &mark, "mark halo");
      add_mark (text, &mark, "mark");
    }
  add_markup (text, "</svg><figcaption>%s</figcaption></figure>", caption);
  return TRUE;
}

static LANES_SUSPENDS gboolean
add_event (LanesExport *self, JsonObject *event, GString *text, gpointer state, GError **error)
{
  Report *report = state;
  gboolean is_request = g_str_equal (lanes_json_get_string (event, "type", ""), "request");
  gboolean folds = is_request &&
                   g_str_equal (lanes_json_get_string (event, "verdict", ""), "allow") &&
                   !lanes_json_get_boolean (event, "write", FALSE);
  gint64 frame = lanes_json_get_int (event, "frame", 0);
  gint64 after = lanes_json_get_int (event, "frame_after", 0);

  /* A page makes requests by the hundred. Only writes and denials stay in view. */
  if (folds && !report->among_requests)
    add_markup (text, "<details class=\"request\"><summary>%s</summary>\n", _ ("Allowed requests"));
  else if (!folds && report->among_requests)
    g_string_append (text, "</details>\n");
  report->among_requests = folds;
  add_words (text, event);

  /* Events that came while an action ran have the frame from before it. */
  if (is_request || frame == 0 ||
      (frame <= report->last_shown && !json_object_has_member (event, "mark")))
    return TRUE;
  g_string_append (text, "<div class=\"frames\">");
  if (!add_figure (self, report, frame, event, after != 0 ? _ ("Before") : "", text, error) ||
      (after != 0 && !add_figure (self, report, after, NULL, _ ("After"), text, error)))
    return FALSE;
  g_string_append (text, "</div>\n");
  return TRUE;
}

gboolean
lanes_export_html (LanesExport *self, GError **error)
{
  g_autoptr (GOutputStream) stream = g_unix_output_stream_new (self->fd, FALSE);
  g_autoptr (GHashTable) pictures =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  g_autoptr (GString) head = begin_page (self->recording);
  Report report = { pictures };
  const char *foot;

  if (!lanes_stream_write (stream, head->str, head->len, self->cancellable, error) ||
      !lanes_export_each_event (self, stream, add_event, &report, error))
    return FALSE;
  foot = report.among_requests ? "</details>\n</main>\n" : "</main>\n";
  return lanes_stream_write (stream, foot, strlen (foot), self->cancellable, error);
}
