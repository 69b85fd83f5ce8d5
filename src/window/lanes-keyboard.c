#include "config.h"

#include "lanes-keyboard.h"

#define CHORD_MASK (GDK_CONTROL_MASK | GDK_ALT_MASK | GDK_SUPER_MASK)

struct _LanesKeyboard
{
  GObject parent_instance;

  GtkWidget *window;
  LanesLease *lease;
  GtkEventController *controller;
  GtkIMContext *input_method;
  GHashTable *held;      /* keycode → the keysym that its press sent */
  GdkEvent *current;     /* the press that the input method is looking at */
  GdkModifierType chord; /* those of CHORD_MASK that are down */
  gboolean composing;
  gboolean leaving; /* Ctrl and Alt are down, and nothing has followed */
};

G_DEFINE_FINAL_TYPE (LanesKeyboard, lanes_keyboard, G_TYPE_OBJECT)

static guint left_signal;
static guint composing_signal;
static guint chord_signal;

static gboolean
is_ascii_graphic (guint keysym)
{
  return keysym >= GDK_KEY_space && keysym <= GDK_KEY_asciitilde;
}

/* These have already shaped the characters here. In the lane they would do so a second time. */
static gboolean
only_shapes_text (guint keysym)
{
  return keysym == GDK_KEY_Caps_Lock || keysym == GDK_KEY_Num_Lock || keysym == GDK_KEY_Multi_key ||
         keysym == GDK_KEY_Mode_switch ||
         (keysym >= GDK_KEY_ISO_Lock && keysym <= GDK_KEY_ISO_Level5_Lock) ||
         (keysym >= GDK_KEY_dead_grave && keysym <= GDK_KEY_dead_greek);
}

/* Ctrl+С on a Cyrillic layout means Ctrl+C, as it does in the person's own programs. */
static guint
find_latin_keysym (GdkEvent *event)
{
  g_autofree GdkKeymapKey *keys = NULL;
  g_autofree guint *keysyms = NULL;
  int n = 0;

  gdk_display_map_keycode (gdk_event_get_display (event), gdk_key_event_get_keycode (event), &keys,
                           &keysyms, &n);
  for (int i = 0; i < n; i++)
    if (keys[i].level == 0 && is_ascii_graphic (keysyms[i]))
      return keysyms[i];
  return gdk_key_event_get_keyval (event);
}

static guint
choose_keysym (GdkEvent *event)
{
  guint keysym = gdk_key_event_get_keyval (event);

  if (keysym == GDK_KEY_ISO_Left_Tab)
    return GDK_KEY_Tab;
  return gdk_keyval_to_unicode (keysym) > 0x7f ? find_latin_keysym (event) : keysym;
}

static void
press (LanesKeyboard *self, GdkEvent *event, guint keysym)
{
  gpointer keycode = GUINT_TO_POINTER (gdk_key_event_get_keycode (event));
  guint repeated = GPOINTER_TO_UINT (g_hash_table_lookup (self->held, keycode));

  if (repeated != 0 && repeated != keysym)
    lanes_lease_send_key (self->lease, repeated, FALSE);
  g_hash_table_insert (self->held, keycode, GUINT_TO_POINTER (keysym));
  lanes_lease_send_key (self->lease, keysym, TRUE);
}

static void
on_commit (LanesKeyboard *self, const char *text)
{
  guint keysym = (guchar) text[0];

  if (!is_ascii_graphic (keysym) || text[1] != '\0')
    lanes_lease_send_text (self->lease, text);
  else if (self->current != NULL)
    press (self, self->current, keysym);
  else
    {
      lanes_lease_send_key (self->lease, keysym, TRUE);
      lanes_lease_send_key (self->lease, keysym, FALSE);
    }
}

static void
on_preedit_changed (LanesKeyboard *self)
{
  g_autofree char *text = NULL;

  gtk_im_context_get_preedit_string (self->input_method, &text, NULL, NULL);
  self->composing = *text != '\0';
  g_signal_emit (self, composing_signal, 0, text);
}

static gboolean
completes_way_out (GdkEvent *event)
{
  guint keysym = gdk_key_event_get_keyval (event);
  GdkModifierType held = gdk_event_get_modifier_state (event) & (CHORD_MASK | GDK_SHIFT_MASK);

  return (held == GDK_CONTROL_MASK && (keysym == GDK_KEY_Alt_L || keysym == GDK_KEY_Alt_R)) ||
         (held == GDK_ALT_MASK && (keysym == GDK_KEY_Control_L || keysym == GDK_KEY_Control_R));
}

static gboolean
offer_to_input_method (LanesKeyboard *self, GdkEvent *event)
{
  gboolean taken;

  /* A chord is a shortcut of the lane's, unless the input method is in the middle of a word. */
  if ((gdk_event_get_modifier_state (event) & CHORD_MASK) && !self->composing)
    return FALSE;
  self->current = event;
  taken = gtk_im_context_filter_keypress (self->input_method, event);
  self->current = NULL;
  return taken;
}

