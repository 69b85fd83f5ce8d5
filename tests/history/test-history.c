#include <sqlite3.h>

#include "lanes-error.h"
#include "lanes-history.h"
#include "lanes-test.h"

static LanesHistory *
open_history (GError **error)
{
  g_autofree char *path = lanes_test_path ("history.db");

  return lanes_history_open (path, error);
}

/* Through a connection of its own, as another process would. Returns the first number. */
static int
run_sql (const char *sql)
{
  g_autofree char *path = lanes_test_path ("history.db");
  sqlite3_stmt *statement;
  sqlite3 *database;
  int number;

  g_assert_cmpint (sqlite3_open (path, &database), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_prepare_v2 (database, sql, -1, &statement, NULL), ==, SQLITE_OK);
  number = sqlite3_step (statement) == SQLITE_ROW ? sqlite3_column_int (statement, 0) : 0;
  g_assert_cmpint (sqlite3_finalize (statement), ==, SQLITE_OK);
  sqlite3_close (database);
  return number;
}

static void
assert_summaries (LanesHistory *history,
                  const char *lane,
                  gint64 after,
                  guint limit,
                  const char *expected)
{
  g_auto (GStrv) events = lanes_history_read (history, lane, after, limit, NULL);
  g_autoptr (GString) summaries = g_string_new (NULL);

  for (gsize i = 0; events[i] != NULL; i++)
    {
      g_autoptr (JsonObject) event = lanes_json_parse_object (events[i], -1, NULL);

      g_assert_cmpstr (lanes_json_get_string (event, "lane", NULL), ==, lane);
      g_string_append (summaries, lanes_json_get_string (event, "summary", ""));
    }
  g_assert_cmpstr (summaries->str, ==, expected);
}

static void
test_write_returns_committed (void)
{
  g_autoptr (LanesHistory) history = open_history (NULL);
  g_autoptr (LanesJournal) journal = lanes_journal_new (history, "1", "one");

  lanes_journal_note (journal, LANES_EVENT_CONTROL, "a", NULL);
  g_assert_true (
      lanes_journal_write (journal, LANES_EVENT_ACTION, "'); DROP TABLE events; --", NULL, NULL));
  g_assert_cmpint (run_sql ("SELECT count(*) FROM events"), ==, 2);
}

static void
test_failed_write_is_reported (void)
{
  g_autoptr (LanesHistory) history = open_history (NULL);
  g_autoptr (LanesJournal) journal = lanes_journal_new (history, "1", "one");
  g_autoptr (GError) error = NULL;

  run_sql (
      "CREATE TRIGGER broken BEFORE INSERT ON events BEGIN SELECT RAISE (FAIL, 'no room'); END");
  g_assert_false (lanes_journal_write (journal, LANES_EVENT_ACTION, "a", NULL, &error));
  g_assert_nonnull (strstr (error->message, "no room"));

  run_sql ("DROP TRIGGER broken");
  g_assert_true (lanes_journal_write (journal, LANES_EVENT_ACTION, "b", NULL, NULL));
  assert_summaries (history, "one", 0, 10, "b");
}

static void
test_reads_the_newest_lane_of_a_name (void)
{
  g_autoptr (LanesHistory) history = open_history (NULL);
  g_autoptr (LanesJournal) old = lanes_journal_new (history, "1", "one");
  g_autoptr (LanesJournal) new = lanes_journal_new (history, "2", "one");
  g_autoptr (JsonObject) forged = lanes_json_parse_object ("{\"lane\":\"other\"}", -1, NULL);

  lanes_journal_note (old, LANES_EVENT_LANE, "a", NULL);
  lanes_journal_note (new, LANES_EVENT_LANE, "b", NULL);
  lanes_journal_note (new, LANES_EVENT_LANE, "c", forged);
  lanes_journal_note (new, LANES_EVENT_LANE, "d", NULL);

  assert_summaries (history, "one", 0, 10, "bcd");
  assert_summaries (history, "one", 2, 1, "c");
  assert_summaries (history, "one", -1, 2, "cd");
  assert_summaries (history, "two", 0, 10, "");
}

static void
test_newer_format_is_refused (void)
{
  g_autoptr (GError) error = NULL;

  run_sql ("PRAGMA user_version = 999");
  g_assert_null (open_history (&error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_UNAVAILABLE);
  g_assert_cmpint (run_sql ("SELECT count(*) FROM sqlite_master"), ==, 0);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/history/write-returns-committed", test_write_returns_committed);
  lanes_test_add ("/history/failed-write-is-reported", test_failed_write_is_reported);
  lanes_test_add ("/history/reads-the-newest-lane-of-a-name", test_reads_the_newest_lane_of_a_name);
  lanes_test_add ("/history/newer-format-is-refused-untouched", test_newer_format_is_refused);
  return lanes_test_run ();
}
