#include "config.h"

#include "lanes-x11.h"

#include "lanes-error.h"

#include <glib/gi18n.h>

#define MAX_PROPERTY_WORDS 1024
#define PING_LIMIT (20 * G_TIME_SPAN_SECOND)
#define PING_CHECK_MS 50
#define IDLE_LIMIT (5 * G_TIME_SPAN_SECOND)
#define IDLE_SPELL_US 5000

typedef xcb_get_property_reply_t Property;
typedef xcb_get_property_cookie_t Asked;

static const char *const atom_names[LANES_N_ATOMS] = {
  [LANES_ATOM_ACTIVE_WINDOW] = "_NET_ACTIVE_WINDOW",
  [LANES_ATOM_HIDDEN] = "_NET_WM_STATE_HIDDEN",
  [LANES_ATOM_NAME] = "_NET_WM_NAME",
  [LANES_ATOM_PID] = "_NET_WM_PID",
  [LANES_ATOM_PING] = "_NET_WM_PING",
  [LANES_ATOM_PROTOCOLS] = "WM_PROTOCOLS",
  [LANES_ATOM_ROLE] = "WM_WINDOW_ROLE",
  [LANES_ATOM_STACKING] = "_NET_CLIENT_LIST_STACKING",
  [LANES_ATOM_STATES] = "_NET_WM_STATE",
  [LANES_ATOM_WM_STATE] = "WM_STATE",
};

/* Here and below, all is asked before any answer is awaited, since every click waits for this. */
static void
intern_atoms (LanesX11 *self)
{
  xcb_intern_atom_cookie_t asked[LANES_N_ATOMS];

  for (int i = 0; i < LANES_N_ATOMS; i++)
    asked[i] = xcb_intern_atom (self->connection, FALSE, strlen (atom_names[i]), atom_names[i]);
  for (int i = 0; i < LANES_N_ATOMS; i++)
    {
      g_autofree xcb_intern_atom_reply_t *reply =
          xcb_intern_atom_reply (self->connection, asked[i], NULL);

      self->atoms[i] = reply ? reply->atom : XCB_NONE;
    }
}

LanesX11 *
lanes_x11_open (const char *display, GError **error)
{
  g_autoptr (LanesX11) self = g_new0 (LanesX11, 1);

  self->connection = xcb_connect (display, NULL);
  if (xcb_connection_has_error (self->connection))
    {
      lanes_fail (error, LANES_ERROR_FAILED, _ ("The lane’s X server does not answer. Try again."));
      return NULL;
    }

  self->root = xcb_setup_roots_iterator (xcb_get_setup (self->connection)).data->root;
  intern_atoms (self);
  return g_steal_pointer (&self);
}

void
lanes_x11_close (LanesX11 *self)
{
  xcb_disconnect (self->connection);
  g_free (self);
}

static Asked
ask_for (LanesX11 *self, xcb_window_t window, xcb_atom_t property)
{
  return xcb_get_property (self->connection, FALSE, window, property, XCB_ATOM_ANY, 0,
                           MAX_PROPERTY_WORDS);
}

static Asked
ask (LanesX11 *self, xcb_window_t window, LanesAtom property)
{
  return ask_for (self, window, self->atoms[property]);
}

/* NULL if the window has no such property, or is gone. */
static Property *
get_property (LanesX11 *self, Asked asked)
{
  g_autofree Property *reply = xcb_get_property_reply (self->connection, asked, NULL);

  return reply && reply->type != XCB_NONE ? g_steal_pointer (&reply) : NULL;
}

static GArray *
get_numbers (LanesX11 *self, Asked asked)
{
  g_autofree Property *property = get_property (self, asked);
  GArray *numbers = g_array_new (TRUE, TRUE, sizeof (guint32));

  if (property && property->format == 32)
    g_array_append_vals (numbers, xcb_get_property_value (property), property->value_len);
  return numbers;
}

static guint32
get_number (LanesX11 *self, Asked asked)
{
  g_autoptr (GArray) numbers = get_numbers (self, asked);

  return g_array_index (numbers, guint32, 0);
}

