/* A framebuffer: a memfd whose size is sealed, so that no reader's mapping can be cut short.
 *
 * Pixels are 4 bytes (blue, green, red, unused), without padding. Only lanes-screen writes them.
 */
#pragma once

#include "lanes-geometry.h"

#include <glib.h>

typedef struct
{
  int fd;
  int width;
  int height;
  const guint8 *pixels;
} LanesFramebuffer;

/* Refuses a size that no real screen has. */
LanesFramebuffer *lanes_framebuffer_new (int width, int height, GError **error);
LanesFramebuffer *lanes_framebuffer_ref (LanesFramebuffer *self);
void lanes_framebuffer_unref (LanesFramebuffer *self);

/* Whether @rect is not empty and lies wholly inside. */
gboolean lanes_framebuffer_contains (const LanesFramebuffer *self, const LanesRect *rect);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesFramebuffer, lanes_framebuffer_unref)
