#include "config.h"

#include "lanes-results-dialog.h"

#include <errno.h>
#include <glib/gi18n.h>

#include "lanes-chooser.h"
#include "lanes-json.h"
#include "lanes-replace.h"
#include "lanes-report.h"
#include "lanes-result-row.h"
#include "lanes-template.h"
#include "lanes-text.h"

struct _LanesResultsDialog
{
  AdwWindow parent_instance;

  GtkLabel *problem;
  GtkListView *list;

  LanesBusRun *run;
  GtkStringList *tasks; /* as JSON, in order of number */
};

G_DEFINE_FINAL_TYPE (LanesResultsDialog, lanes_results_dialog, ADW_TYPE_WINDOW)

static void
on_task_changed (LanesResultsDialog *self, const char *json)
{
  g_autoptr (JsonObject) task = lanes_json_parse_object (json, -1, NULL);
  gint64 number = lanes_json_get_int (task, "number", 0);

  if (number >= 1 && number <= g_list_model_get_n_items (G_LIST_MODEL (self->tasks)))
    gtk_string_list_splice (self->tasks, number - 1, 1, (const char *[]){ json, NULL });
}

LANES_SUSPENDS static void
read_tasks (LanesResultsDialog *self)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) tasks = NULL;

  lanes_bus_run_call_read_tasks (self->run, NULL, LANES_AWAIT);
  if (lanes_bus_run_call_read_tasks_finish (self->run, &tasks, lanes_await (), &error))
    gtk_string_list_splice (self->tasks, 0, 0, (const char *const *) tasks);
  else
    lanes_report_in_label (self->problem, error);
}

LANES_SUSPENDS static gboolean
write_results (LanesBusRun *run, GFile *file, GError **error)
{
  g_autofree char *csv = NULL;

  lanes_bus_run_call_read_results (run, NULL, LANES_AWAIT);
  if (!lanes_bus_run_call_read_results_finish (run, &csv, lanes_await (), error))
    return FALSE;
  if (g_file_peek_path (file) != NULL)
    return lanes_await_replace_file (g_file_peek_path (file), csv, 0666, error);
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, g_strerror (ENOTSUP));
  return FALSE;
}

LANES_SUSPENDS static void
save (LanesResultsDialog *self)
{
  g_autoptr (GFile) file = lanes_choose_file (GTK_WIDGET (self), GTK_FILE_CHOOSER_ACTION_SAVE,
                                              _ ("Save Results"), "results.csv");
  g_autoptr (GError) error = NULL;

  if (file == NULL)
    return;
  write_results (self->run, file, &error);
  lanes_report_in_label (self->problem, error);
}

static void
on_save_clicked (LanesResultsDialog *self)
{
  lanes_fiber_spawn_for (self, save);
}

static void
set_up_row (GtkListItemFactory *factory, GtkListItem *item)
{
  gtk_list_item_set_child (item, g_object_new (LANES_TYPE_RESULT_ROW, NULL));
  gtk_list_item_set_activatable (item, FALSE);
}

static void
bind_row (GtkListItemFactory *factory, GtkListItem *item)
{
  lanes_result_row_show (LANES_RESULT_ROW (gtk_list_item_get_child (item)),
                         gtk_string_object_get_string (gtk_list_item_get_item (item)));
}

GtkWindow *
lanes_results_dialog_new (LanesBusRun *run)
{
  LanesResultsDialog *self = g_object_new (LANES_TYPE_RESULTS_DIALOG, NULL);
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkNoSelection) model =
      gtk_no_selection_new (G_LIST_MODEL (g_object_ref (self->tasks)));
  g_autofree char *problem = lanes_text_line (lanes_bus_run_get_problem (run), 600);

  self->run = g_object_ref (run);
  gtk_label_set_text (self->problem, problem);
  g_signal_connect (factory, "setup", G_CALLBACK (set_up_row), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_row), NULL);
  g_object_set (self->list, "factory", factory, "model", model, NULL);
  g_signal_connect_object (run, "task-changed", G_CALLBACK (on_task_changed), self,
                           G_CONNECT_SWAPPED);
  lanes_fiber_spawn_for (self, read_tasks);
  return GTK_WINDOW (self);
}

static void
lanes_results_dialog_dispose (GObject *object)
{
  LanesResultsDialog *self = LANES_RESULTS_DIALOG (object);

  g_clear_object (&self->run);
  g_clear_object (&self->tasks);

  G_OBJECT_CLASS (lanes_results_dialog_parent_class)->dispose (object);
}

static void
lanes_results_dialog_class_init (LanesResultsDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_results_dialog_dispose;

  lanes_template_install (widget_class, "results-dialog");
  gtk_widget_class_bind_template_child (widget_class, LanesResultsDialog, problem);
  gtk_widget_class_bind_template_child (widget_class, LanesResultsDialog, list);
  gtk_widget_class_bind_template_callback (widget_class, on_save_clicked);
}

static void
lanes_results_dialog_init (LanesResultsDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->tasks = gtk_string_list_new (NULL);
}
