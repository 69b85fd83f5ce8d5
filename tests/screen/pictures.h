/* Reads pictures back with another library than the one that wrote them. */
#pragma once

#include "lanes-screen.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

GdkPixbuf *decode_picture (GBytes *bytes);

/* As 0xRRGGBB. */
guint32 get_pixel (GdkPixbuf *picture, int x, int y);

LANES_SUSPENDS GdkPixbuf *capture_screen (LanesScreen *screen);

/* Waits for a VNC server to listen at @path. */
LANES_SUSPENDS void connect_screen (LanesScreen *screen, const char *path);
