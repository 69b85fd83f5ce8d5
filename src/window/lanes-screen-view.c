#include "config.h"

#include "lanes-screen-view.h"

#include <math.h>

#include "lanes-marks.h"
#include "lanes-mosaic.h"

#define RIPPLE_MS 600

/* Wayland does not say that a window is hidden. It only stops letting it draw. */
#define STALLED_AFTER (2 * G_USEC_PER_SEC)

struct _LanesScreenView
{
  GtkWidget parent_instance;

  LanesLaneItem *item;
  GSignalGroup *feed_signals;
  GSignalGroup *lane_signals;
  GSignalGroup *surface_signals;
  LanesMosaic *mosaic;
  AdwAnimation *ripple;
  graphene_point_t click;
  GdkRectangle target;
  guint frame_rate;
  LanesSize drawn_size; /* in device pixels */
  gboolean takes_thumbnails;
  gboolean enlarges;
  gboolean in_view;
  gint64 undrawn_since; /* 0 when all damage has been drawn */
};

G_DEFINE_FINAL_TYPE (LanesScreenView, lanes_screen_view, GTK_TYPE_WIDGET)

enum
{
  PROP_ITEM = 1,
  PROP_FRAME_RATE,
  PROP_ENLARGES,
  N_PROPS
};

static GParamSpec *props[N_PROPS];

static const LanesSize *
get_size (LanesScreenView *self)
{
  return self->item != NULL ? lanes_feed_get_size (lanes_lane_item_get_feed (self->item)) : NULL;
}

static gboolean
can_be_seen (LanesScreenView *self)
{
  g_autoptr (GObject) surface = g_signal_group_dup_target (self->surface_signals);

  if (surface == NULL || !self->in_view)
    return FALSE;
  if (self->undrawn_since != 0 && g_get_monotonic_time () - self->undrawn_since > STALLED_AFTER)
    return FALSE;
  return !(gdk_toplevel_get_state (GDK_TOPLEVEL (surface)) & GDK_TOPLEVEL_STATE_MINIMIZED);
}

static void
ask_for_frames (LanesScreenView *self)
{
  LanesViewing viewing = { can_be_seen (self) ? self->frame_rate : 0 };

  if (self->takes_thumbnails)
    viewing.size = self->drawn_size;
  if (self->item != NULL)
    lanes_feed_set_viewing (lanes_lane_item_get_feed (self->item), G_OBJECT (self), viewing);
}

