#include "config.h"

#include "lanes-trail.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "lanes-error.h"
#include "lanes-ledger.h"
#include "lanes-text.h"
#include "lanes-tool.h"

#define FORMAT_VERSION 1
#define MAX_CALL_CHARS 400
#define MAX_RESULT_CHARS 200

#define UNKNOWN_OUTCOME                                                                            \
  "outcome unknown: Lanes was restarted meanwhile. It may have taken effect. Look before you go "  \
  "on."

struct _LanesTrail
{
  char *run_id;
  char *file;
  GString *unwritten;
  LanesPast *past;
};

static void
past_free (LanesPast *past)
{
  lanes_notes_clear (&past->notes);
  g_free (past->last_result);
  g_free (past->doubt);
  g_free (past);
}

LanesTrail *
lanes_trail_new (const char *run_id, guint number)
{
  LanesTrail *self = g_new (LanesTrail, 1);

  *self = (LanesTrail){ g_strdup (run_id), g_strdup_printf ("trail-%u.jsonl", number),
                        g_string_new (NULL) };
  return self;
}

void
lanes_trail_free (LanesTrail *self)
{
  g_clear_pointer (&self->past, past_free);
  g_string_free (self->unwritten, TRUE);
  g_free (self->run_id);
  g_free (self->file);
  g_free (self);
}

LanesPast *
lanes_trail_get_past (LanesTrail *self)
{
  return self->past;
}

/* Writing */

/* The newline comes first, so that a line which a crash cut short spoils no other. */
static void
add_line (LanesTrail *self, JsonObject *line)
{
  g_autofree char *text = lanes_json_print_object (line);

  g_string_append_printf (self->unwritten, "\n%s", text);
}

static LANES_SUSPENDS gboolean
write_line (LanesTrail *self, JsonObject *line, GError **error)
{
  g_autofree char *text = NULL;

  add_line (self, line);
  text = g_strdup (self->unwritten->str);
  g_string_truncate (self->unwritten, 0);
  return lanes_ledger_append_lines (self->run_id, self->file, text, error);
}

void
lanes_trail_erase (LanesTrail *self)
{
  lanes_ledger_remove_file (self->run_id, self->file);
}

gboolean
lanes_trail_begin (LanesTrail *self, const char *lane_id, GError **error)
{
  g_autoptr (JsonObject) head = json_object_new ();

  if (self->past != NULL)
    return TRUE;
  lanes_trail_erase (self);
  json_object_set_int_member (head, "version", FORMAT_VERSION);
  lanes_json_set_text (head, "lane_id", lane_id);
  return write_line (self, head, error);
}

/* Loading a page is a read, as it is for the list of a task's writes. */
static gboolean
changes_something (const char *name)
{
  const LanesTool *tool = lanes_tool_find (name, NULL);

  return tool != NULL && (tool->risk == LANES_RISK_INPUT || tool->risk == LANES_RISK_WRITES ||
                          g_str_equal (name, "batch"));
}

/* The same for two calls that differ only in the order of their arguments, or in what they show. */
static char *
digest_call (const char *tool, JsonObject *arguments)
{
  static const char *const incidental[] = { "screenshot", "settle", "timeout", NULL };
  g_autoptr (GList) names =
      arguments != NULL ? g_list_sort (json_object_get_members (arguments), (GCompareFunc) strcmp)
                        : NULL;
  g_autoptr (GString) text = g_string_new (tool);

  for (GList *name = names; name != NULL; name = name->next)
    if (!g_strv_contains (incidental, name->data))
      {
        g_autofree char *value = lanes_json_print (json_object_get_member (arguments, name->data));

        g_string_append_printf (text, " %s=%s", (const char *) name->data, value);
      }
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, -1);
}

gboolean
lanes_trail_begin_call (LanesTrail *self,
                        const char *tool,
                        JsonObject *arguments,
                        guint steps,
                        const LanesUsage *usage,
                        GError **error)
{
  g_autofree char *digest = changes_something (tool) ? digest_call (tool, arguments) : NULL;
  g_autofree char *printed = arguments != NULL ? lanes_json_print_object (arguments) : NULL;
  g_autofree char *whole = g_strjoin (" ", tool, printed, NULL);
  g_autofree char *call = lanes_text_line (whole, MAX_CALL_CHARS);
  g_autoptr (JsonObject) line = json_object_new ();

  if (digest != NULL && self->past != NULL && g_strcmp0 (digest, self->past->doubt) == 0)
    return lanes_fail (
        error, LANES_ERROR_FAILED,
        _ ("Not executed: this very action was under way when Lanes was restarted, and may have "
           "taken effect. Check that. To do it again, first use request_approval."));

  lanes_json_set_text (line, "call", call);
  lanes_json_set_text (line, "digest", digest);
  json_object_set_int_member (line, "steps", steps);
  json_object_set_int_member (line, "input_tokens", (gint64) usage->input);
  json_object_set_int_member (line, "cached_tokens", (gint64) usage->cached);
  json_object_set_int_member (line, "output_tokens", (gint64) usage->output);
  return write_line (self, line, error);
}

