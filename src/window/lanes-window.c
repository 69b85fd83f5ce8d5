#include "config.h"

#include "lanes-window.h"

#include <glib/gi18n.h>

#include "lanes-approval-dialog.h"
#include "lanes-connect-dialog.h"
#include "lanes-dialog.h"
#include "lanes-ending.h"
#include "lanes-history-dialog.h"
#include "lanes-image-bar.h"
#include "lanes-lane-actions.h"
#include "lanes-lane-page.h"
#include "lanes-new-dialog.h"
#include "lanes-overview.h"
#include "lanes-preferences.h"
#include "lanes-report.h"
#include "lanes-roster.h"
#include "lanes-settings.h"
#include "lanes-shortcuts-dialog.h"
#include "lanes-template.h"
#include "lanes-verify-dialog.h"
#include "lanes-width-bin.h"

#define TOAST_SECONDS 5
#define CHARS_READ_A_SECOND 15

struct _LanesWindow
{
  AdwApplicationWindow parent_instance;

  AdwToastOverlay *toasts;
  GtkBox *jobs;
  GtkStack *pages;
  LanesOverview *overview;
  LanesLanePage *lane_page;

  GtkWindow *dialog;   /* weak */
  GtkWindow *question; /* weak */
  AdwToast *undo;      /* weak */
  AdwToast *notice;    /* weak */
  LanesNeed *attended; /* weak */
  char *lost_lane;
  gboolean may_close;
};

G_DEFINE_FINAL_TYPE (LanesWindow, lanes_window, ADW_TYPE_APPLICATION_WINDOW)

static GListModel *
get_lanes (void)
{
  return lanes_roster_get_lanes (lanes_roster_get_default ());
}

static void
close_dialog (GtkWindow *dialog)
{
  if (dialog != NULL && gtk_widget_get_visible (GTK_WIDGET (dialog)))
    gtk_window_close (dialog);
}

void
lanes_window_present_dialog (LanesWindow *self, GtkWindow *dialog)
{
  close_dialog (self->question);
  close_dialog (self->dialog);
  g_set_weak_pointer (&self->dialog, dialog);
  lanes_dialog_present (dialog, GTK_WIDGET (self));
}

void
lanes_window_report (LanesWindow *self, const char *message)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", message, "wrap", TRUE, "wrap-mode",
                                   PANGO_WRAP_WORD_CHAR, "max-width-chars", 70, "xalign", 0.0,
                                   "margin-top", 6, "margin-bottom", 6, NULL);

  /* Forty lanes that fail alike must not leave forty toasts to sit through. */
  if (self->notice != NULL)
    adw_toast_dismiss (self->notice);
  g_set_weak_pointer (&self->notice,
                      g_object_new (ADW_TYPE_TOAST, "custom-title", label, "timeout",
                                    TOAST_SECONDS + (guint) strlen (message) / CHARS_READ_A_SECOND,
                                    "priority", ADW_TOAST_PRIORITY_HIGH, NULL));
  adw_toast_overlay_add_toast (self->toasts, self->notice);
}

void
lanes_window_add_bar (LanesWindow *self, GtkWidget *bar)
{
  gtk_box_append (self->jobs, bar);
}

/* A screen reader finds a page that is merely not the current one, so the other is hidden too. */
static void
show_page (LanesWindow *self, gpointer page, gpointer other)
{
  gtk_widget_set_visible (page, TRUE);
  gtk_stack_set_visible_child (self->pages, page);
  gtk_widget_set_visible (other, FALSE);
}

static void
go_back (LanesWindow *self)
{
  g_autoptr (LanesLaneItem) item = NULL;

  if (!g_set_object (&item, lanes_lane_page_get_item (self->lane_page)))
    return;
  gtk_window_unfullscreen (GTK_WINDOW (self));
  show_page (self, self->overview, self->lane_page);
  lanes_lane_page_set_item (self->lane_page, NULL);
  lanes_overview_focus_lane (self->overview, item);
}

