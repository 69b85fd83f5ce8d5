#include "config.h"

#include "lanes-widgets.h"

#include "lanes-error.h"
#include "lanes-socket.h"

#include <glib/gi18n.h>

#define ACCESSIBLE "org.a11y.atspi.Accessible"
#define TEXT "org.a11y.atspi.Text"
#define ROOT_PATH "/org/a11y/atspi/accessible/root"
#define WINDOW_COORDINATES 1u
#define MAX_VISITS 3000
#define MAX_NESTING 100
#define MAX_VALUE_CHARS 4000

/* Of AtspiRole. Toolkits agree on these, but not on their names. */
enum
{
  ROLE_LABEL = 29,
  ROLE_PASSWORD_TEXT = 40,
  ROLE_TEXT = 61,
  ROLE_ENTRY = 79
};

/* Bits of AtspiStateType. */
enum
{
  STATE_CHECKED = 1 << 4,

  STATE_EXPANDED = 1 << 10,
  STATE_FOCUSED = 1 << 12,
  STATE_MULTI_LINE = 1 << 17,
  STATE_PRESSED = 1 << 20,
  STATE_SELECTED = 1 << 23,
  STATE_SENSITIVE = 1 << 24,
  STATE_VISIBLE = 1 << 30,
};

static const struct
{
  guint32 bit;
  const char *word;
} state_words[] = {
  { STATE_CHECKED, "checked" },   { STATE_EXPANDED, "expanded" }, { STATE_PRESSED, "pressed" },
  { STATE_SELECTED, "selected" }, { STATE_FOCUSED, "focused" },
};

#define CONTROL_ROLES                                                                              \
  "button|check ?box|radio|combo ?box|textbox|password|link|menu$|item|tab$|cell|slider|switch"

struct _LanesWidgets
{
  GObject parent_instance;

  GPtrArray *items;
  LanesRect window;
};

typedef struct
{
  LanesWidgets *widgets;
  GDBusConnection *bus;
  GCancellable *cancellable;
  const char *owner;
  guint n_visits;
  gboolean may_leak_passwords;
} Walk;

