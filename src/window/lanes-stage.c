#include "config.h"

#include "lanes-stage.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-lane-screen.h"
#include "lanes-report.h"
#include "lanes-takeover.h"
#include "lanes-template.h"

#define MAX_CLIPBOARD_CHARS 10000
#define FRAME_RATE 30
#define TAKEOVER_FRAME_RATE 60
#define PREEDIT_LIFT 40

struct _LanesStage
{
  GtkBox parent_instance;

  LanesLaneScreen *screen;
  GtkLabel *hint;
  GtkLabel *preedit;
  GtkEditable *note;
  GtkWidget *hand_back_button;

  LanesLaneItem *item;
  gboolean narrow;
  gboolean enlarges;
  GSignalGroup *item_signals;
  LanesTakeover *takeover;
};

G_DEFINE_FINAL_TYPE (LanesStage, lanes_stage, GTK_TYPE_BOX)

static LanesLease *
get_lease (LanesStage *self)
{
  return self->item != NULL ? lanes_lane_item_get_lease (self->item) : NULL;
}

static void
focus_screen (LanesStage *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (lanes_lane_screen_get_view (self->screen)));
}

static void
update_hint (LanesStage *self)
{
  gboolean has_keyboard;

  g_object_get (self->takeover, "has-keyboard", &has_keyboard, NULL);
  gtk_label_set_text (self->hint, has_keyboard ? _ ("Press Ctrl+Alt to leave the lane’s keyboard")
                                               : _ ("Click the screen to type in it"));
}

static void
update_preedit (LanesStage *self)
{
  const GdkRectangle *caret = lanes_takeover_get_caret (self->takeover);
  g_autofree char *text = NULL;

  g_object_get (self->takeover, "preedit", &text, NULL);
  g_object_set (self->preedit, "label", text, "visible", *text != '\0', "margin-start",
                CLAMP (caret->x, 0, gtk_widget_get_width (GTK_WIDGET (self)) * 3 / 4), "margin-top",
                MAX (0, caret->y - PREEDIT_LIFT), NULL);
}

/* For the combinations that the person's own desktop keeps for itself. */
static void
send_keys (GtkWidget *widget, const char *action, GVariant *names)
{
  LanesLease *lease = get_lease (LANES_STAGE (widget));
  g_auto (GStrv) keys = g_strsplit (g_variant_get_string (names, NULL), "+", -1);
  guint count = lease != NULL ? g_strv_length (keys) : 0;

  for (guint i = 0; i < count; i++)
    lanes_lease_send_key (lease, gdk_keyval_from_name (keys[i]), TRUE);
  while (count-- > 0)
    lanes_lease_send_key (lease, gdk_keyval_from_name (keys[count]), FALSE);
}

static void
on_left (LanesStage *self)
{
  gtk_widget_grab_focus (self->hand_back_button);
  gtk_window_set_focus_visible (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))), TRUE);
}

static void
update_takeover (LanesStage *self)
{
  LanesLease *lease = gtk_widget_get_mapped (GTK_WIDGET (self)) ? get_lease (self) : NULL;

  g_clear_object (&self->takeover);
  gtk_widget_set_visible (GTK_WIDGET (self->preedit), FALSE);
  g_object_set (self->screen, "frame-rate", lease != NULL ? TAKEOVER_FRAME_RATE : FRAME_RATE, NULL);
  if (lease == NULL)
    return;
  self->takeover = lanes_takeover_new (lanes_lane_screen_get_view (self->screen), lease);
  g_signal_connect_swapped (self->takeover, "left", G_CALLBACK (on_left), self);
  g_signal_connect_swapped (self->takeover, "notify::has-keyboard", G_CALLBACK (update_hint), self);
  g_signal_connect_swapped (self->takeover, "notify::preedit", G_CALLBACK (update_preedit), self);
  update_hint (self);
}

static void
on_item_changed (LanesStage *self)
{
  g_signal_group_set_target (self->item_signals, self->item);
  gtk_editable_set_text (self->note, "");
  update_takeover (self);
}

static void
on_hand_back (LanesStage *self)
{
  if (get_lease (self) != NULL)
    lanes_lease_hand_back (get_lease (self), gtk_editable_get_text (self->note));
  gtk_editable_set_text (self->note, "");
}

LANES_SUSPENDS static char *
read_clipboard (GdkClipboard *clipboard, GError **error)
{
  g_autofree char *text = NULL;

  gdk_clipboard_read_text_async (clipboard, NULL, LANES_AWAIT);
  text = gdk_clipboard_read_text_finish (clipboard, lanes_await (), NULL);
  if (text == NULL || *text == '\0')
    lanes_fail (error, LANES_ERROR_INVALID, _ ("The clipboard holds no text."));
  else if (g_utf8_strlen (text, -1) > MAX_CLIPBOARD_CHARS)
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("The clipboard holds more than %d characters. Copy less."), MAX_CLIPBOARD_CHARS);
  else
    return g_utf8_make_valid (text, -1);
  return NULL;
}

LANES_SUSPENDS static void
type_clipboard (LanesLease *lease)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text =
      read_clipboard (gdk_display_get_clipboard (gdk_display_get_default ()), &error);

  if (text != NULL)
    lanes_lease_send_text (lease, text);
  else
    lanes_report_error (error);
}

static void
on_type_clipboard (LanesStage *self)
{
  LanesLease *lease = get_lease (self);

  if (lease == NULL)
    return;
  lanes_fiber_spawn_for (lease, type_clipboard);
  focus_screen (self);
}

static void
lanes_stage_dispose (GObject *object)
{
  LanesStage *self = LANES_STAGE (object);

  g_clear_object (&self->item_signals);
  g_clear_object (&self->item);

  G_OBJECT_CLASS (lanes_stage_parent_class)->dispose (object);
}

static void
lanes_stage_class_init (LanesStageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "item", LANES_TYPE_LANE_ITEM, G_STRUCT_OFFSET (LanesStage, item) },
    { "narrow", G_TYPE_BOOLEAN, G_STRUCT_OFFSET (LanesStage, narrow) },
    { "enlarges", G_TYPE_BOOLEAN, G_STRUCT_OFFSET (LanesStage, enlarges) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_stage_dispose;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));
  gtk_widget_class_set_css_name (widget_class, "stage");
  gtk_widget_class_install_action (widget_class, "stage.send-keys", "s", send_keys);

  g_type_ensure (LANES_TYPE_LANE_SCREEN);
  lanes_template_install (widget_class, "stage");
  gtk_widget_class_bind_template_child (widget_class, LanesStage, screen);
  gtk_widget_class_bind_template_child (widget_class, LanesStage, hint);
  gtk_widget_class_bind_template_child (widget_class, LanesStage, preedit);
  gtk_widget_class_bind_template_child (widget_class, LanesStage, note);
  gtk_widget_class_bind_template_child (widget_class, LanesStage, hand_back_button);
  gtk_widget_class_bind_template_callback (widget_class, on_hand_back);
  gtk_widget_class_bind_template_callback (widget_class, on_type_clipboard);
}

static void
lanes_stage_init (LanesStage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->item_signals = g_signal_group_new (LANES_TYPE_LANE_ITEM);
  g_signal_group_connect_swapped (self->item_signals, "notify::taken-over",
                                  G_CALLBACK (update_takeover), self);
  g_signal_connect (self, "notify::item", G_CALLBACK (on_item_changed), NULL);
  g_signal_connect (self, "map", G_CALLBACK (update_takeover), NULL);
  g_signal_connect (self, "unmap", G_CALLBACK (update_takeover), NULL);
}
