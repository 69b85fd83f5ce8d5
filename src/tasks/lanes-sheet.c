#include "config.h"

#include "lanes-sheet.h"

#include "lanes-csv.h"
#include "lanes-error.h"
#include "lanes-json.h"
#include "lanes-text.h"

#include <glib/gi18n.h>

#define SEPARATORS ",;\t|"
#define MAX_ROWS_ABOVE_HEADER 30

/* The form in which names of columns are compared. */
static char *
dup_column_key (const char *name)
{
  g_autofree char *normal = g_utf8_normalize (name, -1, G_NORMALIZE_NFKC);
  char *key = g_utf8_casefold (normal, -1);
  char *to = key;

  for (const char *from = key; *from != '\0'; from++)
    if (strchr (" \t\n_-", *from) == NULL)
      *to++ = *from;
  *to = '\0';
  return key;
}

int
lanes_column_find (GStrv columns, const char *name)
{
  g_autofree char *wanted = dup_column_key (name);

  for (int i = 0; columns[i] != NULL; i++)
    {
      g_autofree char *key = dup_column_key (columns[i]);

      if (g_str_equal (key, wanted))
        return i;
    }
  return -1;
}

static void
clear_row (gpointer row)
{
  g_strfreev (((LanesRow *) row)->cells);
}

void
lanes_sheet_free (LanesSheet *self)
{
  g_strfreev (self->columns);
  g_array_unref (self->rows);
  g_free (self);
}

static guint
count_filled (GStrv cells)
{
  guint count = 0;

  for (; *cells != NULL; cells++)
    count += **cells != '\0';
  return count;
}

/* Takes @cells. */
static gboolean
add_row (LanesSheet *self, guint line, GStrv cells, GError **error)
{
  LanesRow row = { line, cells };

  if (count_filled (cells) == 0)
    g_strfreev (cells);
  else
    g_array_append_val (self->rows, row);

  if (self->rows->len > LANES_MAX_TASKS)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A run can have up to %u tasks. Split the file at line %u."),
                       LANES_MAX_TASKS, line);
  return TRUE;
}

static void
pad_rows (LanesSheet *self)
{
  guint width = g_strv_length (self->columns);

  for (guint i = 0; i < self->rows->len; i++)
    {
      LanesRow *row = &g_array_index (self->rows, LanesRow, i);
      guint length = g_strv_length (row->cells);

      for (guint j = width; j < length; j++)
        g_free (row->cells[j]);
      row->cells = g_renew (char *, row->cells, width + 1);
      for (guint j = length; j < width; j++)
        row->cells[j] = g_strdup ("");
      row->cells[width] = NULL;
    }
}

static gboolean
fail_too_wide (GError **error, guint line)
{
  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("Line %u has more than %u columns. Remove some."), line, LANES_MAX_COLUMNS);
}

/* Plain text */

static gboolean
read_lines (LanesSheet *self, const char *text, GError **error)
{
  self->columns = g_strsplit ("task", ",", -1);
  for (guint line = 1; *text != '\0'; line++)
    {
      gsize length = strcspn (text, "\n");
      GStrv cells = g_new0 (char *, 2);

      cells[0] = g_str_has_prefix (text, "```") ? g_strdup ("") : lanes_csv_trim (text, length);
      if (!add_row (self, line, cells, error))
        return FALSE;
      text += length + (text[length] == '\n');
    }
  return TRUE;
}

/* CSV */

typedef struct
{
  LanesCsvReader rest;
  GStrv cells;
  guint line;
  gboolean skipped_text;
} Header;

static gboolean
has_columns (GStrv cells, const char *const *wanted)
{
  for (; *wanted != NULL; wanted++)
    if (lanes_column_find (cells, *wanted) < 0)
      return FALSE;
  return TRUE;
}

/* Improves on @best with the header that @separator gives. A wider header wins, so that a title
 * which is just the word "Task" does not pass for one. */