static void surface_init (LanesSurfaceInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (LanesWidgets,
                               lanes_widgets,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (LANES_TYPE_SURFACE, surface_init))

static void
lanes_widgets_finalize (GObject *object)
{
  g_ptr_array_unref (LANES_WIDGETS (object)->items);
  G_OBJECT_CLASS (lanes_widgets_parent_class)->finalize (object);
}

static void
lanes_widgets_class_init (LanesWidgetsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_widgets_finalize;
}

static void
lanes_widgets_init (LanesWidgets *self)
{
  self->items = lanes_items_new ();
}

/* The first value of the reply, or NULL on any failure. */
LANES_SUSPENDS static GVariant *
call (Walk *walk,
      const char *path,
      const char *interface,
      const char *method,
      GVariant *arguments,
      const char *reply_type)
{
  g_autoptr (GVariant) reply = NULL;

  g_dbus_connection_call (walk->bus, walk->owner, path, interface, method, arguments,
                          G_VARIANT_TYPE (reply_type), G_DBUS_CALL_FLAGS_NONE, -1,
                          walk->cancellable, LANES_AWAIT);
  reply = g_dbus_connection_call_finish (walk->bus, lanes_await (), NULL);
  return reply ? g_variant_get_child_value (reply, 0) : NULL;
}

static char *
take_string (GVariant *value)
{
  g_autoptr (GVariant) owned = value;

  return value && g_variant_is_of_type (value, G_VARIANT_TYPE_STRING)
             ? g_variant_dup_string (value, NULL)
             : g_strdup ("");
}

LANES_SUSPENDS static GVariant *
get_property (Walk *walk, const char *path, const char *interface, const char *name)
{
  g_autoptr (GVariant) boxed = call (walk, path, "org.freedesktop.DBus.Properties", "Get",
                                     g_variant_new ("(ss)", interface, name), "(v)");

  return boxed ? g_variant_get_variant (boxed) : NULL;
}

LANES_SUSPENDS static char *
get_name (Walk *walk, const char *path)
{
  return take_string (get_property (walk, path, ACCESSIBLE, "Name"));
}

/* GTK 4.8 gives nothing unless the range is exact. */
LANES_SUSPENDS static char *
get_text (Walk *walk, const char *path)
{
  g_autoptr (GVariant) count = get_property (walk, path, TEXT, "CharacterCount");
  int end =
      count && g_variant_is_of_type (count, G_VARIANT_TYPE_INT32) ? g_variant_get_int32 (count) : 0;

  return take_string (call (walk, path, TEXT, "GetText",
                            g_variant_new ("(ii)", 0, MIN (end, MAX_VALUE_CHARS)), "(s)"));
}

LANES_SUSPENDS static GVariant *
get_children (Walk *walk, const char *path)
{
  return call (walk, path, ACCESSIBLE, "GetChildren", NULL, "(a(so))")
             ?: g_variant_ref_sink (g_variant_new_parsed ("@a(so) []"));
}

LANES_SUSPENDS static guint32
get_states (Walk *walk, const char *path)
{
  g_autoptr (GVariant) words = call (walk, path, ACCESSIBLE, "GetState", NULL, "(au)");
  guint32 states = 0;

  if (words && g_variant_n_children (words) > 0)
    g_variant_get_child (words, 0, "u", &states);
  return states;
}

/* FALSE for a widget that is not laid out, which GTK 3 puts far away. */
LANES_SUSPENDS static gboolean
get_box (Walk *walk, const char *path, LanesRect *box)
{
  g_autoptr (GVariant) extents = call (walk, path, "org.a11y.atspi.Component", "GetExtents",
                                       g_variant_new ("(u)", WINDOW_COORDINATES), "((iiii))");

  if (!extents)
    return FALSE;
  g_variant_get (extents, "(iiii)", &box->x, &box->y, &box->width, &box->height);
  if (box->x < -G_MAXINT16 || box->y < -G_MAXINT16 || box->width <= 0 || box->height <= 0)
    return FALSE;

  box->x += walk->widgets->window.x;
  box->y += walk->widgets->window.y;
  return TRUE;
}

LANES_SUSPENDS static char *
describe_state (Walk *walk, const char *path, const char *role, guint32 states)
{
  GString *detail = g_string_new (NULL);

  if (g_str_equal (role, "textbox"))
    {
      g_autofree char *text = get_text (walk, path);
      g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), text);
      g_autofree char *quoted = lanes_json_print (node);

      if (*text && walk->may_leak_passwords && !(states & STATE_MULTI_LINE))
        g_string_append (detail, "filled in ");
      else if (*text)
        g_string_append_printf (detail, "value=%s ", quoted);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (state_words); i++)
    if (states & state_words[i].bit)
      g_string_append_printf (detail, "%s ", state_words[i].word);
  if (!(states & STATE_SENSITIVE))
    g_string_append (detail, "disabled");
  return g_strchomp (g_string_free (detail, FALSE));
}

static char *
get_ref (const char *owner, const char *path)
{
  static GHashTable *numbers;
  g_autofree char *key = g_strconcat (owner, path, NULL);

  numbers = numbers ?: g_hash_table_new (g_str_hash, g_str_equal);
  if (!g_hash_table_contains (numbers, key))
    g_hash_table_insert (numbers, g_strdup (key),
                         GUINT_TO_POINTER (g_hash_table_size (numbers) + 1));
  return g_strdup_printf ("w%u", GPOINTER_TO_UINT (g_hash_table_lookup (numbers, key)));
}

LANES_SUSPENDS static char *
get_role (Walk *walk, const char *path)
{
  g_autoptr (GVariant) number = call (walk, path, ACCESSIBLE, "GetRole", NULL, "(u)");

  switch (number ? g_variant_get_uint32 (number) : 0)
    {
    case ROLE_PASSWORD_TEXT:
      return g_strdup ("password");
    case ROLE_TEXT:
    case ROLE_ENTRY:
      return g_strdup ("textbox");
    case ROLE_LABEL:
      return g_strdup ("text");
    default:
      return take_string (call (walk, path, ACCESSIBLE, "GetRoleName", NULL, "(s)"));
    }
}

