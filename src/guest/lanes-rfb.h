/* A VNC server whose screen is a headless browser's front page.
 *
 * It lets the host treat a browser lane like any other: tile, screenshots, input and takeover. Its
 * one client is lanes-screen, so it speaks only that pixel format, raw or in ZRLE.
 */
#pragma once

#include "lanes-browser.h"

/* Returns when the client or the browser has gone. */
LANES_SUSPENDS void
lanes_rfb_serve (GIOStream *stream, LanesBrowser *browser, GCancellable *cancellable);