static void
start_over (LanesScreenView *self)
{
  g_clear_pointer (&self->mosaic, lanes_mosaic_stop);
  self->undrawn_since = 0;
  ask_for_frames (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_updated (LanesScreenView *self)
{
  if (self->undrawn_since == 0)
    self->undrawn_since = g_get_monotonic_time ();
  ask_for_frames (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_clicked (LanesScreenView *self, int x, int y)
{
  self->click = GRAPHENE_POINT_INIT (x, y);
  if (can_be_seen (self))
    adw_animation_play (self->ripple);
}

static void
on_ripple_moved (double value, gpointer self)
{
  gtk_widget_queue_draw (self);
}

/* Where the picture goes, on whole pixels so that nothing is filtered twice. */
static GdkRectangle
place_picture (LanesScreenView *self, const LanesSize *size)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self));
  int height = gtk_widget_get_height (GTK_WIDGET (self));
  double zoom = MIN ((double) width / size->width, (double) height / size->height);
  GdkRectangle place;

  if (!self->enlarges)
    zoom = MIN (zoom, 1);
  place.width = MAX (1, lround (size->width * zoom));
  place.height = MAX (1, lround (size->height * zoom));

  /* What rounding leaves over would show as a hairline. */
  if (width - place.width <= 2 && height - place.height <= 2 && zoom != 1)
    return (GdkRectangle){ 0, 0, MAX (1, width), MAX (1, height) };

  place.x = (width - place.width) / 2;
  place.y = (height - place.height) / 2;
  return place;
}

static void
snapshot_picture (LanesScreenView *self, GtkSnapshot *snapshot, const GdkRectangle *place)
{
  int scale = gtk_widget_get_scale_factor (GTK_WIDGET (self));

  if (self->mosaic == NULL)
    {
      self->mosaic =
          lanes_mosaic_new (lanes_lane_item_get_feed (self->item),
                            gtk_native_get_renderer (gtk_widget_get_native (GTK_WIDGET (self))));
      g_signal_connect_swapped (self->mosaic, "updated", G_CALLBACK (on_updated), self);
    }

  self->drawn_size = (LanesSize){ place->width * scale, place->height * scale };
  gtk_snapshot_save (snapshot);
  gtk_snapshot_scale (snapshot, 1.0f / scale, 1.0f / scale);
  lanes_mosaic_snapshot (self->mosaic, snapshot, self->drawn_size);
  gtk_snapshot_restore (snapshot);
}

static void
snapshot_marks (LanesScreenView *self, GtkSnapshot *snapshot, float zoom)
{
  LanesBusLane *lane = lanes_lane_item_get_lane (self->item);
  const GdkRectangle *target = &self->target;
  int x = lanes_bus_lane_get_pointer_x (lane);
  int y = lanes_bus_lane_get_pointer_y (lane);

  if (target->width > 0)
    lanes_mark_target (snapshot, &GRAPHENE_RECT_INIT (target->x * zoom, target->y * zoom,
                                                      target->width * zoom, target->height * zoom));
  if (!lanes_lane_item_agent_has_control (self->item))
    return;
  if (adw_animation_get_state (self->ripple) == ADW_ANIMATION_PLAYING)
    lanes_mark_click (snapshot, &GRAPHENE_POINT_INIT (self->click.x * zoom, self->click.y * zoom),
                      adw_animation_get_value (self->ripple));
  if (x >= 0 && y >= 0)
    lanes_mark_pointer (snapshot, &GRAPHENE_POINT_INIT (x * zoom, y * zoom));
}

static void
lanes_screen_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  LanesScreenView *self = LANES_SCREEN_VIEW (widget);
  const LanesSize *size = get_size (self);

  if (size != NULL && self->in_view)
    {
      GdkRectangle place = place_picture (self, size);

      gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (place.x, place.y));
      gtk_snapshot_push_clip (snapshot, &GRAPHENE_RECT_INIT (0, 0, place.width, place.height));
      snapshot_picture (self, snapshot, &place);
      snapshot_marks (self, snapshot, (float) place.width / size->width);
      gtk_snapshot_pop (snapshot);
    }

  self->undrawn_since = 0;
  ask_for_frames (self);
}

static void
lanes_screen_view_map (GtkWidget *widget)
{
  LanesScreenView *self = LANES_SCREEN_VIEW (widget);

  GTK_WIDGET_CLASS (lanes_screen_view_parent_class)->map (widget);
  g_signal_group_set_target (self->surface_signals,
                             gtk_native_get_surface (gtk_widget_get_native (widget)));
  start_over (self);
}

static void
lanes_screen_view_unmap (GtkWidget *widget)
{
  LanesScreenView *self = LANES_SCREEN_VIEW (widget);

  g_signal_group_set_target (self->surface_signals, NULL);
  start_over (self);
  GTK_WIDGET_CLASS (lanes_screen_view_parent_class)->unmap (widget);
}

void
lanes_screen_view_set_item (LanesScreenView *self, LanesLaneItem *item)
{
  if (self->item == item)
    return;
  if (self->item != NULL)
    lanes_feed_set_viewing (lanes_lane_item_get_feed (self->item), G_OBJECT (self),
                            (LanesViewing){ 0 });
  g_signal_group_set_target (self->feed_signals,
                             item != NULL ? lanes_lane_item_get_feed (item) : NULL);
  g_signal_group_set_target (self->lane_signals,
                             item != NULL ? lanes_lane_item_get_lane (item) : NULL);
  g_set_object (&self->item, item);
  start_over (self);
  g_object_notify_by_pspec (G_OBJECT (self), props[PROP_ITEM]);
}

void
lanes_screen_view_set_in_view (LanesScreenView *self, gboolean in_view)
{
  if (self->in_view == in_view)
    return;
  self->in_view = in_view;
  start_over (self);
}

void
lanes_screen_view_take_thumbnails (LanesScreenView *self)
{
  self->takes_thumbnails = TRUE;
}

