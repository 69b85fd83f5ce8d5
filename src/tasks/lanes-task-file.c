#include "config.h"

#include "lanes-task-file.h"

#include "lanes-encoding.h"
#include "lanes-error.h"
#include "lanes-sheet.h"
#include "lanes-text.h"

#include <glib/gi18n.h>
#include <stdio.h>

/* Doubled braces stand for themselves, and so do braces around anything but a name, such as JSON.
 */
#define PLACE "\\{\\{([^{}\":\\n]+)\\}\\}|\\{([^{}\":\\n]*[\\p{L}\\p{N}][^{}\":\\n]*)\\}"
#define OPTION_PREFIX "lane."

/* A pattern, cut up: text[0], column[0], text[1], … text[n]. */
typedef struct
{
  GStrv texts;
  GStrv columns;
} Pattern;

static void
pattern_clear (Pattern *self)
{
  g_strfreev (self->texts);
  g_strfreev (self->columns);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pattern, pattern_clear)

static void
pattern_init (Pattern *self, const char *source)
{
  g_autoptr (GRegex) regex = g_regex_new (PLACE, 0, 0, NULL);
  g_autoptr (GStrvBuilder) texts = g_strv_builder_new ();
  g_autoptr (GStrvBuilder) columns = g_strv_builder_new ();
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int start, end, done = 0;

  for (g_regex_match (regex, source, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *literal = g_match_info_fetch (match, 1);
      g_autofree char *column = g_match_info_fetch (match, 2);

      g_match_info_fetch_pos (match, 0, &start, &end);
      g_string_append_len (text, source + done, start - done);
      done = end;
      if (*literal != '\0')
        {
          g_string_append_printf (text, "{%s}", literal);
          continue;
        }
      g_strv_builder_add (texts, text->str);
      g_strv_builder_add (columns, column);
      g_string_truncate (text, 0);
    }

  g_strv_builder_add (texts, g_string_append (text, source + done)->str);
  self->texts = g_strv_builder_end (texts);
  self->columns = g_strv_builder_end (columns);
}

/* For each of the pattern's places, the index of its column. */
static int *
locate_columns (const Pattern *pattern, GStrv columns, GError **error)
{
  g_autofree int *indices = g_new (int, g_strv_length (pattern->columns));

  for (guint i = 0; pattern->columns[i] != NULL; i++)
    {
      const char *name = pattern->columns[i];

      indices[i] = lanes_column_find (columns, name);
      if (indices[i] < 0)
        {
          g_autofree char *joined = g_strjoinv (", ", columns);
          g_autofree char *known = lanes_text_line (joined, 200);

          lanes_fail (error, LANES_ERROR_INVALID,
                      _ ("No line has “%s”; there is only %s. Add it, or give a task that uses the "
                         "file’s columns, such as “Look up {name}”."),
                      name, known);
          return NULL;
        }
      if (lanes_column_find (columns + indices[i] + 1, name) >= 0)
        {
          lanes_fail (error, LANES_ERROR_INVALID,
                      _ ("The header has two columns called “%s”. Rename one."), name);
          return NULL;
        }
    }
  return g_steal_pointer (&indices);
}

static char *
fill_pattern (const Pattern *pattern, const int *indices, const LanesRow *row, GError **error)
{
  g_autoptr (GString) text = g_string_new (pattern->texts[0]);

  for (guint i = 0; pattern->columns[i] != NULL; i++)
    {
      const char *cell = row->cells[indices[i]];

      if (*cell == '\0')
        {
          lanes_fail (error, LANES_ERROR_INVALID,
                      _ ("Line %u has nothing for “%s”. Fill it in, or remove the line."),
                      row->line, pattern->columns[i]);
          return NULL;
        }
      g_string_append (text, cell);
      g_string_append (text, pattern->texts[i + 1]);
      if (text->len > LANES_MAX_TASK_BYTES)
        {
          lanes_fail (error, LANES_ERROR_INVALID,
                      _ ("The task on line %u is longer than %u kB. Shorten it."), row->line,
                      LANES_MAX_TASK_BYTES / 1024);
          return NULL;
        }
    }
  return g_string_free (g_steal_pointer (&text), FALSE);
}

/* The lane option that @column sets, or NULL for ordinary data. */
static char *
option_for_column (const char *column)
{
  if (g_ascii_strncasecmp (column, OPTION_PREFIX, strlen (OPTION_PREFIX)) != 0)
    return NULL;
  return g_strdelimit (g_strstrip (g_ascii_strdown (column + strlen (OPTION_PREFIX), -1)), "_ ",
                       '-');
}

static void
add_option (LanesRunPlan *plan, LanesPlannedTask *task, const char *name, const char *cell)
{
  if (g_str_equal (name, "allow") || g_str_equal (name, "map"))
    {
      /* A list: words in a cell, or an array in JSON. */
      g_auto (GStrv) items = g_regex_split_simple ("^\\[\"|\"\\]$|[\\s,;\"]+", cell, 0, 0);

      for (GStrv item = items; *item != NULL; item++)
        if (**item != '\0')
          lanes_planned_task_add_option (task, name, *item);
    }
  else if (g_str_equal (name, "trust-ca") ||
           (g_str_equal (name, "policy") && strpbrk (cell, "/.") != NULL))
    {
      g_autofree char *path = g_canonicalize_filename (cell, plan->folder);

      lanes_planned_task_add_option (task, name, path);
    }
  else
    lanes_planned_task_add_option (task, name, cell);
}

/* @names holds the names of the lanes so far. */
static gboolean
add_options (LanesRunPlan *plan, LanesPlannedTask *task, GHashTable *names, GError **error)
{
  g_autoptr (LanesOptions) options = NULL;

  for (guint i = 0; plan->columns[i] != NULL; i++)
    {
      g_autofree char *name = option_for_column (plan->columns[i]);

      if (name != NULL && *task->cells[i] != '\0')
        add_option (plan, task, name, task->cells[i]);
    }

  options = lanes_run_plan_dup_options (plan, task, error);
  if (options == NULL)
    return FALSE;
  if (options->name != NULL && !g_hash_table_add (names, g_strdup (options->name)))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("An earlier task has the lane name “%s” too. Give each its own."),
                       options->name);
  return TRUE;
}

