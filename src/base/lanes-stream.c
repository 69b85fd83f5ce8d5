#include "config.h"

#include "lanes-stream.h"

#include <glib/gi18n.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-readiness.h"

#define COPY_BUFFER_SIZE ((gsize) 64 * 1024)

/* Takes @cause, which may be NULL. */
static gboolean
would_block (GError *cause, GError **error)
{
  gboolean blocks = g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);

  if (blocks)
    g_error_free (cause);
  else if (cause != NULL)
    g_propagate_error (error, cause);
  return blocks;
}

/* GIO's asynchronous calls take two turns of the main loop even where nothing blocks. */
static LANES_SUSPENDS gssize
read_polling (GPollableInputStream *stream,
              void *buffer,
              gsize size,
              GCancellable *cancellable,
              GError **error)
{
  for (;;)
    {
      GError *cause = NULL;
      gssize count =
          g_pollable_input_stream_read_nonblocking (stream, buffer, size, cancellable, &cause);

      if (!would_block (cause, error))
        return count;
      if (!lanes_wait_for_input (stream, cancellable, error))
        return -1;
    }
}

static LANES_SUSPENDS gboolean
write_polling (GPollableOutputStream *stream,
               const char *data,
               gsize size,
               GCancellable *cancellable,
               GError **error)
{
  for (gsize done = 0; done < size;)
    {
      GError *cause = NULL;
      gssize count;

      lanes_fiber_take_turns ();
      count = g_pollable_output_stream_write_nonblocking (stream, data + done, size - done,
                                                          cancellable, &cause);
      if (count >= 0)
        done += count;
      else if (!would_block (cause, error) || !lanes_wait_for_output (stream, cancellable, error))
        return FALSE;
    }
  return TRUE;
}

gssize
lanes_stream_read (GInputStream *stream,
                   void *buffer,
                   gsize size,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GInputStream) held = g_object_ref (stream);
  g_autoptr (GCancellable) held_cancellable =
      cancellable != NULL ? g_object_ref (cancellable) : NULL;
  gssize count;

  if (!G_IS_POLLABLE_INPUT_STREAM (stream) ||
      !g_pollable_input_stream_can_poll (G_POLLABLE_INPUT_STREAM (stream)))
    {
      g_input_stream_read_async (stream, buffer, size, G_PRIORITY_DEFAULT, cancellable,
                                 LANES_AWAIT);
      return g_input_stream_read_finish (stream, lanes_await (), error);
    }

  if (!g_input_stream_set_pending (held, error))
    return -1;
  lanes_fiber_take_turns ();
  count = read_polling (G_POLLABLE_INPUT_STREAM (held), buffer, size, held_cancellable, error);
  g_input_stream_clear_pending (held);
  return count;
}

gboolean
lanes_stream_read_exactly (GInputStream *stream,
                           void *buffer,
                           gsize size,
                           GCancellable *cancellable,
                           GError **error)
{
  for (gsize done = 0; done < size;)
    {
      gssize count =
          lanes_stream_read (stream, (char *) buffer + done, size - done, cancellable, error);

      if (count == 0)
        g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED,
                             _ ("The connection closed early."));
      if (count <= 0)
        return FALSE;
      done += count;
    }
  return TRUE;
}

GString *
lanes_stream_read_line (GBufferedInputStream *stream,
                        gsize limit,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (GString) line = g_string_new (NULL);

  for (;;)
    {
      gsize available;
      const char *buffer = g_buffered_input_stream_peek_buffer (stream, &available);
      const char *newline = memchr (buffer, '\n', available);
      gsize length = newline != NULL ? (gsize) (newline - buffer) : available;
      gssize filled;

      if (line->len + length > limit)
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                       _ ("A line is longer than %zu bytes."), limit);
          return NULL;
        }

      /* Skipping what is already buffered cannot block. */
      g_string_append_len (line, buffer, (gssize) length);
      g_input_stream_skip (G_INPUT_STREAM (stream), length + (newline != NULL), NULL, NULL);
      if (newline != NULL)
        return g_steal_pointer (&line);

      g_buffered_input_stream_fill_async (stream, -1, G_PRIORITY_DEFAULT, cancellable, LANES_AWAIT);
      filled = g_buffered_input_stream_fill_finish (stream, lanes_await (), error);
      if (filled <= 0)
        return filled == 0 && line->len > 0 ? g_steal_pointer (&line) : NULL;
    }
}

