/* A lane as the tests of the backends see it: started, greeted, and ready for commands. */
#pragma once

#include "lanes-backends.h"
#include "lanes-link.h"

typedef struct
{
  LanesBackend *backend;
  LanesOptions *options;
  LanesPlan *plan;
  char *id;
  LanesLink *link;
  GString *notices; /* all so far, one a line */
} LanesFixture;

/* The backend under test: this computer's, or that of the host in LANES_TEST_HOST, whose lines are
 * its address and then the names and values of its settings. */
LanesBackend *lanes_fixture_get_backend (LanesTier tier);

/* What the next daemon would have. A host takes one daemon at a time, so there the last is closed.
 */
LanesBackend *lanes_fixture_new_backend (LanesTier tier);

gboolean lanes_fixture_runs_pods (void);

/* LANES_TEST_GROUP: if it is set, the lanes share a microVM, and the options name that group. */
const char *lanes_fixture_get_group (void);
LanesOptions *lanes_fixture_new_options (void);

/* A shell lane. @memory is as for --memory. */
LANES_SUSPENDS LanesFixture *lanes_fixture_start (LanesTier tier, const char *memory);
LANES_SUSPENDS void lanes_fixture_destroy (LanesFixture *self);

/* The two halves of a start. The second returns @self, a copy of @save unless that is NULL. */
LANES_SUSPENDS LanesFixture *lanes_fixture_plan (LanesTier tier, const char *memory);
LANES_SUSPENDS LanesFixture *lanes_fixture_launch (LanesFixture *self, const char *save);

/* The id of a new save. */
LANES_SUSPENDS char *lanes_fixture_save (LanesFixture *self);
LANES_SUSPENDS void lanes_fixture_park (LanesFixture *self, LanesKeep keep);
LANES_SUSPENDS void lanes_fixture_wake (LanesFixture *self, LanesKeep keep);

/* Closes the wire, if it is open, and opens another. */
LANES_SUSPENDS void lanes_fixture_connect (LanesFixture *self);

LANES_SUSPENDS LanesCommandResult *lanes_fixture_run (LanesFixture *self, const char *command);

/* The output of a command that must succeed, without white space at its end. */
LANES_SUSPENDS char *lanes_fixture_read (LanesFixture *self, const char *command);

LANES_SUSPENDS guint64 lanes_fixture_read_memory (LanesFixture *self);

/* The pids of the host's processes whose command line holds @text. */
GArray *lanes_fixture_find_processes (const char *text);
guint lanes_fixture_count_processes (const char *text);

#define lanes_assert_output(fixture, command, expected)                                            \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *actual_output = lanes_fixture_read (fixture, command);                        \
    g_assert_cmpstr (actual_output, ==, expected);                                                 \
  }                                                                                                \
  G_STMT_END
