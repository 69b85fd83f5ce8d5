/* The pointer and keys of one VNC connection: in order, no faster than the server takes them, and
 * with a record of what is held. */
#pragma once

#include "lanes-decoder.h"

/* Input by other means than VNC. */
typedef struct
{
  /* Gets each key that types a character from outside the US layout, in its turn. */
  LANES_SUSPENDS void (*type) (GObject *owner, const char *text);

  /* Gets the pointer and key orders for QEMU, whose keyboard and tablet keep no order between them
   * and merge what a slow guest has not fetched. Returns FALSE if none can have arrived. */
  LANES_SUSPENDS gboolean (*inject) (GObject *owner, const LanesOrder *orders, guint n_orders);
} LanesTypist;

#define LANES_TYPE_INPUT (lanes_input_get_type ())
G_DECLARE_FINAL_TYPE (LanesInput, lanes_input, LANES, INPUT, GObject)

LanesInput *lanes_input_new (LanesDecoder *decoder);

/* Keeps no reference to @owner. */
void lanes_input_set_typist (LanesInput *self, const LanesTypist *typist, GObject *owner);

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
