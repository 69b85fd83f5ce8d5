#include <sqlite3.h>

#include "lanes-error.h"
#include "lanes-history.h"
#include "lanes-test.h"
#include "lanes-units.h"

#define LIMIT (16 * LANES_MB)
#define SLACK (128 * LANES_KB) /* folders, and the index of the log */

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

static gint64
get_number (GStrv objects, guint index, const char *name)
{
  g_autoptr (JsonObject) object = lanes_json_parse_object (objects[index], -1, NULL);

  return lanes_json_get_int (object, name, 0);
}

static void
show_picture (LanesJournal *journal, char filling, gsize size)
{
  g_autoptr (GBytes) picture = g_bytes_new_take (g_strnfill (size, filling), size);

  lanes_journal_set_picture (journal, picture);
}

/* What the history's folder takes, by the account of the file system. */
static guint64
measure_disk (void)
{
  g_autofree char *path = lanes_test_path (NULL);
  g_autoptr (GFile) folder = g_file_new_for_path (path);
  guint64 bytes = 0;

  g_assert_true (g_file_measure_disk_usage (folder, G_FILE_MEASURE_NONE, NULL, NULL, NULL, &bytes,
                                            NULL, NULL, NULL));
  return bytes;
}

static void
test_frames (void)
{
  g_autoptr (LanesHistory) history = open_history (NULL);
  g_autoptr (LanesJournal) journal = lanes_journal_new (history, "1", "one");
  g_autoptr (JsonObject) marked = lanes_json_parse_object ("{\"mark\":{}}", -1, NULL);
  g_autoptr (GBytes) picture = NULL;
  g_auto (GStrv) events = NULL;

  /* A look, a click that changes nothing, a click that does, and typing. */
  for (int i = 0; i < 4; i++)
    {
      g_autoptr (LanesEvent) action = lanes_journal_write_event (
          journal, LANES_EVENT_ACTION, "", i == 1 || i == 2 ? marked : NULL, NULL);

      show_picture (journal, "aabc"[i], 3);
      lanes_journal_illustrate (journal, action);
    }
  lanes_journal_set_picture (journal, NULL);
  lanes_journal_note (journal, LANES_EVENT_NOTICE, "", NULL);

  events = lanes_history_read (history, "one", 0, 10, NULL);
  g_assert_cmpint (get_number (events, 1, "frame"), ==, get_number (events, 0, "frame"));
  g_assert_cmpint (get_number (events, 1, "frame_after"), ==, 0);
  g_assert_cmpint (get_number (events, 2, "frame"), ==, get_number (events, 0, "frame"));
  g_assert_cmpint (get_number (events, 3, "frame"), >, get_number (events, 2, "frame_after"));
  g_assert_cmpint (get_number (events, 4, "frame"), ==, 0);
  picture = lanes_history_read_frame (history, "1", get_number (events, 2, "frame_after"), NULL);
  g_assert_cmpmem (g_bytes_get_data (picture, NULL), g_bytes_get_size (picture), "bbb", 3);
}

static void
test_limit_drops_the_oldest_frames (void)
{
  g_autoptr (LanesHistory) history = open_history (NULL);
  g_autoptr (LanesJournal) journal = lanes_journal_new (history, "1", "one");
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) newest = NULL;
  g_auto (GStrv) events = NULL;

  for (char i = 0; i < 30; i++)
    {
      show_picture (journal, (char) ('A' + i), LANES_MB);
      lanes_journal_note (journal, LANES_EVENT_ACTION, "", NULL);
    }
  g_assert_cmpuint (lanes_history_measure (history).used, >, 30 * LANES_MB);
  g_assert_false (lanes_history_set_limit (history, 16, NULL));
  g_assert_true (lanes_history_set_limit (history, LIMIT, NULL));
  g_assert_cmpuint (measure_disk (), <=, LIMIT + SLACK);

  events = lanes_history_read (history, "one", 0, 100, NULL);
  g_assert_cmpuint (g_strv_length (events), ==, 30);
  g_assert_null (lanes_history_read_frame (history, "1", get_number (events, 0, "frame"), &error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_UNAVAILABLE);
  g_assert_nonnull (
      newest = lanes_history_read_frame (history, "1", get_number (events, 16, "frame"), NULL));

  /* It holds without being asked, and after a restart. */
  show_picture (journal, 'z', 8 * LANES_MB);
  lanes_history_flush (history);
  g_assert_cmpuint (measure_disk (), <=, LIMIT + SLACK);
  g_clear_object (&history);
  history = open_history (NULL);
  g_assert_cmpuint (lanes_history_measure (history).limit, ==, LIMIT);
  g_assert_cmpuint (lanes_history_measure (history).used, >, LIMIT - 2 * LANES_MB);
}

