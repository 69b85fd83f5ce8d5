#include "config.h"

#include "lanes-takeover.h"

#include "lanes-cursor-mirror.h"
#include "lanes-keyboard.h"
#include "lanes-wheel.h"

#define BUTTON_BIT(number) (1u << ((number) -1))
#define LAST_BUTTON 8
#define WHEEL_UP 4
#define WHEEL_DOWN 5
#define WHEEL_LEFT 6
#define WHEEL_RIGHT 7

/* A notch moves a page by 120 pixels, and GTK moves its own by 2.5 for each of a touchpad's. So a
 * lane's page keeps the pace of the person's other windows. */
#define PIXELS_PER_NOTCH (120 / 2.5)
#define COAST_MS 16

struct _LanesTakeover
{
  LanesFacts parent_instance;

  GtkWidget *view;
  GtkWindow *window;
  LanesLease *lease;
  LanesKeyboard *keyboard; /* while the view has the focus */
  LanesCursorMirror *cursor;
  GtkEventController *pointer;
  GtkEventController *motion;
  GtkEventController *scroll;
  int x;
  int y;
  guint buttons;
  gboolean on_picture;
  GdkRectangle caret; /* where the last click was, in the view */
  LanesWheel wheel_x;
  LanesWheel wheel_y;
  guint coast_id;
  gboolean inhibiting;
};

G_DEFINE_FINAL_TYPE (LanesTakeover, lanes_takeover, LANES_TYPE_FACTS)

enum
{
  HAS_KEYBOARD,
  PREEDIT
};

static const LanesFact facts[] = {
  [HAS_KEYBOARD] = { "has-keyboard", G_TYPE_BOOLEAN },
  [PREEDIT] = { "preedit", G_TYPE_STRING },
};

static guint left_signal;

/* On X11 that takes a keyboard grab, which keeps out a screen locker and hides a change of focus
 * from us: a password meant for a prompt that has just appeared would go to the lane. So there it
 * lasts only while the first key of a shortcut is down, when nobody is typing text. */
static gboolean
can_take_system_shortcuts (LanesTakeover *self)
{
  return g_str_equal (G_OBJECT_TYPE_NAME (gtk_widget_get_display (self->view)),
                      "GdkWaylandDisplay") ||
         lanes_keyboard_is_in_chord (self->keyboard);
}

/* Alt+Tab and the like go to the lane only under the pointer, so that moving it is a way out, or
 * in full screen, where the lane is all that there is. */
static void
update_system_shortcuts (LanesTakeover *self)
{
  GdkSurface *surface = gtk_native_get_surface (GTK_NATIVE (self->window));
  gboolean inhibit = self->keyboard != NULL &&
                     (self->on_picture || gtk_window_is_fullscreen (self->window)) &&
                     can_take_system_shortcuts (self);

  if (inhibit == self->inhibiting || surface == NULL)
    return;
  self->inhibiting = inhibit;
  if (inhibit)
    gdk_toplevel_inhibit_system_shortcuts (GDK_TOPLEVEL (surface), NULL);
  else
    gdk_toplevel_restore_system_shortcuts (GDK_TOPLEVEL (surface));
}

static void
let_go (LanesTakeover *self)
{
  g_clear_object (&self->keyboard);
  g_clear_handle_id (&self->coast_id, g_source_remove);
  self->buttons = 0;
  lanes_lease_release_input (self->lease);
  update_system_shortcuts (self);
}

static void
on_keyboard_left (LanesTakeover *self)
{
  g_signal_emit (self, left_signal, 0);
}

static void
on_composing (LanesTakeover *self, const char *text)
{
  lanes_facts_set_text (LANES_FACTS (self), PREEDIT, text);
}

static void
on_focus_changed (LanesTakeover *self)
{
  gboolean focused =
      gtk_window_is_active (self->window) && gtk_window_get_focus (self->window) == self->view;

  if (focused && self->keyboard == NULL)
    {
      self->keyboard = lanes_keyboard_new (self->view, self->lease);
      g_signal_connect_swapped (self->keyboard, "left", G_CALLBACK (on_keyboard_left), self);
      g_signal_connect_swapped (self->keyboard, "composing", G_CALLBACK (on_composing), self);
      g_signal_connect_swapped (self->keyboard, "chord", G_CALLBACK (update_system_shortcuts),
                                self);
      lanes_keyboard_set_caret (self->keyboard, &self->caret);
      update_system_shortcuts (self);
    }
  else if (!focused && self->keyboard != NULL)
    {
      let_go (self);
      on_composing (self, NULL);
    }
  lanes_facts_set_flag (LANES_FACTS (self), HAS_KEYBOARD, focused);
}