static gboolean
lists_atom (LanesX11 *self, Asked asked, LanesAtom atom)
{
  g_autoptr (GArray) atoms = get_numbers (self, asked);

  for (guint i = 0; i < atoms->len; i++)
    if (g_array_index (atoms, guint32, i) == self->atoms[atom])
      return TRUE;
  return FALSE;
}

static char *
get_text (LanesX11 *self, Asked asked)
{
  g_autofree Property *property = get_property (self, asked);

  return property ? g_utf8_make_valid (xcb_get_property_value (property),
                                       xcb_get_property_value_length (property))
                  : NULL;
}

xcb_get_keyboard_mapping_reply_t *
lanes_x11_read_keyboard (LanesX11 *self)
{
  const xcb_setup_t *setup = xcb_get_setup (self->connection);

  return xcb_get_keyboard_mapping_reply (
      self->connection,
      xcb_get_keyboard_mapping (self->connection, setup->min_keycode,
                                setup->max_keycode - setup->min_keycode + 1),
      NULL);
}

gboolean
lanes_x11_sync (LanesX11 *self)
{
  g_autofree xcb_get_input_focus_reply_t *reply =
      xcb_get_input_focus_reply (self->connection, xcb_get_input_focus (self->connection), NULL);

  return reply != NULL;
}

static gboolean
take_pong (LanesX11 *self, const xcb_client_message_event_t *ping)
{
  for (;;)
    {
      g_autofree xcb_client_message_event_t *event =
          (gpointer) xcb_poll_for_event (self->connection);

      if (!event)
        return FALSE;
      if ((event->response_type & 0x7f) == XCB_CLIENT_MESSAGE &&
          memcmp (event->data.data32, ping->data.data32, 3 * sizeof (guint32)) == 0)
        return TRUE;
    }
}

/* A program answers a ping when it comes to it in its queue of events. */
static gboolean
ping (LanesX11 *self, xcb_window_t window, GCancellable *cancellable)
{
  gint64 start = g_get_monotonic_time ();
  guint32 mask = XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY;
  GPollFD readable = { xcb_get_file_descriptor (self->connection), G_IO_IN };
  xcb_client_message_event_t event = {
    .response_type = XCB_CLIENT_MESSAGE,
    .format = 32,
    .window = window,
    .type = self->atoms[LANES_ATOM_PROTOCOLS],
    .data.data32 = { self->atoms[LANES_ATOM_PING], (guint32) start, window },
  };

  xcb_change_window_attributes (self->connection, self->root, XCB_CW_EVENT_MASK, &mask);
  xcb_send_event (self->connection, FALSE, window, XCB_EVENT_MASK_NO_EVENT, (const char *) &event);

  /* The keys may have closed the window. */
  while (get_number (self, ask (self, window, LANES_ATOM_WM_STATE)) != 0 &&
         !take_pong (self, &event))
    {
      if (g_get_monotonic_time () - start > PING_LIMIT || g_cancellable_is_cancelled (cancellable))
        return FALSE;
      g_poll (&readable, 1, PING_CHECK_MS);
    }
  return TRUE;
}

/* What changes whenever the process runs. NULL while it is not asleep; empty once it is gone. */
static char *
read_sleep_mark (guint32 pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%u/status", pid);
  g_autofree char *status = NULL;
  const char *switches;

  if (!g_file_get_contents (path, &status, NULL, NULL) || strstr (status, "State:\tZ"))
    return g_strdup ("");
  if (!strstr (status, "State:\tS"))
    return NULL;
  switches = strstr (status, "voluntary_ctxt_switches");
  return g_strdup (switches ? switches : "");
}

/* For programs such as xterm that know no ping. One that slept through two round trips of ours was
 * not waiting for the server, and the spell between them outlasts the naps that xterm takes between
 * events. So it has run out of them. */
static void
wait_until_idle (LanesX11 *self, guint32 pid, GCancellable *cancellable)
{
  gint64 limit = g_get_monotonic_time () + IDLE_LIMIT;

  while (g_get_monotonic_time () < limit && !g_cancellable_is_cancelled (cancellable))
    {
      g_autofree char *before = read_sleep_mark (pid);
      g_autofree char *after = NULL;

      lanes_x11_sync (self);
      g_usleep (IDLE_SPELL_US);
      if (!lanes_x11_sync (self))
        return;
      after = read_sleep_mark (pid);
      if (before && g_strcmp0 (before, after) == 0)
        return;
    }
}