static void
test_greedy_lane_loses_its_own (void)
{
  g_autoptr (LanesHistory) history = open_history (NULL);
  g_autoptr (LanesJournal) modest = lanes_journal_new (history, "1", "modest");
  g_autoptr (LanesJournal) greedy = lanes_journal_new (history, "2", "greedy");
  g_autoptr (JsonObject) bulk = json_object_new ();
  g_autofree char *text = g_strnfill (100 * LANES_KB, 'x');
  g_autoptr (GBytes) picture = NULL;
  g_auto (GStrv) kept = NULL;
  g_auto (GStrv) trimmed = NULL;

  g_assert_true (lanes_history_set_limit (history, LIMIT, NULL));
  show_picture (modest, 'm', LANES_MB);
  lanes_journal_note (modest, LANES_EVENT_ACTION, "oldest", NULL);
  json_object_set_string_member (bulk, "text", text);
  for (int i = 0; i < 200; i++)
    {
      show_picture (greedy, (char) ('A' + i % 2), 100 * LANES_KB);
      lanes_journal_note (greedy, LANES_EVENT_ACTION, "", bulk);
    }
  g_assert_cmpuint (lanes_history_measure (history).used, <=, LIMIT);

  kept = lanes_history_read (history, "modest", 0, 1, NULL);
  trimmed = lanes_history_read (history, "greedy", 0, 1, NULL);
  g_assert_cmpint (get_number (trimmed, 0, "position"), >, 100);
  g_assert_nonnull (
      picture = lanes_history_read_frame (history, "1", get_number (kept, 0, "frame"), NULL));
}

/* As the first release wrote it: 60,000 events of lane 1 and lane 2 in turn, and one of lane 0
 * before them. Every other event of a lane is a request. */
static void
write_first_version (void)
{
  run_sql ("CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL,"
           "  lane_id TEXT NOT NULL, lane TEXT NOT NULL, type TEXT NOT NULL, summary TEXT NOT NULL,"
           "  details TEXT NOT NULL)");
  run_sql ("CREATE INDEX events_by_lane_id ON events (lane_id)");
  run_sql ("CREATE INDEX events_by_lane ON events (lane)");
  run_sql ("PRAGMA user_version = 1");
  run_sql ("INSERT INTO events VALUES (NULL, 0, '0', 'lane-0', 'lane', 'first', '{}')");
  run_sql ("WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 60000)"
           "INSERT INTO events SELECT NULL, i, 1 + i % 2, 'lane-' || (1 + i % 2),"
           "  iif(i % 4 < 2, 'action', 'request'), i / 2, json_object('text', hex(zeroblob(150))) "
           "FROM n");
}

static void
test_first_version_opens_whole_and_shrinks (void)
{
  g_autoptr (LanesHistory) history = NULL;
  g_autoptr (LanesJournal) journal = NULL;
  g_auto (GStrv) lanes = NULL;
  g_auto (GStrv) steps = NULL;
  g_auto (GStrv) left = NULL;

  write_first_version ();
  history = open_history (NULL);
  journal = lanes_journal_new (history, "2", "lane-2");
  lanes_journal_note (journal, LANES_EVENT_ACTION, "new", NULL);
  assert_summaries (history, "lane-0", 0, 10, "first");
  assert_summaries (history, "lane-2", -1, 3, "2999829999new");

  lanes = lanes_history_list_lanes (history, NULL, 10, NULL);
  g_assert_cmpuint (g_strv_length (lanes), ==, 3);
  g_assert_cmpint (get_number (lanes, 0, "last_position"), ==, 30001);
  g_assert_cmpint (get_number (lanes, 0, "last_step"), ==, 15001);
  steps = lanes_history_read_outline (history, "1", LANES_BY_STEP, 10000, 2, NULL);
  g_assert_cmpint (get_number (steps, 0, "position"), ==, 19999);
  g_assert_cmpint (get_number (steps, 1, "position"), ==, 20001);

  g_assert_cmpuint (measure_disk (), >, LIMIT + 8 * LANES_MB);
  g_assert_true (lanes_history_set_limit (history, LIMIT, NULL));
  g_assert_cmpuint (measure_disk (), <=, LIMIT + SLACK);
  g_assert_cmpuint (measure_disk (), >, LIMIT / 2);
  left = lanes_history_list_lanes (history, NULL, 10, NULL);
  g_assert_cmpuint (g_strv_length (left), ==, 2);
  g_assert_cmpint (get_number (left, 0, "first_position"), >, 1);
  assert_summaries (history, "lane-2", -1, 3, "2999829999new");
}

