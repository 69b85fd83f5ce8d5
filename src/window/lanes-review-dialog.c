#include "config.h"

#include "lanes-review-dialog.h"

#include <glib/gi18n.h>

#include "lanes-change-row.h"
#include "lanes-report.h"
#include "lanes-template.h"
#include "lanes-work-bar.h"

#define MAX_ROWS 500
#define MAX_OPEN_ROWS 5

struct _LanesReviewDialog
{
  AdwWindow parent_instance;

  LanesWorkBar *work;
  AdwPreferencesGroup *group;

  char *lane_name;
  char *lane_path;
  char *host_path;
  GPtrArray *rows; /* LanesChangeRow */
};

G_DEFINE_FINAL_TYPE (LanesReviewDialog, lanes_review_dialog, ADW_TYPE_WINDOW)

static const char *const nothing_excluded[] = { NULL };

static char *
describe (LanesReviewDialog *self, gsize n_changes)
{
  if (n_changes == 0)
    return g_strdup (_ ("The lane has changed nothing here."));
  if (n_changes > MAX_ROWS)
    return g_markup_printf_escaped (_ ("These are the first %d changes for %s. Review again, or "
                                       "use “lanes diff”, for the rest."),
                                    MAX_ROWS, self->host_path);
  return g_markup_printf_escaped (_ ("The changes that you choose are made in %s."),
                                  self->host_path);
}

LANES_SUSPENDS static void
review (LanesReviewDialog *self)
{
  g_autoptr (GCancellable) cancellable = lanes_work_bar_begin (self->work, _ ("Comparing…"));
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesClient) client = lanes_work_connect (cancellable, &error);
  LanesBusFiles *files = lanes_work_find_files (client, self->lane_name, &error);
  g_autoptr (GVariant) changes = NULL;
  g_autofree char *description = NULL;

  if (files != NULL)
    {
      lanes_bus_files_call_review (files, self->lane_path, self->host_path, nothing_excluded, TRUE,
                                   cancellable, LANES_AWAIT);
      if (lanes_bus_files_call_review_finish (files, &changes, lanes_await (), &error))
        description = describe (self, g_variant_n_children (changes));
    }
  adw_preferences_group_set_description (self->group, description);
  lanes_work_bar_end (self->work, NULL, error);

  for (gsize i = 0; changes != NULL && i < MIN (MAX_ROWS, g_variant_n_children (changes)); i++)
    {
      g_autoptr (GVariant) change = g_variant_get_child_value (changes, i);

      g_ptr_array_add (self->rows, lanes_change_row_new (change));
      adw_preferences_group_add (self->group, self->rows->pdata[i]);
      if (g_variant_n_children (changes) <= MAX_OPEN_ROWS)
        adw_expander_row_set_expanded (self->rows->pdata[i], TRUE);
    }
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "review.copy-out", self->rows->len > 0);
}

static GStrv
dup_chosen_tokens (LanesReviewDialog *self)
{
  g_autoptr (GStrvBuilder) chosen = g_strv_builder_new ();

  for (guint i = 0; i < self->rows->len; i++)
    if (lanes_change_row_get_chosen_token (self->rows->pdata[i]) != NULL)
      g_strv_builder_add (chosen, lanes_change_row_get_chosen_token (self->rows->pdata[i]));
  return g_strv_builder_end (chosen);
}

LANES_SUSPENDS static void
copy_out (LanesReviewDialog *self)
{
  g_auto (GStrv) tokens = dup_chosen_tokens (self);
  g_autoptr (GCancellable) cancellable = lanes_work_bar_begin (self->work, _ ("Copying…"));
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesClient) client = lanes_work_connect (cancellable, &error);
  LanesBusFiles *files = lanes_work_find_files (client, self->lane_name, &error);
  guint n_changes = g_strv_length (tokens);
  g_autofree char *message = g_strdup_printf (
      ngettext ("%u change was copied out.", "%u changes were copied out.", n_changes), n_changes);

  if (files != NULL)
    {
      lanes_bus_files_call_copy_out (files, self->lane_path, self->host_path, nothing_excluded,
                                     (const char *const *) tokens, cancellable, LANES_AWAIT);
      lanes_bus_files_call_copy_out_finish (files, lanes_await (), &error);
    }
  lanes_work_bar_end (self->work, NULL, error);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "review.copy-out", TRUE);
  if (error != NULL)
    return;
  gtk_window_close (GTK_WINDOW (self));
  lanes_report_message (message);
}

static void
on_copy_out (GtkWidget *widget, const char *name, GVariant *unused)
{
  LanesReviewDialog *self = LANES_REVIEW_DIALOG (widget);

  gtk_widget_action_set_enabled (widget, name, FALSE);
  lanes_fiber_spawn_for (self, copy_out);
}

GtkWindow *
lanes_review_dialog_new (LanesBusFiles *files, const char *lane_path, const char *host_path)
{
  LanesReviewDialog *self = g_object_new (LANES_TYPE_REVIEW_DIALOG, NULL);

  self->lane_name = lanes_work_dup_lane_name (files);
  self->lane_path = g_strdup (lane_path);
  self->host_path = g_strdup (host_path);
  lanes_fiber_spawn_for (self, review);
  return GTK_WINDOW (self);
}

static void
lanes_review_dialog_dispose (GObject *object)
{
  LanesReviewDialog *self = LANES_REVIEW_DIALOG (object);

  g_clear_pointer (&self->lane_name, g_free);
  g_clear_pointer (&self->lane_path, g_free);
  g_clear_pointer (&self->host_path, g_free);
  g_clear_pointer (&self->rows, g_ptr_array_unref);

  G_OBJECT_CLASS (lanes_review_dialog_parent_class)->dispose (object);
}

static void
lanes_review_dialog_class_init (LanesReviewDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_review_dialog_dispose;
  gtk_widget_class_install_action (widget_class, "review.copy-out", NULL, on_copy_out);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  g_type_ensure (LANES_TYPE_WORK_BAR);
  lanes_template_install (widget_class, "review-dialog");
  gtk_widget_class_bind_template_child (widget_class, LanesReviewDialog, work);
  gtk_widget_class_bind_template_child (widget_class, LanesReviewDialog, group);
}

static void
lanes_review_dialog_init (LanesReviewDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->rows = g_ptr_array_new ();
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "review.copy-out", FALSE);
}
