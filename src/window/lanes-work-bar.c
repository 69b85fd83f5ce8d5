#include "config.h"

#include "lanes-work-bar.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-report.h"
#include "lanes-template.h"
#include "lanes-text.h"
#include "lanes-wrap.h"

#define PULSE_MS 150
#define MAX_TEXT 600

struct _LanesWorkBar
{
  AdwBin parent_instance;

  GtkLabel *words;
  GtkProgressBar *progress;

  GCancellable *work;
  guint pulse_source;
};

G_DEFINE_FINAL_TYPE (LanesWorkBar, lanes_work_bar, ADW_TYPE_BIN)

static guint stopped_signal;

static gboolean
pulse (gpointer progress)
{
  gtk_progress_bar_pulse (progress);
  return G_SOURCE_CONTINUE;
}

static void
say (LanesWorkBar *self, const char *text, gboolean is_error)
{
  g_autofree char *shown = lanes_text_block (text, MAX_TEXT);

  lanes_wrap_set_text (self->words, shown);
  gtk_widget_set_css_classes (GTK_WIDGET (self->words),
                              (const char *[]){ is_error ? "error" : NULL, NULL });
  gtk_widget_set_visible (GTK_WIDGET (self), text != NULL);
}

static void
cancel (LanesWorkBar *self)
{
  g_cancellable_cancel (self->work);
}

static void
on_stop_clicked (LanesWorkBar *self)
{
  cancel (self);
  g_signal_emit (self, stopped_signal, 0);
}

GCancellable *
lanes_work_bar_begin (LanesWorkBar *self, const char *title)
{
  g_clear_object (&self->work);
  self->work = g_cancellable_new ();
  gtk_widget_set_visible (GTK_WIDGET (self->progress), TRUE);
  lanes_work_bar_show_progress (self, title, -1);
  return g_object_ref (self->work);
}

void
lanes_work_bar_show_progress (LanesWorkBar *self, const char *stage, double fraction)
{
  if (stage != NULL)
    say (self, stage, FALSE);
  if (fraction >= 0)
    {
      g_clear_handle_id (&self->pulse_source, g_source_remove);
      gtk_progress_bar_set_fraction (self->progress, fraction);
    }
  else if (self->pulse_source == 0)
    self->pulse_source = g_timeout_add (PULSE_MS, pulse, self->progress);
}

void
lanes_work_bar_end (LanesWorkBar *self, const char *message, const GError *error)
{
  g_autofree char *problem = error != NULL ? lanes_report_describe (error) : NULL;

  g_clear_object (&self->work);
  g_clear_handle_id (&self->pulse_source, g_source_remove);
  gtk_widget_set_visible (GTK_WIDGET (self->progress), FALSE);
  if (error != NULL && lanes_error_is_cancelled (error))
    say (self, _ ("Stopped."), FALSE);
  else
    say (self, problem ?: message, error != NULL);
}

LanesClient *
lanes_work_connect (GCancellable *cancellable, GError **error)
{
  return lanes_client_connect (LANES_CONNECT_START, cancellable, error);
}

LanesBusFiles *
lanes_work_find_files (LanesClient *client, const char *lane_name, GError **error)
{
  LanesBusLane *lane = client != NULL ? lanes_client_find_lane (client, lane_name, error) : NULL;

  return lane != NULL ? lanes_bus_object_peek_files (LANES_BUS_OBJECT (
                            g_dbus_interface_get_object (G_DBUS_INTERFACE (lane))))
                      : NULL;
}

char *
lanes_work_dup_lane_name (LanesBusFiles *files)
{
  return lanes_bus_lane_dup_name (lanes_bus_object_peek_lane (
      LANES_BUS_OBJECT (g_dbus_interface_get_object (G_DBUS_INTERFACE (files)))));
}

static void
lanes_work_bar_dispose (GObject *object)
{
  LanesWorkBar *self = LANES_WORK_BAR (object);

  g_clear_object (&self->work);
  g_clear_handle_id (&self->pulse_source, g_source_remove);

  G_OBJECT_CLASS (lanes_work_bar_parent_class)->dispose (object);
}

static void
on_root_changed (LanesWorkBar *self)
{
  GtkRoot *root = gtk_widget_get_root (GTK_WIDGET (self));

  if (root != NULL)
    g_signal_connect_object (root, "unrealize", G_CALLBACK (cancel), self, G_CONNECT_SWAPPED);
}

static void
lanes_work_bar_class_init (LanesWorkBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_work_bar_dispose;

  lanes_template_install (widget_class, "work-bar");
  gtk_widget_class_bind_template_child (widget_class, LanesWorkBar, words);
  gtk_widget_class_bind_template_child (widget_class, LanesWorkBar, progress);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_clicked);

  stopped_signal = g_signal_new ("stopped", LANES_TYPE_WORK_BAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
lanes_work_bar_init (LanesWorkBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect (self, "notify::root", G_CALLBACK (on_root_changed), NULL);
}
