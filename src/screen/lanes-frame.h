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
} LanesFrame;

/* Refuses a size that no real screen has. */
LanesFrame *lanes_frame_new (int width, int height, GError **error);
LanesFrame *lanes_frame_ref (LanesFrame *self);
void lanes_frame_unref (LanesFrame *self);

/* Whether @rect is not empty and lies wholly inside. */
gboolean lanes_frame_contains (const LanesFrame *self, const LanesRect *rect);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesFrame, lanes_frame_unref)
