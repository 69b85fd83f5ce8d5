/* Running another program to its end, from a fiber. Arguments never pass through a shell. */
#pragma once

#include "lanes-fiber.h"

/* Runs @argv and returns its standard output.
 *
 * @launcher, which may be NULL, gives the environment and any descriptors. A missing program is
 * LANES_ERROR_UNAVAILABLE. Any exit status but 0 is LANES_ERROR_FAILED, with the end of the
 * program's standard error as the message. Cancelling ends the process and waits for it.
 */
LANES_SUSPENDS char *lanes_process_run (GSubprocessLauncher *launcher,
                                        const char *const *argv,
                                        GCancellable *cancellable,
                                        GError **error);

/* Asks @process to end, kills it if it has not after a few seconds, and waits for it. */
LANES_SUSPENDS void lanes_process_end (GSubprocess *process);