static GdkModifierType
find_modifier (guint keysym)
{
  switch (keysym)
    {
    case GDK_KEY_Control_L:
    case GDK_KEY_Control_R:
      return GDK_CONTROL_MASK;
    case GDK_KEY_Alt_L:
    case GDK_KEY_Alt_R:
    case GDK_KEY_Meta_L: /* Alt, while Shift is down */
    case GDK_KEY_Meta_R:
      return GDK_ALT_MASK;
    case GDK_KEY_Super_L:
    case GDK_KEY_Super_R:
      return GDK_SUPER_MASK;
    default:
      return 0;
    }
}

/* An event's state is that from before it. */
static void
follow_chord (LanesKeyboard *self, GdkEvent *event)
{
  GdkModifierType before = gdk_event_get_modifier_state (event) & CHORD_MASK;
  GdkModifierType key = find_modifier (gdk_key_event_get_keyval (event));

  self->chord = gdk_event_get_event_type (event) == GDK_KEY_PRESS ? before | key : before & ~key;
  g_signal_emit (self, chord_signal, 0);
}

gboolean
lanes_keyboard_is_in_chord (LanesKeyboard *self)
{
  return self->chord != 0;
}

static void
on_press (LanesKeyboard *self, GdkEvent *event)
{
  self->leaving = completes_way_out (event);
  if (!offer_to_input_method (self, event) && !only_shapes_text (gdk_key_event_get_keyval (event)))
    press (self, event, choose_keysym (event));
}

static void
on_release (LanesKeyboard *self, GdkEvent *event)
{
  gpointer keysym;

  gtk_im_context_filter_keypress (self->input_method, event);
  if (g_hash_table_steal_extended (self->held, GUINT_TO_POINTER (gdk_key_event_get_keycode (event)),
                                   NULL, &keysym))
    lanes_lease_send_key (self->lease, GPOINTER_TO_UINT (keysym), FALSE);
  if (self->leaving)
    g_signal_emit (self, left_signal, 0);
}

static gboolean
on_event (LanesKeyboard *self, GdkEvent *event)
{
  switch ((int) gdk_event_get_event_type (event))
    {
    case GDK_KEY_PRESS:
      follow_chord (self, event);
      on_press (self, event);
      return GDK_EVENT_STOP;
    case GDK_KEY_RELEASE:
      follow_chord (self, event);
      on_release (self, event);
      return GDK_EVENT_STOP;
    case GDK_BUTTON_PRESS:
      self->leaving = FALSE;
      return GDK_EVENT_PROPAGATE;
    default:
      return GDK_EVENT_PROPAGATE;
    }
}

LanesKeyboard *
lanes_keyboard_new (GtkWidget *widget, LanesLease *lease)
{
  LanesKeyboard *self = g_object_new (LANES_TYPE_KEYBOARD, NULL);

  self->lease = g_object_ref (lease);
  self->window = g_object_ref (GTK_WIDGET (gtk_widget_get_root (widget)));

  /* On the window and capturing, since that is where accelerators and mnemonics are handled. */
  self->controller = gtk_event_controller_legacy_new ();
  gtk_event_controller_set_propagation_phase (self->controller, GTK_PHASE_CAPTURE);
  g_signal_connect_object (self->controller, "event", G_CALLBACK (on_event), self,
                           G_CONNECT_SWAPPED);
  gtk_widget_add_controller (self->window, self->controller);

  self->input_method = gtk_im_multicontext_new ();
  g_signal_connect_object (self->input_method, "commit", G_CALLBACK (on_commit), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->input_method, "preedit-changed", G_CALLBACK (on_preedit_changed),
                           self, G_CONNECT_SWAPPED);
  gtk_im_context_set_client_widget (self->input_method, widget);

  /* What the person types here is often a password, which an input method must not learn. */
  g_object_set (self->input_method, "input-hints", GTK_INPUT_HINT_PRIVATE, NULL);
  gtk_im_context_focus_in (self->input_method);
  return self;
}

void
lanes_keyboard_set_caret (LanesKeyboard *self, const GdkRectangle *caret)
{
  gtk_im_context_set_cursor_location (self->input_method, caret);
}

static void
lanes_keyboard_finalize (GObject *object)
{
  LanesKeyboard *self = LANES_KEYBOARD (object);

  gtk_im_context_focus_out (self->input_method);
  gtk_im_context_set_client_widget (self->input_method, NULL);
  gtk_widget_remove_controller (self->window, self->controller);
  g_clear_object (&self->input_method);
  g_clear_object (&self->window);
  g_clear_object (&self->lease);
  g_clear_pointer (&self->held, g_hash_table_unref);

  G_OBJECT_CLASS (lanes_keyboard_parent_class)->finalize (object);
}

static void
lanes_keyboard_class_init (LanesKeyboardClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_keyboard_finalize;

  composing_signal = g_signal_new ("composing", LANES_TYPE_KEYBOARD, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  chord_signal = g_signal_new ("chord", LANES_TYPE_KEYBOARD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
  left_signal = g_signal_new ("left", LANES_TYPE_KEYBOARD, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 0);
}

static void
lanes_keyboard_init (LanesKeyboard *self)
{
  self->held = g_hash_table_new (NULL, NULL);
}
