#include "config.h"

#include "lanes-tile.h"

#include <glib/gi18n.h>

#include "lanes-lane-actions.h"
#include "lanes-lane-screen.h"
#include "lanes-roster.h"
#include "lanes-template.h"

struct _LanesTile
{
  GtkBox parent_instance;

  LanesLaneScreen *screen;
  GtkWidget *footer;
  GtkWidget *open_button;
  GtkWidget *check_button;
  GtkWidget *review_button;
  GtkWidget *pause_button;
  GtkWidget *wake_button;
  GtkWidget *front_button;
  GtkWidget *take_over_button;
  GtkWidget *menu_button;

  LanesLaneItem *item;
};

G_DEFINE_FINAL_TYPE (LanesTile, lanes_tile, GTK_TYPE_BOX)

static void
name_button (gpointer button, char *name)
{
  gtk_accessible_update_property (button, GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_free (name);
}

static void
describe_status (LanesTile *self)
{
  g_autofree char *status = NULL;

  name_button (
      self->pause_button,
      g_strdup_printf (lanes_lane_item_can_resume (self->item) ? _ ("Resume %s") : _ ("Pause %s"),
                       lanes_lane_item_get_name (self->item)));
  g_object_get (self->item, "status", &status, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->open_button),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, status, -1);
}

static void
on_picture_clicked (LanesTile *self)
{
  if (lanes_roster_is_selecting (lanes_roster_get_default ()))
    lanes_lane_item_set_selected (self->item, !lanes_lane_item_is_selected (self->item));
  else
    gtk_widget_activate_action (GTK_WIDGET (self), "lane.open", NULL);
}

/* Comes before the click, which then selects. */
static void
on_pressed (LanesTile *self, int n_presses, double x, double y, GtkEventController *gesture)
{
  if (gtk_event_controller_get_current_event_state (gesture) & GDK_CONTROL_MASK)
    lanes_roster_set_selecting (lanes_roster_get_default (), TRUE);
}

static void
on_check_toggled (LanesTile *self, GtkCheckButton *button)
{
  lanes_lane_item_set_selected (self->item, gtk_check_button_get_active (button));
}

GtkWidget *
lanes_tile_new (LanesLaneItem *item)
{
  LanesTile *self = g_object_new (LANES_TYPE_TILE, "item", item, NULL);
  const char *name = lanes_lane_item_get_name (item);

  g_object_bind_property (item, "style", self, "name", G_BINDING_SYNC_CREATE);
  g_object_bind_property (item, "selected", self->check_button, "active", G_BINDING_SYNC_CREATE);
  lanes_lane_actions_install (GTK_WIDGET (self), item);
  name_button (self, g_strdup (name));
  name_button (self->open_button, g_strdup_printf (_ ("Open %s"), name));
  name_button (self->review_button, g_strdup_printf (_ ("Review %s"), name));
  name_button (self->check_button, g_strdup_printf (_ ("Select %s"), name));
  name_button (self->wake_button, g_strdup_printf (_ ("Wake %s"), name));
  name_button (self->front_button, g_strdup_printf (_ ("Move %s to the Front"), name));
  name_button (self->take_over_button, g_strdup_printf (_ ("Take Over %s"), name));
  name_button (self->menu_button, g_strdup_printf (_ ("More for %s"), name));
  g_signal_connect_object (item, "notify::status", G_CALLBACK (describe_status), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (item, "notify::can-resume", G_CALLBACK (describe_status), self,
                           G_CONNECT_SWAPPED);
  describe_status (self);
  return GTK_WIDGET (self);
}

int
lanes_tile_measure_footer (LanesTile *self)
{
  int height;

  gtk_widget_measure (self->footer, GTK_ORIENTATION_VERTICAL, -1, &height, NULL, NULL, NULL);
  return height;
}

void
lanes_tile_set_in_view (LanesTile *self, gboolean in_view)
{
  lanes_screen_view_set_in_view (lanes_lane_screen_get_view (self->screen), in_view);
}

static gboolean
lanes_tile_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (LANES_TILE (widget)->open_button);
}

static void
lanes_tile_dispose (GObject *object)
{
  LanesTile *self = LANES_TILE (object);

  g_clear_object (&self->item);

  G_OBJECT_CLASS (lanes_tile_parent_class)->dispose (object);
}

static void
lanes_tile_class_init (LanesTileClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const LanesSlot slots[] = {
    { "item", LANES_TYPE_LANE_ITEM, G_STRUCT_OFFSET (LanesTile, item) },
  };

  G_OBJECT_CLASS (klass)->dispose = lanes_tile_dispose;
  widget_class->grab_focus = lanes_tile_grab_focus;
  lanes_template_install_slots (G_OBJECT_CLASS (klass), slots, G_N_ELEMENTS (slots));
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LIST_ITEM);
  gtk_widget_class_set_css_name (widget_class, "tile");

  g_type_ensure (LANES_TYPE_LANE_SCREEN);
  lanes_template_install (widget_class, "tile");
  gtk_widget_class_bind_template_child (widget_class, LanesTile, screen);
  gtk_widget_class_bind_template_child (widget_class, LanesTile, footer);
  gtk_widget_class_bind_template_child (widget_class, LanesTile, open_button);
  gtk_widget_class_bind_template_child (widget_class, LanesTile, review_button);
  gtk_widget_class_bind_template_child (widget_class, LanesTile, pause_button);
  gtk_widget_class_bind_template_child (widget_class, LanesTile, take_over_button);
  gtk_widget_class_bind_template_child (widget_class, LanesTile, menu_button);
  gtk_widget_class_bind_template_child (widget_class, LanesTile, check_button);
  gtk_widget_class_bind_template_child (widget_class, LanesTile, wake_button);
  gtk_widget_class_bind_template_child (widget_class, LanesTile, front_button);
  gtk_widget_class_bind_template_callback (widget_class, on_picture_clicked);
  gtk_widget_class_bind_template_callback (widget_class, on_pressed);
  gtk_widget_class_bind_template_callback (widget_class, on_check_toggled);
}

static void
lanes_tile_init (LanesTile *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lanes_screen_view_take_thumbnails (lanes_lane_screen_get_view (self->screen));
  lanes_lane_actions_add_menu (GTK_MENU_BUTTON (self->menu_button));
}
