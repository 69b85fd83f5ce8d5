/* What the daemon and its lanes-screen process say to each other: one struct a packet.
 *
 * RFB marks neither the end of an update nor the point up to which input has been handled. A
 * *fence* stands in for both. It is a forced request for the top left pixel, which TigerVNC and
 * QEMU each answer with the desktop's size, in order with everything else. A fence may use up a
 * pending request, and it leaves that pixel due, so that the next request is always answered.
 */
#pragma once

#include "lanes-cursor.h"
#include "lanes-geometry.h"

#include <glib.h>

#define LANES_SCREEN_COMMAND_FD 3
#define LANES_SCREEN_VNC_FD 4
#define LANES_SCREEN_COMPRESS "--compress" /* its one argument, for a far server */
#define LANES_REPORT_MAX_RECTS 32

typedef enum
{
  LANES_ORDER_DRAW_HERE, /* comes with a memfd; the answer to LANES_REPORT_SIZE */
  LANES_ORDER_REQUEST,   /* ask for what has changed, whenever something has */
  LANES_ORDER_FENCE,
  LANES_ORDER_FENCE_WHOLE, /* a fence that leaves every pixel due */
  LANES_ORDER_POINTER,
  LANES_ORDER_KEY,
} LanesOrderType;

typedef struct
{
  LanesOrderType type;
  LanesPoint point;
  guint buttons;
  guint32 keysym;
  gboolean down;
} LanesOrder;

typedef enum
{
  LANES_REPORT_SIZE,   /* in the one rectangle */
  LANES_REPORT_UPDATE, /* with no rectangles if no pixel changed */
  LANES_REPORT_FENCE,
  LANES_REPORT_CURSOR, /* a LanesCursorReport */
} LanesReportType;

typedef struct
{
  guint32 type;
  guint32 is_qemu;
  guint32 n_rects;
  LanesRect rects[LANES_REPORT_MAX_RECTS];
} LanesReport;

typedef struct
{
  guint32 type;
  LanesCursor cursor;
} LanesCursorReport;