void
lanes_window_open_lane (LanesWindow *self, LanesLaneItem *item)
{
  g_clear_pointer (&self->lost_lane, g_free);
  lanes_lane_page_set_item (self->lane_page, item);
  show_page (self, self->lane_page, self->overview);
}

static void
leave_vanished_lane (LanesWindow *self)
{
  LanesLaneItem *item = lanes_lane_page_get_item (self->lane_page);

  if (item == NULL || (!lanes_lane_item_is_ending (item) &&
                       lanes_roster_find_lane (lanes_roster_get_default (),
                                               lanes_lane_item_get_name (item)) == item))
    return;
  if (g_dbus_connection_is_closed (
          g_dbus_proxy_get_connection (G_DBUS_PROXY (lanes_lane_item_get_lane (item)))))
    self->lost_lane = g_strdup (lanes_lane_item_get_name (item));
  go_back (self);
}

/* The page that was open when the daemon died comes back, if the next daemon has its lane. */
static void
return_to_lost_lane (LanesWindow *self)
{
  LanesRoster *roster = lanes_roster_get_default ();
  g_autofree char *name =
      lanes_roster_get_client (roster) != NULL ? g_steal_pointer (&self->lost_lane) : NULL;
  LanesLaneItem *item = name != NULL ? lanes_roster_find_lane (roster, name) : NULL;

  if (item != NULL)
    lanes_window_open_lane (self, item);
}

void
lanes_window_attend (LanesWindow *self, LanesNeed *need)
{
  LanesLaneItem *item =
      lanes_roster_find_lane (lanes_roster_get_default (), lanes_need_get_lane_name (need));

  g_set_weak_pointer (&self->attended, need);

  /* Any other dialog stays, since it may hold unsaved text or work in progress. */
  if (lanes_need_get_approval (need) != NULL)
    {
      close_dialog (self->question);
      g_set_weak_pointer (&self->question, lanes_approval_dialog_new (need));
      lanes_dialog_lend_shortcut (self->question, "win.next-waiting");
      lanes_dialog_present (self->question,
                            GTK_WIDGET (lanes_dialog_find_front (GTK_WINDOW (self))));
    }
  else if (item != NULL)
    {
      close_dialog (self->question);
      lanes_window_open_lane (self, item);
      lanes_roster_dismiss (lanes_roster_get_default (), need);
    }
}

static void
make_ending_final (LanesWindow *self)
{
  if (self->undo != NULL)
    adw_toast_dismiss (self->undo);
  g_clear_weak_pointer (&self->undo);
}

void
lanes_window_end_lanes (LanesWindow *self, GPtrArray *items)
{
  make_ending_final (self);
  g_set_weak_pointer (&self->undo, lanes_ending_begin (items));
  adw_toast_overlay_add_toast (self->toasts, self->undo);
}

static void
clear_finished (LanesWindow *self)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new ();

  for (guint i = 0; i < g_list_model_get_n_items (get_lanes ()); i++)
    {
      g_autoptr (LanesLaneItem) item = g_list_model_get_item (get_lanes (), i);

      if (lanes_lane_item_is_over (item) && !lanes_lane_item_is_ending (item))
        g_ptr_array_add (items, item);
    }
  if (items->len > 0)
    lanes_window_end_lanes (self, items);
}

static void
pause_all (LanesWindow *self)
{
  for (guint i = 0; i < g_list_model_get_n_items (get_lanes ()); i++)
    {
      g_autoptr (LanesLaneItem) item = g_list_model_get_item (get_lanes (), i);

      if (lanes_lane_item_can_pause (item))
        lanes_lane_actions_pause (item);
    }
}

static void
resume_all (LanesWindow *self)
{
  for (guint i = 0; i < g_list_model_get_n_items (get_lanes ()); i++)
    {
      g_autoptr (LanesLaneItem) item = g_list_model_get_item (get_lanes (), i);

      if (lanes_lane_item_can_resume (item) && !lanes_lane_item_is_ending (item))
        lanes_bus_lane_call_unpause (lanes_lane_item_get_lane (item), NULL, lanes_report_call,
                                     NULL);
    }
}

