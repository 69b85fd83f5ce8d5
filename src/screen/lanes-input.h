/* The pointer and keys of one VNC connection: in order, no faster than the server takes them, and
 * with a record of what is held. */
#pragma once

#include "lanes-decoder.h"

/* Types @text by other means than keys. */
typedef LANES_SUSPENDS void (*LanesTypist) (GObject *owner, const char *text);

#define LANES_TYPE_INPUT (lanes_input_get_type ())
G_DECLARE_FINAL_TYPE (LanesInput, lanes_input, LANES, INPUT, GObject)

LanesInput *lanes_input_new (LanesDecoder *decoder);

/* Keeps no reference to @owner. */
void lanes_input_set_typist (LanesInput *self, LanesTypist typist, GObject *owner);

void lanes_input_send_pointer (LanesInput *self, LanesPoint point, guint buttons);
void lanes_input_send_key (LanesInput *self, guint32 keysym, gboolean down);
void lanes_input_release_all (LanesInput *self);
void lanes_input_abandon (LanesInput *self);

/* The first returns once all input has gone out, and the second once it has been handled. */
LANES_SUSPENDS gboolean lanes_input_flush (LanesInput *self,
                                           GCancellable *cancellable,
                                           GError **error);
LANES_SUSPENDS gboolean lanes_input_sync (LanesInput *self,
                                          GCancellable *cancellable,
                                          GError **error);