static void
find_header (const char *text, char separator, const char *const *wanted, Header *best)
{
  LanesCsvReader reader = { text, 1, separator };
  gboolean skipped_text = FALSE;

  for (guint seen = 0, limit = MAX_ROWS_ABOVE_HEADER; seen < limit;)
    {
      guint line = reader.line;
      gboolean is_hint =
          g_str_has_prefix (reader.at, "sep=") || g_str_has_prefix (reader.at, "```");
      g_auto (GStrv) cells = lanes_csv_read_row (&reader, NULL);

      if (cells == NULL)
        return;
      if (is_hint || count_filled (cells) == 0)
        continue;

      seen++;
      if (has_columns (cells, wanted))
        {
          limit = MIN (limit, count_filled (cells) == 1 ? seen + 1 : seen);
          if (best->cells == NULL || count_filled (cells) > count_filled (best->cells))
            {
              g_strfreev (best->cells);
              *best = (Header){ reader, g_steal_pointer (&cells), line, skipped_text };
            }
        }
      skipped_text = TRUE;
    }
}

/* A spreadsheet's line of sums would be run as a task, and a firm may be called Total. */
static gboolean
check_last_row (LanesSheet *self, GError **error)
{
  const LanesRow *row =
      self->rows->len > 1 ? &g_array_index (self->rows, LanesRow, self->rows->len - 1) : NULL;

  if (row == NULL ||
      !g_regex_match_simple ("^((grand )?totals?|sum):?$", row->cells[0], G_REGEX_CASELESS, 0))
    return TRUE;
  return lanes_fail (
      error, LANES_ERROR_INVALID,
      _ ("Line %u looks like a line of sums. Remove it, or move it up if it is a task."),
      row->line);
}

/* Takes the header's cells. */
static gboolean
read_rows (LanesSheet *self, Header *header, GError **error)
{
  guint width = g_strv_length (header->cells);
  LanesCsvReader reader = header->rest;

  /* With one column there is no telling which sign would separate, so none does. */
  if (width == 1)
    reader.separator = '\0';
  self->columns = header->cells;
  self->header_line = header->skipped_text ? header->line : 0;
  while (*self->columns[width - 1] == '\0')
    g_clear_pointer (&self->columns[--width], g_free);
  if (width > LANES_MAX_COLUMNS)
    return fail_too_wide (error, header->line);

  while (*reader.at != '\0')
    {
      guint line = reader.line;
      g_auto (GStrv) cells = lanes_csv_read_row (&reader, error);

      if (cells == NULL)
        return FALSE;
      if (g_strv_length (cells) > width && count_filled (cells + width) > 0)
        return lanes_fail (error, LANES_ERROR_INVALID,
                           _ ("Line %u has more cells than the header on line %u. Put quotation "
                              "marks around a cell that contains “%c”."),
                           line, header->line, reader.separator);
      if (g_strv_equal ((const char *const *) cells, (const char *const *) self->columns) ||
          g_str_equal (cells[0], "```"))
        continue;
      if (!add_row (self, line, g_steal_pointer (&cells), error))
        return FALSE;
    }
  return check_last_row (self, error);
}

static gboolean
fail_without_header (const char *text, const char *const *wanted, GError **error)
{
  const char *first = text + strspn (text, "\n");
  g_autofree char *raw = g_strndup (first, strcspn (first, "\n"));
  g_autofree char *shown = lanes_text_line (g_strdelimit (raw, "\t", ' '), 80);
  g_autofree char *names = g_strjoinv ("”, “", (GStrv) wanted);

  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("No header names “%s”; line %u is “%s”. Add a header, or give a task that "
                        "uses the file’s columns, such as “Look up {name}”."),
                     names, (guint) (first - text) + 1, shown);
}

/* JSON */

static char *
json_cell (JsonNode *node)
{
  const char *text;

  if (JSON_NODE_HOLDS_NULL (node))
    return g_strdup ("");
  if (!lanes_json_holds_string (node))
    return lanes_json_print (node);
  text = json_node_get_string (node);
  return lanes_csv_trim (text, strlen (text));
}

