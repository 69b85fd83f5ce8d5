/* A program that is part of the desktop. It ends with the guest, and what it last said is kept to
 * explain its end.
 *
 * Its signal "exited" () follows an end that lanes_child_stop() did not cause.
 */
#pragma once

#include "lanes-fiber.h"

#define LANES_TYPE_CHILD (lanes_child_get_type ())
G_DECLARE_FINAL_TYPE (LanesChild, lanes_child, LANES, CHILD, GObject)

/* The path of the first of @names that this image has, or NULL. */
char *lanes_child_find_program (const char *const *names);

LanesChild *
lanes_child_spawn (GSubprocessLauncher *launcher, const char *const *argv, GError **error);

/* Waits for the first line of its output, by which a server says that it is ready. */
LANES_SUSPENDS const char *
lanes_child_wait_until_ready (LanesChild *self, GCancellable *cancellable, GError **error);

/* FALSE for NULL. */
gboolean lanes_child_is_running (LanesChild *self);

/* Stops the program, and replaces @error with one that holds its last words. Returns FALSE. */
LANES_SUSPENDS gboolean lanes_child_explain_failure (LanesChild *self, GError **error);

/* Ends *@self, if there is one, and clears the pointer. */
LANES_SUSPENDS void lanes_child_stop (LanesChild **self);
