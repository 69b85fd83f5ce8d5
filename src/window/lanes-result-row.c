#include "config.h"

#include "lanes-result-row.h"

#include "lanes-field.h"
#include "lanes-json.h"
#include "lanes-lane-actions.h"
#include "lanes-template.h"
#include "lanes-text.h"
#include "lanes-words.h"
#include "lanes-wrap.h"

#define MAX_TASK 400
#define MAX_ANSWER 4000

struct _LanesResultRow
{
  GtkBox parent_instance;

  GtkImage *icon;
  GtkLabel *task;
  GtkLabel *caption;
  GtkLabel *answer;
  LanesField *writes;
  GtkWidget *retry_button;

  char *lane_name;
};

G_DEFINE_FINAL_TYPE (LanesResultRow, lanes_result_row, GTK_TYPE_BOX)

static char *
describe_writes (JsonArray *writes)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; writes != NULL && i < json_array_get_length (writes); i++)
    if (lanes_json_holds_string (json_array_get_element (writes, i)))
      g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "",
                              json_array_get_string_element (writes, i));
  return lanes_text_block (text->str, MAX_ANSWER);
}

void
lanes_result_row_show (LanesResultRow *self, const char *json)
{
  g_autoptr (JsonObject) task = lanes_json_parse_object (json, -1, NULL);
  LanesTaskState state = lanes_enum_from_nick (
      LANES_TYPE_TASK_STATE, lanes_json_get_string (task, "outcome", ""), LANES_TASK_FAILED);
  g_autofree char *text = lanes_text_block (lanes_json_get_string (task, "task", ""), MAX_TASK);
  g_autofree char *answer =
      lanes_text_block (lanes_json_get_string (task, "answer", ""), MAX_ANSWER);
  g_autofree char *writes = describe_writes (lanes_json_get_array (task, "writes"));
  g_autofree char *caption = NULL;

  g_free (self->lane_name);
  self->lane_name = lanes_text_line (lanes_json_get_string (task, "lane", ""), MAX_TASK);
  caption = g_strjoin (" · ", lanes_task_state_get_title (state),
                       *self->lane_name != '\0' ? self->lane_name : NULL, NULL);

  gtk_image_set_from_icon_name (self->icon, lanes_task_state_get_icon (state));
  lanes_wrap_set_text (self->task, text);
  gtk_label_set_text (self->caption, caption);
  lanes_wrap_set_text (self->answer, answer);
  lanes_field_set_text (self->writes, state > LANES_TASK_DONE ? writes : NULL);
  gtk_widget_set_visible (self->retry_button, state > LANES_TASK_DONE && *self->lane_name != '\0');
}

static void
on_retry_clicked (LanesResultRow *self)
{
  lanes_lane_actions_retry (self->lane_name);
}

static void
lanes_result_row_dispose (GObject *object)
{
  LanesResultRow *self = LANES_RESULT_ROW (object);

  g_clear_pointer (&self->lane_name, g_free);

  G_OBJECT_CLASS (lanes_result_row_parent_class)->dispose (object);
}

static void
lanes_result_row_class_init (LanesResultRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_result_row_dispose;

  g_type_ensure (LANES_TYPE_FIELD);
  lanes_template_install (widget_class, "result-row");
  gtk_widget_class_bind_template_child (widget_class, LanesResultRow, icon);
  gtk_widget_class_bind_template_child (widget_class, LanesResultRow, task);
  gtk_widget_class_bind_template_child (widget_class, LanesResultRow, caption);
  gtk_widget_class_bind_template_child (widget_class, LanesResultRow, answer);
  gtk_widget_class_bind_template_child (widget_class, LanesResultRow, writes);
  gtk_widget_class_bind_template_child (widget_class, LanesResultRow, retry_button);
  gtk_widget_class_bind_template_callback (widget_class, on_retry_clicked);
}

static void
lanes_result_row_init (LanesResultRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
