/* The person's hold on a lane in a takeover. Input reaches the lane in the order it was given. */
#pragma once

#include "lanes-client.h"

#define LANES_TYPE_LEASE (lanes_lease_get_type ())
G_DECLARE_FINAL_TYPE (LanesLease, lanes_lease, LANES, LEASE, GObject)

LANES_SUSPENDS LanesLease *lanes_lease_acquire (LanesBusLane *lane, GError **error);

LanesBusLane *lanes_lease_get_lane (LanesLease *self);

/* Bit n of @buttons is X button n + 1. */
void lanes_lease_send_pointer (LanesLease *self, int x, int y, guint buttons);
void lanes_lease_send_key (LanesLease *self, guint keysym, gboolean down);
void lanes_lease_send_text (LanesLease *self, const char *text);

/* Lets go of every key and button. */
void lanes_lease_release_input (LanesLease *self);
void lanes_lease_hand_back (LanesLease *self, const char *note);
