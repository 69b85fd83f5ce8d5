#include "config.h"

/* read_file, write_file and list_files. */
#include "lanes-tool.h"

#include "lanes-error.h"
#include "lanes-link-files.h"
#include "lanes-text.h"

#include <glib/gi18n.h>

#define MAX_PATH_BYTES 4000
#define MAX_SHOWN_CHARS 120
#define READ_BYTES 49152
#define MAX_CONTENT_BYTES 262144

static const char *const encodings[] = { "text", "base64", NULL };

static const char *const kind_names[] = {
  [LANES_ENTRY_ABSENT] = "other", [LANES_ENTRY_FILE] = "file",   [LANES_ENTRY_FOLDER] = "folder",
  [LANES_ENTRY_LINK] = "link",    [LANES_ENTRY_OTHER] = "other",
};

static const LanesParameter read_parameters[] = {
  { "path", LANES_VALUE_TEXT, LANES_REQUIRED, "Absolute, or from the home folder.",
    .max = MAX_PATH_BYTES },
  { "offset", LANES_VALUE_INTEGER, LANES_OPTIONAL, "The byte to start at, for a long file.", 0,
    G_MAXINT },
  { "encoding", LANES_VALUE_CHOICE, LANES_OPTIONAL, "Default text, which is UTF-8.",
    .choices = encodings },
  { NULL },
};

static const LanesParameter write_parameters[] = {
  { "path", LANES_VALUE_TEXT, LANES_REQUIRED, "Absolute, or from the home folder.",
    .max = MAX_PATH_BYTES },
  { "content", LANES_VALUE_TEXT, LANES_REQUIRED, "All that the file is to hold.",
    .max = MAX_CONTENT_BYTES },
  { "encoding", LANES_VALUE_CHOICE, LANES_OPTIONAL, "Of the content. Default text.",
    .choices = encodings },
  { NULL },
};

static const LanesParameter list_parameters[] = {
  { "path", LANES_VALUE_TEXT, LANES_OPTIONAL, "Default the home folder.", .max = MAX_PATH_BYTES },
  { NULL },
};

static const char *
get_path (LanesCall *call)
{
  return lanes_json_get_string (call->arguments, "path", "~");
}

static gboolean
is_base64 (LanesCall *call)
{
  return g_str_equal (lanes_json_get_string (call->arguments, "encoding", ""), "base64");
}

static GBytes *
dup_content (LanesCall *call)
{
  const char *content = json_object_get_string_member (call->arguments, "content");
  gsize size = strlen (content);
  gpointer data =
      is_base64 (call) ? (gpointer) g_base64_decode (content, &size) : g_strdup (content);

  return g_bytes_new_take (data, size);
}

/* The gate, the history and the action all get the path that the links lead to. */
static LANES_SUSPENDS gboolean
gate (LanesCall *call, GError **error)
{
  g_autofree char *path =
      lanes_link_resolve_path (call->link, get_path (call), NULL, call->cancellable, error);
  g_autoptr (GBytes) content =
      json_object_has_member (call->arguments, "content") ? dup_content (call) : NULL;
  g_autofree char *text = NULL;

  if (path == NULL)
    return FALSE;

  if (content != NULL)
    text = g_utf8_make_valid (g_bytes_get_data (content, NULL) ?: "",
                              (gssize) g_bytes_get_size (content));
  json_object_set_string_member (call->arguments, "path", path);
  return lanes_gate_check_file (lanes_lane_get_gate (call->lane), path, text, call->cancellable,
                                error);
}

static char *
describe_read (LanesCall *call)
{
  g_autofree char *shown = lanes_text_line (get_path (call), MAX_SHOWN_CHARS);

  return g_strdup_printf (_ ("Read “%s”"), shown);
}

/* How much of @data is text. Only a character that the limit has cut may follow it. */
static gboolean
measure_text (const char *data, gsize *size, gboolean is_cut)
{
  const char *end = data;
  gsize rest;

  if (*size == 0 || g_utf8_validate_len (data, *size, &end))
    return TRUE;

  rest = data + *size - end;
  *size -= rest;
  return is_cut && *size > 0 && rest < 4 &&
         g_utf8_get_char_validated (end, (gssize) rest) == (gunichar) -2 && *end != '\0';
}

