/* A gate with a real history, and short ways to make policies and requests. */
#pragma once

#include "lanes-decision.h"
#include "lanes-error.h"
#include "lanes-gate-traffic.h"
#include "lanes-test.h"

#define CHROMIUM "User-Agent: Mozilla/5.0 Chrome/140.0\n"
#define NAVIGATION                                                                                 \
  CHROMIUM "Sec-Fetch-Mode: navigate\nSec-Fetch-Dest: document\nSec-Fetch-Site: none\n"
#define PAGE_FETCH CHROMIUM "Sec-Fetch-Mode: no-cors\nSec-Fetch-Site: cross-site\n"
#define FORM "Content-Type: application/x-www-form-urlencoded\n"
#define JSON "Content-Type: application/json\n"

typedef struct
{
  LanesHistory *history;
  LanesApprovals *approvals;
  LanesGate *gate;
} GateFixture;

/* @members are those of a policy file after its version, with ' for ". Returns the file's path. */
char *write_policy (const char *members);

/* @flags is like "allow=a.test map=a.test=127.0.0.1:80". Both may be NULL. */
LanesOptions *make_options (const char *members, const char *flags);

/* @line is like "GET https://a.test/", and @headers has one a line. */
LanesRequest *make_request (const char *line, const char *headers, const char *body);

LANES_SUSPENDS void gate_fixture_init (GateFixture *self, const char *members, const char *flags);
LANES_SUSPENDS void gate_fixture_clear (GateFixture *self);

guint gate_fixture_count_cards (GateFixture *self);

/* Waits for the oldest open question. */
LANES_SUSPENDS LanesApproval *gate_fixture_await_card (GateFixture *self);
LANES_SUSPENDS void gate_fixture_allow (GateFixture *self, LanesScope scope);
LANES_SUSPENDS void gate_fixture_deny (GateFixture *self, const char *note);

/* Every event so far, one a line. */
LANES_SUSPENDS char *gate_fixture_read_history (GateFixture *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GateFixture, gate_fixture_clear)

#define assert_contains(text, part)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (strstr (text, part) == NULL)                                                               \
      g_assert_cmpstr (text, ==, part);                                                            \
  }                                                                                                \
  G_STMT_END
