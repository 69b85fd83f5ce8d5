/* VNC's ZRLE encoding, in its plainest form: each tile is one colour or raw, and zlib does the
 * rest.
 */
#pragma once

#include "lanes-geometry.h"

#include <gio/gio.h>

#define LANES_ENCODING_ZRLE 16

/* One stream lasts for a whole connection. */
GConverter *lanes_zrle_new_stream (void);

/* Appends the length and the data for @box of a picture that is @width wide. */
void lanes_zrle_put (GConverter *stream,
                     GByteArray *output,
                     const guint32 *pixels,
                     int width,
                     const LanesRect *box);
