#include "config.h"

#include "lanes-results.h"

#include "lanes-csv.h"
#include "lanes-error.h"
#include "lanes-paths.h"
#include "lanes-sheet.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

struct _LanesResultRow
{
  char *csv;
  char *json;
};

static const char *const endings[] = { "csv", "jsonl" };

/* The members of a record that follow the input's own columns. */
static const char *const columns[] = { "outcome",   "answer",       "lane",
                                       "steps",     "input_tokens", "output_tokens",
                                       "downloads", "writes",       NULL };

static void
add_header (GString *csv, const LanesRunPlan *plan)
{
  for (GStrv column = plan->columns; *column != NULL; column++)
    {
      g_autofree char *name = g_strconcat (
          lanes_column_find ((GStrv) columns, *column) >= 0 ? "input." : "", *column, NULL);

      lanes_csv_add_cell (csv, name, LANES_CELL_VALUE);
    }
  for (const char *const *column = columns; *column != NULL; column++)
    lanes_csv_add_cell (csv, *column, LANES_CELL_VALUE);
  lanes_csv_end_row (csv);
}

static void
add_member (GString *csv, JsonObject *record, const char *name)
{
  JsonNode *node = json_object_get_member (record, name);
  g_auto (GStrv) lines = lanes_json_dup_strings (record, name);
  g_autofree char *text =
      lanes_json_holds_number (node) ? lanes_json_print (node) : g_strjoinv ("\n", lines);

  lanes_csv_add_cell (csv, lanes_json_get_string (record, name, text),
                      lanes_json_holds_number (node) ? LANES_CELL_VALUE : LANES_CELL_TEXT);
}

static char *
format_csv_row (const LanesPlannedTask *task, JsonObject *record)
{
  GString *csv = g_string_new (NULL);

  for (GStrv cell = task->cells; *cell != NULL; cell++)
    lanes_csv_add_cell (csv, *cell, LANES_CELL_VALUE);
  for (const char *const *column = columns; *column != NULL; column++)
    add_member (csv, record, *column);
  lanes_csv_end_row (csv);
  return g_string_free (csv, FALSE);
}

static char *
format_json_row (const LanesRunPlan *plan, const LanesPlannedTask *task, JsonObject *record)
{
  g_autoptr (JsonObject) object = lanes_json_copy_object (record);
  JsonObject *input = lanes_json_add_object (object, "input");
  g_autofree char *line = NULL;

  for (guint i = 0; plan->columns[i] != NULL; i++)
    lanes_json_set_text (input, plan->columns[i], task->cells[i]);
  line = lanes_json_print_object (object);
  return g_strconcat (line, "\n", NULL);
}

LanesResultRow *
lanes_result_row_new (const LanesRunPlan *plan, const LanesPlannedTask *task, JsonObject *record)
{
  LanesResultRow *self = g_rc_box_new (LanesResultRow);

  *self = (LanesResultRow){ format_csv_row (task, record), format_json_row (plan, task, record) };
  return self;
}

LanesResultRow *
lanes_result_row_ref (LanesResultRow *self)
{
  return g_rc_box_acquire (self);
}

static void
row_clear (gpointer data)
{
  LanesResultRow *self = data;

  g_free (self->csv);
  g_free (self->json);
}

void
lanes_result_row_unref (LanesResultRow *self)
{
  g_rc_box_release_full (self, row_clear);
}

char *
lanes_results_format_csv (const LanesRunPlan *plan, GPtrArray *rows)
{
  GString *csv = lanes_csv_new ();

  add_header (csv, plan);
  for (guint i = 0; i < rows->len; i++)
    g_string_append (csv, ((const LanesResultRow *) rows->pdata[i])->csv);
  return g_string_free (csv, FALSE);
}

static char *
format_json_lines (GPtrArray *rows)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++)
    g_string_append (text, ((const LanesResultRow *) rows->pdata[i])->json);
  return g_string_free (text, FALSE);
}

/* The present results are number 0. */
static char *
build_path (const LanesRunPlan *plan, guint number, const char *ending)
{
  return number == 0 ? g_strdup_printf ("%s/results.%s", plan->out, ending)
                     : g_strdup_printf ("%s/results-%u.%s", plan->out, number, ending);
}

/* A link to the id of the run that last used the folder, kept out of the person's way. */
static char *
build_owner_path (const LanesRunPlan *plan)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, plan->out, -1);
  g_autofree char *name = g_strconcat ("results-", digest, NULL);

  return lanes_path (LANES_FOLDER_STATE, name);
}

gboolean
lanes_results_make_room (const LanesRunPlan *plan, const char *run_id, GError **error)
{
  g_autofree char *owner_path = build_owner_path (plan);
  g_autofree char *owner = g_file_read_link (owner_path, NULL);

  if (g_mkdir_with_parents (plan->out, 0777) != 0 || g_access (plan->out, W_OK) != 0)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("Results cannot be saved in %s: %s. Choose another folder with --out."),
                       plan->out, g_strerror (errno));
  if (g_strcmp0 (owner, run_id) == 0)
    return TRUE;

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    {
      g_autofree char *present = build_path (plan, 0, endings[i]);

      for (guint number = 1; g_file_test (present, G_FILE_TEST_EXISTS); number++)
        {
          g_autofree char *older = build_path (plan, number, endings[i]);

          if (!g_file_test (older, G_FILE_TEST_EXISTS) && g_rename (present, older) != 0)
            return lanes_fail_errno (error, _ ("Could not rename %s"), present);
        }
    }

  g_unlink (owner_path);
  return symlink (run_id, owner_path) == 0 ||
         lanes_fail_errno (error, _ ("Could not create %s"), owner_path);
}

gboolean
lanes_results_save (const LanesRunPlan *plan, GPtrArray *rows, GError **error)
{
  g_autofree char *csv_path = build_path (plan, 0, "csv");
  g_autofree char *json_path = build_path (plan, 0, "jsonl");
  g_autofree char *csv = lanes_results_format_csv (plan, rows);
  g_autofree char *json = format_json_lines (rows);

  if (g_mkdir_with_parents (plan->out, 0777) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), plan->out);
  return g_file_set_contents (csv_path, csv, -1, error) &&
         g_file_set_contents (json_path, json, -1, error);
}
