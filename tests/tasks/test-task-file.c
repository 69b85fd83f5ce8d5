#include "lanes-csv.h"
#include "lanes-error.h"
#include "lanes-sheet.h"
#include "lanes-task-file.h"

#include <locale.h>

#define CLEAN "Buy tea, green|Café"

typedef struct
{
  const char *name;
  const char *file;
  const char *contents;
  const char *expected; /* the tasks joined by "|", or a part of the error */
  const char *pattern;
  const char *saved_as;
  const char *encoding;
} Case;

static const Case readable[] = {
  { "lines", "t.txt", "Buy tea, green\n\n  Café\xc2\xa0\n", CLEAN },
  { "lines-that-name-a-task", "t.txt", "First\nname, task, owner", "First|name, task, owner" },
  { "lines-keep-quotes", "t", "\"Buy\" is red\n\"All\"", "\"Buy\" is red|\"All\"" },
  { "bom-and-crlf", "t.csv", "\xef\xbb\xbftask,n\r\n\"Buy tea, green\",1\r\nCafé,2\r\n", CLEAN },
  { "old-mac-line-ends", "t.csv", "task,n\r\"Buy tea, green\",1\rCafé,2", CLEAN },
  { "semicolons", "t.csv", "n;task\n1,5;Buy tea, green\n2;Café\n", CLEAN },
  { "separator-hint", "t.csv", "sep=;\ntask;n\nBuy tea, green;1\nCafé;2\n", CLEAN },
  { "blank-rows", "t.csv", "\n;;\ntask;n;\n;;\nBuy tea, green;1;\n \nCafé\n;;\n", CLEAN },
  { "letter-case", "T.CSV", " TASK , N\n \"Buy tea, green\" ,1\nCafé,2\n", CLEAN },
  { "title", "t.csv", "My tasks, May\n\ntask;n\nBuy tea, green;1\nCafé;2\n", CLEAN },
  { "title-called-task", "t.csv", "Task;\ntask;n\nBuy tea, green;1\nCafé;2\n", CLEAN },
  { "repeated-header", "t.csv", "task;n\nBuy tea, green;1\ntask;n\nCafé;2\n", CLEAN },
  { "one-column-with-commas", "t.csv", "task\nBuy tea, green\nCafé\n", CLEAN },
  { "quotes-and-line-breaks", "t.csv", "task,n\n\"Say \"\"a\"\"\nthen b\",1\n\"Buy\" is red,2",
    "Say \"a\"\nthen b|\"Buy\" is red" },
  { "windows-1252", "t.csv", "task;n\nBuy tea, green;1\nCafé;2\n", CLEAN, NULL, "WINDOWS-1252" },
  { "excel-unicode-text", "t.txt", "task\tn\r\nBuy tea, green\t1\r\nCafé\t2\r\n", CLEAN, NULL,
    "UTF-16" },
  { "utf-16-without-mark", "t.txt", "Buy tea, green\nCafé", CLEAN, NULL, "UTF-16BE" },
  { "named-encoding", "t.txt", "Купить чай", "Купить чай", NULL, "WINDOWS-1251", "windows-1251" },
  { "json-lines", "t.jsonl", "{\"Task\": \"Buy tea, green\"}\n\n{\"n\": 2, \"task\": \"Café\"}",
    CLEAN },
  { "json-array", "-", "[\n {\n  \"task\": \"Buy tea, green\"\n },\n \"Café\"\n]", CLEAN },
  { "pattern", "t.csv", "First Name,n\nAda,007\n", "Find Ada 007 {n} {\"a\": 1}",
    "Find {first_name} {n} {{n}} {\"a\": 1}" },
  { "pattern-over-lines", "t.txt", "tea\n{task}", "Buy tea|Buy {task}", "Buy {task}" },
};

static const Case refused[] = {
  { "empty", "t.csv", "\n\n", "no tasks" },
  { "header-only", "t.csv", "task,n\n", "no tasks" },
  { "no-header", "t.csv", "\nname,n\nAda,1\n", "line 2 is “name,n”" },
  { "unknown-column", "t.csv", "name\nAda\n", "No header names “nmae”", "Find {nmae}" },
  { "pattern-without-column", "t.csv", "name\nAda\n", "the same for every line", "Find" },
  { "two-task-columns", "t.csv", "task,Task\na,b\n", "two columns" },
  { "unquoted-comma", "t.csv", "task,n\n\"a\nb\",1\nBuy tea, green,1\n", "Line 4 has more cells" },
  { "open-quote", "t.csv", "task,n\na,1\n\"b,2\nc,3\n", "Line 3 opens a quotation mark" },
  { "line-of-sums", "t.csv", "task,n\na,1\nTotal,1\n", "Line 3 looks like" },
  { "missing-task", "t.csv", "task,n\na,1\n,2\n", "Line 3 has nothing for “task”" },
  { "cyrillic", "t.txt", "one\nКупить чай", "Line 2 has characters", NULL, "WINDOWS-1251" },
  { "japanese", "t.txt", "one\n東京都に行く", "Line 2 has characters", NULL, "SHIFT_JIS" },
  { "mixed-encodings", "t.txt", "Café\nCaf\xe9", "Line 2 has characters" },
  { "unknown-encoding", "t.txt", "a", "no encoding called", NULL, NULL, "klingon" },
  { "workbook", "t.xlsx", "PK\3\4", "Save the sheet as CSV" },
  { "broken-json", "t.jsonl", "{\"task\": \"a\"}\n{\"task\": \"b\"\n", "line 2 is not valid JSON" },
  { "bad-option", "t.csv", "task,lane.tier\na,container\nb,jail\n", "Line 3: " },
  { "unknown-option", "t.csv", "task,lane.colour\na,red\n", "Line 2: " },
  { "same-lane-name", "t.csv", "task,lane.name\na,x\nb,x\n", "Line 3: An earlier task" },
};

