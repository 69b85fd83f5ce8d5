#include "config.h"

#include "lanes-call-dialog.h"

#include <glib/gi18n.h>

#include "lanes-field.h"
#include "lanes-json.h"
#include "lanes-report.h"
#include "lanes-template.h"
#include "lanes-text.h"

#define MAX_RESULT 8000

struct _LanesCallDialog
{
  AdwWindow parent_instance;

  AdwComboRow *tool;
  GtkEditable *arguments;
  GtkLabel *problem;
  LanesField *result;

  LanesLaneItem *item;
};

G_DEFINE_FINAL_TYPE (LanesCallDialog, lanes_call_dialog, ADW_TYPE_WINDOW)

/* The screen is in the window already, and the person has no need to ask the person. */
static const struct
{
  const char *name;
  const char *example;
} tools[] = {
  { "shell", "{\"command\": \"ls\"}" },
  { "navigate", "{\"url\": \"https://example.com/\"}" },
  { "read_screen", "{}" },
  { "browser_log", "{}" },
  { "click", "{\"x\": 100, \"y\": 100}" },
  { "move", "{\"x\": 100, \"y\": 100}" },
  { "drag", "{\"path\": [[100, 100], [200, 200]]}" },
  { "scroll", "{\"x\": 100, \"y\": 100, \"dy\": 3}" },
  { "type", "{\"text\": \"\"}" },
  { "key", "{\"keys\": \"ctrl+l\"}" },
  { "list_files", "{\"path\": \".\"}" },
  { "read_file", "{\"path\": \"notes.txt\"}" },
  { "write_file", "{\"path\": \"notes.txt\", \"content\": \"\"}" },
  { "batch", "{\"actions\": [{\"tool\": \"list_files\", \"arguments\": {}}]}" },
  { "wait", "{\"seconds\": 1}" },
};

static char *
extract_text (const char *json, GError **error)
{
  g_autoptr (JsonObject) result = lanes_json_parse_object (json, -1, error);
  g_autoptr (GString) text = g_string_new (NULL);
  JsonArray *parts = result != NULL ? json_object_get_array_member (result, "content") : NULL;

  for (guint i = 0; parts != NULL && i < json_array_get_length (parts); i++)
    g_string_append_printf (text, "%s\n",
                            json_object_get_string_member_with_default (
                                json_array_get_object_element (parts, i), "text", ""));
  return g_strstrip (lanes_text_block (text->str, MAX_RESULT));
}

LANES_SUSPENDS static void
call (LanesCallDialog *self)
{
  g_autoptr (LanesBusLane) lane = g_object_ref (lanes_lane_item_get_lane (self->item));
  g_autoptr (GError) error = NULL;
  g_autofree char *json = NULL;
  g_autofree char *text = NULL;

  lanes_field_set_text (self->result,
                        _ ("Waiting for the lane, or for your approval in the main window…"));
  lanes_bus_lane_call_call (lane, tools[adw_combo_row_get_selected (self->tool)].name,
                            gtk_editable_get_text (self->arguments), NULL, LANES_AWAIT);
  if (lanes_bus_lane_call_call_finish (lane, &json, NULL, lanes_await (), &error))
    text = extract_text (json, &error);
  if (!gtk_widget_get_visible (GTK_WIDGET (self)))
    return;
  lanes_report_in_label (self->problem, error);
  lanes_field_set_text (self->result, text != NULL ? text : "");
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "dialog.call", TRUE);
}

static void
on_call (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesCallDialog *self = LANES_CALL_DIALOG (widget);

  gtk_widget_action_set_enabled (widget, name, FALSE);
  lanes_fiber_spawn_for (self, call);
}

static void
on_arguments_activated (LanesCallDialog *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "dialog.call", NULL);
}

static void
on_tool_changed (LanesCallDialog *self)
{
  guint selected = adw_combo_row_get_selected (self->tool);

  if (selected < G_N_ELEMENTS (tools))
    gtk_editable_set_text (self->arguments, tools[selected].example);
}

GtkWindow *
lanes_call_dialog_new (LanesLaneItem *item)
{
  return g_object_new (LANES_TYPE_CALL_DIALOG, "item", item, NULL);
}

static void
lanes_call_dialog_finalize (GObject *object)
{
  g_clear_object (&LANES_CALL_DIALOG (object)->item);

  G_OBJECT_CLASS (lanes_call_dialog_parent_class)->finalize (object);
}

static void
lanes_call_dialog_class_init (LanesCallDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "item", LANES_TYPE_LANE_ITEM, G_STRUCT_OFFSET (LanesCallDialog, item) },
  };

  G_OBJECT_CLASS (klass)->finalize = lanes_call_dialog_finalize;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));
  gtk_widget_class_install_action (widget_class, "dialog.call", NULL, on_call);

  g_type_ensure (LANES_TYPE_FIELD);
  lanes_template_install (widget_class, "call-dialog");
  gtk_widget_class_bind_template_child (widget_class, LanesCallDialog, tool);
  gtk_widget_class_bind_template_child (widget_class, LanesCallDialog, arguments);
  gtk_widget_class_bind_template_child (widget_class, LanesCallDialog, problem);
  gtk_widget_class_bind_template_child (widget_class, LanesCallDialog, result);
  gtk_widget_class_bind_template_callback (widget_class, on_tool_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_arguments_activated);
}

static void
lanes_call_dialog_init (LanesCallDialog *self)
{
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);

  gtk_widget_init_template (GTK_WIDGET (self));
  for (gsize i = 0; i < G_N_ELEMENTS (tools); i++)
    gtk_string_list_append (names, tools[i].name);
  adw_combo_row_set_model (self->tool, G_LIST_MODEL (names));
  on_tool_changed (self);
  gtk_widget_grab_focus (GTK_WIDGET (self->arguments));
}
