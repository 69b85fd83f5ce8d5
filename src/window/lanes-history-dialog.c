#include "config.h"

#include "lanes-history-dialog.h"

#include <glib/gi18n.h>

#include "lanes-dialog.h"
#include "lanes-recording.h"
#include "lanes-replay.h"
#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-template.h"
#include "lanes-text.h"

#define MAX_ROWS 100
#define MAX_SUMMARY 100

struct _LanesHistoryDialog
{
  AdwWindow parent_instance;

  GtkEditable *search;
  GtkListBox *list;
  GtkLabel *note;

  GPtrArray *recordings; /* NULL until they are read */
};

G_DEFINE_FINAL_TYPE (LanesHistoryDialog, lanes_history_dialog, ADW_TYPE_WINDOW)

static void
add_row (LanesHistoryDialog *self, const LanesRecording *recording)
{
  guint n_steps = lanes_span_count (recording->steps);
  g_autofree char *started = lanes_recording_format_time (recording->started, "%x %R");
  g_autofree char *summary = lanes_text_line (recording->last_summary, MAX_SUMMARY);
  g_autofree char *title = g_markup_escape_text (recording->name, -1);
  g_autofree char *subtitle = g_markup_printf_escaped (
      ngettext ("%s · %u step · %s", "%s · %u steps · %s", n_steps), started, n_steps, summary);
  AdwActionRow *row =
      g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle, "subtitle-lines", 2,
                    "activatable", TRUE, "action-target", g_variant_new_string (recording->lane_id),
                    "action-name", "history.replay", NULL);

  adw_action_row_add_suffix (row, gtk_image_new_from_icon_name ("go-next-symbolic"));
  gtk_list_box_append (self->list, GTK_WIDGET (row));
}

static void
show_matches (LanesHistoryDialog *self)
{
  const char *words = gtk_editable_get_text (self->search);
  GtkListBoxRow *row;
  guint n_matches = 0;

  if (self->recordings == NULL)
    return;
  while ((row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  for (guint i = 0; i < self->recordings->len && n_matches <= MAX_ROWS; i++)
    {
      const LanesRecording *recording = self->recordings->pdata[i];

      if (strcasestr (recording->name, words) != NULL && ++n_matches <= MAX_ROWS)
        add_row (self, recording);
    }

  gtk_widget_set_visible (GTK_WIDGET (self->list), n_matches > 0);
  gtk_label_set_text (
      self->note,
      self->recordings->len == 0
          ? _ ("Lanes are listed here once they have run, and stay after they are removed.")
      : n_matches == 0       ? _ ("No lane has such a name.")
      : n_matches > MAX_ROWS ? _ ("Search by name to find older lanes.")
                             : "");
}

LANES_SUSPENDS static void
load (LanesHistoryDialog *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), &error);

  if (client != NULL)
    self->recordings = lanes_recording_list (client, G_MAXUINT, NULL, &error);
  lanes_report_in_label (self->note, error);
  show_matches (self);
}

static void
replay (GtkWidget *widget, const char *name, GVariant *lane_id)
{
  lanes_dialog_present (
      lanes_replay_new (g_variant_get_string (lane_id, NULL), LANES_REPLAY_LATEST), widget);
}

static void
on_search_activated (LanesHistoryDialog *self)
{
  show_matches (self);
  if (gtk_list_box_get_row_at_index (self->list, 0) != NULL)
    gtk_widget_activate (GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, 0)));
}

static void
lanes_history_dialog_finalize (GObject *object)
{
  g_clear_pointer (&LANES_HISTORY_DIALOG (object)->recordings, g_ptr_array_unref);

  G_OBJECT_CLASS (lanes_history_dialog_parent_class)->finalize (object);
}

static void
lanes_history_dialog_class_init (LanesHistoryDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = lanes_history_dialog_finalize;
  gtk_widget_class_install_action (widget_class, "history.replay", "s", replay);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  lanes_template_install (widget_class, "history-dialog");
  gtk_widget_class_bind_template_child (widget_class, LanesHistoryDialog, search);
  gtk_widget_class_bind_template_child (widget_class, LanesHistoryDialog, list);
  gtk_widget_class_bind_template_child (widget_class, LanesHistoryDialog, note);
  gtk_widget_class_bind_template_callback (widget_class, show_matches);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
}

static void
lanes_history_dialog_init (LanesHistoryDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_swapped (self->search, "stop-search", G_CALLBACK (gtk_window_close), self);
  lanes_fiber_spawn_for (self, load);
}