/* The oldest, or the one after that which the person was last shown and left waiting. */
static void
next_waiting (LanesWindow *self)
{
  GListModel *needs = lanes_roster_get_needs (lanes_roster_get_default ());
  g_autoptr (LanesNeed) need = NULL;
  guint position = 0;

  if (self->attended != NULL && g_list_store_find (G_LIST_STORE (needs), self->attended, &position))
    position++;
  need = g_list_model_get_item (needs, position % g_list_model_get_n_items (needs));
  lanes_window_attend (self, need);
}

static void
take_over (LanesWindow *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self->lane_page), "lane.take-over", NULL);
}

static void
new_lane (LanesWindow *self)
{
  lanes_window_present_dialog (self, g_object_new (LANES_TYPE_NEW_DIALOG, NULL));
}

static void
connect_agent (LanesWindow *self)
{
  lanes_window_present_dialog (self, g_object_new (LANES_TYPE_CONNECT_DIALOG, NULL));
}

static void
show_history (LanesWindow *self)
{
  lanes_window_present_dialog (self, g_object_new (LANES_TYPE_HISTORY_DIALOG, NULL));
}

static void
show_preferences (LanesWindow *self)
{
  lanes_window_present_dialog (self, lanes_preferences_new ());
}

static void
show_shortcuts (LanesWindow *self)
{
  lanes_window_present_dialog (self, lanes_shortcuts_dialog_new ());
}

static void
check_computer (LanesWindow *self)
{
  lanes_window_present_dialog (self, lanes_verify_dialog_new_for_computer ());
}

static void
search (LanesWindow *self)
{
  go_back (self);
  lanes_overview_search (self->overview);
}

static void
toggle_fullscreen (LanesWindow *self)
{
  g_object_set (self, "fullscreened", !gtk_window_is_fullscreen (GTK_WINDOW (self)), NULL);
}

static void
zoom_in (LanesWindow *self)
{
  lanes_overview_zoom (self->overview, TRUE);
}

static void
zoom_out (LanesWindow *self)
{
  lanes_overview_zoom (self->overview, FALSE);
}

static void
zoom_reset (LanesWindow *self)
{
  g_settings_reset (lanes_settings_get_default (), "tile-width");
}

static const struct
{
  const char *name;
  void (*activate) (LanesWindow *self);
  const char *enabled_by; /* a property of the roster */
} entries[] = {
  { "back", go_back },
  { "check-computer", check_computer, "connected" },
  { "clear-finished", clear_finished, "any-finished" },
  { "connect-agent", connect_agent },
  { "fullscreen", toggle_fullscreen },
  { "history", show_history, "connected" },
  { "new-lane", new_lane, "connected" },
  { "next-waiting", next_waiting, "anyone-waits" },
  { "pause-all", pause_all, "can-pause" },
  { "preferences", show_preferences },
  { "resume-all", resume_all, "can-resume" },
  { "search", search, "has-lanes" },
  { "shortcuts", show_shortcuts },
  { "take-over", take_over },
  { "zoom-in", zoom_in, "has-lanes" },
  { "zoom-out", zoom_out, "has-lanes" },
  { "zoom-reset", zoom_reset },
};

static void
add_actions (LanesWindow *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (entries); i++)
    {
      g_autoptr (GSimpleAction) action = g_simple_action_new (entries[i].name, NULL);

      g_signal_connect_swapped (action, "activate", G_CALLBACK (entries[i].activate), self);
      if (entries[i].enabled_by != NULL)
        g_object_bind_property (lanes_roster_get_default (), entries[i].enabled_by, action,
                                "enabled", G_BINDING_SYNC_CREATE);
      g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
    }
}

static void
restore_size (LanesWindow *self)
{
  int width, height;

  g_settings_get (lanes_settings_get_default (), "window-size", "(ii)", &width, &height);
  gtk_window_set_default_size (GTK_WINDOW (self), width, height);
  g_object_set (self, "maximized",
                g_settings_get_boolean (lanes_settings_get_default (), "window-maximized"), NULL);
}

