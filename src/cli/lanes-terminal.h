/* Questions on the controlling terminal, which a pipe into the command cannot answer. */
#pragma once

#include "lanes-fiber.h"

/* Shows @prompt and returns whether the person typed yes. It sets @error only if there is no
 * terminal to ask on. */
LANES_SUSPENDS gboolean lanes_terminal_confirm (const char *prompt,
                                                GCancellable *cancellable,
                                                GError **error);
