/* Those who watch a lane, and the cheapest way to give them frames.
 *
 * While all of them need only a small picture, the guest scales the screen down and no whole frame
 * is fetched. That *thumbnail* is newer than the screen's framebuffer for as long as it exists, and
 * it goes once the framebuffer has caught up. It is only ever shown: agents and the history
 * get the screen itself.
 *
 * Signals:
 *   "thumbnail-replaced" ()                         there is another, or none
 *   "thumbnail-damaged" (guint x, y, width, height)
 */
#pragma once

#include "lanes-framebuffer.h"
#include "lanes-lane.h"
#include "lanes-viewing.h"

#define LANES_TYPE_AUDIENCE (lanes_audience_get_type ())
G_DECLARE_FINAL_TYPE (LanesAudience, lanes_audience, LANES, AUDIENCE, GObject)

LanesAudience *lanes_audience_new (LanesLane *lane);

/* What one viewer wants, until it says otherwise or its @presence is cancelled. */
void lanes_audience_set_viewing (LanesAudience *self, GCancellable *presence, LanesViewing viewing);

/* Either may be NULL. */
LanesFramebuffer *lanes_audience_get_frame (LanesAudience *self);
LanesFramebuffer *lanes_audience_get_thumbnail (LanesAudience *self);
