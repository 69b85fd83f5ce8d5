#include "config.h"

#include "lanes-selection-bar.h"

#include <glib/gi18n.h>

#include "lanes-lane-actions.h"
#include "lanes-roster.h"
#include "lanes-template.h"
#include "lanes-window.h"

struct _LanesSelectionBar
{
  AdwBin parent_instance;

  GtkLabel *count;

  GListModel *shown;
};

G_DEFINE_FINAL_TYPE (LanesSelectionBar, lanes_selection_bar, ADW_TYPE_BIN)

typedef struct
{
  const char *action;
  gboolean (*applies) (LanesLaneItem *item);
  void (*activate) (LanesLaneItem *item);
} Command;

static gboolean
is_at_rest (LanesLaneItem *item)
{
  return lanes_lane_item_can_resume (item) || lanes_lane_item_is_parked (item);
}

/* Resuming also wakes. */
static const Command commands[] = {
  { "selection.pause", lanes_lane_item_can_pause, lanes_lane_actions_pause },
  { "selection.resume", is_at_rest, lanes_lane_actions_resume },
  { "selection.park", lanes_lane_item_can_park, lanes_lane_actions_park },
};

/* With NULL for @applies, all of them. */
static GPtrArray *
list_selected (LanesSelectionBar *self, gboolean (*applies) (LanesLaneItem *item))
{
  GPtrArray *items = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < g_list_model_get_n_items (self->shown); i++)
    {
      g_autoptr (LanesLaneItem) item = g_list_model_get_item (self->shown, i);

      if (lanes_lane_item_is_selected (item) && (applies == NULL || applies (item)))
        g_ptr_array_add (items, g_steal_pointer (&item));
    }
  return items;
}

static void
update (LanesSelectionBar *self)
{
  g_autoptr (GPtrArray) selected = list_selected (self, NULL);
  g_autofree char *count =
      g_strdup_printf (ngettext ("%u selected", "%u selected", selected->len), selected->len);

  gtk_label_set_text (self->count, count);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "selection.end", selected->len > 0);
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autoptr (GPtrArray) items = list_selected (self, commands[i].applies);

      gtk_widget_action_set_enabled (GTK_WIDGET (self), commands[i].action, items->len > 0);
    }
}

static void
run_command (GtkWidget *widget, const char *action, GVariant *unused)
{
  const Command *command = commands;
  g_autoptr (GPtrArray) items = NULL;

  while (!g_str_equal (command->action, action))
    command++;
  items = list_selected (LANES_SELECTION_BAR (widget), command->applies);
  for (guint i = 0; i < items->len; i++)
    command->activate (items->pdata[i]);
}

static void
end_lanes (GtkWidget *widget, const char *action, GVariant *unused)
{
  g_autoptr (GPtrArray) items = list_selected (LANES_SELECTION_BAR (widget), NULL);

  lanes_roster_set_selecting (lanes_roster_get_default (), FALSE);
  lanes_window_end_lanes (LANES_WINDOW (gtk_widget_get_root (widget)), items);
}

void
lanes_selection_bar_select_all (LanesSelectionBar *self)
{
  lanes_roster_set_selecting (lanes_roster_get_default (), TRUE);
  for (guint i = 0; i < g_list_model_get_n_items (self->shown); i++)
    {
      g_autoptr (LanesLaneItem) item = g_list_model_get_item (self->shown, i);

      lanes_lane_item_set_selected (item, TRUE);
    }
}

void
lanes_selection_bar_bind_model (LanesSelectionBar *self, GListModel *shown)
{
  self->shown = g_object_ref (shown);
  g_signal_connect_object (shown, "items-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (lanes_roster_get_default (), "lane-changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  update (self);
}

static void
lanes_selection_bar_dispose (GObject *object)
{
  g_clear_object (&LANES_SELECTION_BAR (object)->shown);

  G_OBJECT_CLASS (lanes_selection_bar_parent_class)->dispose (object);
}

static void
lanes_selection_bar_class_init (LanesSelectionBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = lanes_selection_bar_dispose;
  gtk_widget_class_install_action (widget_class, "selection.end", NULL, end_lanes);
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    gtk_widget_class_install_action (widget_class, commands[i].action, NULL, run_command);

  lanes_template_install (widget_class, "selection-bar");
  gtk_widget_class_bind_template_child (widget_class, LanesSelectionBar, count);
}

static void
lanes_selection_bar_init (LanesSelectionBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
