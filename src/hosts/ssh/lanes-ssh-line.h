/* The line to an SSH host, through the person's own ssh. It sends lanes-host when that is missing.
 */
#pragma once

#include "lanes-host.h"
#include "lanes-line.h"

#define LANES_TYPE_SSH_LINE (lanes_ssh_line_get_type ())
G_DECLARE_FINAL_TYPE (LanesSshLine, lanes_ssh_line, LANES, SSH_LINE, LanesLine)

LanesSshLine *lanes_ssh_line_new (LanesHost *host);

/* Gives all that can be read from @fd, which it takes, to `lanes-host receive ID PART SIZE`. That
 * has a connection of its own, so that it holds no click up. The line must have been up. */
LANES_SUSPENDS gboolean lanes_ssh_line_send (LanesSshLine *self,
                                             const char *image_id,
                                             const char *part,
                                             guint64 size,
                                             int fd,
                                             GCancellable *cancellable,
                                             GError **error);
