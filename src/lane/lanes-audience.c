#include "config.h"

#include "lanes-audience.h"

#include "lanes-deadline.h"
#include "lanes-lane-private.h"
#include "lanes-link-thumbnail.h"
#include "lanes-rate.h"
#include "lanes-thumbnail-terms.h"

#define MAX_FRAME_RATE 120

/* A window that is being resized wants another size for each of its frames. */
#define RESIZE_PAUSE_MS 150

/* For the first frame. After that, silence means that the screen is still. */
#define ANSWER_LIMIT_MS 5000

struct _LanesAudience
{
  GObject parent_instance;

  LanesLane *lane;
  GHashTable *viewings;   /* by each viewer's presence */
  LanesViewing plan;      /* of the thumbnail; all 0 for none */
  GCancellable *outdated; /* by a change of plan */
  gboolean is_tending;
  gboolean has_failed; /* since the screen was last connected */
  LanesFramebuffer *thumbnail;
};

enum
{
  THUMBNAIL_REPLACED,
  THUMBNAIL_DAMAGED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (LanesAudience, lanes_audience, G_TYPE_OBJECT)

static void reconsider (LanesAudience *self);

static void
set_thumbnail (LanesAudience *self, LanesFramebuffer *thumbnail)
{
  g_clear_pointer (&self->thumbnail, lanes_framebuffer_unref);
  self->thumbnail = thumbnail != NULL ? lanes_framebuffer_ref (thumbnail) : NULL;
  g_signal_emit (self, signals[THUMBNAIL_REPLACED], 0);
}

/* Returns when the stream fails or is cancelled. */
static LANES_SUSPENDS void
stream_thumbnail (LanesAudience *self, LanesViewing plan, GCancellable *cancellable)
{
  g_autoptr (GCancellable) limit = lanes_deadline_new (cancellable, ANSWER_LIMIT_MS);
  g_autoptr (LanesLink) link = g_object_ref (self->lane->link);
  g_autoptr (LanesFramebuffer) frame =
      lanes_framebuffer_new (plan.size.width, plan.size.height, NULL);
  g_autoptr (GIOStream) stream =
      lanes_link_open_thumbnail (link, plan.size, plan.frame_rate, limit, NULL);
  LanesRate rate = { .burst = plan.frame_rate, .per_second = 2 * plan.frame_rate };

  while (frame != NULL && stream != NULL && lanes_rate_pace (&rate, 1, limit))
    {
      LanesRect changed;
      g_autoptr (GBytes) rows =
          lanes_thumbnail_read (g_io_stream_get_input_stream (stream), plan.size, &changed, limit);

      if (rows == NULL || !lanes_framebuffer_write_rows (frame, changed.y, rows))
        return;

      lanes_deadline_hold (limit, TRUE);
      if (frame != self->thumbnail)
        set_thumbnail (self, frame);
      else
        g_signal_emit (self, signals[THUMBNAIL_DAMAGED], 0, changed.x, changed.y, changed.width,
                       changed.height);
    }
}

static LANES_SUSPENDS void
follow_plan (LanesAudience *self, GCancellable *outdated)
{
  if (self->plan.frame_rate == 0)
    {
      if (self->thumbnail != NULL)
        lanes_screen_refresh (self->lane->screen, outdated, NULL);
      return;
    }

  if (!lanes_sleep (self->thumbnail != NULL ? RESIZE_PAUSE_MS : 0, outdated, NULL))
    return;

  stream_thumbnail (self, self->plan, outdated);
  self->has_failed |= !g_cancellable_is_cancelled (outdated);
  reconsider (self);
}

static LANES_SUSPENDS void
tend (LanesAudience *self)
{
  do
    {
      g_clear_object (&self->outdated);
      self->outdated = g_cancellable_new ();
      follow_plan (self, self->outdated);
    }
  while (g_cancellable_is_cancelled (self->outdated));
  self->is_tending = FALSE;
}

static gboolean
is_small (const LanesViewing *viewing, LanesScreen *screen)
{
  return viewing->size.width > 0 && viewing->frame_rate <= LANES_THUMBNAIL_MAX_RATE &&
         viewing->size.width <=
             MIN ((int) lanes_screen_get_width (screen) / 2, LANES_THUMBNAIL_MAX_SIDE) &&
         viewing->size.height <=
             MIN ((int) lanes_screen_get_height (screen) / 2, LANES_THUMBNAIL_MAX_SIDE);
}

/* Thumbnails are not compressed, so they are not for another machine. A VM's own screen may show
 * more than its X server does. */
static gboolean
can_stream (LanesAudience *self)
{
  LanesLane *lane = self->lane;

  return !self->has_failed && lane->link != NULL && lane->parts.plan->host == NULL &&
         !lane->parts.plan->has_own_screen && lanes_lane_is_ready (lane) &&
         !lanes_lane_is_held (lane);
}

static void
reconsider (LanesAudience *self)
{
  LanesViewing wanted = lanes_viewings_add_up (self->viewings);
  gboolean streams = is_small (&wanted, self->lane->screen) && can_stream (self);
  LanesViewing plan = streams ? wanted : (LanesViewing){ 0 };

  lanes_screen_set_frame_rate (self->lane->screen,
                               streams ? 0 : MIN (wanted.frame_rate, MAX_FRAME_RATE));
  if (lanes_viewing_equal (plan, self->plan))
    return;

  self->plan = plan;
  g_cancellable_cancel (self->outdated);
  if (!self->is_tending)
    lanes_fiber_spawn_for (self, tend);
  self->is_tending = TRUE;
}

/* A stream of the screen before is about to end, which is no failure. */
static void
on_screen_replaced (LanesAudience *self)
{
  self->has_failed = FALSE;
  if (self->plan.frame_rate > 0)
    g_cancellable_cancel (self->outdated);
  reconsider (self);
}

static void
on_screen_refreshed (LanesAudience *self)
{
  if (self->thumbnail != NULL && self->plan.frame_rate == 0)
    set_thumbnail (self, NULL);
}

static void
on_viewer_gone (LanesAudience *self, GCancellable *presence)
{
  g_hash_table_remove (self->viewings, presence);
  reconsider (self);
}

void
lanes_audience_set_viewing (LanesAudience *self, GCancellable *presence, LanesViewing viewing)
{
  if (g_hash_table_insert (self->viewings, g_object_ref (presence),
                           g_memdup2 (&viewing, sizeof viewing)))
    g_signal_connect_object (presence, "cancelled", G_CALLBACK (on_viewer_gone), self,
                             G_CONNECT_SWAPPED);
  reconsider (self);
}

LanesFramebuffer *
lanes_audience_get_frame (LanesAudience *self)
{
  return lanes_screen_get_frame (self->lane->screen);
}

LanesFramebuffer *
lanes_audience_get_thumbnail (LanesAudience *self)
{
  return self->thumbnail;
}

LanesAudience *
lanes_audience_new (LanesLane *lane)
{
  LanesAudience *self = g_object_new (LANES_TYPE_AUDIENCE, NULL);

  self->lane = g_object_ref (lane);
  g_signal_connect_object (lane, "changed", G_CALLBACK (reconsider), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (lane->screen, "replaced", G_CALLBACK (on_screen_replaced), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (lane->screen, "refreshed", G_CALLBACK (on_screen_refreshed), self,
                           G_CONNECT_SWAPPED);
  return self;
}

static void
lanes_audience_finalize (GObject *object)
{
  LanesAudience *self = LANES_AUDIENCE (object);

  g_clear_pointer (&self->thumbnail, lanes_framebuffer_unref);
  g_clear_object (&self->outdated);
  g_hash_table_unref (self->viewings);
  g_object_unref (self->lane);
  G_OBJECT_CLASS (lanes_audience_parent_class)->finalize (object);
}

static void
lanes_audience_class_init (LanesAudienceClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = lanes_audience_finalize;

  signals[THUMBNAIL_REPLACED] = g_signal_new ("thumbnail-replaced", type, G_SIGNAL_RUN_LAST, 0,
                                              NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[THUMBNAIL_DAMAGED] =
      g_signal_new ("thumbnail-damaged", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                    4, G_TYPE_UINT, G_TYPE_UINT, G_TYPE_UINT, G_TYPE_UINT);
}

static void
lanes_audience_init (LanesAudience *self)
{
  self->viewings = g_hash_table_new_full (NULL, NULL, g_object_unref, g_free);
}
