#include "config.h"

#include "lanes-timeline.h"

#include "lanes-event-view.h"
#include "lanes-lane-item.h"
#include "lanes-replay.h"
#include "lanes-template.h"
#include "lanes-window.h"

struct _LanesTimeline
{
  AdwBin parent_instance;

  LanesEventView *view;

  LanesLaneItem *item;
};

G_DEFINE_FINAL_TYPE (LanesTimeline, lanes_timeline, ADW_TYPE_BIN)

static void
on_chosen (LanesTimeline *self, gint64 position)
{
  lanes_window_present_dialog (LANES_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))),
                               lanes_replay_new (lanes_lane_item_get_name (self->item), position));
}

static void
on_replay_clicked (LanesTimeline *self)
{
  on_chosen (self, LANES_REPLAY_LATEST);
}

static void
on_item_changed (LanesTimeline *self)
{
  g_autoptr (LanesEventList) events =
      self->item != NULL ? lanes_event_list_new (lanes_lane_item_get_name (self->item)) : NULL;

  lanes_event_view_set_events (self->view, events);
}

static void
lanes_timeline_dispose (GObject *object)
{
  g_clear_object (&LANES_TIMELINE (object)->item);

  G_OBJECT_CLASS (lanes_timeline_parent_class)->dispose (object);
}

static void
lanes_timeline_class_init (LanesTimelineClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "item", LANES_TYPE_LANE_ITEM, G_STRUCT_OFFSET (LanesTimeline, item) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_timeline_dispose;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));

  g_type_ensure (LANES_TYPE_EVENT_VIEW);
  lanes_template_install (widget_class, "timeline");
  gtk_widget_class_bind_template_child (widget_class, LanesTimeline, view);
  gtk_widget_class_bind_template_callback (widget_class, on_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_replay_clicked);
}

static void
lanes_timeline_init (LanesTimeline *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect (self, "notify::item", G_CALLBACK (on_item_changed), NULL);
}
