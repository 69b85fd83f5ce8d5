#include "config.h"

#include "lanes-overview.h"

#include "lanes-budget-button.h"
#include "lanes-grid.h"
#include "lanes-need-row.h"
#include "lanes-roster.h"
#include "lanes-run-bar.h"
#include "lanes-selection-bar.h"
#include "lanes-settings.h"
#include "lanes-template.h"
#include "lanes-welcome.h"

#define STANDING(name) (1u << LANES_STANDING_##name)

struct _LanesOverview
{
  GtkBox parent_instance;

  GtkSearchBar *search_bar;
  GtkEditable *search_entry;
  GtkDropDown *state_filter;
  AdwFlap *flap;
  GtkStack *pages;
  LanesGrid *grid;
  GtkListBox *queue;
  GtkListBox *runs;
  LanesSelectionBar *selection_bar;

  gboolean narrow;
  gboolean grouped;
  GtkFilter *filter;
  GtkSorter *sorter;
  GListModel *shown;
};

G_DEFINE_FINAL_TYPE (LanesOverview, lanes_overview, GTK_TYPE_BOX)

/* In the order of the choices in the template. */
static const guint state_filters[] = {
  G_MAXUINT,
  STANDING (NEEDS_APPROVAL) | STANDING (NEEDS_HELP) | STANDING (STUCK),
  STANDING (STARTING) | STANDING (WORKING) | STANDING (DISCONNECTED) | STANDING (TAKEN_OVER),
  STANDING (PAUSED),
  STANDING (PARKED),
  STANDING (QUEUED),
  STANDING (FINISHED),
  STANDING (FAILED),
};

static gboolean
is_shown (gpointer item, gpointer data)
{
  LanesOverview *self = data;

  if (lanes_lane_item_is_ending (item))
    return FALSE;
  if (!gtk_search_bar_get_search_mode (self->search_bar))
    return TRUE;
  return (state_filters[gtk_drop_down_get_selected (self->state_filter)] &
          1u << lanes_lane_item_get_standing (item)) &&
         lanes_lane_item_matches (item, gtk_editable_get_text (self->search_entry));
}

/* The sort is stable, so lanes stay in the order of their creation. */
static int
compare_runs (gconstpointer a, gconstpointer b, gpointer data)
{
  LanesOverview *self = data;
  LanesRoster *roster = lanes_roster_get_default ();

  if (!self->grouped)
    return 0;
  return (int) lanes_roster_rank_run (roster, lanes_lane_item_get_run_id ((LanesLaneItem *) a)) -
         (int) lanes_roster_rank_run (roster, lanes_lane_item_get_run_id ((LanesLaneItem *) b));
}

static void
sort_again (LanesOverview *self)
{
  gtk_sorter_changed (self->sorter, GTK_SORTER_CHANGE_DIFFERENT);
}

static const char *
choose_page (LanesOverview *self)
{
  LanesRoster *roster = lanes_roster_get_default ();
  gboolean stopped;

  g_object_get (roster, "stopped", &stopped, NULL);
  if (lanes_roster_get_client (roster) == NULL)
    return stopped ? "stopped" : "connecting";
  if (g_list_model_get_n_items (self->shown) > 0)
    return "grid";
  return gtk_search_bar_get_search_mode (self->search_bar) ? "no-match" : "welcome";
}

static void
update_page (LanesOverview *self)
{
  gtk_stack_set_visible_child_name (self->pages, choose_page (self));
}

static void
on_filter_changed (LanesOverview *self)
{
  if (self->filter == NULL)
    return;
  gtk_filter_changed (self->filter, GTK_FILTER_CHANGE_DIFFERENT);
  update_page (self);
}

/* The search bar forgets its words when it closes, and so must its filter. */
static void
on_search_toggled (LanesOverview *self)
{
  if (self->filter != NULL && !gtk_search_bar_get_search_mode (self->search_bar))
    gtk_drop_down_set_selected (self->state_filter, 0);
  on_filter_changed (self);
}

/* In a narrow window the queue would cover the tiles, so there it opens only when asked. */
static void
update_queue (LanesOverview *self)
{
  GListModel *needs = lanes_roster_get_needs (lanes_roster_get_default ());

  adw_flap_set_reveal_flap (self->flap, !self->narrow && g_list_model_get_n_items (needs) > 0);
}

static GtkWidget *
create_queue_row (gpointer need, gpointer unused)
{
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", lanes_need_row_new (need), "activatable",
                       FALSE, "focusable", FALSE, NULL);
}

static GtkWidget *
create_run_row (gpointer run, gpointer unused)
{
  return g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", lanes_run_bar_new (run), "activatable",
                       FALSE, "focusable", FALSE, NULL);
}

static void
on_start_clicked (LanesOverview *self)
{
  lanes_roster_start_daemon (lanes_roster_get_default ());
}

void
lanes_overview_search (LanesOverview *self)
{
  gtk_search_bar_set_search_mode (self->search_bar, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->search_entry));
}

void
lanes_overview_zoom (LanesOverview *self, gboolean larger)
{
  g_settings_set_int (lanes_settings_get_default (), "tile-width",
                      lanes_grid_find_zoom (self->grid, larger));
}

void
lanes_overview_focus_lane (LanesOverview *self, LanesLaneItem *item)
{
  lanes_grid_focus_lane (self->grid, item);
}

static void
start_selecting (GtkWidget *widget, const char *action, GVariant *unused)
{
  lanes_roster_set_selecting (lanes_roster_get_default (), TRUE);
}

