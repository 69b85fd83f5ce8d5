#include "config.h"

#include "lanes-mosaic.h"

#include "lanes-condition.h"
#include "lanes-scaler.h"

#define PIECE 128
#define MAX_DAMAGED_RECTS 32

typedef struct
{
  GBytes *bytes;
  GskRenderNode *node; /* that draws those bytes */
} Piece;

/* A finished picture. It never changes, so a worker can read it while it is being drawn. */
typedef struct
{
  LanesSize size;
  GArray *pieces;
} Sheet;

typedef struct
{
  LanesPixels source;
  LanesScaler *scaler;
  cairo_region_t *damage; /* in the source's pixels */
  const Sheet *before;    /* NULL unless it has the same size */
  Sheet after;
  gboolean is_for_cairo;
} Scaling;

struct _LanesMosaic
{
  GObject parent_instance;

  LanesFeed *feed; /* NULL once stopped */
  Sheet sheet;
  LanesSize wanted;
  cairo_region_t *damage;
  gboolean working;
  gboolean is_for_cairo;
};

G_DEFINE_FINAL_TYPE (LanesMosaic, lanes_mosaic, G_TYPE_OBJECT)

static guint updated_signal;

static void
piece_clear (gpointer data)
{
  Piece *piece = data;

  g_bytes_unref (piece->bytes);
  gsk_render_node_unref (piece->node);
}

static GskRenderNode *
new_texture_node (const LanesRect *place, GBytes *bytes)
{
  g_autoptr (GdkTexture) texture = gdk_memory_texture_new (
      place->width, place->height, GDK_MEMORY_DEFAULT, bytes, place->width * sizeof (guint32));

  return gsk_texture_node_new (
      texture, &GRAPHENE_RECT_INIT (place->x, place->y, place->width, place->height));
}

/* Without a GPU, GTK converts every texture of the window through floats for each frame. */
static GskRenderNode *
new_cairo_node (const LanesRect *place, GBytes *bytes)
{
  GskRenderNode *node =
      gsk_cairo_node_new (&GRAPHENE_RECT_INIT (place->x, place->y, place->width, place->height));
  cairo_t *cr = gsk_cairo_node_get_draw_context (node);
  cairo_surface_t *surface = cairo_image_surface_create_for_data (
      (guint8 *) g_bytes_get_data (bytes, NULL), CAIRO_FORMAT_RGB24, place->width, place->height,
      place->width * (int) sizeof (guint32));

  cairo_set_source_surface (cr, surface, place->x, place->y);
  cairo_paint (cr);
  cairo_destroy (cr);
  cairo_surface_finish (surface);
  cairo_surface_destroy (surface);
  return node;
}

/* The part of @place that must be scaled again. It may be empty. */
static LanesRect
find_stale_part (const Scaling *job, const LanesRect *place)
{
  LanesRect stale = { 0 };

  for (int i = 0; i < cairo_region_num_rectangles (job->damage); i++)
    {
      cairo_rectangle_int_t damage;
      LanesRect part;

      cairo_region_get_rectangle (job->damage, i, &damage);
      part = lanes_scaler_find_affected (
          job->scaler, &(LanesRect){ damage.x, damage.y, damage.width, damage.height });
      part = lanes_rect_intersect (&part, place);
      stale = lanes_rect_unite (&stale, &part);
    }
  return stale;
}

static Piece
scale_piece (const Scaling *job, const LanesRect *place, const Piece *before)
{
  LanesRect part = before != NULL ? find_stale_part (job, place) : *place;
  gsize stride = place->width * sizeof (guint32);
  gsize size = place->height * stride;
  guint8 *pixels;
  GBytes *bytes;

  if (before != NULL && part.width == 0)
    return (Piece){ g_bytes_ref (before->bytes), gsk_render_node_ref (before->node) };

  pixels =
      before != NULL ? g_memdup2 (g_bytes_get_data (before->bytes, NULL), size) : g_malloc (size);
  lanes_scaler_run_on_whole (
      job->scaler, &job->source, &part,
      pixels + (part.y - place->y) * stride + (part.x - place->x) * LANES_PIXEL_SIZE, stride);

  bytes = g_bytes_new_take (pixels, size);
  return (Piece){ bytes, (job->is_for_cairo ? new_cairo_node : new_texture_node) (place, bytes) };
}

static gboolean
scale_in_thread (gpointer data, GError **error)
{
  Scaling *job = data;
  Sheet *after = &job->after;
  g_autoptr (LanesScaler) scaler =
      lanes_scaler_new ((LanesSize){ job->source.width, job->source.height }, after->size);

  job->scaler = scaler;
  after->pieces = g_array_new (FALSE, FALSE, sizeof (Piece));
  g_array_set_clear_func (after->pieces, piece_clear);
  for (int y = 0; y < after->size.height; y += PIECE)
    for (int x = 0; x < after->size.width; x += PIECE)
      {
        LanesRect place = { x, y, MIN (PIECE, after->size.width - x),
                            MIN (PIECE, after->size.height - y) };
        Piece piece = scale_piece (
            job, &place,
            job->before != NULL ? &g_array_index (job->before->pieces, Piece, after->pieces->len)
                                : NULL);

        g_array_append_val (after->pieces, piece);
      }
  return TRUE;
}

