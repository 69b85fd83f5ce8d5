#include "config.h"

#include "lanes-image-bar.h"

#include <glib/gi18n.h>

#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-text.h"
#include "lanes-work-bar.h"

#define MAX_STAGE 200

struct _LanesImageBar
{
  AdwBin parent_instance;

  LanesWorkBar *work;
  GSignalGroup *images_signals;
  char *image_name; /* while one is being made */
};

G_DEFINE_FINAL_TYPE (LanesImageBar, lanes_image_bar, ADW_TYPE_BIN)

static void
update (LanesImageBar *self)
{
  g_autoptr (LanesBusImages) images = g_signal_group_dup_target (self->images_signals);
  GVariant *jobs = images != NULL ? lanes_bus_images_get_jobs (images) : NULL;
  gboolean busy = jobs != NULL && g_variant_n_children (jobs) > 0;
  g_autofree char *line = NULL;
  g_autofree char *title = NULL;
  const char *stage;
  double fraction;

  /* The work may be a command's, so it must outlast this bar: its cancellable is of no use. */
  if (busy && self->image_name == NULL)
    g_object_unref (lanes_work_bar_begin (self->work, NULL));
  g_clear_pointer (&self->image_name, g_free);
  if (!busy)
    {
      lanes_work_bar_end (self->work, NULL, NULL);
      return;
    }

  g_variant_get_child (jobs, 0, "(s&sd)", &self->image_name, &stage, &fraction);
  line = lanes_text_line (stage, MAX_STAGE);
  title = g_strdup_printf (_ ("Making the image “%s”: %s"), self->image_name, line);
  lanes_work_bar_show_progress (self->work, title, fraction);
}

static void
on_connected_changed (LanesImageBar *self)
{
  LanesClient *client = lanes_roster_get_client (lanes_roster_get_default ());

  g_signal_group_set_target (
      self->images_signals,
      client != NULL ? lanes_bus_object_peek_images (lanes_client_get_root (client)) : NULL);
  update (self);
}

static void
on_stopped (LanesImageBar *self)
{
  g_autoptr (LanesBusImages) images = g_signal_group_dup_target (self->images_signals);

  if (images != NULL && self->image_name != NULL)
    lanes_bus_images_call_cancel (images, self->image_name, NULL, lanes_report_call, NULL);
}

static void
lanes_image_bar_dispose (GObject *object)
{
  LanesImageBar *self = LANES_IMAGE_BAR (object);

  g_clear_object (&self->images_signals);
  g_clear_pointer (&self->image_name, g_free);

  G_OBJECT_CLASS (lanes_image_bar_parent_class)->dispose (object);
}

static void
lanes_image_bar_class_init (LanesImageBarClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = lanes_image_bar_dispose;
}

static void
lanes_image_bar_init (LanesImageBar *self)
{
  self->work = g_object_new (LANES_TYPE_WORK_BAR, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->work));
  g_signal_connect_swapped (self->work, "stopped", G_CALLBACK (on_stopped), self);
  self->images_signals = g_signal_group_new (LANES_BUS_TYPE_IMAGES_PROXY);
  g_signal_group_connect_swapped (self->images_signals, "notify::jobs", G_CALLBACK (update), self);
  g_signal_connect_object (lanes_roster_get_default (), "notify::connected",
                           G_CALLBACK (on_connected_changed), self, G_CONNECT_SWAPPED);
  on_connected_changed (self);
}
