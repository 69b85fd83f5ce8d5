/* A framebuffer: a memfd whose size is sealed, so that no reader's mapping can be cut short.
 *
 * Pixels are 4 bytes (blue, green, red, unused), without padding.
 */
#pragma once

#include "lanes-pixels.h"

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

/* Replaces whole rows, from the row @top. The seals refuse any that go past the end. */
gboolean lanes_framebuffer_write_rows (LanesFramebuffer *self, int top, GBytes *rows);

/* Whether @rect is not empty and lies wholly inside. */
gboolean lanes_framebuffer_contains (const LanesFramebuffer *self, const LanesRect *rect);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesFramebuffer, lanes_framebuffer_unref)
