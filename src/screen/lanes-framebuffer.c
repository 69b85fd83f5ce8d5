#include "config.h"

#include "lanes-framebuffer.h"

#include "lanes-error.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/mman.h>

#define MAX_SIDE 8192
#define MAX_PIXELS (7680 * 4320)

static gsize
get_size (const LanesFramebuffer *self)
{
  return (gsize) self->width * self->height * 4;
}

static void
clear (gpointer data)
{
  LanesFramebuffer *self = data;

  if (self->pixels != MAP_FAILED)
    munmap ((void *) self->pixels, get_size (self));
  if (self->fd >= 0)
    close (self->fd);
}

LanesFramebuffer *
lanes_framebuffer_new (int width, int height, GError **error)
{
  g_autoptr (LanesFramebuffer) self = NULL;

  if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE ||
      width * height > MAX_PIXELS)
    {
      lanes_fail (error, LANES_ERROR_FAILED,
                  _ ("The lane’s screen is %d × %d pixels, which cannot be shown."), width, height);
      return NULL;
    }

  self = g_rc_box_new (LanesFramebuffer);
  *self = (LanesFramebuffer){ memfd_create ("lanes-framebuffer", MFD_CLOEXEC | MFD_ALLOW_SEALING),
                              width, height, MAP_FAILED };

  if (self->fd >= 0 && ftruncate (self->fd, get_size (self)) == 0 &&
      fcntl (self->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
    self->pixels = mmap (NULL, get_size (self), PROT_READ, MAP_SHARED, self->fd, 0);

  if (self->pixels == MAP_FAILED)
    {
      lanes_fail_errno (error, _ ("Could not get memory for the lane’s screen"));
      return NULL;
    }

  return g_steal_pointer (&self);
}

LanesFramebuffer *
lanes_framebuffer_ref (LanesFramebuffer *self)
{
  return g_rc_box_acquire (self);
}

void
lanes_framebuffer_unref (LanesFramebuffer *self)
{
  g_rc_box_release_full (self, clear);
}

gboolean
lanes_framebuffer_write_rows (LanesFramebuffer *self, int top, GBytes *rows)
{
  gsize size;
  const void *data = g_bytes_get_data (rows, &size);

  return pwrite (self->fd, data, size, (off_t) (LANES_PIXEL_SIZE * self->width * top)) ==
         (gssize) size;
}

gboolean
lanes_framebuffer_contains (const LanesFramebuffer *self, const LanesRect *rect)
{
  return rect->x >= 0 && rect->y >= 0 && rect->width > 0 && rect->height > 0 &&
         rect->width <= self->width - rect->x && rect->height <= self->height - rect->y;
}
