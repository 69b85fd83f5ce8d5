/* A real lanes-guest from the kit, run on this machine in a scratch home, and a link to it. */
#pragma once

#include "lanes-link.h"
#include "lanes-test.h"

typedef struct
{
  char *root;
  char *folder;
  GSubprocess *resident;
  LanesLink *link;
} LanesTestGuest;

/* @port, which may be NULL, is a serial port for it to serve. There is no link yet. */
LanesTestGuest *lanes_test_guest_start (const char *port);
LANES_SUSPENDS void lanes_test_guest_stop (LanesTestGuest *self);

/* Runs the kit's lanes-guest with @words. */
GSubprocess *lanes_test_guest_spawn (LanesTestGuest *self,
                                     GSubprocessLauncher *launcher,
                                     const char *const *words);

/* Replaces the link with one over a passed socket. */
LANES_SUSPENDS void lanes_test_guest_attach (LanesTestGuest *self);
LANES_SUSPENDS void lanes_test_guest_set_up (LanesTestGuest *self, LanesKind kind);

/* The output of a command that must succeed. */
LANES_SUSPENDS char *lanes_test_guest_run (LanesTestGuest *self, const char *command);
LANES_SUSPENDS void
lanes_test_guest_assert_prints (LanesTestGuest *self, const char *command, const char *expected);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesTestGuest, lanes_test_guest_stop)
