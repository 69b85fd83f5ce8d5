/* Reading and writing GIO streams from a fiber. */
#pragma once

#include "lanes-fiber.h"

/* The number of bytes read, 0 at the end of the stream, or -1. */
LANES_SUSPENDS gssize lanes_stream_read (GInputStream *stream,
                                         void *buffer,
                                         gsize size,
                                         GCancellable *cancellable,
                                         GError **error);

/* An early end is G_IO_ERROR_CONNECTION_CLOSED. */
LANES_SUSPENDS gboolean lanes_stream_read_exactly (GInputStream *stream,
                                                   void *buffer,
                                                   gsize size,
                                                   GCancellable *cancellable,
                                                   GError **error);

/* The next line without its newline, or NULL with no error at the end of the stream. A line of
 * more than @limit bytes is G_IO_ERROR_MESSAGE_TOO_LARGE; the rest of it stays unread. */
LANES_SUSPENDS GString *lanes_stream_read_line (GBufferedInputStream *stream,
                                                gsize limit,
                                                GCancellable *cancellable,
                                                GError **error);

LANES_SUSPENDS gboolean lanes_stream_write (GOutputStream *stream,
                                            const void *data,
                                            gsize size,
                                            GCancellable *cancellable,
                                            GError **error);

/* Copies until @from ends. Closes neither stream. */
LANES_SUSPENDS gboolean lanes_stream_copy (GInputStream *from,
                                           GOutputStream *to,
                                           GCancellable *cancellable,
                                           GError **error);

/* Copies both ways until either side ends or fails, then closes both. */
LANES_SUSPENDS void lanes_stream_join (GIOStream *a, GIOStream *b, GCancellable *cancellable);

/* A connected socket as a stream. Takes @fd, also when it fails. */
GIOStream *lanes_stream_new_for_socket (int fd, GError **error);

/* One end of a new socket pair. The caller owns the other end, @peer_fd. */
GIOStream *lanes_stream_new_pair (int *peer_fd, GError **error);

/* Of the unix socket at @path, or of an abstract one if that begins with “@”. */
GSocketAddress *lanes_socket_address_new (const char *path);

/* A connection to that socket. */
LANES_SUSPENDS GIOStream *
lanes_stream_connect (const char *path, GCancellable *cancellable, GError **error);