void
lanes_trail_end_call (LanesTrail *self, const char *tool, const LanesResult *result)
{
  g_autofree char *text = lanes_result_dup_text (result);
  g_autofree char *shown = lanes_text_line (text, MAX_RESULT_CHARS);
  g_autofree char *outcome =
      g_strconcat (lanes_result_is_error (result) ? "failed: " : "done: ", shown, NULL);
  g_autoptr (JsonObject) line = json_object_new ();

  lanes_json_set_text (line, "outcome", outcome);
  if (self->past != NULL && g_str_equal (tool, "request_approval") &&
      !lanes_result_is_error (result))
    {
      g_clear_pointer (&self->past->doubt, g_free);
      json_object_set_boolean_member (line, "settles_doubt", TRUE);
    }
  write_line (self, line, NULL);
}

void
lanes_trail_mark (LanesTrail *self, guint position, const char *last_result)
{
  g_autoptr (JsonObject) line = json_object_new ();

  json_object_set_int_member (line, "position", position);
  lanes_json_set_text (line, "last_result", last_result);
  write_line (self, line, NULL);
}

void
lanes_trail_quote (LanesTrail *self, gboolean from_person, const char *words)
{
  g_autoptr (JsonObject) line = json_object_new ();

  lanes_json_set_text (line, from_person ? "person" : "agent", words);
  add_line (self, line);
}

/* Reading */

/* @call has no end if @outcome is NULL. */
static void
close_call (LanesPast *past, JsonObject *call, const char *outcome)
{
  const char *digest = lanes_json_get_string (call, "digest", NULL);

  if (call == NULL)
    return;
  lanes_notes_add_step (&past->notes, g_strdup_printf ("You called: %s -> %s",
                                                       lanes_json_get_string (call, "call", ""),
                                                       outcome ?: UNKNOWN_OUTCOME));
  past->steps = lanes_json_get_int (call, "steps", 0);
  past->usage.input = lanes_json_get_int (call, "input_tokens", 0);
  past->usage.cached = lanes_json_get_int (call, "cached_tokens", 0);
  past->usage.output = lanes_json_get_int (call, "output_tokens", 0);
  past->acted_since_mark |= digest != NULL;
  if (outcome == NULL && digest != NULL)
    {
      g_free (past->doubt);
      past->doubt = g_strdup (digest);
    }
}

/* Any line but a call or its outcome. */
static void
read_aside (LanesPast *past, JsonObject *line)
{
  const char *words;

  if ((words = lanes_json_get_string (line, "agent", NULL)) != NULL)
    lanes_notes_add_step (&past->notes, g_strconcat ("You wrote: ", words, NULL));
  if ((words = lanes_json_get_string (line, "person", NULL)) != NULL)
    {
      g_autofree char *message = g_strconcat ("The user adds: ", words, NULL);

      lanes_notes_add_message (&past->notes, message);
    }
  if (lanes_json_get_boolean (line, "settles_doubt", FALSE))
    g_clear_pointer (&past->doubt, g_free);
  if (json_object_has_member (line, "position"))
    {
      g_free (past->last_result);
      past->last_result = g_strdup (lanes_json_get_string (line, "last_result", ""));
      past->position = lanes_json_get_int (line, "position", 0);
      past->acted_since_mark = FALSE;
    }
}

static LanesPast *
read_past (GPtrArray *lines)
{
  LanesPast *past = g_new0 (LanesPast, 1);
  JsonObject *call = NULL;

  for (guint i = 0; i < lines->len; i++)
    {
      JsonObject *line = lines->pdata[i];
      const char *outcome = lanes_json_get_string (line, "outcome", NULL);

      if (outcome != NULL || json_object_has_member (line, "call") ||
          json_object_has_member (line, "position"))
        {
          close_call (past, call, outcome);
          call = json_object_has_member (line, "call") ? line : NULL;
        }
      read_aside (past, line);
    }
  close_call (past, call, NULL);
  return past;
}

gboolean
lanes_trail_check_version (LanesTrail *self, GError **error)
{
  g_autoptr (GPtrArray) lines = lanes_ledger_read_lines (self->run_id, self->file);

  return lines->len == 0 || lanes_json_get_int (lines->pdata[0], "version", 0) <= FORMAT_VERSION ||
         lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                     _ ("A newer Lanes wrote %s. Upgrade Lanes to use it."), self->file);
}

gboolean
lanes_trail_pick_up (LanesTrail *self, const char *lane_id)
{
  g_autoptr (GPtrArray) lines = lanes_ledger_read_lines (self->run_id, self->file);
  JsonObject *head = lines->len > 0 ? lines->pdata[0] : NULL;

  if (lanes_json_get_int (head, "version", 0) != FORMAT_VERSION ||
      g_strcmp0 (lanes_json_get_string (head, "lane_id", ""), lane_id) != 0)
    return FALSE;

  /* A script cannot judge whether its last step worked. */
  self->past = read_past (lines);
  if (self->past->last_result != NULL && self->past->acted_since_mark)
    g_clear_pointer (&self->past, past_free);
  return self->past != NULL;
}
