/* A lane's screen: its pixels, and its pointer and keys, over one VNC connection at a time.
 *
 * A confined lanes-screen process talks to the server and decodes into shared memory. Frames are
 * requested only as fast as someone needs them.
 *
 * Signals:
 *   "replaced" ()                        there is a new framebuffer, perhaps of another size
 *   "damaged" (guint x, y, width, height)
 *   "refreshed" ()                       every pixel is up to date
 *   "cursor-changed" ()
 *   "disconnected" ()                    the server or the decoder went away; the pixels stay
 */
#pragma once

#include "lanes-cursor.h"
#include "lanes-framebuffer.h"
#include "lanes-input.h"
#include "lanes-picture.h"

#define LANES_TYPE_SCREEN (lanes_screen_get_type ())
G_DECLARE_FINAL_TYPE (LanesScreen, lanes_screen, LANES, SCREEN, GObject)

LanesScreen *lanes_screen_new (void);

/* Returns once the first whole frame has arrived. May be called again after "disconnected". */
LANES_SUSPENDS gboolean lanes_screen_connect (LanesScreen *self,
                                              GIOStream *vnc,
                                              GCancellable *cancellable,
                                              GError **error);
void lanes_screen_disconnect (LanesScreen *self);
gboolean lanes_screen_is_connected (LanesScreen *self);

/* Of its lanes-screen process, or 0. */
GPid lanes_screen_get_pid (LanesScreen *self);

/* The screen owns it. NULL before the first frame. */
LanesFramebuffer *lanes_screen_get_frame (LanesScreen *self);
guint lanes_screen_get_width (LanesScreen *self);
guint lanes_screen_get_height (LanesScreen *self);

/* The shape of the pointer, which is not in the picture. The screen owns it. */
const LanesCursor *lanes_screen_get_cursor (LanesScreen *self);

/* How many frames a second the fastest viewer wants; 0 when nobody is watching. */
void lanes_screen_set_frame_rate (LanesScreen *self, guint frame_rate);

/* Says that the picture is about to change, and will then be wanted. */
void lanes_screen_expect_change (LanesScreen *self);

/* Says that a picture like the last one is about to be captured. */
void lanes_screen_expect_capture (LanesScreen *self);

/* For a lane on another machine, from the next connection on: see lanes-decoder.h. */
void lanes_screen_set_far (LanesScreen *self, gboolean is_far);

/* After a sync of such a screen: whether a request that was sent to its guest at the monotonic
 * @time came after the last input had been handled. */
gboolean lanes_screen_had_input_by (LanesScreen *self, gint64 time);

/* While the lane is frozen nothing is sent to it, and whatever needs its answer waits. */
void lanes_screen_set_frozen (LanesScreen *self, gboolean frozen);

/* The same for input alone: frames still come. */
void lanes_screen_hold_input (LanesScreen *self, gboolean held);

/* Brings the pixels up to date, as is worth doing before a freeze. */
LANES_SUSPENDS gboolean lanes_screen_refresh (LanesScreen *self,
                                              GCancellable *cancellable,
                                              GError **error);

/* Brings the pixels up to date, from after all input so far was handled, and encodes @region, or
 * all for NULL, at @width × @height. */
LANES_SUSPENDS GBytes *lanes_screen_capture (LanesScreen *self,
                                             const LanesRect *region,
                                             guint width,
                                             guint height,
                                             LanesPictureFormat format,
                                             GCancellable *cancellable,
                                             GError **error);

/* Waits until the picture has been still for @quiet_ms, or @limit_ms have passed. A caret or a
 * spinner does not count as movement. @moving, which may be NULL, tells that time ran out. */
LANES_SUSPENDS gboolean lanes_screen_wait_until_still (LanesScreen *self,
                                                       guint quiet_ms,
                                                       guint limit_ms,
                                                       gboolean *moving,
                                                       GCancellable *cancellable,
                                                       GError **error);

/* Input is queued in order. Bit n of @buttons is X button n + 1. */
void lanes_screen_send_pointer (LanesScreen *self, LanesPoint point, guint buttons);
void lanes_screen_send_key (LanesScreen *self, guint32 keysym, gboolean down);

/* @typist may be NULL. No reference to @owner is kept. */
void lanes_screen_set_typist (LanesScreen *self, const LanesTypist *typist, GObject *owner);

/* Types @text on the keys of a US keyboard, for a lane that has no guest to type. Any other
 * character is an error, and then nothing is typed. */
LANES_SUSPENDS gboolean lanes_screen_type (LanesScreen *self,
                                           const char *text,
                                           GCancellable *cancellable,
                                           GError **error);

/* Releases every key and button that is held. */
void lanes_screen_release_all (LanesScreen *self);

/* The same, after dropping the presses and moves that have not gone out yet. */
void lanes_screen_abandon_input (LanesScreen *self);

/* Returns once the server has handled all input sent so far. */
LANES_SUSPENDS gboolean lanes_screen_sync (LanesScreen *self,
                                           GCancellable *cancellable,
                                           GError **error);

/* The last frame to a file, and back into a screen that has never been connected. */
LANES_SUSPENDS gboolean lanes_screen_save_frame (LanesScreen *self, const char *path);
LANES_SUSPENDS gboolean lanes_screen_load_frame (LanesScreen *self, const char *path);
