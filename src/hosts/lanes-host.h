/* Another machine that runs lanes: its address, its settings, and a backend for each tier it has.
 *
 * Which lanes and saves it holds for us is written down here, before they are made. So listing them
 * needs no link, and whatever else is found there in our name is left over and can be removed.
 *
 * The signal "changed" () follows a change of its state, its budget or its lanes.
 */
#pragma once

#include "lanes-backend.h"

/* In place of a name: wherever there is room, this computer first. */
#define LANES_HOST_ANY "any"

typedef enum
{
  LANES_HOST_IDLE,
  LANES_HOST_CONNECTED,
  LANES_HOST_DISCONNECTED,
} LanesHostState;

typedef enum
{
  LANES_HOLDING_LANE,
  LANES_HOLDING_SAVE,
  LANES_HOLDING_IMAGE, /* in a cluster’s registry */
} LanesHolding;

#define LANES_TYPE_HOST (lanes_host_get_type ())
G_DECLARE_FINAL_TYPE (LanesHost, lanes_host, LANES, HOST, GObject)

/* @settings is an a(ss). This checks the form of everything, and connects to nothing. */
LanesHost *lanes_host_new (const char *name, const char *url, GVariant *settings, GError **error);

/* Hangs up, and lets go of the backends, which each hold a reference to it. */
void lanes_host_close (LanesHost *self);

const char *lanes_host_get_name (LanesHost *self);
const char *lanes_host_get_url (LanesHost *self);

/* NULL if it is not set. */
const char *lanes_host_get_setting (LanesHost *self, const char *name);
GHashTable *lanes_host_get_settings (LanesHost *self);

/* A cluster has no budget. Another host has 0 until it is first checked. */
gboolean lanes_host_is_cluster (LanesHost *self);
guint64 lanes_host_get_budget (LanesHost *self);
gboolean lanes_host_set_budget (LanesHost *self, guint64 bytes, GError **error);

/* The host owns it. */
LanesBackend *lanes_host_get_backend (LanesHost *self, LanesTier tier, GError **error);

/* Connects, and returns a LanesFinding for each thing that its lanes need. */
LANES_SUSPENDS GPtrArray *lanes_host_check (LanesHost *self, GCancellable *cancellable);

LanesHostState lanes_host_get_state (LanesHost *self);
const char *lanes_host_get_problem (LanesHost *self);
guint lanes_host_count_holdings (LanesHost *self, LanesHolding holding);

/* Whether it failed to answer a moment ago, so that asking again would only cost time. */
gboolean lanes_host_has_just_failed (LanesHost *self);

/* Whether something was removed here that may still be there. */
gboolean lanes_host_has_leftovers (LanesHost *self);

/* Makes a leftover of each lane whose id is not in the set @ids. */
void lanes_host_keep_only (LanesHost *self, GHashTable *ids);

/* Removes what is written down. */
LANES_SUSPENDS gboolean lanes_host_erase (LanesHost *self, GError **error);

/* For its backends. */

/* The name under which this instance's lanes run there. It is not in the settings, since those may
 * be copied to another computer. */
const char *lanes_host_get_tenant (LanesHost *self, GError **error);

/* A path, with nothing at it, to which to copy an image before it is sent. Podman lets no lane
 * start or stop for as long as it reads from its store, so it must never wait for a link. */
LANES_SUSPENDS char *lanes_host_dup_outbox (LanesHost *self, LanesTier tier, GError **error);
LANES_SUSPENDS void lanes_host_empty_outbox (const char *path);

/* @problem is NULL if it answered. */
void lanes_host_report (LanesHost *self, const char *problem);

/* Says in @error where it happened. Returns FALSE. */
gboolean lanes_host_explain (LanesHost *self, GError **error);

gboolean lanes_host_hold (LanesHost *self,
                          LanesHolding holding,
                          LanesTier tier,
                          const char *id,
                          GError **error);
void lanes_host_release (LanesHost *self, LanesHolding holding, LanesTier tier, const char *id);
gboolean lanes_host_holds (LanesHost *self, LanesHolding holding, LanesTier tier, const char *id);
GStrv lanes_host_list_holdings (LanesHost *self, LanesHolding holding, LanesTier tier);
void lanes_host_set_has_leftovers (LanesHost *self, gboolean has_leftovers);
