/* What a tool call gives back: an outcome, texts for the agent, and at most one picture. */
#pragma once

#include "lanes-json.h"
#include "lanes-model.h"
#include "lanes-screen.h"

typedef struct
{
  LanesOutcome outcome;
  GPtrArray *texts; /* the tool's own first, then what else the agent should know */
  GBytes *picture;  /* or NULL */
  LanesPictureFormat format;
} LanesResult;

LanesResult *lanes_result_new (void);
LanesResult *lanes_result_new_for_error (const GError *error);
void lanes_result_free (LanesResult *self);

void lanes_result_add_text (LanesResult *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Sets the outcome and adds the message. */
void lanes_result_set_error (LanesResult *self, const GError *error);

/* Anything but done and pending. */
gboolean lanes_result_is_error (const LanesResult *self);

/* All texts, a line apart. */
char *lanes_result_dup_text (const LanesResult *self);

/* In MCP's shape: content and isError. */
JsonObject *lanes_result_to_json (const LanesResult *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesResult, lanes_result_free)
