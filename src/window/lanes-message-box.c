#include "config.h"

#include "lanes-message-box.h"

#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-template.h"

struct _LanesMessageBox
{
  GtkBox parent_instance;

  GtkEditable *entry;

  LanesLaneItem *item;
};

G_DEFINE_FINAL_TYPE (LanesMessageBox, lanes_message_box, GTK_TYPE_BOX)

static void
on_said (GObject *runs, GAsyncResult *result, gpointer data)
{
  g_autoptr (LanesMessageBox) self = data;
  g_autoptr (GError) error = NULL;

  /* A message that did not arrive stays, so that it need not be written again. */
  if (lanes_bus_runs_call_say_finish (LANES_BUS_RUNS (runs), result, &error))
    gtk_editable_set_text (self->entry, "");
  else
    lanes_report_error (error);
}

static void
on_send (LanesMessageBox *self)
{
  LanesBusRuns *runs = lanes_roster_get_runner (lanes_roster_get_default ());
  const char *text = gtk_editable_get_text (self->entry);

  if (runs != NULL && self->item != NULL && *text != '\0')
    lanes_bus_runs_call_say (runs, lanes_lane_item_get_name (self->item), text, NULL, on_said,
                             g_object_ref (self));
}

static void
on_item_changed (LanesMessageBox *self)
{
  gtk_editable_set_text (self->entry, "");
}

static void
lanes_message_box_dispose (GObject *object)
{
  LanesMessageBox *self = LANES_MESSAGE_BOX (object);

  g_clear_object (&self->item);

  G_OBJECT_CLASS (lanes_message_box_parent_class)->dispose (object);
}

static void
lanes_message_box_class_init (LanesMessageBoxClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "item", LANES_TYPE_LANE_ITEM, G_STRUCT_OFFSET (LanesMessageBox, item) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_message_box_dispose;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));

  lanes_template_install (widget_class, "message-box");
  gtk_widget_class_bind_template_child (widget_class, LanesMessageBox, entry);
  gtk_widget_class_bind_template_callback (widget_class, on_send);
}

static void
lanes_message_box_init (LanesMessageBox *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect (self, "notify::item", G_CALLBACK (on_item_changed), NULL);
}