static gboolean
add_tasks (LanesRunPlan *plan, const LanesSheet *sheet, const Pattern *pattern, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree int *indices = NULL;

  if (sheet->rows->len == 0)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("There are no tasks in the file. Write one on each line."));
  indices = locate_columns (pattern, sheet->columns, error);
  if (indices == NULL)
    return FALSE;

  g_strfreev (plan->columns);
  plan->columns = g_strdupv (sheet->columns);
  for (guint i = 0; i < sheet->rows->len; i++)
    {
      const LanesRow *row = &g_array_index (sheet->rows, LanesRow, i);
      g_autofree char *text = fill_pattern (pattern, indices, row, error);

      if (text == NULL)
        return FALSE;
      if (!add_options (plan, lanes_run_plan_add_task (plan, text, row->cells), names, error))
        {
          g_prefix_error (error, _ ("Line %u: "), row->line);
          return FALSE;
        }
    }
  return TRUE;
}

static void
add_notes (GStrvBuilder *notes, const LanesSheet *sheet, gboolean guessed)
{
  g_autofree char *skipped = g_strdup_printf (
      _ ("The header is on line %u; what is above it was left out."), sheet->header_line);

  if (guessed)
    g_strv_builder_add (notes, _ ("The file is not UTF-8, and was read as Windows-1252. If letters "
                                  "look wrong, name its encoding with --encoding."));
  if (sheet->header_line > 0)
    g_strv_builder_add (notes, skipped);
}

gboolean
lanes_task_file_parse (const LanesTaskFile *file,
                       GBytes *contents,
                       LanesRunPlan *plan,
                       GStrvBuilder *notes,
                       GError **error)
{
  g_autofree char *name = g_filename_display_name (file->name);
  g_autoptr (LanesSheet) sheet = NULL;
  g_auto (Pattern) pattern = { 0 };
  g_autofree char *text = NULL;
  gboolean guessed;

  pattern_init (&pattern, file->pattern != NULL ? file->pattern : "{task}");
  if (pattern.columns[0] == NULL)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("The task would be the same for every line of the file. Name a column in "
                          "it, as in “Look up {name}”, or leave it out."));

  if (g_bytes_get_size (contents) > LANES_MAX_TASK_FILE_BYTES)
    lanes_fail (error, LANES_ERROR_INVALID, _ ("A task file can be up to %u MB. Split it."),
                LANES_MAX_TASK_FILE_BYTES / 1024 / 1024);
  else if ((text = lanes_encoding_decode (contents, file->encoding, &guessed, error)) != NULL)
    sheet = lanes_sheet_parse (text, name, (const char *const *) pattern.columns, error);

  if (sheet == NULL || !add_tasks (plan, sheet, &pattern, error))
    {
      g_prefix_error (error, "%s: ", name);
      return FALSE;
    }
  if (notes != NULL)
    add_notes (notes, sheet, guessed);
  return TRUE;
}

gboolean
lanes_task_file_load (const LanesTaskFile *file,
                      LanesRunPlan *plan,
                      GStrvBuilder *notes,
                      GError **error)
{
  FILE *stream = g_str_equal (file->name, "-") ? stdin : fopen (file->name, "rbe");
  g_autofree char *data = g_malloc (LANES_MAX_TASK_FILE_BYTES + 1);
  gsize size = stream != NULL ? fread (data, 1, LANES_MAX_TASK_FILE_BYTES + 1, stream) : 0;
  g_autoptr (GBytes) contents = g_bytes_new_static (data, size);
  gboolean read = stream != NULL && !ferror (stream);

  if (!read)
    lanes_fail (error, LANES_ERROR_INVALID, _ ("Could not read the task file “%s”: %s"), file->name,
                g_strerror (errno));
  if (stream != NULL && stream != stdin)
    fclose (stream);
  return read && lanes_task_file_parse (file, contents, plan, notes, error);
}