static void
test_reader_costs_no_events (void)
{
  g_autofree char *path = lanes_test_path ("history.db");
  g_autoptr (LanesHistory) history = NULL;
  sqlite3 *reader;

  write_first_version ();
  history = open_history (NULL);
  g_assert_cmpint (sqlite3_open (path, &reader), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (reader, "BEGIN; SELECT count(*) FROM lanes", NULL, NULL, NULL), ==,
                   SQLITE_OK);
  g_assert_true (lanes_history_set_limit (history, LIMIT, NULL));
  g_assert_cmpint (run_sql ("SELECT count(*) FROM events"), ==, 60001);

  sqlite3_close (reader);
  g_assert_cmpuint (lanes_history_measure (history).used, <=, LIMIT);
}

static void
test_failed_migration_changes_nothing (void)
{
  g_autoptr (GError) error = NULL;

  run_sql ("CREATE TABLE events (id INTEGER PRIMARY KEY, lane_id, type, summary, details)");
  run_sql ("CREATE TABLE settings (in_the_way)");
  run_sql ("PRAGMA user_version = 1");
  g_assert_null (open_history (&error));
  g_assert_cmpint (run_sql ("PRAGMA user_version"), ==, 1);
  g_assert_cmpint (run_sql ("SELECT count(*) FROM pragma_table_info('events')"), ==, 5);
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

static void
test_damaged_file_is_set_aside (void)
{
  g_autofree char *path = lanes_test_path ("history.db");
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesHistory) history = NULL;
  g_autoptr (LanesJournal) journal = NULL;
  g_autoptr (GDir) files = NULL;
  g_autofree char *kept = NULL;
  const char *name;

  g_file_set_contents (path, "This is no longer a database, but it may hold something.", -1, NULL);
  history = open_history (&error);
  g_assert_no_error (error);
  journal = lanes_journal_new (history, "1", "one");
  lanes_journal_write (journal, LANES_EVENT_NOTICE, "After", NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpint (run_sql ("SELECT count(*) FROM events"), ==, 1);

  files = g_dir_open (folder, 0, NULL);
  while ((name = g_dir_read_name (files)) != NULL)
    if (g_regex_match_simple ("^history.db.damaged-[0-9]+$", name, 0, 0))
      {
        g_autofree char *aside = g_build_filename (folder, name, NULL);

        g_file_get_contents (aside, &kept, NULL, NULL);
      }
  g_assert_cmpstr (kept, ==, "This is no longer a database, but it may hold something.");
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/history/write-returns-committed", test_write_returns_committed);
  lanes_test_add ("/history/failed-write-is-reported", test_failed_write_is_reported);
  lanes_test_add ("/history/reads-the-newest-lane-of-a-name", test_reads_the_newest_lane_of_a_name);
  lanes_test_add ("/history/actions-get-frames-and-an-unchanged-one-is-stored-once", test_frames);
  lanes_test_add ("/history/limit-drops-the-oldest-frames", test_limit_drops_the_oldest_frames);
  lanes_test_add ("/history/greedy-lane-loses-its-own", test_greedy_lane_loses_its_own);
  lanes_test_add ("/history/first-version-opens-whole-and-shrinks",
                  test_first_version_opens_whole_and_shrinks);
  lanes_test_add ("/history/outside-reader-costs-no-events", test_reader_costs_no_events);
  lanes_test_add ("/history/failed-migration-changes-nothing",
                  test_failed_migration_changes_nothing);
  lanes_test_add ("/history/newer-format-is-refused-untouched", test_newer_format_is_refused);
  lanes_test_add ("/history/damaged-file-is-set-aside", test_damaged_file_is_set_aside);
  return lanes_test_run ();
}
