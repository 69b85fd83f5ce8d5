/* The owner door's interfaces, each served by a file of its own; lanes-owner-door.c lists them. */
#pragma once

#include "lanes-bus-method.h"
#include "lanes-owner-door.h"
#include "lanes-request.h"

/* On the root object. */
void lanes_fleet_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root);
void lanes_disk_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root);
void lanes_pool_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root);
void lanes_runs_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root);
void lanes_hosts_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root);
void lanes_history_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root);
void lanes_policy_files_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root);
void lanes_images_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root);
void lanes_gate_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root);

/* On each lane's object. */
void lanes_agent_interface_export (LanesOwnerDoor *door,
                                   LanesBusObjectSkeleton *object,
                                   LanesLane *lane);
void
lanes_gate_door_export_lane (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane);
void
lanes_claim_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane);
void lanes_lane_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane);
void
lanes_screen_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane);
void
lanes_takeover_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane);
void
lanes_forks_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane);
void
lanes_files_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *object, LanesLane *lane);

/* On each approval's object. */
void lanes_approval_door_export (LanesOwnerDoor *door,
                                 LanesBusObjectSkeleton *object,
                                 GObject *approval);

/* A request for a policy to decide on, which is never sent. */
LanesRequest *
lanes_imagine_request (const char *method, const char *address, const char *body, GError **error);