/* NULL for a widget that only lays others out, or repeats the name of its @parent. */
LANES_SUSPENDS static LanesItem *
add_item (Walk *walk, const char *path, guint32 states, const LanesItem *parent)
{
  g_autofree char *role = get_role (walk, path);
  g_autofree char *name = get_name (walk, path);
  gboolean is_control = g_regex_match_simple (CONTROL_ROLES, role, 0, 0);
  g_autofree char *detail = is_control ? describe_state (walk, path, role, states) : NULL;
  g_autofree char *ref = get_ref (walk->owner, path);
  LanesItem *item;

  /* GTK 4 names an unnamed widget after its class. */
  if (g_regex_match_simple ("^(Gtk|Adw)[A-Z]\\w+$", name, 0, 0))
    *name = '\0';
  if (!is_control && (*name == '\0' || g_str_equal (name, parent->name)))
    return NULL;

  item = lanes_items_add (walk->widgets->items, parent->depth + 1, ref, role, name, detail ?: "");
  item->is_control = is_control;
  item->is_focused = (states & STATE_FOCUSED) != 0;
  return item;
}

LANES_SUSPENDS static void
visit_children (Walk *walk, const char *path, const LanesItem *parent, guint nesting)
{
  g_autoptr (GVariant) children = get_children (walk, path);

  for (gsize i = 0; i < g_variant_n_children (children) && nesting < MAX_NESTING &&
                    walk->n_visits++ < MAX_VISITS;
       i++)
    {
      const char *child;
      guint32 states;
      LanesItem *item;
      LanesRect box;

      g_variant_get_child (children, i, "(&s&o)", NULL, &child);
      states = get_states (walk, child);
      if (!(states & STATE_VISIBLE) || !get_box (walk, child, &box))
        continue;

      if ((item = add_item (walk, child, states, parent)))
        {
          item->box = box;
          item->on_screen = lanes_rect_overlaps (&box, &walk->widgets->window);
        }
      if (!item || !g_str_equal (item->role, "password"))
        visit_children (walk, child, item ?: parent, nesting + 1);
    }
}

/* @address is one of the two that the lane's buses have: a unix socket's path, and perhaps more. */
LANES_SUSPENDS static GDBusConnection *
connect_to_bus (const char *address, GCancellable *cancellable)
{
  g_autofree char *path = address && g_str_has_prefix (address, "unix:path=")
                              ? g_strdup (strchr (address, '=') + 1)
                              : NULL;
  g_autoptr (GIOStream) stream =
      path ? lanes_socket_connect (g_strdelimit (path, ",", '\0'), NULL) : NULL;

  if (!stream)
    return NULL;
  g_dbus_connection_new (stream, NULL,
                         G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
                             G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
                         NULL, cancellable, LANES_AWAIT);
  return g_dbus_connection_new_finish (lanes_await (), NULL);
}

LANES_SUSPENDS static GDBusConnection *
connect_to_accessibility_bus (const char *session_bus, GCancellable *cancellable)
{
  g_autoptr (GDBusConnection) session = connect_to_bus (session_bus, cancellable);
  Walk walk = { NULL, session, cancellable, "org.a11y.Bus" };
  g_autofree char *address = NULL;

  if (!session)
    return NULL;
  address = take_string (call (&walk, "/org/a11y/bus", "org.a11y.Bus", "GetAddress", NULL, "(s)"));
  g_dbus_connection_close (session, NULL, NULL, NULL);
  return connect_to_bus (address, cancellable);
}

LANES_SUSPENDS static char *
find_owner (Walk *walk, guint32 pid)
{
  g_autoptr (GVariant) programs = NULL;

  walk->owner = "org.a11y.atspi.Registry";
  programs = get_children (walk, ROOT_PATH);
  walk->owner = "org.freedesktop.DBus";
  for (gsize i = 0; i < g_variant_n_children (programs); i++)
    {
      g_autoptr (GVariant) its_pid = NULL;
      const char *owner;

      g_variant_get_child (programs, i, "(&s&o)", &owner, NULL);
      its_pid = call (walk, "/org/freedesktop/DBus", walk->owner, "GetConnectionUnixProcessID",
                      g_variant_new ("(s)", owner), "(u)");
      if (its_pid && g_variant_get_uint32 (its_pid) == pid)
        return g_strdup (owner);
    }
  return NULL;
}

