#include "config.h"

#include "lanes-replay.h"

#include <glib/gi18n.h>

#include "lanes-chooser.h"
#include "lanes-event-view.h"
#include "lanes-export.h"
#include "lanes-frame-view.h"
#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-template.h"
#include "lanes-text.h"
#include "lanes-width-bin.h"
#include "lanes-work-bar.h"
#include "lanes-wrap.h"

#define PLAY_INTERVAL_MS 800
#define MAX_SUMMARY 500

/* An event, by its step or by its position. */
typedef struct
{
  gboolean is_step;
  gint64 number;
} Place;

struct _LanesReplay
{
  AdwWindow parent_instance;

  AdwWindowTitle *heading;
  LanesWorkBar *work;
  LanesFrameView *frame;
  GtkLabel *absence;
  GtkLabel *caption;
  GtkLabel *counter;
  GtkWidget *scrubber;
  GtkAdjustment *step;
  GtkToggleButton *play;
  GtkToggleButton *result;
  LanesEventView *view;

  LanesEventList *events;
  Place wanted;
  gboolean follows;
  gboolean is_stale;
  gboolean is_loading;
  gboolean is_adjusting; /* the controls are being set, and not by the person */
  guint play_source;
  LanesExportFormat format;
};

G_DEFINE_FINAL_TYPE (LanesReplay, lanes_replay, ADW_TYPE_WINDOW)

static const LanesRecording *
get_recording (LanesReplay *self)
{
  return lanes_event_list_get_recording (self->events);
}

LANES_SUSPENDS static JsonObject *
read_event (LanesReplay *self, LanesClient *client, GError **error)
{
  LanesBusHistory *history = lanes_recording_get_history (client);
  g_auto (GStrv) events = NULL;

  lanes_bus_history_call_read_outline (history, get_recording (self)->lane_id, self->wanted.is_step,
                                       self->wanted.number, 1, NULL, LANES_AWAIT);
  if (!lanes_bus_history_call_read_outline_finish (history, &events, lanes_await (), error) ||
      events[0] == NULL)
    return NULL;
  return lanes_json_parse_object (events[0], -1, error);
}

static void
show_words (LanesReplay *self, JsonObject *event)
{
  gint64 step = lanes_json_get_int (event, "step", 0);
  g_autofree char *summary =
      lanes_text_line (lanes_json_get_string (event, "summary", ""), MAX_SUMMARY);
  g_autofree char *time =
      lanes_recording_format_time (lanes_json_get_string (event, "time", ""), "%T");
  g_autofree char *count = g_strdup_printf (_ ("Step %u of %u · %s"), (guint) step,
                                            (guint) get_recording (self)->steps.last, time);

  lanes_wrap_set_text (self->caption, summary);
  gtk_label_set_text (self->counter, count);
  gtk_widget_set_sensitive (GTK_WIDGET (self->result),
                            lanes_json_get_int (event, "frame_after", 0) != 0);

  /* The person has moved on, and the controls are ahead of this event. */
  if (self->is_stale)
    return;
  self->is_adjusting = TRUE;
  gtk_adjustment_set_value (self->step, (double) step);
  self->is_adjusting = FALSE;
  lanes_event_view_select (self->view, lanes_json_get_int (event, "position", 0));
}

LANES_SUSPENDS static void
load_wanted (LanesReplay *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), &error);
  g_autoptr (JsonObject) event = client != NULL ? read_event (self, client, &error) : NULL;
  gint64 after = gtk_toggle_button_get_active (self->result)
                     ? lanes_json_get_int (event, "frame_after", 0)
                     : 0;
  gint64 frame = after != 0 ? after : lanes_json_get_int (event, "frame", 0);

  lanes_frame_view_show (self->frame, client, get_recording (self)->lane_id, frame,
                         after == 0 ? event : NULL, &error);
  lanes_report_in_label (self->absence, error);
  if (error == NULL && frame == 0)
    gtk_label_set_text (self->absence, _ ("No frame here. None is kept before the agent first "
                                          "acts, of a takeover, or of a lane without a screen."));
  show_words (self, event);
}

/* One at a time, so that a quick scrub loads only what it can show. */
LANES_SUSPENDS static void
keep_loading (LanesReplay *self)
{
  while (self->is_stale)
    {
      self->is_stale = FALSE;
      load_wanted (self);
    }
  self->is_loading = FALSE;
}