static gboolean
has_wanted_size (LanesMosaic *self)
{
  return lanes_size_equal (self->sheet.size, self->wanted);
}

static gboolean
is_behind (LanesMosaic *self)
{
  return self->feed != NULL && self->wanted.width > 0 &&
         (!has_wanted_size (self) || !cairo_region_is_empty (self->damage));
}

LANES_SUSPENDS static void
scale_once (LanesMosaic *self)
{
  /* One screen at a time, so that forty of them leave the main loop a processor. */
  static LanesLock worker;
  g_autoptr (LanesLock) turn = lanes_lock_acquire (&worker, NULL, NULL);
  g_autoptr (GMappedFile) mapping = NULL;
  Scaling job = { .before = has_wanted_size (self) ? &self->sheet : NULL,
                  .after = { self->wanted },
                  .is_for_cairo = self->is_for_cairo };

  if (!is_behind (self))
    return;

  mapping = lanes_feed_hold_pixels (self->feed, &job.source);
  job.damage = self->damage;
  self->damage = cairo_region_create ();
  lanes_await_thread (scale_in_thread, &job, NULL);
  cairo_region_destroy (job.damage);

  g_clear_pointer (&self->sheet.pieces, g_array_unref);
  self->sheet = job.after;
  if (self->feed != NULL)
    g_signal_emit (self, updated_signal, 0);
}

LANES_SUSPENDS static void
work (LanesMosaic *self)
{
  while (is_behind (self))
    scale_once (self);
  self->working = FALSE;
}

static void
catch_up (LanesMosaic *self)
{
  if (self->working || !is_behind (self))
    return;
  self->working = TRUE;
  lanes_fiber_spawn_for (self, work);
}

static void
on_damaged (LanesMosaic *self, const LanesRect *damage)
{
  cairo_region_union_rectangle (
      self->damage,
      &(cairo_rectangle_int_t){ damage->x, damage->y, damage->width, damage->height });
  if (cairo_region_num_rectangles (self->damage) > MAX_DAMAGED_RECTS)
    {
      cairo_rectangle_int_t extents;

      cairo_region_get_extents (self->damage, &extents);
      cairo_region_union_rectangle (self->damage, &extents);
    }
  catch_up (self);
}

static void
on_replaced (LanesMosaic *self)
{
  on_damaged (self, &(LanesRect){ 0, 0, G_MAXINT16, G_MAXINT16 });
}

LanesMosaic *
lanes_mosaic_new (LanesFeed *feed, GskRenderer *renderer)
{
  LanesMosaic *self = g_object_new (LANES_TYPE_MOSAIC, NULL);

  self->feed = g_object_ref (feed);
  self->is_for_cairo = GSK_IS_CAIRO_RENDERER (renderer);
  g_signal_connect_swapped (feed, "damaged", G_CALLBACK (on_damaged), self);
  g_signal_connect_swapped (feed, "replaced", G_CALLBACK (on_replaced), self);
  return self;
}

void
lanes_mosaic_stop (LanesMosaic *self)
{
  g_signal_handlers_disconnect_by_data (self->feed, self);
  g_clear_object (&self->feed);
  g_object_unref (self);
}

void
lanes_mosaic_snapshot (LanesMosaic *self, GtkSnapshot *snapshot, LanesSize size)
{
  self->wanted = size;
  catch_up (self);
  if (self->sheet.pieces == NULL)
    return;

  gtk_snapshot_save (snapshot);
  gtk_snapshot_scale (snapshot, (float) size.width / self->sheet.size.width,
                      (float) size.height / self->sheet.size.height);
  for (guint i = 0; i < self->sheet.pieces->len; i++)
    gtk_snapshot_append_node (snapshot, g_array_index (self->sheet.pieces, Piece, i).node);
  gtk_snapshot_restore (snapshot);
}

static void
lanes_mosaic_finalize (GObject *object)
{
  LanesMosaic *self = LANES_MOSAIC (object);

  g_clear_pointer (&self->sheet.pieces, g_array_unref);
  g_clear_pointer (&self->damage, cairo_region_destroy);

  G_OBJECT_CLASS (lanes_mosaic_parent_class)->finalize (object);
}

static void
lanes_mosaic_class_init (LanesMosaicClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_mosaic_finalize;

  updated_signal = g_signal_new ("updated", LANES_TYPE_MOSAIC, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
lanes_mosaic_init (LanesMosaic *self)
{
  self->damage = cairo_region_create ();
}
