/* How a lane is described between the daemon and another machine. What is read is bounded here. */
#pragma once

#include "lanes-backend.h"
#include "lanes-json.h"

/* A number of bytes that can be added up without overflow. */
guint64 lanes_terms_get_size (JsonObject *object, const char *name);

/* Only the shape of the lane: its name, policy, destinations and secrets stay here. */
void lanes_terms_put_options (JsonObject *object, const LanesOptions *options);
LanesOptions *lanes_terms_dup_options (JsonObject *object, GError **error);

/* Without its image and its host, for which each end has its own names. */
void lanes_terms_put_plan (JsonObject *object, const LanesPlan *plan);
LanesPlan *lanes_terms_dup_plan (JsonObject *object);

void lanes_terms_put_findings (JsonObject *object, GPtrArray *findings);
void lanes_terms_add_findings (JsonObject *object, GPtrArray *findings);

/* Leaves out what is not an id. */
GStrv lanes_terms_dup_ids (JsonObject *object, const char *name);
