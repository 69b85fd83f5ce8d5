#include "config.h"

#include "lanes-timeline.h"

#include "lanes-json.h"
#include "lanes-refresher.h"
#include "lanes-roster.h"
#include "lanes-template.h"
#include "lanes-text.h"

#define MAX_ROWS 200
#define MAX_SUMMARY 500

struct _LanesTimeline
{
  AdwBin parent_instance;

  GtkListBox *list;

  LanesLaneItem *item;
  GSignalGroup *item_signals;
  gint64 last_id; /* negative before the first event */
  guint n_rows;
  LanesRefresher refresher;
};

G_DEFINE_FINAL_TYPE (LanesTimeline, lanes_timeline, ADW_TYPE_BIN)

static const char *
choose_icon (const char *type)
{
  static const char *const icons[][2] = {
    { "action", "lanes-agent-symbolic" },
    { "result", "dialog-error-symbolic" },
    { "request", "network-transmit-receive-symbolic" },
    { "approval", "dialog-warning-symbolic" },
    { "decision", "object-select-symbolic" },
    { "control", "lanes-hand-symbolic" },
    { "policy", "security-high-symbolic" },
    { "message", "lanes-message-symbolic" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (icons); i++)
    if (g_str_equal (type, icons[i][0]))
      return icons[i][1];
  return "dialog-information-symbolic";
}

static char *
format_time (const char *iso_8601)
{
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (iso_8601, NULL);
  g_autoptr (GDateTime) local = time != NULL ? g_date_time_to_local (time) : NULL;

  return local != NULL ? g_date_time_format (local, "%T") : NULL;
}

static GtkWidget *
create_row (JsonObject *event)
{
  g_autofree char *summary =
      lanes_text_block (lanes_json_get_string (event, "summary", ""), MAX_SUMMARY);
  g_autofree char *time = format_time (lanes_json_get_string (event, "time", ""));
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9));

  gtk_box_append (box, g_object_new (GTK_TYPE_IMAGE, "icon-name",
                                     choose_icon (lanes_json_get_string (event, "type", "")),
                                     "valign", GTK_ALIGN_START, NULL));
  gtk_box_append (box, g_object_new (GTK_TYPE_LABEL, "label", summary, "xalign", 0.0, "hexpand",
                                     TRUE, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                                     "max-width-chars", 1, "overflow", GTK_OVERFLOW_HIDDEN, NULL));
  gtk_box_append (
      box, g_object_new (GTK_TYPE_LABEL, "label", time, "valign", GTK_ALIGN_START, "css-classes",
                         (const char *[]){ "caption", "dim-label", "numeric", NULL }, NULL));
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", FALSE, NULL);
}

static void
keep_rows (LanesTimeline *self, guint n_rows)
{
  while (self->n_rows > n_rows)
    gtk_list_box_remove (self->list,
                         GTK_WIDGET (gtk_list_box_get_row_at_index (self->list, --self->n_rows)));
}

static void
add_event (LanesTimeline *self, const char *json)
{
  g_autoptr (JsonObject) event = lanes_json_parse_object (json, -1, NULL);
  gint64 id = lanes_json_get_int (event, "id", -1);

  if (id <= self->last_id)
    return;
  self->last_id = id;
  keep_rows (self, MAX_ROWS - 1);
  gtk_list_box_prepend (self->list, create_row (event));
  self->n_rows++;
}

LANES_SUSPENDS static GStrv
read_events (LanesLaneItem *item, gint64 after)
{
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), NULL);
  GStrv events = NULL;

  if (client == NULL)
    return NULL;
  lanes_bus_fleet_call_read_history (lanes_client_get_fleet (client),
                                     lanes_lane_item_get_name (item), after, MAX_ROWS, NULL,
                                     LANES_AWAIT);
  lanes_bus_fleet_call_read_history_finish (lanes_client_get_fleet (client), &events,
                                            lanes_await (), NULL);
  return events;
}

LANES_SUSPENDS static void
read_new_events (LanesTimeline *self)
{
  g_autoptr (LanesLaneItem) item = self->item != NULL ? g_object_ref (self->item) : NULL;
  g_auto (GStrv) events = item != NULL ? read_events (item, self->last_id) : NULL;

  if (events == NULL || item != self->item)
    return;

  /* So far behind that only the last ones would stay anyway. */
  if (self->last_id >= 0 && g_strv_length (events) == MAX_ROWS)
    {
      keep_rows (self, 0);
      self->last_id = -1;
      lanes_refresher_poke (&self->refresher);
      return;
    }
  for (guint i = 0; events[i] != NULL; i++)
    add_event (self, events[i]);
}

static void
mark_stale (LanesTimeline *self)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    lanes_refresher_poke (&self->refresher);
}

static void
on_item_changed (LanesTimeline *self)
{
  g_signal_group_set_target (self->item_signals, self->item);
  keep_rows (self, 0);
  self->last_id = -1;
  mark_stale (self);
}

static void
lanes_timeline_dispose (GObject *object)
{
  LanesTimeline *self = LANES_TIMELINE (object);

  g_clear_object (&self->item_signals);
  g_clear_object (&self->item);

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

  lanes_template_install (widget_class, "timeline");
  gtk_widget_class_bind_template_child (widget_class, LanesTimeline, list);
}

static void
lanes_timeline_init (LanesTimeline *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->refresher = LANES_REFRESHER_INIT (self, read_new_events);
  self->item_signals = g_signal_group_new (LANES_TYPE_LANE_ITEM);
  g_signal_group_connect_swapped (self->item_signals, "history-grew", G_CALLBACK (mark_stale),
                                  self);
  g_signal_connect (self, "notify::item", G_CALLBACK (on_item_changed), NULL);
  g_signal_connect (self, "map", G_CALLBACK (mark_stale), NULL);
}