static void
on_farewell_answered (LanesWindow *self, const char *response)
{
  LanesClient *client = lanes_roster_get_client (lanes_roster_get_default ());

  if (g_str_equal (response, "cancel"))
    return;
  if (g_str_equal (response, "end") && client != NULL)
    lanes_bus_fleet_call_shutdown (lanes_client_get_fleet (client), NULL, NULL, NULL);
  self->may_close = TRUE;
  gtk_window_close (GTK_WINDOW (self));
}

static void
say_that_lanes_go_on (LanesWindow *self, guint n_lanes)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (self), _ ("Lanes Keep Running"), NULL));

  adw_message_dialog_format_body (
      dialog,
      ngettext ("%u lane goes on after the window closes. Anything that needs your approval waits "
                "until you are back, or its time runs out.",
                "%u lanes go on after the window closes. Anything that needs your approval waits "
                "until you are back, or its time runs out.",
                n_lanes),
      n_lanes);
  adw_message_dialog_add_responses (dialog, "cancel", _ ("_Cancel"), "end",
                                    _ ("_End Running Lanes"), "keep", _ ("_Keep Running"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "end", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_default_response (dialog, "keep");
  adw_message_dialog_set_close_response (dialog, "cancel");
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_farewell_answered), self,
                           G_CONNECT_SWAPPED);
  lanes_window_present_dialog (self, GTK_WINDOW (dialog));
}

static gboolean
lanes_window_close_request (GtkWindow *window)
{
  LanesWindow *self = LANES_WINDOW (window);
  guint n_lanes = lanes_roster_count_busy_lanes (lanes_roster_get_default ());
  int width, height;

  if (n_lanes > 0 && !self->may_close)
    {
      say_that_lanes_go_on (self, n_lanes);
      return GDK_EVENT_STOP;
    }

  gtk_window_get_default_size (window, &width, &height);
  g_settings_set (lanes_settings_get_default (), "window-size", "(ii)", width, height);
  g_settings_set_boolean (lanes_settings_get_default (), "window-maximized",
                          gtk_window_is_maximized (window));
  make_ending_final (self);

  return GTK_WINDOW_CLASS (lanes_window_parent_class)->close_request (window);
}

static void
lanes_window_dispose (GObject *object)
{
  LanesWindow *self = LANES_WINDOW (object);

  /* GTK's group of these can outlive the window and still point at it, while the roster goes on
   * enabling and disabling them. */
  for (gsize i = 0; i < G_N_ELEMENTS (entries); i++)
    g_action_map_remove_action (G_ACTION_MAP (self), entries[i].name);
  g_clear_weak_pointer (&self->dialog);
  g_clear_weak_pointer (&self->question);
  g_clear_weak_pointer (&self->notice);
  g_clear_weak_pointer (&self->attended);
  g_clear_pointer (&self->lost_lane, g_free);
  g_clear_weak_pointer (&self->undo);

  G_OBJECT_CLASS (lanes_window_parent_class)->dispose (object);
}

static void
lanes_window_class_init (LanesWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_window_dispose;
  GTK_WINDOW_CLASS (klass)->close_request = lanes_window_close_request;

  g_type_ensure (LANES_TYPE_IMAGE_BAR);
  g_type_ensure (LANES_TYPE_LANE_PAGE);
  g_type_ensure (LANES_TYPE_OVERVIEW);
  g_type_ensure (LANES_TYPE_WIDTH_BIN);
  lanes_template_install (widget_class, "window");
  gtk_widget_class_bind_template_child (widget_class, LanesWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, LanesWindow, jobs);
  gtk_widget_class_bind_template_child (widget_class, LanesWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, LanesWindow, overview);
  gtk_widget_class_bind_template_child (widget_class, LanesWindow, lane_page);
}

static void
lanes_window_init (LanesWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  add_actions (self);
  restore_size (self);
  g_signal_connect_object (lanes_roster_get_default (), "notify::connected",
                           G_CALLBACK (return_to_lost_lane), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (get_lanes (), "items-changed", G_CALLBACK (leave_vanished_lane), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (lanes_roster_get_default (), "lane-changed",
                           G_CALLBACK (leave_vanished_lane), self, G_CONNECT_SWAPPED);
}