static void
stop_selecting (GtkWidget *widget, const char *action, GVariant *unused)
{
  lanes_roster_set_selecting (lanes_roster_get_default (), FALSE);
}

static void
select_all (GtkWidget *widget, const char *action, GVariant *unused)
{
  lanes_selection_bar_select_all (LANES_OVERVIEW (widget)->selection_bar);
}

static void
update_actions (LanesOverview *self)
{
  gboolean selecting = lanes_roster_is_selecting (lanes_roster_get_default ());
  gboolean any = g_list_model_get_n_items (self->shown) > 0;

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "overview.select", any && !selecting);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "overview.select-all", any);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "overview.stop-selecting", selecting);
}

static void
on_settings_changed (LanesOverview *self)
{
  GSettings *settings = lanes_settings_get_default ();

  self->grouped = g_settings_get_boolean (settings, "group-by-run");
  sort_again (self);
  lanes_grid_set_grouped (self->grid, self->grouped);
  lanes_grid_set_tile_width (self->grid, g_settings_get_int (settings, "tile-width"));
}

static void
follow_roster (LanesOverview *self, LanesRoster *roster)
{
  GtkFilterListModel *filtered;

  self->filter = GTK_FILTER (gtk_custom_filter_new (is_shown, self, NULL));
  self->sorter = GTK_SORTER (gtk_custom_sorter_new (compare_runs, self, NULL));
  filtered = gtk_filter_list_model_new (g_object_ref (lanes_roster_get_lanes (roster)),
                                        g_object_ref (self->filter));
  self->shown =
      G_LIST_MODEL (gtk_sort_list_model_new (G_LIST_MODEL (filtered), g_object_ref (self->sorter)));
  lanes_selection_bar_bind_model (self->selection_bar, self->shown);
  lanes_grid_bind_model (self->grid, self->shown);
  gtk_list_box_bind_model (self->runs, lanes_roster_get_runs (roster), create_run_row, NULL, NULL);
  gtk_list_box_bind_model (self->queue, lanes_roster_get_needs (roster), create_queue_row, NULL,
                           NULL);

  g_signal_connect_object (self->shown, "items-changed", G_CALLBACK (update_page), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (roster, "notify::connected", G_CALLBACK (update_page), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (roster, "notify::stopped", G_CALLBACK (update_page), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (roster, "notify::anyone-waits", G_CALLBACK (update_queue), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (roster, "lane-changed", G_CALLBACK (on_filter_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (roster, "regrouped", G_CALLBACK (sort_again), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (roster, "notify::selecting", G_CALLBACK (update_actions), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->shown, "items-changed", G_CALLBACK (update_actions), self,
                           G_CONNECT_SWAPPED);
  update_actions (self);
  update_page (self);
  update_queue (self);
}

static void
lanes_overview_dispose (GObject *object)
{
  LanesOverview *self = LANES_OVERVIEW (object);

  g_clear_object (&self->shown);
  g_clear_object (&self->filter);
  g_clear_object (&self->sorter);

  G_OBJECT_CLASS (lanes_overview_parent_class)->dispose (object);
}

static void
lanes_overview_class_init (LanesOverviewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "narrow", G_TYPE_BOOLEAN, G_STRUCT_OFFSET (LanesOverview, narrow) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_overview_dispose;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));
  gtk_widget_class_install_action (widget_class, "overview.select", NULL, start_selecting);
  gtk_widget_class_install_action (widget_class, "overview.select-all", NULL, select_all);
  gtk_widget_class_install_action (widget_class, "overview.stop-selecting", NULL, stop_selecting);

  g_type_ensure (LANES_TYPE_BUDGET_BUTTON);
  g_type_ensure (LANES_TYPE_GRID);
  g_type_ensure (LANES_TYPE_SELECTION_BAR);
  g_type_ensure (LANES_TYPE_WELCOME);
  lanes_template_install (widget_class, "overview");
  gtk_widget_class_bind_template_child (widget_class, LanesOverview, search_bar);
  gtk_widget_class_bind_template_child (widget_class, LanesOverview, search_entry);
  gtk_widget_class_bind_template_child (widget_class, LanesOverview, state_filter);
  gtk_widget_class_bind_template_child (widget_class, LanesOverview, flap);
  gtk_widget_class_bind_template_child (widget_class, LanesOverview, pages);
  gtk_widget_class_bind_template_child (widget_class, LanesOverview, grid);
  gtk_widget_class_bind_template_child (widget_class, LanesOverview, queue);
  gtk_widget_class_bind_template_child (widget_class, LanesOverview, runs);
  gtk_widget_class_bind_template_child (widget_class, LanesOverview, selection_bar);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_start_clicked);
}

static void
lanes_overview_init (LanesOverview *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_bar_connect_entry (self->search_bar, self->search_entry);
  follow_roster (self, lanes_roster_get_default ());

  /* A list takes Ctrl+A for itself while one of its buttons has the focus. */
  g_signal_connect_swapped (self->runs, "select-all", G_CALLBACK (lanes_selection_bar_select_all),
                            self->selection_bar);
  g_signal_connect_swapped (self->queue, "select-all", G_CALLBACK (lanes_selection_bar_select_all),
                            self->selection_bar);
  g_signal_connect (self, "notify::narrow", G_CALLBACK (update_queue), NULL);
  g_signal_connect_object (lanes_settings_get_default (), "changed",
                           G_CALLBACK (on_settings_changed), self, G_CONNECT_SWAPPED);
  on_settings_changed (self);
}
