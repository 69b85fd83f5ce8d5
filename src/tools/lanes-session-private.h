/* What the files of this folder share about a session. */
#pragma once

#include "lanes-tool.h"

/* A client's last full screenshot, and how it asked for it. All 0 before the first. */
typedef struct
{
  guint width;
  guint height;
  guint max_width;
  LanesPictureFormat format;
} LanesView;

struct _LanesSession
{
  GObject parent_instance;
  LanesLane *lane;
  GCancellable *closed;
  GPtrArray *pending; /* see lanes-pending.c */
  guint n_calls;      /* under way */
  LanesView view;
};

/* Takes @call from its checks to its answer, and leaves that in its result. */
LANES_SUSPENDS void lanes_call_run (LanesCall *call);

GPtrArray *lanes_pending_list_new (void);