static void
on_motion (LanesTakeover *self, double x, double y)
{
  int lane_x, lane_y;

  self->on_picture =
      lanes_screen_view_locate (LANES_SCREEN_VIEW (self->view), x, y, &lane_x, &lane_y);
  update_system_shortcuts (self);
  if ((!self->on_picture && self->buttons == 0) || (lane_x == self->x && lane_y == self->y))
    return;
  self->x = lane_x;
  self->y = lane_y;
  lanes_lease_send_pointer (self->lease, self->x, self->y, self->buttons);
}

static void
on_leave (LanesTakeover *self)
{
  self->on_picture = FALSE;
  update_system_shortcuts (self);
}

static GdkRectangle
move_to_event (LanesTakeover *self, GdkEvent *event)
{
  double x, y, left, top;

  gdk_event_get_position (event, &x, &y);
  gtk_native_get_surface_transform (GTK_NATIVE (self->window), &left, &top);
  gtk_widget_translate_coordinates (GTK_WIDGET (self->window), self->view, x - left, y - top, &x,
                                    &y);
  on_motion (self, x, y);
  return (GdkRectangle){ x, y, 1, 1 };
}

/* The lane does not say where its caret is. It is most often where the person last clicked. */
static void
begin_click (LanesTakeover *self, const GdkRectangle *place)
{
  g_clear_handle_id (&self->coast_id, g_source_remove);
  self->caret = *place;
  gtk_widget_grab_focus (self->view);
  if (self->keyboard != NULL)
    lanes_keyboard_set_caret (self->keyboard, place);
}

/* Raw events, since a gesture follows only one button at a time. */
static gboolean
on_pointer_event (LanesTakeover *self, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type (event);
  gboolean is_touch = type == GDK_TOUCH_BEGIN || type == GDK_TOUCH_END || type == GDK_TOUCH_CANCEL;
  gboolean down = type == GDK_BUTTON_PRESS || type == GDK_TOUCH_BEGIN;
  GdkRectangle place;
  guint button;

  if (type == GDK_TOUCH_UPDATE)
    move_to_event (self, event);
  if (!is_touch && type != GDK_BUTTON_PRESS && type != GDK_BUTTON_RELEASE)
    return GDK_EVENT_PROPAGATE;

  button = is_touch ? GDK_BUTTON_PRIMARY : gdk_button_event_get_button (event);
  place = move_to_event (self, event);
  if (down)
    begin_click (self, &place);
  if (button == 0 || button > LAST_BUTTON || (down ? !self->on_picture : self->buttons == 0))
    return GDK_EVENT_STOP;

  self->buttons = down ? self->buttons | BUTTON_BIT (button) : self->buttons & ~BUTTON_BIT (button);
  lanes_lease_send_pointer (self->lease, self->x, self->y, self->buttons);
  return GDK_EVENT_STOP;
}

static void
send_notches (LanesTakeover *self, int notches, guint backward, guint forward)
{
  for (int i = 0; i < ABS (notches); i++)
    {
      lanes_lease_send_pointer (self->lease, self->x, self->y,
                                self->buttons | BUTTON_BIT (notches < 0 ? backward : forward));
      lanes_lease_send_pointer (self->lease, self->x, self->y, self->buttons);
    }
}

static double
find_notch (GtkEventControllerScroll *scroll)
{
  return gtk_event_controller_scroll_get_unit (scroll) == GDK_SCROLL_UNIT_WHEEL ? 1
                                                                                : PIXELS_PER_NOTCH;
}

static gboolean
on_scroll (LanesTakeover *self, double dx, double dy, GtkEventControllerScroll *scroll)
{
  if (!self->on_picture)
    return GDK_EVENT_PROPAGATE;
  send_notches (self, lanes_wheel_turn (&self->wheel_x, dx / find_notch (scroll)), WHEEL_LEFT,
                WHEEL_RIGHT);
  send_notches (self, lanes_wheel_turn (&self->wheel_y, dy / find_notch (scroll)), WHEEL_UP,
                WHEEL_DOWN);
  return GDK_EVENT_STOP;
}

