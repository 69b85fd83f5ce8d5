#include "config.h"

#include "lanes-frame-view.h"

#include "lanes-mark-drawing.h"

struct _LanesFrameView
{
  GtkWidget parent_instance;

  gint64 frame;
  cairo_surface_t *picture; /* or NULL */
  LanesMark mark;
};

G_DEFINE_FINAL_TYPE (LanesFrameView, lanes_frame_view, GTK_TYPE_WIDGET)

typedef struct
{
  GBytes *encoded;
  cairo_surface_t *picture;
} Decoding;

static gboolean
decode_in_thread (gpointer data, GError **error)
{
  Decoding *job = data;
  g_autoptr (GdkTexture) texture = gdk_texture_new_from_bytes (job->encoded, error);

  if (texture == NULL)
    return FALSE;
  job->picture = cairo_image_surface_create (CAIRO_FORMAT_RGB24, gdk_texture_get_width (texture),
                                             gdk_texture_get_height (texture));
  gdk_texture_download (texture, cairo_image_surface_get_data (job->picture),
                        cairo_image_surface_get_stride (job->picture));
  cairo_surface_mark_dirty (job->picture);
  return TRUE;
}

LANES_SUSPENDS static gboolean
load (LanesFrameView *self, LanesClient *client, const char *lane_id, gint64 frame, GError **error)
{
  g_autoptr (GBytes) encoded =
      frame != 0 ? lanes_recording_read_frame (client, lane_id, frame, NULL, error) : NULL;
  Decoding job = { encoded };
  gboolean loaded = encoded != NULL && lanes_await_thread (decode_in_thread, &job, error);

  g_clear_pointer (&self->picture, cairo_surface_destroy);
  self->picture = job.picture;
  self->frame = loaded ? frame : 0;
  return loaded || frame == 0;
}

gboolean
lanes_frame_view_show (LanesFrameView *self,
                       LanesClient *client,
                       const char *lane_id,
                       gint64 frame,
                       JsonObject *marked,
                       GError **error)
{
  gboolean shown = frame == self->frame || load (self, client, lane_id, frame, error);

  if (self->picture != NULL)
    self->mark = lanes_mark_of_event (marked, cairo_image_surface_get_width (self->picture));
  gtk_widget_queue_draw (GTK_WIDGET (self));
  return shown;
}

/* Through cairo, whose filter keeps small text smooth where that of GTK 4.8 does not. */
static void
lanes_frame_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  LanesFrameView *self = LANES_FRAME_VIEW (widget);
  int room_width = gtk_widget_get_width (widget), room_height = gtk_widget_get_height (widget);
  double width, height, scale;
  graphene_rect_t bounds;
  cairo_t *cr;

  if (self->picture == NULL || room_width == 0 || room_height == 0)
    return;
  width = cairo_image_surface_get_width (self->picture);
  height = cairo_image_surface_get_height (self->picture);
  scale = MIN (1, MIN (room_width / width, room_height / height));
  bounds = GRAPHENE_RECT_INIT ((int) ((room_width - width * scale) / 2),
                               (int) ((room_height - height * scale) / 2), width * scale,
                               height * scale);

  cr = gtk_snapshot_append_cairo (snapshot, &bounds);
  cairo_translate (cr, bounds.origin.x, bounds.origin.y);
  cairo_scale (cr, scale, scale);
  cairo_set_source_surface (cr, self->picture, 0, 0);
  cairo_paint (cr);
  lanes_mark_draw (&self->mark, cr, scale);
  cairo_destroy (cr);
}

static void
lanes_frame_view_finalize (GObject *object)
{
  g_clear_pointer (&LANES_FRAME_VIEW (object)->picture, cairo_surface_destroy);

  G_OBJECT_CLASS (lanes_frame_view_parent_class)->finalize (object);
}

static void
lanes_frame_view_class_init (LanesFrameViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_frame_view_finalize;
  GTK_WIDGET_CLASS (klass)->snapshot = lanes_frame_view_snapshot;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
lanes_frame_view_init (LanesFrameView *self)
{
}
