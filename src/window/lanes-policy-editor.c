#include "config.h"

#include "lanes-policy-editor.h"

#include <glib/gi18n.h>

#include "lanes-condition.h"
#include "lanes-dialog.h"
#include "lanes-form.h"
#include "lanes-refresher.h"
#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-template.h"
#include "lanes-text.h"
#include "lanes-work-bar.h"

#define MAX_RULE 300

static const char first_text[] = "{\n"
                                 "  \"version\": 1,\n"
                                 "  \"extends\": \"ask\",\n"
                                 "  \"allow\": [\"example.com\", \"*.example.com\"],\n"
                                 "  \"deny\": [],\n"
                                 "  \"other_sites\": \"ask\",\n"
                                 "  \"writes\": \"risky\"\n"
                                 "}\n";

struct _LanesPolicyEditor
{
  AdwWindow parent_instance;

  LanesWorkBar *work;
  GtkEditable *name;
  GtkWidget *source;
  GtkTextBuffer *text;
  GtkLabel *problem;
  GtkDropDown *method;
  GtkEditable *url;
  GtkLabel *verdict;

  char *saved_name; /* this and the next are as on the disk; NULL if it has no file yet */
  char *saved_text;
  LanesRefresher refresher;
  LanesCondition closed;
};

G_DEFINE_FINAL_TYPE (LanesPolicyEditor, lanes_policy_editor, ADW_TYPE_WINDOW)

static char *
dup_text (LanesPolicyEditor *self)
{
  char *text;

  g_object_get (self->text, "text", &text, NULL);
  return text;
}

static LanesBusPolicyFiles *
get_files (LanesClient *client)
{
  return lanes_bus_object_peek_policy_files (lanes_client_get_root (client));
}

/* @url may be empty. */
LANES_SUSPENDS static gboolean
try_draft (LanesPolicyEditor *self, const char *url, char **verdict, char **rule, GError **error)
{
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), error);
  g_autofree char *text = dup_text (self);

  if (client == NULL)
    return FALSE;
  lanes_bus_policy_files_call_try (
      get_files (client), gtk_editable_get_text (self->name), text,
      gtk_string_object_get_string (gtk_drop_down_get_selected_item (self->method)), url, NULL,
      LANES_AWAIT);
  return lanes_bus_policy_files_call_try_finish (get_files (client), verdict, rule, lanes_await (),
                                                 error);
}

static void
show_verdict (LanesPolicyEditor *self, const char *verdict, const char *rule)
{
  static const char *const looks[][3] = {
    { "allow", N_ ("Allowed"), "success" },
    { "ask", N_ ("Asks you"), "warning" },
    { "deny", N_ ("Denied"), "error" },
  };
  g_autofree char *line = lanes_text_line (rule, MAX_RULE);

  for (gsize i = 0; i < G_N_ELEMENTS (looks); i++)
    if (g_str_equal (verdict, looks[i][0]))
      {
        g_autofree char *markup = g_markup_printf_escaped ("<b>%s</b> · %s", _ (looks[i][1]), line);

        gtk_label_set_markup (self->verdict, markup);
        gtk_widget_add_css_class (GTK_WIDGET (self->verdict), looks[i][2]);
      }
}

LANES_SUSPENDS static void
check (LanesPolicyEditor *self)
{
  g_autofree char *url = lanes_form_dup_text (self->url);
  g_autofree char *verdict = NULL;
  g_autofree char *rule = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GError) url_error = NULL;

  if (try_draft (self, "", NULL, NULL, &error) && *url != '\0')
    try_draft (self, url, &verdict, &rule, &url_error);

  lanes_report_in_label (self->problem, error);
  lanes_report_in_label (self->verdict, url_error);
  gtk_widget_set_css_classes (GTK_WIDGET (self->verdict), (const char *[]){ NULL });
  if (verdict != NULL)
    show_verdict (self, verdict, rule);
  else if (url_error == NULL)
    gtk_label_set_text (self->verdict, _ ("See what this policy would decide. Nothing is sent."));
}

static void
on_changed (LanesPolicyEditor *self)
{
  lanes_refresher_poke (&self->refresher);
}

/* Under another name it is a new policy, and the old one stays. */
LANES_SUSPENDS static void
save (LanesPolicyEditor *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), &error);
  g_autofree char *text = dup_text (self);
  const char *name = gtk_editable_get_text (self->name);

  if (client != NULL)
    {
      lanes_bus_policy_files_call_write (
          get_files (client), name, g_strcmp0 (name, self->saved_name) == 0 ? self->saved_text : "",
          text, NULL, LANES_AWAIT);
      lanes_bus_policy_files_call_write_finish (get_files (client), lanes_await (), &error);
    }
  lanes_work_bar_end (self->work, NULL, error);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "editor.save", TRUE);
  if (error == NULL)
    gtk_window_destroy (GTK_WINDOW (self));
}