static LANES_SUSPENDS gboolean
read_file (LanesCall *call, GError **error)
{
  gint64 offset = lanes_json_get_int (call->arguments, "offset", 0);
  gint64 total = 0;
  g_autoptr (GBytes) content = lanes_link_read_file (call->link, get_path (call), offset,
                                                     READ_BYTES, &total, call->cancellable, error);
  const char *data;
  gsize size;

  if (content == NULL)
    return FALSE;

  data = g_bytes_get_data (content, &size);
  if (!is_base64 (call) && !measure_text (data, &size, offset + (gint64) size < total))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("This is not UTF-8 text. Read it with the encoding “base64”."));

  g_ptr_array_add (call->result->texts, is_base64 (call)
                                            ? g_base64_encode ((const guchar *) data, size)
                                            : g_strndup (size > 0 ? data : "", size));
  if (offset + (gint64) size < total)
    {
      g_autofree char *next = g_strdup_printf ("%" G_GINT64_FORMAT, offset + (gint64) size);

      lanes_result_add_text (call->result,
                             _ ("The file goes on. Read the rest with the offset %s."), next);
    }
  return TRUE;
}

static gboolean
check_write (LanesCall *call, GError **error)
{
  g_autofree char *content = g_strdup (json_object_get_string_member (call->arguments, "content"));
  gsize length = 0;

  if (!is_base64 (call))
    return TRUE;

  for (const char *p = content; *p != '\0'; p++)
    if (!g_ascii_isspace (*p))
      content[length++] = *p;
  content[length] = '\0';

  return (length % 4 == 0 &&
          g_regex_match_simple ("^[A-Za-z0-9+/]*+={0,2}$", content, G_REGEX_RAW, 0)) ||
         lanes_fail (error, LANES_ERROR_INVALID, _ ("The content is not base64."));
}

static char *
describe_write (LanesCall *call)
{
  g_autofree char *shown = lanes_text_line (get_path (call), MAX_SHOWN_CHARS);

  return g_strdup_printf (_ ("Wrote “%s”"), shown);
}

static LANES_SUSPENDS gboolean
write_file (LanesCall *call, GError **error)
{
  g_autoptr (GBytes) content = dup_content (call);

  /* A start-up file of the shell or the browser is code too. */
  lanes_lane_mark_agent_ran_code (call->lane);
  return lanes_link_write_file (call->link, get_path (call), content, call->cancellable, error);
}

static char *
describe_list (LanesCall *call)
{
  g_autofree char *shown = lanes_text_line (get_path (call), MAX_SHOWN_CHARS);

  return g_strdup_printf (_ ("Listed “%s”"), shown);
}

static LANES_SUSPENDS gboolean
list_files (LanesCall *call, GError **error)
{
  g_autoptr (JsonObject) listing = json_object_new ();
  JsonArray *files = lanes_json_add_array (listing, "files");
  guint total = 0;
  g_autoptr (GPtrArray) entries =
      lanes_link_list_folder (call->link, get_path (call), &total, call->cancellable, error);

  if (entries == NULL)
    return FALSE;

  for (guint i = 0; i < entries->len; i++)
    {
      const LanesEntry *entry = entries->pdata[i];
      JsonObject *file = lanes_json_append_object (files);

      json_object_set_string_member (file, "name", entry->path);
      json_object_set_string_member (file, "type", kind_names[entry->kind]);
      if (entry->kind == LANES_ENTRY_FILE)
        json_object_set_int_member (file, "size", (gint64) entry->size);
      if (entry->kind == LANES_ENTRY_LINK)
        json_object_set_string_member (file, "target", entry->content);
    }

  json_object_set_int_member (listing, "total", total);
  g_ptr_array_add (call->result->texts, lanes_json_print_object (listing));
  return TRUE;
}

const LanesTool lanes_tool_read_file = {
  .name = "read_file",
  .description = "Read a file in the lane, up to " G_STRINGIFY (READ_BYTES) " bytes at a time.",
  .parameters = read_parameters,
  .risk = LANES_RISK_LOOKS,
  .needs = LANES_NEEDS_GUEST,
  .gate = gate,
  .describe = describe_read,
  .act = read_file,
};

const LanesTool lanes_tool_write_file = {
  .name = "write_file",
  .description = "Create or replace a file in the lane, with any folders above it.",
  .parameters = write_parameters,
  .risk = LANES_RISK_WRITES,
  .needs = LANES_NEEDS_GUEST,
  .check = check_write,
  .gate = gate,
  .describe = describe_write,
  .act = write_file,
};

const LanesTool lanes_tool_list_files = {
  .name = "list_files",
  .description = "List a folder in the lane, as JSON. The browser saves files in Downloads.",
  .parameters = list_parameters,
  .risk = LANES_RISK_LOOKS,
  .needs = LANES_NEEDS_GUEST,
  .describe = describe_list,
  .act = list_files,
};
