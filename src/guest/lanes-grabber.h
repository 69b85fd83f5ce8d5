/* Keeps a small copy of the X server's screen up to date, from the damage that the server reports.
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-pixels.h"

typedef struct _LanesGrabber LanesGrabber;

LANES_SUSPENDS LanesGrabber *
lanes_grabber_new (const char *display, LanesSize size, GError **error);
void lanes_grabber_free (LanesGrabber *self);

/* Returns once the screen may differ from the copy. */
LANES_SUSPENDS gboolean lanes_grabber_wait (LanesGrabber *self, GCancellable *cancellable);

/* Brings the copy up to date, and sets @changed, which may come out empty. Fails once the server
 * has gone, or its screen has another size. */
LANES_SUSPENDS gboolean lanes_grabber_update (LanesGrabber *self, LanesRect *changed);

LanesPixels lanes_grabber_get_pixels (LanesGrabber *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesGrabber, lanes_grabber_free)