gboolean
lanes_stream_write (GOutputStream *stream,
                    const void *data,
                    gsize size,
                    GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GOutputStream) held = g_object_ref (stream);
  g_autoptr (GCancellable) held_cancellable =
      cancellable != NULL ? g_object_ref (cancellable) : NULL;
  gboolean is_written;

  if (size == 0)
    return TRUE;
  if (!G_IS_POLLABLE_OUTPUT_STREAM (stream) ||
      !g_pollable_output_stream_can_poll (G_POLLABLE_OUTPUT_STREAM (stream)))
    {
      g_output_stream_write_all_async (stream, data, size, G_PRIORITY_DEFAULT, cancellable,
                                       LANES_AWAIT);
      return g_output_stream_write_all_finish (stream, lanes_await (), NULL, error);
    }

  if (!g_output_stream_set_pending (held, error))
    return FALSE;
  is_written = write_polling (G_POLLABLE_OUTPUT_STREAM (held), data, size, held_cancellable, error);
  g_output_stream_clear_pending (held);
  return is_written;
}

gboolean
lanes_stream_copy (GInputStream *from, GOutputStream *to, GCancellable *cancellable, GError **error)
{
  g_autofree char *buffer = g_malloc (COPY_BUFFER_SIZE);
  gssize count;

  while ((count = lanes_stream_read (from, buffer, COPY_BUFFER_SIZE, cancellable, error)) > 0)
    if (!lanes_stream_write (to, buffer, count, cancellable, error))
      return FALSE;
  return count == 0;
}

typedef struct
{
  GIOStream *from;
  GIOStream *to;
  GCancellable *stop;
  gboolean done;
  LanesCondition finished;
} Direction;

static LANES_SUSPENDS void
copy_direction (gpointer data)
{
  Direction *self = data;

  lanes_stream_copy (g_io_stream_get_input_stream (self->from),
                     g_io_stream_get_output_stream (self->to), self->stop, NULL);
  g_cancellable_cancel (self->stop);
  self->done = TRUE;
  lanes_condition_broadcast (&self->finished);
}

void
lanes_stream_join (GIOStream *a, GIOStream *b, GCancellable *cancellable)
{
  g_autoptr (GCancellable) stop = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);
  Direction there = { a, b, stop };
  Direction back = { b, a, stop };

  lanes_fiber_spawn (copy_direction, &back, NULL);
  copy_direction (&there);
  while (!back.done)
    lanes_condition_wait (&back.finished, NULL, NULL);

  g_io_stream_close_async (a, G_PRIORITY_DEFAULT, NULL, NULL, NULL);
  g_io_stream_close_async (b, G_PRIORITY_DEFAULT, NULL, NULL, NULL);
}

GIOStream *
lanes_stream_new_for_socket (int fd, GError **error)
{
  g_autoptr (GSocket) socket = g_socket_new_from_fd (fd, error);

  if (socket == NULL)
    {
      close (fd);
      return NULL;
    }
  return G_IO_STREAM (g_socket_connection_factory_create_connection (socket));
}

GIOStream *
lanes_stream_new_pair (int *peer_fd, GError **error)
{
  GIOStream *stream;
  int fds[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0)
    {
      lanes_fail_errno (error, _ ("Could not make a socket"));
      return NULL;
    }

  stream = lanes_stream_new_for_socket (fds[0], error);
  if (stream == NULL)
    close (fds[1]);
  else
    *peer_fd = fds[1];
  return stream;
}

GSocketAddress *
lanes_socket_address_new (const char *path)
{
  return path[0] == '@'
             ? g_unix_socket_address_new_with_type (path + 1, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT)
             : g_unix_socket_address_new (path);
}

GIOStream *
lanes_stream_connect (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSocketAddress) address = lanes_socket_address_new (path);
  g_autoptr (GSocketClient) client = g_socket_client_new ();

  g_socket_client_set_enable_proxy (client, FALSE);
  g_socket_client_connect_async (client, G_SOCKET_CONNECTABLE (address), cancellable, LANES_AWAIT);
  return G_IO_STREAM (g_socket_client_connect_finish (client, lanes_await (), error));
}
