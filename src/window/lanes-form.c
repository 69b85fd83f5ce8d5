#include "config.h"

#include "lanes-form.h"

#include <glib/gi18n.h>

#include "lanes-chooser.h"
#include "lanes-condition.h"
#include "lanes-dialog.h"
#include "lanes-template.h"

struct _LanesForm
{
  AdwWindow parent_instance;

  GtkButton *confirm;
  LanesWorkBar *work;
  GtkLabel *description;
  GtkListBox *rows;

  GtkWidget *parent; /* until it is shown */
  LanesAttempt attempt;
  LanesCondition changed;
  gboolean is_confirmed;
  gboolean is_closed;
};

G_DEFINE_FINAL_TYPE (LanesForm, lanes_form, ADW_TYPE_WINDOW)

LanesForm *
lanes_form_new (GtkWidget *parent, const char *title, const char *verb, const char *description)
{
  LanesForm *self = g_object_new (LANES_TYPE_FORM, "title", title, NULL);

  self->parent = parent;
  gtk_button_set_label (self->confirm, verb);
  gtk_label_set_text (self->description, description ?: "");
  return g_object_ref (self);
}

void
lanes_form_mark_destructive (LanesForm *self)
{
  gtk_widget_remove_css_class (GTK_WIDGET (self->confirm), "suggested-action");
  gtk_widget_add_css_class (GTK_WIDGET (self->confirm), "destructive-action");
}

static gpointer
add_row (LanesForm *self, gpointer row, const char *title)
{
  adw_preferences_row_set_title (row, title);
  gtk_list_box_append (self->rows, row);
  gtk_widget_set_visible (GTK_WIDGET (self->rows), TRUE);
  return row;
}

GtkEditable *
lanes_form_add_text (LanesForm *self, const char *title, const char *text)
{
  return add_row (
      self, g_object_new (ADW_TYPE_ENTRY_ROW, "text", text ?: "", "activates-default", TRUE, NULL),
      title);
}

GtkEditable *
lanes_form_add_secret (LanesForm *self, const char *title)
{
  return add_row (self, g_object_new (ADW_TYPE_PASSWORD_ENTRY_ROW, "activates-default", TRUE, NULL),
                  title);
}

LANES_SUSPENDS static void
choose_path (AdwPreferencesRow *row)
{
  g_autoptr (GFile) file =
      lanes_choose_file (GTK_WIDGET (row), GTK_FILE_CHOOSER_ACTION_OPEN, _ ("Choose a File"), NULL);
  g_autofree char *path = file != NULL ? g_file_get_parse_name (file) : NULL;

  if (path != NULL)
    gtk_editable_set_text (GTK_EDITABLE (row), path);
}

static void
on_choose_clicked (AdwPreferencesRow *row)
{
  lanes_fiber_spawn_for (row, choose_path);
}

GtkEditable *
lanes_form_add_path (LanesForm *self, const char *title)
{
  GtkEditable *row = lanes_form_add_text (self, title, NULL);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "document-open-symbolic", "tooltip-text",
                    _ ("Choose a File"), "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Choose a File"), -1);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_choose_clicked), row);
  adw_entry_row_add_suffix (ADW_ENTRY_ROW (row), button);
  return row;
}

GtkSwitch *
lanes_form_add_switch (LanesForm *self, const char *title, const char *subtitle)
{
  GtkWidget *toggle = g_object_new (GTK_TYPE_SWITCH, "valign", GTK_ALIGN_CENTER, NULL);
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "subtitle", subtitle, NULL);

  adw_action_row_add_suffix (add_row (self, row, title), toggle);
  adw_action_row_set_activatable_widget (row, toggle);
  return GTK_SWITCH (toggle);
}

AdwComboRow *
lanes_form_add_choice (LanesForm *self, const char *title, const char *const *choices)
{
  g_autoptr (GtkStringList) model = gtk_string_list_new (choices);

  return add_row (self, g_object_new (ADW_TYPE_COMBO_ROW, "model", model, NULL), title);
}

char *
lanes_form_dup_text (GtkEditable *row)
{
  return g_strstrip (g_strdup (gtk_editable_get_text (row)));
}

GStrv
lanes_form_dup_words (GtkEditable *row)
{
  g_auto (GStrv) parts = g_strsplit_set (gtk_editable_get_text (row), " ,;\t\n", -1);
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  for (guint i = 0; parts[i] != NULL; i++)
    if (*parts[i] != '\0')
      g_strv_builder_add (words, parts[i]);
  return g_strv_builder_end (words);
}

LanesWorkBar *
lanes_form_get_work_bar (LanesForm *self)
{
  return self->work;
}

static void
show (LanesForm *self)
{
  GtkListBoxRow *first = gtk_list_box_get_row_at_index (self->rows, 0);

  lanes_dialog_present (GTK_WINDOW (self), g_steal_pointer (&self->parent));
  if (first != NULL)
    gtk_widget_grab_focus (GTK_WIDGET (first));
}

static void
conclude_attempt (LanesForm *self)
{
  lanes_work_bar_end (self->work, NULL, self->attempt.error);
  if (self->attempt.error == NULL)
    gtk_window_close (GTK_WINDOW (self));
  g_clear_object (&self->attempt.client);
  g_clear_object (&self->attempt.cancellable);
  g_clear_error (&self->attempt.error);
  self->is_confirmed = FALSE;
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "form.confirm", TRUE);
}

LanesAttempt *
lanes_form_wait (LanesForm *self)
{
  if (self->parent != NULL)
    show (self);

  do
    {
      if (self->attempt.cancellable != NULL)
        conclude_attempt (self);
      while (!self->is_confirmed && !self->is_closed)
        lanes_condition_wait (&self->changed, NULL, NULL);
      if (self->is_closed)
        return NULL;

      self->attempt.cancellable = lanes_work_bar_begin (self->work, _ ("Working…"));
      self->attempt.client = lanes_work_connect (self->attempt.cancellable, &self->attempt.error);
    }
  while (self->attempt.client == NULL);
  return &self->attempt;
}

static void
on_confirm (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesForm *self = LANES_FORM (widget);

  gtk_widget_action_set_enabled (widget, name, FALSE);
  self->is_confirmed = TRUE;
  lanes_condition_broadcast (&self->changed);
}

static void
on_unrealize (LanesForm *self)
{
  self->is_closed = TRUE;
  lanes_condition_broadcast (&self->changed);
}

static void
lanes_form_class_init (LanesFormClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_install_action (widget_class, "form.confirm", NULL, on_confirm);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  g_type_ensure (LANES_TYPE_WORK_BAR);
  lanes_template_install (widget_class, "form");
  gtk_widget_class_bind_template_child (widget_class, LanesForm, confirm);
  gtk_widget_class_bind_template_child (widget_class, LanesForm, work);
  gtk_widget_class_bind_template_child (widget_class, LanesForm, description);
  gtk_widget_class_bind_template_child (widget_class, LanesForm, rows);
}

static void
lanes_form_init (LanesForm *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect (self, "unrealize", G_CALLBACK (on_unrealize), NULL);
}
