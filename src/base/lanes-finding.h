/* One line of `lanes doctor`: what was checked, how it came out, and what to do about it. */
#pragma once

#include "lanes-model.h"

typedef struct
{
  char *check;
  LanesHealth health;
  char *summary;
  char *fix;
} LanesFinding;

/* A GPtrArray of LanesFinding. */
GPtrArray *lanes_findings_new (void);

/* @check is a fixed name that scripts can match, such as "podman". @fix may be NULL. */
void lanes_findings_add (GPtrArray *findings,
                         const char *check,
                         LanesHealth health,
                         const char *summary,
                         const char *fix);

/* Fails with LANES_ERROR_UNAVAILABLE, the summary and the fix, if any finding is an error. */
gboolean lanes_findings_check (GPtrArray *findings, GError **error);

/* A floating a(ssss), as the owner door sends them. */
GVariant *lanes_findings_to_variant (GPtrArray *findings);
