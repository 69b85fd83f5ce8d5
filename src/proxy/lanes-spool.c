#include "config.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "lanes-error.h"
#include "lanes-paths.h"
#include "lanes-spool.h"
#include "lanes-units.h"

#define MAX_IN_MEMORY (256 * LANES_KB)
#define MAX_TOTAL (4 * LANES_GB)

struct _LanesSpool
{
  guint64 *total;
  guint64 size;
  GByteArray *pending;
  int fd;
  GBytes *bytes;
};

void
lanes_spool_free (LanesSpool *self)
{
  *self->total -= self->size;
  g_clear_pointer (&self->pending, g_byte_array_unref);
  g_clear_pointer (&self->bytes, g_bytes_unref);
  if (self->fd >= 0)
    close (self->fd);
  g_free (self);
}

static gboolean
open_file (LanesSpool *self, GError **error)
{
  /* Not the temporary folder, which is often memory. */
  g_autofree char *path = lanes_path (LANES_FOLDER_STATE, "body-XXXXXX");

  if (!lanes_folder_ensure (LANES_FOLDER_STATE, error))
    return FALSE;
  self->fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  return (self->fd >= 0 && g_unlink (path) == 0) ||
         lanes_fail_errno (error, _ ("Cannot keep the body of a request"));
}

static gboolean
write_pending (gpointer data, GError **error)
{
  LanesSpool *self = data;

  if (self->fd < 0 && !open_file (self, error))
    return FALSE;
  while (self->pending->len > 0)
    {
      gssize count = TEMP_FAILURE_RETRY (write (self->fd, self->pending->data, self->pending->len));

      if (count < 0)
        return lanes_fail_errno (error, _ ("Cannot keep the body of a request"));
      g_byte_array_remove_range (self->pending, 0, count);
    }
  return TRUE;
}

static gboolean
check_room (LanesSpool *self, guint64 size, GError **error)
{
  if (size <= MAX_TOTAL - *self->total)
    return TRUE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                       _ ("A lane can send at most 4 GB at a time."));
  return FALSE;
}

static LANES_SUSPENDS gboolean
finish (LanesSpool *self, GError **error)
{
  g_autoptr (GMappedFile) file = NULL;

  if (self->fd < 0)
    self->bytes = g_byte_array_free_to_bytes (g_steal_pointer (&self->pending));
  else if (lanes_await_thread (write_pending, self, error) &&
           (file = g_mapped_file_new_from_fd (self->fd, FALSE, error)))
    self->bytes = g_mapped_file_get_bytes (file);
  return self->bytes != NULL;
}

LanesSpool *
lanes_spool_read (LanesMessage *message, guint64 *total, GError **error)
{
  g_autoptr (LanesSpool) self = g_new (LanesSpool, 1);
  GByteArray *piece;

  *self = (LanesSpool){ .total = total, .pending = g_byte_array_new (), .fd = -1 };
  if (!check_room (self, MAX (message->length, 0), error))
    return NULL;
  while ((piece = lanes_message_read_body (message, error)) != NULL &&
         check_room (self, piece->len, error))
    {
      if (piece->len == 0)
        return finish (self, error) ? g_steal_pointer (&self) : NULL;
      *total += piece->len;
      self->size += piece->len;
      g_byte_array_append (self->pending, piece->data, piece->len);
      if (self->pending->len > MAX_IN_MEMORY && !lanes_await_thread (write_pending, self, error))
        break;
    }
  return NULL;
}

GBytes *
lanes_spool_get_bytes (LanesSpool *self)
{
  return self->bytes;
}
