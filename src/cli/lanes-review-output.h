/* A review of a lane's files, as the owner door gives it, on standard output. */
#pragma once

#include "lanes-output.h"

/* A member of one change, or "". */
const char *lanes_review_get_text (GVariant *change, const char *name);
gboolean lanes_review_is_conflict (GVariant *change);

/* The patches, if there are any, then a table of @changes. */
void
lanes_review_print (GVariant *changes, const char *lane_path, const char *host_path, gboolean json);