static void
reload (LanesReplay *self)
{
  if (get_recording (self) == NULL)
    return;
  self->is_stale = TRUE;
  if (!self->is_loading)
    lanes_fiber_spawn_for (self, keep_loading);
  self->is_loading = TRUE;
}

static void
go_to (LanesReplay *self, Place place)
{
  self->wanted = place;
  self->follows = place.is_step && (double) place.number >= gtk_adjustment_get_upper (self->step);
  gtk_toggle_button_set_active (self->result, FALSE);
  reload (self);
}

static void
on_scrubbed (LanesReplay *self)
{
  if (!self->is_adjusting)
    go_to (self, (Place){ TRUE, (gint64) (gtk_adjustment_get_value (self->step) + 0.5) });
}

static void
on_chosen (LanesReplay *self, gint64 position)
{
  gtk_toggle_button_set_active (self->play, FALSE);
  go_to (self, (Place){ FALSE, position });
}

static void
on_refreshed (LanesReplay *self)
{
  const LanesRecording *recording = get_recording (self);
  g_autofree char *started = lanes_recording_format_time (recording->started, "%x %R");
  gint64 last = MAX (recording->steps.first, recording->steps.last);

  adw_window_title_set_title (self->heading, recording->name);
  adw_window_title_set_subtitle (self->heading, started);
  self->is_adjusting = TRUE;
  gtk_adjustment_configure (self->step, gtk_adjustment_get_value (self->step),
                            (double) recording->steps.first, (double) last, 1,
                            MAX (10, lanes_span_count (recording->steps) / 20), 0);
  self->is_adjusting = FALSE;
  if (self->follows)
    self->wanted = (Place){ TRUE, last };
  reload (self);
}

static void
move (LanesReplay *self, int steps)
{
  gtk_adjustment_set_value (self->step, gtk_adjustment_get_value (self->step) + steps);
}

static void
on_move (GtkWidget *widget, const char *name, GVariant *steps)
{
  gtk_toggle_button_set_active (LANES_REPLAY (widget)->play, FALSE);
  move (LANES_REPLAY (widget), g_variant_get_int32 (steps));
}

static gboolean
is_at_end (LanesReplay *self)
{
  return gtk_adjustment_get_value (self->step) >= gtk_adjustment_get_upper (self->step);
}

static gboolean
play_next (gpointer data)
{
  LanesReplay *self = data;

  if (self->is_loading)
    return G_SOURCE_CONTINUE;
  if (gtk_widget_get_sensitive (GTK_WIDGET (self->result)) &&
      !gtk_toggle_button_get_active (self->result))
    gtk_toggle_button_set_active (self->result, TRUE);
  else if (is_at_end (self))
    gtk_toggle_button_set_active (self->play, FALSE);
  else
    move (self, 1);
  return G_SOURCE_CONTINUE;
}

static void
on_play_toggled (LanesReplay *self)
{
  gboolean plays = gtk_toggle_button_get_active (self->play);

  gtk_button_set_icon_name (GTK_BUTTON (self->play), plays ? "media-playback-pause-symbolic"
                                                           : "media-playback-start-symbolic");
  g_clear_handle_id (&self->play_source, g_source_remove);
  if (!plays)
    return;
  if (is_at_end (self))
    gtk_adjustment_set_value (self->step, gtk_adjustment_get_lower (self->step));
  self->play_source = g_timeout_add (PLAY_INTERVAL_MS, play_next, self);
}

static void
toggle_play (GtkWidget *widget, const char *name, GVariant *unused)
{
  GtkToggleButton *play = LANES_REPLAY (widget)->play;

  gtk_toggle_button_set_active (play, !gtk_toggle_button_get_active (play));
}

static void
show_progress (gpointer work, double fraction)
{
  lanes_work_bar_show_progress (work, NULL, fraction);
}

LANES_SUSPENDS static void
export_to (LanesReplay *self, const char *path)
{
  g_autofree char *lane_id = g_strdup (get_recording (self)->lane_id);
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *saved = g_strdup_printf (_ ("Saved as “%s”."), name);
  g_autoptr (GCancellable) cancellable = lanes_work_bar_begin (self->work, _ ("Exporting…"));
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesClient) client = lanes_roster_dup_client (lanes_roster_get_default (), &error);
  LanesExportOrder order = { lane_id, self->format, path, .progress = show_progress,
                             .progress_data = self->work };

  if (client != NULL)
    lanes_export (client, &order, cancellable, &error);
  lanes_work_bar_end (self->work, saved, error);
}

