#include "config.h"

#include "lanes-event-view.h"

#include "lanes-roster.h"
#include "lanes-template.h"

struct _LanesEventView
{
  AdwBin parent_instance;

  GtkListView *list;
  GtkSingleSelection *selection;

  gboolean opens;
  gboolean is_selecting;
  GSignalGroup *fleet_signals;
};

G_DEFINE_FINAL_TYPE (LanesEventView, lanes_event_view, ADW_TYPE_BIN)

static guint chosen_signal;

static LanesEventList *
get_events (LanesEventView *self)
{
  return (LanesEventList *) gtk_single_selection_get_model (self->selection);
}

static void
refresh (LanesEventView *self)
{
  if (get_events (self) != NULL && gtk_widget_get_realized (GTK_WIDGET (self)))
    lanes_event_list_refresh (get_events (self));
}

static void
on_history_grew (LanesEventView *self, const char *lane_name)
{
  const LanesRecording *recording =
      get_events (self) != NULL ? lanes_event_list_get_recording (get_events (self)) : NULL;

  if (recording == NULL || g_str_equal (recording->name, lane_name))
    refresh (self);
}

static void
on_connected_changed (LanesEventView *self)
{
  LanesClient *client = lanes_roster_get_client (lanes_roster_get_default ());

  g_signal_group_set_target (self->fleet_signals,
                             client != NULL ? lanes_client_get_fleet (client) : NULL);
  refresh (self);
}

static void
scroll_to (LanesEventView *self, guint index)
{
  gtk_widget_activate_action (GTK_WIDGET (self->list), "list.scroll-to-item", "u", index);
}

/* A list view would hold on to the row that was first, and put new ones out of sight. */
static void
on_items_changed (LanesEventView *self, guint index, guint removed, guint added)
{
  if (index == 0 && added > 0 &&
      gtk_adjustment_get_value (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->list))) < 1)
    scroll_to (self, 0);
}

static void
on_activated (LanesEventView *self, guint index)
{
  g_signal_emit (self, chosen_signal, 0, lanes_event_list_get_position (get_events (self), index));
}

static void
on_selection_changed (LanesEventView *self)
{
  guint index = gtk_single_selection_get_selected (self->selection);

  if (!self->opens && !self->is_selecting && index != GTK_INVALID_LIST_POSITION)
    on_activated (self, index);
}

void
lanes_event_view_set_events (LanesEventView *self, LanesEventList *events)
{
  gtk_list_view_set_single_click_activate (self->list, self->opens);
  gtk_single_selection_set_model (self->selection, G_LIST_MODEL (events));
  refresh (self);
}

void
lanes_event_view_select (LanesEventView *self, gint64 position)
{
  guint index = lanes_event_list_get_index (get_events (self), position);

  if (index == gtk_single_selection_get_selected (self->selection) || index == G_MAXUINT)
    return;
  self->is_selecting = TRUE;
  gtk_single_selection_set_selected (self->selection, index);
  self->is_selecting = FALSE;
  scroll_to (self, index);
}

static void
lanes_event_view_dispose (GObject *object)
{
  g_clear_object (&LANES_EVENT_VIEW (object)->fleet_signals);

  G_OBJECT_CLASS (lanes_event_view_parent_class)->dispose (object);
}

static void
lanes_event_view_class_init (LanesEventViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "opens", G_TYPE_BOOLEAN, G_STRUCT_OFFSET (LanesEventView, opens) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_event_view_dispose;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));
  chosen_signal = g_signal_new ("chosen", LANES_TYPE_EVENT_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_INT64);

  g_type_ensure (LANES_TYPE_MOMENT);
  lanes_template_install (widget_class, "event-view");
  gtk_widget_class_bind_template_child (widget_class, LanesEventView, list);
  gtk_widget_class_bind_template_child (widget_class, LanesEventView, selection);
  gtk_widget_class_bind_template_callback (widget_class, on_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_selection_changed);
}

static void
lanes_event_view_init (LanesEventView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->fleet_signals = g_signal_group_new (LANES_BUS_TYPE_FLEET_PROXY);
  g_signal_group_connect_swapped (self->fleet_signals, "history-grew", G_CALLBACK (on_history_grew),
                                  self);
  g_signal_connect_object (self->selection, "items-changed", G_CALLBACK (on_items_changed), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_object (lanes_roster_get_default (), "notify::connected",
                           G_CALLBACK (on_connected_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_after (self, "realize", G_CALLBACK (refresh), NULL);
  on_connected_changed (self);
}
