#include "config.h"

#include "lanes-terminal.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <stdio.h>

#include "lanes-error.h"
#include "lanes-stream.h"

#define MAX_REPLY_BYTES 4096

gboolean
lanes_terminal_confirm (const char *prompt, GCancellable *cancellable, GError **error)
{
  g_autoptr (GInputStream) terminal = NULL;
  g_autoptr (GInputStream) lines = NULL;
  g_autoptr (GString) reply = NULL;
  int fd = open ("/dev/tty", O_RDWR | O_CLOEXEC);

  if (fd < 0)
    return lanes_fail (error, LANES_ERROR_DENIED,
                       _ ("Only a person can approve. Run this in a terminal, or use the window."));

  terminal = g_unix_input_stream_new (fd, TRUE);
  if (dprintf (fd, "%s", prompt) < 0)
    return lanes_fail_errno (error, _ ("Could not write to the terminal"));

  lines = g_buffered_input_stream_new (terminal);
  reply =
      lanes_stream_read_line (G_BUFFERED_INPUT_STREAM (lines), MAX_REPLY_BYTES, cancellable, NULL);
  if (reply == NULL)
    dprintf (fd, "\n");

  return reply != NULL && (g_ascii_strcasecmp (g_strstrip (reply->str), "y") == 0 ||
                           g_ascii_strcasecmp (reply->str, "yes") == 0);
}