static void
on_save (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesPolicyEditor *self = LANES_POLICY_EDITOR (widget);

  gtk_widget_action_set_enabled (widget, name, FALSE);
  lanes_fiber_spawn_for (self, save);
}

static gboolean
lanes_policy_editor_close_request (GtkWindow *window)
{
  AdwMessageDialog *dialog;

  if (!gtk_text_buffer_get_modified (LANES_POLICY_EDITOR (window)->text))
    return GDK_EVENT_PROPAGATE;

  dialog = ADW_MESSAGE_DIALOG (adw_message_dialog_new (window, _ ("Discard Your Changes?"),
                                                       _ ("They have not been saved.")));
  adw_message_dialog_add_responses (dialog, "keep", _ ("_Keep Editing"), "discard", _ ("_Discard"),
                                    NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_default_response (dialog, "keep");
  adw_message_dialog_set_close_response (dialog, "keep");
  g_signal_connect_object (dialog, "response::discard", G_CALLBACK (gtk_window_destroy), window,
                           G_CONNECT_SWAPPED);
  lanes_dialog_present (GTK_WINDOW (dialog), GTK_WIDGET (window));
  return GDK_EVENT_STOP;
}

LANES_SUSPENDS static void
load (LanesPolicyEditor *self, LanesClient *client, const char *name)
{
  g_autofree char *copy_name = g_strconcat ("my-", name ?: "policy", NULL);
  g_autofree char *path = NULL;
  g_autoptr (GError) error = NULL;

  if (name != NULL)
    {
      lanes_bus_policy_files_call_read (get_files (client), name, NULL, LANES_AWAIT);
      lanes_bus_policy_files_call_read_finish (get_files (client), &self->saved_text, &path,
                                               lanes_await (), &error);
    }
  if (path != NULL && *path != '\0')
    self->saved_name = g_strdup (name);
  lanes_work_bar_end (self->work, NULL, error);
  gtk_editable_set_text (self->name, self->saved_name ?: copy_name);
  gtk_text_buffer_begin_irreversible_action (self->text);
  gtk_text_buffer_set_text (self->text, self->saved_text ?: first_text, -1);
  gtk_text_buffer_end_irreversible_action (self->text);
  gtk_text_buffer_set_modified (self->text, FALSE);
  gtk_widget_grab_focus (self->source);
}

void
lanes_policy_editor_run (GtkWidget *parent, LanesClient *client, const char *name)
{
  g_autoptr (LanesPolicyEditor) self = g_object_ref (g_object_new (LANES_TYPE_POLICY_EDITOR, NULL));

  lanes_dialog_present (GTK_WINDOW (self), parent);
  g_signal_connect_data (self, "unrealize", G_CALLBACK (lanes_condition_broadcast), &self->closed,
                         NULL, G_CONNECT_SWAPPED);
  load (self, client, name);
  if (gtk_widget_get_realized (GTK_WIDGET (self)))
    lanes_condition_wait (&self->closed, NULL, NULL);
}

static void
lanes_policy_editor_finalize (GObject *object)
{
  LanesPolicyEditor *self = LANES_POLICY_EDITOR (object);

  g_free (self->saved_name);
  g_free (self->saved_text);

  G_OBJECT_CLASS (lanes_policy_editor_parent_class)->finalize (object);
}

static void
lanes_policy_editor_class_init (LanesPolicyEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = lanes_policy_editor_finalize;
  GTK_WINDOW_CLASS (klass)->close_request = lanes_policy_editor_close_request;
  gtk_widget_class_install_action (widget_class, "editor.save", NULL, on_save);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_s, GDK_CONTROL_MASK, "editor.save",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  g_type_ensure (LANES_TYPE_WORK_BAR);
  lanes_template_install (widget_class, "policy-editor");
  gtk_widget_class_bind_template_child (widget_class, LanesPolicyEditor, work);
  gtk_widget_class_bind_template_child (widget_class, LanesPolicyEditor, name);
  gtk_widget_class_bind_template_child (widget_class, LanesPolicyEditor, source);
  gtk_widget_class_bind_template_child (widget_class, LanesPolicyEditor, text);
  gtk_widget_class_bind_template_child (widget_class, LanesPolicyEditor, problem);
  gtk_widget_class_bind_template_child (widget_class, LanesPolicyEditor, method);
  gtk_widget_class_bind_template_child (widget_class, LanesPolicyEditor, url);
  gtk_widget_class_bind_template_child (widget_class, LanesPolicyEditor, verdict);
  gtk_widget_class_bind_template_callback (widget_class, on_changed);
}

static void
lanes_policy_editor_init (LanesPolicyEditor *self)
{
  self->refresher = LANES_REFRESHER_INIT (self, check);
  gtk_widget_init_template (GTK_WIDGET (self));
}
