/* One running container, seen from the host. It watches the container's caps until that ends.
 *
 * Its signal "breach" is that of LanesWard.
 */
#pragma once

#include "lanes-caps.h"

#define LANES_TYPE_CONTAINER (lanes_container_get_type ())
G_DECLARE_FINAL_TYPE (LanesContainer, lanes_container, LANES, CONTAINER, GObject)

/* For a container that is not running, the error says why in a sentence. */
LANES_SUSPENDS LanesContainer *lanes_container_attach (const char *name,
                                                       const LanesCaps *caps,
                                                       const LanesContainerHost *host,
                                                       GCancellable *cancellable,
                                                       GError **error);

gboolean lanes_container_has_ended (LanesContainer *self);

/* Stops watching, for a container that is about to be removed. */
void lanes_container_detach (LanesContainer *self);

LANES_SUSPENDS GIOStream *
lanes_container_open_wire (LanesContainer *self, GCancellable *cancellable, GError **error);
LANES_SUSPENDS gboolean lanes_container_set_frozen (LanesContainer *self,
                                                    gboolean frozen,
                                                    GCancellable *cancellable,
                                                    GError **error);
LANES_SUSPENDS guint64 lanes_container_read_memory (LanesContainer *self);
LANES_SUSPENDS guint64 lanes_container_read_disk (LanesContainer *self);

/* Takes on the memory cap and the reservation of @caps. */
LANES_SUSPENDS gboolean lanes_container_raise_memory (LanesContainer *self,
                                                      const LanesCaps *caps,
                                                      GError **error);

typedef enum
{
  LANES_GO_ON,
  LANES_STAY_FROZEN, /* unless the packing failed */
} LanesAfterPacking;

/* Makes a bundle of it in @folder. A frozen one runs for a moment, to write its browser down. */
LANES_SUSPENDS gboolean lanes_container_pack (LanesContainer *self,
                                              const char *folder,
                                              LanesAfterPacking after,
                                              GCancellable *cancellable,
                                              GError **error);

/* What podman knows of the container @name, running or not. */
LANES_SUSPENDS JsonObject *
lanes_container_inspect (const char *name, GCancellable *cancellable, GError **error);

/* Why it stopped, in a sentence. NULL if cancelled. */
LANES_SUSPENDS char *lanes_container_wait_for_exit (LanesContainer *self,
                                                    GCancellable *cancellable);
