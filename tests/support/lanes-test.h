/* GLib tests that run in fibers, in an instance of their own, with a scratch folder for each case.
 *
 *     lanes_test_init (&argc, &argv);
 *     lanes_test_add ("/wire/channel/closes-once", test_closes_once);
 *     return lanes_test_run ();
 */
#pragma once

#include "lanes-fiber.h"

/* Calls g_test_init() and picks a new LANES_INSTANCE. Images stay shared with the user's own. */
void lanes_test_init (int *argc, char ***argv);

void lanes_test_add (const char *path, GTestFunc func);
void lanes_test_add_data (const char *path, gconstpointer data, GTestDataFunc func);

/* Runs the cases, then removes the instance's folders. */
int lanes_test_run (void);

/* The path of @name in this case's scratch folder, or of the folder for NULL. */
char *lanes_test_path (const char *name);

/* Writes a file there, with any folders above it, and returns its path. */
char *lanes_test_write_file (const char *name, const char *contents);

/* How long anything may take: three minutes, or LANES_TEST_PATIENCE seconds. */
gint64 lanes_test_get_patience_ms (void);

/* Lets the main loop run until @condition holds, and fails the test if it never does. */
#define lanes_test_wait_until(condition)                                                           \
  for (gint64 wait_began = g_get_monotonic_time (); !(condition);)                                 \
  lanes_test_keep_waiting (wait_began, G_STRLOC ": " #condition)

LANES_SUSPENDS void lanes_test_keep_waiting (gint64 began, const char *what);
