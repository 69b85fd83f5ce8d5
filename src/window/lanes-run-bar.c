#include "config.h"

#include "lanes-run-bar.h"

#include <glib/gi18n.h>

#include "lanes-report.h"
#include "lanes-results-dialog.h"
#include "lanes-template.h"
#include "lanes-text.h"
#include "lanes-window.h"

struct _LanesRunBar
{
  GtkBox parent_instance;

  GtkLabel *title;
  GtkWidget *stop_button;

  LanesBusRun *run;
};

G_DEFINE_FINAL_TYPE (LanesRunBar, lanes_run_bar, GTK_TYPE_BOX)

static void
update (LanesRunBar *self)
{
  g_autofree char *agent = lanes_text_line (lanes_bus_run_get_agent (self->run), 60);
  gboolean active = lanes_bus_run_get_active (self->run);
  guint total = lanes_bus_run_get_total (self->run);
  g_autofree char *title = NULL;

  if (active)
    /* Translators: an agent's name and two counts. */
    title = g_strdup_printf (
        ngettext ("%s: %u of %u task has ended", "%s: %u of %u tasks have ended", total), agent,
        lanes_bus_run_get_ended (self->run), total);
  else
    title = g_strdup_printf (ngettext ("%s: finished, with %u of %u task done",
                                       "%s: finished, with %u of %u tasks done", total),
                             agent, lanes_bus_run_get_done (self->run), total);
  gtk_label_set_text (self->title, title);
  gtk_widget_set_visible (self->stop_button, active);
}

static void
on_results_clicked (LanesRunBar *self)
{
  lanes_window_present_dialog (LANES_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))),
                               lanes_results_dialog_new (self->run));
}

static void
on_stop_clicked (LanesRunBar *self)
{
  lanes_bus_run_call_stop (self->run, NULL, lanes_report_call, NULL);
}

static void
on_dismiss_clicked (LanesRunBar *self)
{
  lanes_bus_run_call_dismiss (self->run, NULL, lanes_report_call, NULL);
}

GtkWidget *
lanes_run_bar_new (LanesBusRun *run)
{
  LanesRunBar *self = g_object_new (LANES_TYPE_RUN_BAR, NULL);

  self->run = g_object_ref (run);
  g_signal_connect_object (run, "g-properties-changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}

static void
lanes_run_bar_dispose (GObject *object)
{
  LanesRunBar *self = LANES_RUN_BAR (object);

  g_clear_object (&self->run);

  G_OBJECT_CLASS (lanes_run_bar_parent_class)->dispose (object);
}

static void
lanes_run_bar_class_init (LanesRunBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_run_bar_dispose;

  lanes_template_install (widget_class, "run-bar");
  gtk_widget_class_bind_template_child (widget_class, LanesRunBar, title);
  gtk_widget_class_bind_template_child (widget_class, LanesRunBar, stop_button);
  gtk_widget_class_bind_template_callback (widget_class, on_results_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_dismiss_clicked);
}

static void
lanes_run_bar_init (LanesRunBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