/* The program's window with this title, or else its newest. */
LANES_SUSPENDS static char *
find_window (Walk *walk, const char *title)
{
  g_autoptr (GVariant) windows = get_children (walk, ROOT_PATH);
  const char *path = NULL;

  for (gsize i = 0; i < g_variant_n_children (windows); i++)
    {
      g_autofree char *name = NULL;

      g_variant_get_child (windows, i, "(&s&o)", NULL, &path);
      name = get_name (walk, path);
      if (g_str_equal (name, title))
        break;
    }
  return g_strdup (path);
}

/* GTK 4 gives an entry that hides its text the role of any other, and the text with it. */
LANES_SUSPENDS static gboolean
is_gtk_4 (Walk *walk)
{
  g_autofree char *version =
      take_string (get_property (walk, ROOT_PATH, "org.a11y.atspi.Application", "Version"));

  return g_str_has_prefix (version, "4.");
}

LanesSurface *
lanes_widgets_open (const char *session_bus, const LanesToplevel *window, GCancellable *cancellable)
{
  LanesWidgets *self = g_object_new (LANES_TYPE_WIDGETS, NULL);
  g_autoptr (GDBusConnection) bus = connect_to_accessibility_bus (session_bus, cancellable);
  Walk walk = { self, bus, cancellable };
  g_autofree char *owner = bus ? find_owner (&walk, window->pid) : NULL;
  g_autofree char *path = NULL;
  LanesItem *root =
      lanes_items_add (self->items, 0, "window", "window", window->title,
                       owner ? "" : _ ("(has no accessibility tree; take a screenshot)"));

  root->on_screen = TRUE;
  root->box = self->window = window->box;
  walk.owner = owner;
  walk.may_leak_passwords = owner && is_gtk_4 (&walk);
  if (owner && (path = find_window (&walk, window->title)))
    visit_children (&walk, path, root, 0);

  if (bus)
    g_dbus_connection_close (bus, NULL, NULL, NULL);
  return LANES_SURFACE (self);
}

static gboolean
widgets_read (LanesSurface *surface, GPtrArray *items, GError **error)
{
  LanesWidgets *self = LANES_WIDGETS (surface);

  g_ptr_array_extend_and_steal (items, self->items);
  self->items = lanes_items_new ();
  return TRUE;
}

static gboolean
widgets_find_target (LanesSurface *surface,
                     LanesPress press,
                     int x,
                     int y,
                     JsonObject *target,
                     GError **error)
{
  LanesWidgets *self = LANES_WIDGETS (surface);

  /* A later match lies inside or above an earlier one. */
  for (guint i = 0; i < self->items->len; i++)
    {
      LanesItem *item = self->items->pdata[i];

      if (item->is_control && (press == LANES_PRESS_POINTER ? lanes_rect_contains (&item->box, x, y)
                                                            : item->is_focused))
        lanes_surface_describe_target (target, item->role, item->name, &item->box);
    }
  return TRUE;
}

static gboolean
widgets_locate (LanesSurface *surface, const char *ref, int *x, int *y, GError **error)
{
  LanesWidgets *self = LANES_WIDGETS (surface);
  LanesItem *item;
  guint index;

  if (!lanes_items_find (self->items, ref, &index))
    return lanes_surface_fail_for_ref (ref, error);

  item = self->items->pdata[index];
  *x = item->box.x + item->box.width / 2;
  *y = item->box.y + item->box.height / 2;
  return lanes_rect_contains (&self->window, *x, *y) ||
         lanes_fail (error, LANES_ERROR_FAILED, _ ("“%s” is out of view. Scroll to it first."),
                     ref);
}

static void
surface_init (LanesSurfaceInterface *iface)
{
  iface->read = widgets_read;
  iface->find_target = widgets_find_target;
  iface->locate = widgets_locate;
}