LANES_SUSPENDS static void
choose_and_export (LanesReplay *self)
{
  g_autofree char *name = g_strjoin (".", get_recording (self)->name,
                                     lanes_export_format_get_name (self->format), NULL);
  g_autoptr (GFile) file = lanes_choose_file (GTK_WIDGET (self), GTK_FILE_CHOOSER_ACTION_SAVE,
                                              _ ("Export the History"), name);

  if (file != NULL)
    export_to (self, g_file_peek_path (file) ?: "");
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "replay.export", TRUE);
}

static void
on_export (GtkWidget *widget, const char *name, GVariant *format)
{
  LanesReplay *self = LANES_REPLAY (widget);

  if (get_recording (self) == NULL ||
      !lanes_export_format_parse (g_variant_get_string (format, NULL), &self->format, NULL))
    return;
  gtk_widget_action_set_enabled (widget, name, FALSE);
  lanes_fiber_spawn_for (self, choose_and_export);
}

GtkWindow *
lanes_replay_new (const char *lane, gint64 position)
{
  LanesReplay *self = g_object_new (LANES_TYPE_REPLAY, NULL);

  self->wanted = (Place){ FALSE, position };
  self->follows = position == LANES_REPLAY_LATEST;
  self->events = lanes_event_list_new (lane);
  g_signal_connect_object (self->events, "refreshed", G_CALLBACK (on_refreshed), self,
                           G_CONNECT_SWAPPED);
  lanes_event_view_set_events (self->view, self->events);
  lanes_event_list_refresh (self->events);
  return GTK_WINDOW (self);
}

static void
lanes_replay_dispose (GObject *object)
{
  LanesReplay *self = LANES_REPLAY (object);

  g_clear_handle_id (&self->play_source, g_source_remove);
  if (self->events != NULL)
    g_signal_handlers_disconnect_by_data (self->events, self);
  g_clear_object (&self->events);

  G_OBJECT_CLASS (lanes_replay_parent_class)->dispose (object);
}

static void
lanes_replay_class_init (LanesReplayClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_replay_dispose;
  gtk_widget_class_install_action (widget_class, "replay.move", "i", on_move);
  gtk_widget_class_install_action (widget_class, "replay.play", NULL, toggle_play);
  gtk_widget_class_install_action (widget_class, "replay.export", "s", on_export);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);

  g_type_ensure (LANES_TYPE_EVENT_VIEW);
  g_type_ensure (LANES_TYPE_FRAME_VIEW);
  g_type_ensure (LANES_TYPE_WIDTH_BIN);
  g_type_ensure (LANES_TYPE_WORK_BAR);
  lanes_template_install (widget_class, "replay");
  gtk_widget_class_bind_template_child (widget_class, LanesReplay, heading);
  gtk_widget_class_bind_template_child (widget_class, LanesReplay, work);
  gtk_widget_class_bind_template_child (widget_class, LanesReplay, frame);
  gtk_widget_class_bind_template_child (widget_class, LanesReplay, absence);
  gtk_widget_class_bind_template_child (widget_class, LanesReplay, caption);
  gtk_widget_class_bind_template_child (widget_class, LanesReplay, counter);
  gtk_widget_class_bind_template_child (widget_class, LanesReplay, scrubber);
  gtk_widget_class_bind_template_child (widget_class, LanesReplay, step);
  gtk_widget_class_bind_template_child (widget_class, LanesReplay, play);
  gtk_widget_class_bind_template_child (widget_class, LanesReplay, result);
  gtk_widget_class_bind_template_child (widget_class, LanesReplay, view);
  gtk_widget_class_bind_template_callback (widget_class, on_scrubbed);
  gtk_widget_class_bind_template_callback (widget_class, on_chosen);
  gtk_widget_class_bind_template_callback (widget_class, on_play_toggled);
  gtk_widget_class_bind_template_callback (widget_class, reload);
}

static void
lanes_replay_init (LanesReplay *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_window_set_focus (GTK_WINDOW (self), self->scrubber);
}