static gboolean
coast (gpointer data)
{
  LanesTakeover *self = data;

  send_notches (self, lanes_wheel_coast (&self->wheel_x, COAST_MS / 1000.0), WHEEL_LEFT,
                WHEEL_RIGHT);
  send_notches (self, lanes_wheel_coast (&self->wheel_y, COAST_MS / 1000.0), WHEEL_UP, WHEEL_DOWN);
  if (self->wheel_x.velocity != 0 || self->wheel_y.velocity != 0)
    return G_SOURCE_CONTINUE;
  self->coast_id = 0;
  return G_SOURCE_REMOVE;
}

static void
on_decelerate (LanesTakeover *self, double x, double y, GtkEventControllerScroll *scroll)
{
  if (!self->on_picture)
    return;
  lanes_wheel_fling (&self->wheel_x, x / find_notch (scroll));
  lanes_wheel_fling (&self->wheel_y, y / find_notch (scroll));
  if (self->coast_id == 0)
    self->coast_id = g_timeout_add (COAST_MS, coast, self);
}

static void
watch (LanesTakeover *self, gpointer source, const char *signal, GCallback callback)
{
  g_signal_connect_object (source, signal, callback, self, G_CONNECT_SWAPPED);
}

LanesTakeover *
lanes_takeover_new (LanesScreenView *view, LanesLease *lease)
{
  LanesTakeover *self = g_object_new (LANES_TYPE_TAKEOVER, NULL);

  self->view = g_object_ref (GTK_WIDGET (view));
  self->window = g_object_ref (GTK_WINDOW (gtk_widget_get_root (self->view)));
  self->lease = g_object_ref (lease);
  self->pointer = gtk_event_controller_legacy_new ();
  self->motion = gtk_event_controller_motion_new ();
  self->scroll = gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES |
                                                  GTK_EVENT_CONTROLLER_SCROLL_KINETIC);

  watch (self, self->pointer, "event", G_CALLBACK (on_pointer_event));
  watch (self, self->motion, "motion", G_CALLBACK (on_motion));
  watch (self, self->motion, "leave", G_CALLBACK (on_leave));
  watch (self, self->scroll, "scroll", G_CALLBACK (on_scroll));
  watch (self, self->scroll, "decelerate", G_CALLBACK (on_decelerate));
  watch (self, self->window, "notify::fullscreened", G_CALLBACK (update_system_shortcuts));
  watch (self, self->window, "notify::is-active", G_CALLBACK (on_focus_changed));
  watch (self, self->window, "notify::focus-widget", G_CALLBACK (on_focus_changed));
  gtk_widget_add_controller (self->view, self->pointer);
  gtk_widget_add_controller (self->view, self->motion);
  gtk_widget_add_controller (self->view, self->scroll);

  self->cursor = lanes_cursor_mirror_new (self->view, lanes_lease_get_lane (lease));
  gtk_widget_set_focusable (self->view, TRUE);
  gtk_widget_grab_focus (self->view);
  on_focus_changed (self);
  return self;
}

const GdkRectangle *
lanes_takeover_get_caret (LanesTakeover *self)
{
  return &self->caret;
}

static void
lanes_takeover_finalize (GObject *object)
{
  LanesTakeover *self = LANES_TAKEOVER (object);

  let_go (self);
  gtk_widget_remove_controller (self->view, self->pointer);
  gtk_widget_remove_controller (self->view, self->motion);
  gtk_widget_remove_controller (self->view, self->scroll);
  g_clear_object (&self->cursor);
  gtk_widget_set_focusable (self->view, FALSE);
  g_clear_object (&self->view);
  g_clear_object (&self->window);
  g_clear_object (&self->lease);

  G_OBJECT_CLASS (lanes_takeover_parent_class)->finalize (object);
}

static void
lanes_takeover_class_init (LanesTakeoverClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_takeover_finalize;
  lanes_facts_class_install (LANES_FACTS_CLASS (klass), facts, G_N_ELEMENTS (facts));

  left_signal = g_signal_new ("left", LANES_TYPE_TAKEOVER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 0);
}

static void
lanes_takeover_init (LanesTakeover *self)
{
  self->x = self->y = -1;
}