/* @indices maps the key of each column so far to its index plus one. */
static gboolean
add_json_row (LanesSheet *self, GHashTable *indices, guint line, JsonNode *node, GError **error)
{
  g_autoptr (JsonObject) object =
      JSON_NODE_HOLDS_OBJECT (node) ? json_node_dup_object (node) : json_object_new ();
  g_autoptr (GPtrArray) cells = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  JsonObjectIter iter;
  const char *name;
  JsonNode *value;

  if (lanes_json_holds_string (node))
    json_object_set_member (object, "task", json_node_copy (node));
  else if (!JSON_NODE_HOLDS_OBJECT (node))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("Line %u is not a task. Write it as {\"task\": \"…\"}."), line);

  json_object_iter_init_ordered (&iter, object);
  while (json_object_iter_next_ordered (&iter, &name, &value))
    {
      g_autofree char *key = dup_column_key (name);
      guint position = GPOINTER_TO_UINT (g_hash_table_lookup (indices, key));

      if (position == 0)
        {
          position = g_hash_table_size (indices) + 1;
          if (position > LANES_MAX_COLUMNS)
            return fail_too_wide (error, line);
          g_hash_table_insert (indices, g_steal_pointer (&key), GUINT_TO_POINTER (position));
          self->columns = g_renew (char *, self->columns, position + 1);
          self->columns[position - 1] = g_strdup (name);
          self->columns[position] = NULL;
        }
      while (cells->len < position)
        g_ptr_array_add (cells, g_strdup (""));
      g_free (cells->pdata[position - 1]);
      cells->pdata[position - 1] = json_cell (value);
    }

  return cells->len == 0 ||
         add_row (self, line, (GStrv) g_ptr_array_free (g_steal_pointer (&cells), FALSE), error);
}

/* The length of the object or string at @text, or of the line if it is neither or does not end. */
static gsize
measure_json_value (const char *text)
{
  gboolean quoted = FALSE;
  int depth = 0;

  for (const char *at = text; *at != '\0' && (*text == '{' || *text == '"'); at++)
    {
      if (quoted && *at == '\\' && at[1] != '\0')
        at++;
      else if (*at == '"')
        quoted = !quoted;
      else if (!quoted)
        depth += (*at == '{') - (*at == '}');
      if (depth == 0 && !quoted)
        return at + 1 - text;
    }
  return strcspn (text, "\n");
}

/* Takes one value after another, so JSON Lines, an array and indented objects all read the same. */
static gboolean
read_json (LanesSheet *self, const char *text, GError **error)
{
  g_autoptr (GHashTable) indices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint line = 1;

  self->columns = g_new0 (char *, 1);
  while (*text != '\0')
    {
      gsize length = strspn (text, " \t\n,[]");

      if (length == 0 &&
          (*text == '#' || g_str_has_prefix (text, "//") || g_str_has_prefix (text, "```")))
        length = strcspn (text, "\n");
      if (length == 0)
        {
          g_autoptr (JsonNode) node =
              lanes_json_parse (text, length = measure_json_value (text), NULL);

          if (node == NULL)
            return lanes_fail (error, LANES_ERROR_INVALID,
                               _ ("The task on line %u is not valid JSON. Check its quotation "
                                  "marks, commas and braces."),
                               line);
          if (!add_json_row (self, indices, line, node, error))
            return FALSE;
        }
      for (; length > 0; length--)
        line += *text++ == '\n';
    }
  return TRUE;
}

static gboolean
read_any (LanesSheet *self,
          const char *text,
          const char *file_name,
          const char *const *wanted,
          GError **error)
{
  gboolean named_csv = g_regex_match_simple ("\\.[ct]sv$", file_name, G_REGEX_CASELESS, 0);
  Header header = { 0 };

  if (g_regex_match_simple ("\\.(nd)?jsonl?$", file_name, G_REGEX_CASELESS, 0) ||
      g_regex_match_simple ("\\A\\s*(\\{\\s*\"|\\[\\s*[{\"])", text, 0, 0))
    return read_json (self, text, error);

  for (const char *separator = SEPARATORS; *separator != '\0'; separator++)
    find_header (text, *separator, wanted, &header);

  /* In a list of tasks, a line such as "name, task, owner" is just a task. */
  if (header.cells != NULL && (named_csv || !header.skipped_text ||
                               !g_str_equal (wanted[0], "task") || header.rest.separator == '\t'))
    return read_rows (self, &header, error);
  g_strfreev (header.cells);

  if (text[strspn (text, " \t\n")] != '\0' &&
      (named_csv || wanted[1] != NULL || !g_str_equal (wanted[0], "task")))
    return fail_without_header (text, wanted, error);
  return read_lines (self, text, error);
}

LanesSheet *
lanes_sheet_parse (const char *text,
                   const char *file_name,
                   const char *const *wanted,
                   GError **error)
{
  g_autoptr (LanesSheet) self = g_new0 (LanesSheet, 1);

  self->rows = g_array_new (FALSE, FALSE, sizeof (LanesRow));
  g_array_set_clear_func (self->rows, clear_row);
  if (!read_any (self, text, file_name, wanted, error))
    return NULL;
  pad_rows (self);
  return g_steal_pointer (&self);
}
