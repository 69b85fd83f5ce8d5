#include "config.h"

#include "lanes-event-list.h"

#include "lanes-refresher.h"
#include "lanes-roster.h"
#include "lanes-text.h"

#define PAGE_EVENTS 250
#define MAX_SUMMARY 500

enum
{
  SUMMARY,
  TIME,
  ICON,
};

struct _LanesMoment
{
  LanesFacts parent_instance;

  gint64 position;
  gboolean was_asked_for;
};

struct _LanesEventList
{
  GObject parent_instance;

  char *lane;
  LanesRecording *recording;
  LanesSpan shown;
  GHashTable *moments; /* by position: those that someone holds */
  LanesRefresher refresher;
  gboolean is_filling;
};

static void list_model_init (GListModelInterface *iface);

G_DEFINE_FINAL_TYPE (LanesMoment, lanes_moment, LANES_TYPE_FACTS)
G_DEFINE_FINAL_TYPE_WITH_CODE (LanesEventList,
                               lanes_event_list,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static guint refreshed_signal;

static void
lanes_moment_class_init (LanesMomentClass *klass)
{
  static const LanesFact facts[] = {
    [SUMMARY] = { "summary", G_TYPE_STRING },
    [TIME] = { "time", G_TYPE_STRING },
    [ICON] = { "icon", G_TYPE_STRING },
  };

  lanes_facts_class_install (LANES_FACTS_CLASS (klass), facts, G_N_ELEMENTS (facts));
}

static void
lanes_moment_init (LanesMoment *self)
{
}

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

static void
fill_moment (LanesEventList *self, const char *json)
{
  g_autoptr (JsonObject) event = lanes_json_parse_object (json, -1, NULL);
  gint64 position = lanes_json_get_int (event, "position", 0);
  LanesFacts *moment = g_hash_table_lookup (self->moments, &position);

  if (moment == NULL)
    return;
  LANES_MOMENT (moment)->was_asked_for = TRUE;
  lanes_facts_take_text (
      moment, SUMMARY, lanes_text_line (lanes_json_get_string (event, "summary", ""), MAX_SUMMARY));
  lanes_facts_take_text (
      moment, TIME, lanes_recording_format_time (lanes_json_get_string (event, "time", ""), "%T"));
  lanes_facts_set_text (moment, ICON, choose_icon (lanes_json_get_string (event, "type", "")));
}

/* The positions of the next page of empty moments, which count as asked for from now on. */
static LanesSpan
claim_page (LanesEventList *self)
{
  g_autoptr (GList) moments = g_hash_table_get_values (self->moments);
  LanesSpan page = { G_MAXINT64, 0 };

  for (GList *link = moments; link != NULL; link = link->next)
    if (!LANES_MOMENT (link->data)->was_asked_for)
      page.first = MIN (page.first, LANES_MOMENT (link->data)->position);
  for (GList *link = moments; link != NULL; link = link->next)
    {
      LanesMoment *moment = link->data;

      if (!moment->was_asked_for && moment->position - page.first < PAGE_EVENTS)
        {
          moment->was_asked_for = TRUE;
          page.last = MAX (page.last, moment->position);
        }
    }
  return page;
}

LANES_SUSPENDS static void
fill_moments (LanesEventList *self)
{
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), NULL);
  LanesSpan page;

  while (client != NULL && (page = claim_page (self)).last > 0)
    {
      LanesBusHistory *history = lanes_recording_get_history (client);
      g_auto (GStrv) events = NULL;

      lanes_bus_history_call_read_outline (history, self->lane, FALSE, page.first,
                                           lanes_span_count (page), NULL, LANES_AWAIT);
      lanes_bus_history_call_read_outline_finish (history, &events, lanes_await (), NULL);
      for (gsize i = 0; events != NULL && events[i] != NULL; i++)
        fill_moment (self, events[i]);
    }
  self->is_filling = FALSE;
}

static void
forget_moment (gpointer data, GObject *moment)
{
  g_hash_table_remove (LANES_EVENT_LIST (data)->moments, &((LanesMoment *) moment)->position);
}

