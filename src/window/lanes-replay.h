/* A lane's history, step by step, with each action drawn on its frame; and its export. It needs
 * only the history, so it serves a lane that runs and one that is gone. */
#pragma once

#include <adwaita.h>

/* The last step, and then each new one as it comes. */
#define LANES_REPLAY_LATEST G_MAXINT64

#define LANES_TYPE_REPLAY (lanes_replay_get_type ())
G_DECLARE_FINAL_TYPE (LanesReplay, lanes_replay, LANES, REPLAY, AdwWindow)

/* @lane is a name or an id, and @position that of the event to begin at. */
GtkWindow *lanes_replay_new (const char *lane, gint64 position);