gboolean
lanes_x11_wait_for_focused_program (LanesX11 *self, GCancellable *cancellable)
{
  xcb_window_t window = get_number (self, ask (self, self->root, LANES_ATOM_ACTIVE_WINDOW));

  if (window == XCB_NONE)
    return TRUE;
  if (lists_atom (self, ask (self, window, LANES_ATOM_PROTOCOLS), LANES_ATOM_PING))
    return ping (self, window, cancellable);
  wait_until_idle (self, get_number (self, ask (self, window, LANES_ATOM_PID)), cancellable);
  return TRUE;
}

typedef struct
{
  const char *display;
  GCancellable *cancellable;
} Wait;

static gboolean
catch_up (gpointer data, GError **error)
{
  Wait *wait = data;
  g_autoptr (LanesX11) self = lanes_x11_open (wait->display, error);

  if (self)
    lanes_x11_wait_for_focused_program (self, wait->cancellable);
  return self != NULL;
}

gboolean
lanes_x11_catch_up (const char *display, GCancellable *cancellable, GError **error)
{
  return lanes_await_thread (catch_up, &(Wait){ display, cancellable }, error);
}

static void
toplevel_free (gpointer data)
{
  LanesToplevel *toplevel = data;

  g_free (toplevel->title);
  g_free (toplevel);
}

static LanesToplevel *
read_toplevel (LanesX11 *self, xcb_window_t window)
{
  xcb_connection_t *connection = self->connection;
  xcb_get_geometry_cookie_t asked_size = xcb_get_geometry (connection, window);
  xcb_translate_coordinates_cookie_t asked_place =
      xcb_translate_coordinates (connection, window, self->root, 0, 0);
  Asked asked_role = ask (self, window, LANES_ATOM_ROLE);
  Asked asked_states = ask (self, window, LANES_ATOM_STATES);
  Asked asked_pid = ask (self, window, LANES_ATOM_PID);
  Asked asked_name = ask (self, window, LANES_ATOM_NAME);
  g_autofree xcb_get_geometry_reply_t *size = xcb_get_geometry_reply (connection, asked_size, NULL);
  g_autofree xcb_translate_coordinates_reply_t *place =
      xcb_translate_coordinates_reply (connection, asked_place, NULL);
  g_autofree char *role = get_text (self, asked_role);
  gboolean is_hidden = lists_atom (self, asked_states, LANES_ATOM_HIDDEN);
  guint32 pid = get_number (self, asked_pid);
  g_autofree char *name =
      get_text (self, asked_name) ?: get_text (self, ask_for (self, window, XCB_ATOM_WM_NAME));
  LanesToplevel *toplevel;

  if (!size || !place || is_hidden)
    return NULL;

  toplevel = g_new0 (LanesToplevel, 1);
  toplevel->box = (LanesRect){ place->dst_x, place->dst_y, size->width, size->height };
  toplevel->pid = pid;
  toplevel->is_browser = g_strcmp0 (role, "browser") == 0 || g_strcmp0 (role, "pop-up") == 0;
  toplevel->title = g_strdup (name ?: "");
  return toplevel;
}

typedef struct
{
  const char *display;
  GPtrArray *toplevels;
} Listing;

static gboolean
list_toplevels (gpointer data, GError **error)
{
  Listing *listing = data;
  g_autoptr (LanesX11) self = lanes_x11_open (listing->display, error);
  g_autoptr (GArray) windows = NULL;

  if (!self)
    return FALSE;

  windows = get_numbers (self, ask (self, self->root, LANES_ATOM_STACKING));
  listing->toplevels = g_ptr_array_new_with_free_func (toplevel_free);
  for (guint i = windows->len; i > 0; i--)
    {
      LanesToplevel *toplevel = read_toplevel (self, g_array_index (windows, guint32, i - 1));

      if (toplevel)
        g_ptr_array_add (listing->toplevels, toplevel);
    }
  return TRUE;
}

GPtrArray *
lanes_x11_list_toplevels (const char *display, GError **error)
{
  g_autofree char *name = g_strdup (display);
  Listing listing = { name };

  lanes_await_thread (list_toplevels, &listing, error);
  return listing.toplevels;
}
