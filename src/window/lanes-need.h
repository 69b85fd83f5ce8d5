/* One thing that waits for the person: an approval, a request for help, or a lane in trouble.
 *
 * Properties, all fit to show: "lane-name", "title", "caption" (the title and how long it has
 * waited), "summary", "host", "icon", "is-approval", "is-help", "is-trouble".
 */
#pragma once

#include "lanes-client.h"
#include "lanes-facts.h"

typedef enum
{
  LANES_NEED_APPROVAL,
  LANES_NEED_HELP,
  LANES_NEED_STUCK,
  LANES_NEED_FAILURE,
} LanesNeedKind;

#define LANES_TYPE_NEED (lanes_need_get_type ())
G_DECLARE_FINAL_TYPE (LanesNeed, lanes_need, LANES, NEED, LanesFacts)

LanesNeed *lanes_need_new_for_approval (LanesBusApproval *approval);
LanesNeed *
lanes_need_new_for_trouble (const char *lane_name, LanesNeedKind kind, const char *summary);

/* Unique among the needs of one daemon. */
const char *lanes_need_get_id (LanesNeed *self);
LanesNeedKind lanes_need_get_kind (LanesNeed *self);
const char *lanes_need_get_lane_name (LanesNeed *self);
const char *lanes_need_get_title (LanesNeed *self);
const char *lanes_need_get_summary (LanesNeed *self);

/* NULL for a lane in trouble. */
LanesBusApproval *lanes_need_get_approval (LanesNeed *self);

/* Brings the time in the caption up to date. */
void lanes_need_tick (LanesNeed *self);

/* A GCompareDataFunc that puts the oldest first. */
int lanes_need_compare (gconstpointer a, gconstpointer b, gpointer unused);
