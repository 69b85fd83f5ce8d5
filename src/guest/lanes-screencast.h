/* The pixels of a headless browser's front page. The browser encodes pictures only between
 * lanes_screencast_update() and lanes_screencast_pause(). */
#pragma once

#include "lanes-browser.h"
#include "lanes-condition.h"

typedef struct _LanesScreencast LanesScreencast;

/* @changed is broadcast whenever a picture arrives. */
LanesScreencast *lanes_screencast_new (LanesBrowser *browser, LanesCondition *changed);
void lanes_screencast_free (LanesScreencast *self);

/* Brings the pixels up to date, and returns the part that differs from last time. */
LANES_SUSPENDS LanesRect lanes_screencast_update (LanesScreencast *self, GCancellable *cancellable);
gboolean lanes_screencast_has_news (LanesScreencast *self);
void lanes_screencast_pause (LanesScreencast *self);

/* Blue, green, red and one more byte for each pixel of the browser's size. */
const guint32 *lanes_screencast_get_pixels (LanesScreencast *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesScreencast, lanes_screencast_free)
