/* The checks of `lanes verify`. Judging is a pure function of what was seen. */
#pragma once

#include "lanes-finding.h"
#include "lanes-json.h"

typedef struct
{
  JsonObject *facts;          /* the guest's reply to "inspect": only its word */
  gboolean host_port_reached; /* seen by the host itself */
  guint64 memory_limit;
} LanesEvidence;

/* A LanesFinding for each check. One whose facts are missing has failed. */
GPtrArray *lanes_walls_judge (const LanesEvidence *evidence);
