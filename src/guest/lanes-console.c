#include "config.h"

#include "lanes-console.h"

#include "lanes-text.h"

#include <glib/gi18n.h>

#define MAX_ENTRIES 200
#define MAX_ENTRY_CHARS 500

struct _LanesConsole
{
  GObject parent_instance;

  GQueue entries;
  guint n_dropped;
};

G_DEFINE_FINAL_TYPE (LanesConsole, lanes_console, G_TYPE_OBJECT)

static void
lanes_console_finalize (GObject *object)
{
  g_queue_clear_full (&LANES_CONSOLE (object)->entries, g_free);
  G_OBJECT_CLASS (lanes_console_parent_class)->finalize (object);
}

static void
lanes_console_class_init (LanesConsoleClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_console_finalize;
}

static void
lanes_console_init (LanesConsole *self)
{
}

LanesConsole *
lanes_console_new (void)
{
  return g_object_new (LANES_TYPE_CONSOLE, NULL);
}

/* @place has the members "url" and perhaps "lineNumber", or is NULL. */
static void
add (LanesConsole *self, const char *kind, const char *text, JsonObject *place)
{
  g_autofree char *flat = g_strdelimit (g_strdup (text), "\r\n\t", ' ');
  g_autofree char *words = lanes_text_line (flat, MAX_ENTRY_CHARS);
  g_autofree char *url =
      lanes_text_line (lanes_json_get_string (place, "url", NULL), MAX_ENTRY_CHARS);
  gint64 line = lanes_json_get_int (place, "lineNumber", -1);
  GString *entry = g_string_new (NULL);

  g_string_printf (entry, "%s: %s", kind, words);
  if (*url && line >= 0)
    g_string_append_printf (entry, " (%s:%" G_GINT64_FORMAT ")", url, line + 1);
  else if (*url)
    g_string_append_printf (entry, " (%s)", url);

  g_queue_push_tail (&self->entries, g_string_free (entry, FALSE));
  if (self->entries.length > MAX_ENTRIES)
    {
      g_free (g_queue_pop_head (&self->entries));
      self->n_dropped++;
    }
}

static JsonObject *
get_element (JsonArray *array, guint index)
{
  return array && index < json_array_get_length (array)
             ? json_array_get_object_element (array, index)
             : NULL;
}

static void
append_value (GString *text, JsonObject *value)
{
  JsonArray *properties =
      lanes_json_get_array (lanes_json_get_object (value, "preview"), "properties");
  JsonNode *plain = json_object_get_member (value, "value");
  g_autofree char *printed = plain ? lanes_json_print (plain) : NULL;
  JsonObject *property;

  g_string_append (text,
                   lanes_json_get_string (value, "value", NULL)
                       ?: lanes_json_get_string (value, "description", printed ?: "undefined"));
  if (!get_element (properties, 0) ||
      g_str_equal (lanes_json_get_string (value, "subtype", ""), "error"))
    return;

  for (guint i = 0; (property = get_element (properties, i)); i++)
    g_string_append_printf (text, "%s%s: %s", i == 0 ? " {" : ", ",
                            lanes_json_get_string (property, "name", ""),
                            lanes_json_get_string (property, "value", "…"));
  g_string_append_c (text, '}');
}

static void
on_message (LanesConsole *self, const char *method, const char *session, JsonObject *params)
{
  g_autoptr (GString) text = g_string_new (NULL);
  JsonObject *value;

  for (guint i = 0; (value = get_element (lanes_json_get_array (params, "args"), i)); i++)
    append_value (g_string_append (text, i > 0 ? " " : ""), value);
  add (self, lanes_json_get_string (params, "type", "log"), text->str,
       get_element (
           lanes_json_get_array (lanes_json_get_object (params, "stackTrace"), "callFrames"), 0));
}

static void
on_exception (LanesConsole *self, const char *method, const char *session, JsonObject *params)
{
  JsonObject *details = lanes_json_get_object (params, "exceptionDetails");
  g_autoptr (GString) text = g_string_new (lanes_json_get_string (details, "text", ""));

  if (lanes_json_get_object (details, "exception"))
    append_value (g_string_append_c (text, ' '), lanes_json_get_object (details, "exception"));
  add (self, "exception", text->str, details);
}

static void
on_entry (LanesConsole *self, const char *method, const char *session, JsonObject *params)
{
  JsonObject *entry = lanes_json_get_object (params, "entry");
  const char *level = lanes_json_get_string (entry, "level", "");
  gboolean is_request = g_str_equal (lanes_json_get_string (entry, "source", ""), "network");

  if (!g_str_equal (level, "verbose") &&
      !g_str_has_suffix (lanes_json_get_string (entry, "url", ""), "/favicon.ico"))
    add (self, is_request ? "request" : level, lanes_json_get_string (entry, "text", ""), entry);
}

void
lanes_console_listen (LanesConsole *self, LanesDevtools *devtools)
{
  g_signal_connect_object (devtools, "event::Runtime.consoleAPICalled", G_CALLBACK (on_message),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (devtools, "event::Runtime.exceptionThrown", G_CALLBACK (on_exception),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (devtools, "event::Log.entryAdded", G_CALLBACK (on_entry), self,
                           G_CONNECT_SWAPPED);
}

char *
lanes_console_take (LanesConsole *self)
{
  GString *text = g_string_new (NULL);

  if (self->n_dropped > 0)
    g_string_append_printf (text, _ ("(Earlier entries left out: %u)\n"), self->n_dropped);
  for (GList *link = self->entries.head; link; link = link->next)
    g_string_append_printf (text, "%s\n", (char *) link->data);

  g_queue_clear_full (&self->entries, g_free);
  self->n_dropped = 0;
  return g_string_free (text, FALSE);
}