static guint
get_n_items (GListModel *model)
{
  return lanes_span_count (LANES_EVENT_LIST (model)->shown);
}

static gpointer
get_item (GListModel *model, guint index)
{
  LanesEventList *self = LANES_EVENT_LIST (model);
  gint64 position = lanes_event_list_get_position (self, index);
  LanesMoment *moment = g_hash_table_lookup (self->moments, &position);

  if (index >= get_n_items (model))
    return NULL;
  if (moment != NULL)
    return g_object_ref (moment);

  moment = g_object_new (LANES_TYPE_MOMENT, NULL);
  moment->position = position;
  g_hash_table_insert (self->moments, &moment->position, moment);
  g_object_weak_ref (G_OBJECT (moment), forget_moment, self);
  if (!self->is_filling)
    lanes_fiber_spawn_for (self, fill_moments);
  self->is_filling = TRUE;
  return moment;
}

static GType
get_item_type (GListModel *model)
{
  return LANES_TYPE_MOMENT;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

/* The history loses events at the list's end, and gains them at its start. */
static void
show_span (LanesEventList *self, LanesSpan span)
{
  guint before = lanes_span_count (self->shown);
  guint kept = span.last >= self->shown.last && span.first >= self->shown.first
                   ? lanes_span_count ((LanesSpan){ span.first, self->shown.last })
                   : 0;

  self->shown.first = self->shown.last + 1 - kept;
  g_list_model_items_changed (G_LIST_MODEL (self), kept, before - kept, 0);
  self->shown = span;
  g_list_model_items_changed (G_LIST_MODEL (self), 0, 0, lanes_span_count (span) - kept);
}

LANES_SUSPENDS static void
read_recording (LanesEventList *self)
{
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), NULL);
  LanesRecording *recording =
      client != NULL ? lanes_recording_find (client, self->lane, NULL, NULL) : NULL;

  if (recording == NULL)
    return;
  g_clear_pointer (&self->recording, lanes_recording_free);
  self->recording = recording;

  /* The name may pass to another lane. */
  g_free (self->lane);
  self->lane = g_strdup (recording->lane_id);
  show_span (self, recording->positions);
  g_signal_emit (self, refreshed_signal, 0);
}

LanesEventList *
lanes_event_list_new (const char *lane)
{
  LanesEventList *self = g_object_new (LANES_TYPE_EVENT_LIST, NULL);

  self->lane = g_strdup (lane);
  return self;
}

void
lanes_event_list_refresh (LanesEventList *self)
{
  lanes_refresher_poke (&self->refresher);
}

const LanesRecording *
lanes_event_list_get_recording (LanesEventList *self)
{
  return self->recording;
}

gint64
lanes_event_list_get_position (LanesEventList *self, guint index)
{
  return self->shown.last - index;
}

guint
lanes_event_list_get_index (LanesEventList *self, gint64 position)
{
  return position >= self->shown.first && position <= self->shown.last
             ? (guint) (self->shown.last - position)
             : G_MAXUINT;
}

static void
let_go (gpointer position, gpointer moment, gpointer self)
{
  g_object_weak_unref (moment, forget_moment, self);
}

static void
lanes_event_list_finalize (GObject *object)
{
  LanesEventList *self = LANES_EVENT_LIST (object);

  g_hash_table_foreach (self->moments, let_go, self);
  g_hash_table_unref (self->moments);
  g_clear_pointer (&self->recording, lanes_recording_free);
  g_free (self->lane);

  G_OBJECT_CLASS (lanes_event_list_parent_class)->finalize (object);
}

static void
lanes_event_list_class_init (LanesEventListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_event_list_finalize;
  refreshed_signal = g_signal_new ("refreshed", LANES_TYPE_EVENT_LIST, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 0);
}

static void
lanes_event_list_init (LanesEventList *self)
{
  self->shown = (LanesSpan){ 1, 0 };
  self->moments = g_hash_table_new (g_int64_hash, g_int64_equal);
  self->refresher = LANES_REFRESHER_INIT (self, read_recording);
}
