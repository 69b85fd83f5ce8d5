/* A running ssh or kubectl. What it prints on standard error may come from the other machine, so
 * only the end of that is kept.
 */
#pragma once

#include "lanes-fiber.h"

#define LANES_CARRIER_KILLED (-1)

#define LANES_TYPE_CARRIER (lanes_carrier_get_type ())
G_DECLARE_FINAL_TYPE (LanesCarrier, lanes_carrier, LANES, CARRIER, GObject)

/* Takes @input_fd and @output_fd, also when it fails; -1 stands for /dev/null. */
LanesCarrier *lanes_carrier_spawn (GSubprocessLauncher *launcher,
                                   const char *const *argv,
                                   int input_fd,
                                   int output_fd,
                                   GError **error);

/* Waits for its exit status. Cancelling ends it, and gives LANES_CARRIER_KILLED. */
LANES_SUSPENDS int lanes_carrier_wait (LanesCarrier *self, GCancellable *cancellable);

/* Its last words, as one line that is fit to show. */
char *lanes_carrier_dup_complaint (LanesCarrier *self);

/* Whether they hold @words, in any case. */
gboolean lanes_carrier_said (LanesCarrier *self, const char *words);
