/* A short-lived connection to the lane's X server. Every call blocks, so it belongs on a worker
 * thread; the calls marked LANES_SUSPENDS go there by themselves. */
#pragma once

#include "lanes-fiber.h"
#include "lanes-geometry.h"

#include <xcb/xcb.h>

typedef enum
{
  LANES_ATOM_ACTIVE_WINDOW,
  LANES_ATOM_HIDDEN,
  LANES_ATOM_NAME,
  LANES_ATOM_PID,
  LANES_ATOM_PING,
  LANES_ATOM_PROTOCOLS,
  LANES_ATOM_ROLE,
  LANES_ATOM_STACKING,
  LANES_ATOM_STATES,
  LANES_ATOM_WM_STATE,
  LANES_N_ATOMS
} LanesAtom;

typedef struct
{
  xcb_connection_t *connection;
  xcb_window_t root;
  xcb_atom_t atoms[LANES_N_ATOMS];
} LanesX11;

/* A program's window, as the window manager lists it. */
typedef struct
{
  LanesRect box;
  char *title;
  guint32 pid;
  gboolean is_browser;
} LanesToplevel;

LanesX11 *lanes_x11_open (const char *display, GError **error);
void lanes_x11_close (LanesX11 *self);

/* The keysyms of every keycode, from the lowest. NULL once the server has gone. */
xcb_get_keyboard_mapping_reply_t *lanes_x11_read_keyboard (LanesX11 *self);

/* Returns once the server has handled all that was sent, and has passed the events on. */
gboolean lanes_x11_sync (LanesX11 *self);

/* Returns once the program with the focus has handled the events sent to it so far, or with FALSE
 * if it could say so and has not within 20 s. */
gboolean lanes_x11_wait_for_focused_program (LanesX11 *self, GCancellable *cancellable);
LANES_SUSPENDS gboolean lanes_x11_catch_up (const char *display,
                                            GCancellable *cancellable,
                                            GError **error);

/* The visible LanesToplevel, front one first. */
LANES_SUSPENDS GPtrArray *lanes_x11_list_toplevels (const char *display, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesX11, lanes_x11_close)