void
lanes_screen_view_set_target (LanesScreenView *self, const GdkRectangle *target)
{
  self->target = *target;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

gboolean
lanes_screen_view_locate (LanesScreenView *self, double x, double y, int *lane_x, int *lane_y)
{
  const LanesSize *size = get_size (self);
  GdkRectangle place;

  *lane_x = *lane_y = 0;
  if (size == NULL)
    return FALSE;

  place = place_picture (self, size);
  *lane_x = CLAMP ((x - place.x) * size->width / place.width, 0, size->width - 1);
  *lane_y = CLAMP ((y - place.y) * size->height / place.height, 0, size->height - 1);
  return gdk_rectangle_contains_point (&place, floor (x), floor (y));
}

static void
lanes_screen_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  LanesScreenView *self = LANES_SCREEN_VIEW (object);

  switch (id)
    {
    case PROP_ITEM:
      g_value_set_object (value, self->item);
      break;
    case PROP_FRAME_RATE:
      g_value_set_uint (value, self->frame_rate);
      break;
    case PROP_ENLARGES:
      g_value_set_boolean (value, self->enlarges);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
    }
}

static void
lanes_screen_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  LanesScreenView *self = LANES_SCREEN_VIEW (object);

  switch (id)
    {
    case PROP_ITEM:
      lanes_screen_view_set_item (self, g_value_get_object (value));
      break;
    case PROP_FRAME_RATE:
      self->frame_rate = g_value_get_uint (value);
      ask_for_frames (self);
      break;
    case PROP_ENLARGES:
      self->enlarges = g_value_get_boolean (value);
      gtk_widget_queue_draw (GTK_WIDGET (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
    }
}

static void
lanes_screen_view_dispose (GObject *object)
{
  LanesScreenView *self = LANES_SCREEN_VIEW (object);

  lanes_screen_view_set_item (self, NULL);
  g_clear_object (&self->ripple);

  G_OBJECT_CLASS (lanes_screen_view_parent_class)->dispose (object);
}

static void
lanes_screen_view_finalize (GObject *object)
{
  LanesScreenView *self = LANES_SCREEN_VIEW (object);

  g_clear_object (&self->feed_signals);
  g_clear_object (&self->lane_signals);
  g_clear_object (&self->surface_signals);

  G_OBJECT_CLASS (lanes_screen_view_parent_class)->finalize (object);
}

static void
lanes_screen_view_class_init (LanesScreenViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = lanes_screen_view_get_property;
  object_class->set_property = lanes_screen_view_set_property;
  object_class->dispose = lanes_screen_view_dispose;
  object_class->finalize = lanes_screen_view_finalize;
  widget_class->snapshot = lanes_screen_view_snapshot;
  widget_class->map = lanes_screen_view_map;
  widget_class->unmap = lanes_screen_view_unmap;

  props[PROP_ITEM] = g_param_spec_object ("item", NULL, NULL, LANES_TYPE_LANE_ITEM,
                                          flags | G_PARAM_EXPLICIT_NOTIFY);
  props[PROP_FRAME_RATE] = g_param_spec_uint ("frame-rate", NULL, NULL, 0, 60, 0, flags);
  props[PROP_ENLARGES] = g_param_spec_boolean ("enlarges", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPS, props);

  gtk_widget_class_set_css_name (widget_class, "screen");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
lanes_screen_view_init (LanesScreenView *self)
{
  static const char *const redrawing[] = { "notify::pointer-x", "notify::pointer-y",
                                           "notify::control" };

  self->in_view = TRUE;
  self->ripple =
      adw_timed_animation_new (GTK_WIDGET (self), 0, 1, RIPPLE_MS,
                               adw_callback_animation_target_new (on_ripple_moved, self, NULL));

  self->feed_signals = g_signal_group_new (LANES_TYPE_FEED);
  g_signal_group_connect_swapped (self->feed_signals, "replaced",
                                  G_CALLBACK (gtk_widget_queue_draw), self);

  self->lane_signals = g_signal_group_new (LANES_BUS_TYPE_LANE_PROXY);
  g_signal_group_connect_swapped (self->lane_signals, "clicked", G_CALLBACK (on_clicked), self);
  for (gsize i = 0; i < G_N_ELEMENTS (redrawing); i++)
    g_signal_group_connect_swapped (self->lane_signals, redrawing[i],
                                    G_CALLBACK (gtk_widget_queue_draw), self);

  self->surface_signals = g_signal_group_new (GDK_TYPE_SURFACE);
  g_signal_group_connect_swapped (self->surface_signals, "notify::state",
                                  G_CALLBACK (ask_for_frames), self);
}