static LanesRunPlan *
parse (const Case *test, GError **error)
{
  LanesTaskFile file = { test->file, test->encoding, test->pattern };
  g_autoptr (LanesRunPlan) plan = lanes_run_plan_new ();
  gsize size = strlen (test->contents);
  char *data = test->saved_as != NULL
                   ? g_convert (test->contents, -1, test->saved_as, "UTF-8", NULL, &size, NULL)
                   : g_strdup (test->contents);
  g_autoptr (GBytes) bytes = g_bytes_new_take (data, size);

  return lanes_task_file_parse (&file, bytes, plan, NULL, error) ? g_steal_pointer (&plan) : NULL;
}

static void
test_readable (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GString) tasks = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesRunPlan) plan = parse (test, &error);

  g_assert_no_error (error);
  for (guint i = 0; i < plan->tasks->len; i++)
    g_string_append_printf (tasks, "%s%s", i > 0 ? "|" : "",
                            ((LanesPlannedTask *) plan->tasks->pdata[i])->text);
  g_assert_cmpstr (tasks->str, ==, test->expected);
}

static void
test_refused (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GError) error = NULL;

  g_assert_null (parse (test, &error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_INVALID);
  if (strstr (error->message, test->expected) == NULL)
    g_assert_cmpstr (error->message, ==, test->expected);
}

static void
test_too_many_tasks (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i <= LANES_MAX_TASKS; i++)
    g_string_append (text, "a\n");
  test_refused (&(Case){ NULL, "t.txt", text->str, "line 10001" });
}

static void
test_only_lane_columns_set_options (void)
{
  g_autoptr (LanesRunPlan) read = parse (
      &(Case){
          NULL, "t.csv",
          "task,name,allow,Lane.Name,lane.allow\na,Ada,evil.example,mine,a.example b.example\n" },
      NULL);
  g_autofree char *json = lanes_run_plan_to_json (read);
  g_autoptr (LanesRunPlan) plan = lanes_run_plan_new_from_json (json, NULL);
  g_autoptr (LanesOptions) options = lanes_run_plan_dup_options (plan, plan->tasks->pdata[0], NULL);

  g_assert_cmpstr (options->name, ==, "mine");
  g_assert_cmpstrv (options->allow, ((const char *[]){ "a.example", "b.example", NULL }));
  g_assert_cmpstr (((LanesPlannedTask *) plan->tasks->pdata[0])->cells[1], ==, "Ada");
}

static void
test_newer_plan_is_refused (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (lanes_run_plan_new_from_json ("{\"version\": 2, \"tasks\": [{}]}", &error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_UNAVAILABLE);
}

static void
assert_cell (const char *text, LanesCellKind kind, const char *expected)
{
  g_autoptr (GString) csv = lanes_csv_new ();

  lanes_csv_add_cell (csv, text, kind);
  g_assert_cmpstr (csv->str + strlen ("\xef\xbb\xbf"), ==, expected);
}

static void
test_answers_stay_text (void)
{
  const char *guarded[] = { "=1+1",       "+A1",     "-2",   "@SUM(1)", " =1",   "\t1",
                            "＝1",        "007",     "1/2",  "1e5",     "$4.50", "Mar 3",
                            "2026-01-02", "9:30 pm", "TRUE", "#N/A",    "'x" };

  for (gsize i = 0; i < G_N_ELEMENTS (guarded); i++)
    {
      g_autofree char *expected = g_strdup_printf ("\"'%s\"", guarded[i]);

      assert_cell (guarded[i], LANES_CELL_TEXT, expected);
    }
  assert_cell ("3 plants, \"a\"\nb", LANES_CELL_TEXT, "\"3 plants, \"\"a\"\"\nb\"");
  assert_cell ("ok;=A1\n- one\n-SUM(1)", LANES_CELL_TEXT, "\"ok;'=A1\n- one\n'-SUM(1)\"");
  assert_cell ("-2", LANES_CELL_VALUE, "\"-2\"");
  assert_cell ("-2+A1", LANES_CELL_VALUE, "\"'-2+A1\"");
}

static void
add_cases (const char *group, const Case *cases, gsize n_cases, GTestDataFunc func)
{
  for (gsize i = 0; i < n_cases; i++)
    {
      g_autofree char *path = g_strconcat (group, cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], func);
    }
}

int
main (int argc, char **argv)
{
  setlocale (LC_ALL, "C.UTF-8");
  g_test_init (&argc, &argv, NULL);
  add_cases ("/tasks/file/reads/", readable, G_N_ELEMENTS (readable), test_readable);
  add_cases ("/tasks/file/refuses/", refused, G_N_ELEMENTS (refused), test_refused);
  g_test_add_func ("/tasks/file/refuses/too-many-tasks", test_too_many_tasks);
  g_test_add_func ("/tasks/file/only-lane-columns-set-options", test_only_lane_columns_set_options);
  g_test_add_func ("/tasks/plan/newer-is-refused", test_newer_plan_is_refused);
  g_test_add_func ("/tasks/csv/answers-stay-text", test_answers_stay_text);
  return g_test_run ();
}
