#include "lanes-watch.h"

#include "lanes-motion.h"

struct _LanesWatch
{
  LanesDecoder *decoder;
  LanesMotion *motion;
  gint64 updated_at;
  gint64 moved_at;
};

static void
on_updated (LanesWatch *self, const LanesRect *rects, guint n_rects)
{
  gint64 time = lanes_decoder_get_update_time (self->decoder);

  if ((time == self->updated_at ? lanes_motion_add_more : lanes_motion_add) (self->motion, rects,
                                                                             n_rects))
    self->moved_at = MAX (self->moved_at, time);
  self->updated_at = time;
}

LanesWatch *
lanes_watch_new (LanesDecoder *decoder)
{
  LanesWatch *self = g_new0 (LanesWatch, 1);

  self->decoder = g_object_ref (decoder);
  self->motion = lanes_motion_new ();
  g_signal_connect_swapped (decoder, "updated", G_CALLBACK (on_updated), self);
  lanes_decoder_begin_timing (decoder);
  return self;
}

void
lanes_watch_free (LanesWatch *self)
{
  lanes_decoder_end_timing (self->decoder);
  g_signal_handlers_disconnect_by_data (self->decoder, self);
  g_object_unref (self->decoder);
  lanes_motion_free (self->motion);
  g_free (self);
}

LanesDecoder *
lanes_watch_get_decoder (LanesWatch *self)
{
  return self->decoder;
}

void
lanes_watch_start_over (LanesWatch *self)
{
  lanes_motion_begin_scene (self->motion);
  self->moved_at = g_get_monotonic_time ();
}

gint64
lanes_watch_get_last_movement (LanesWatch *self)
{
  return self->moved_at / 1000;
}
