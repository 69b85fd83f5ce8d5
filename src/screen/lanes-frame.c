#include "config.h"

#include "lanes-frame.h"

#include "lanes-error.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/mman.h>

#define MAX_SIDE 8192
#define MAX_PIXELS (7680 * 4320)

static gsize
get_size (const LanesFrame *self)
{
  return (gsize) self->width * self->height * 4;
}

static void
clear (gpointer data)
{
  LanesFrame *self = data;

  if (self->pixels != MAP_FAILED)
    munmap ((void *) self->pixels, get_size (self));
  if (self->fd >= 0)
    close (self->fd);
}

LanesFrame *
lanes_frame_new (int width, int height, GError **error)
{
  g_autoptr (LanesFrame) self = NULL;

  if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE ||
      width * height > MAX_PIXELS)
    {
      lanes_fail (error, LANES_ERROR_FAILED,
                  _ ("The lane’s screen is %d × %d pixels, which cannot be shown."), width, height);
      return NULL;
    }

  self = g_rc_box_new (LanesFrame);
  *self = (LanesFrame){ memfd_create ("lanes-frame", MFD_CLOEXEC | MFD_ALLOW_SEALING), width,
                        height, MAP_FAILED };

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

LanesFrame *
lanes_frame_ref (LanesFrame *self)
{
  return g_rc_box_acquire (self);
}

void
lanes_frame_unref (LanesFrame *self)
{
  g_rc_box_release_full (self, clear);
}

gboolean
lanes_frame_contains (const LanesFrame *self, const LanesRect *rect)
{
  return rect->x >= 0 && rect->y >= 0 && rect->width > 0 && rect->height > 0 &&
         rect->width <= self->width - rect->x && rect->height <= self->height - rect->y;
}
