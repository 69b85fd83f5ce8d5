#include "config.h"

#include "lanes-lane-save.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-image-save.h"
#include "lanes-lane-private.h"

static LanesControl
get_control (LanesLane *self)
{
  return lanes_lane_get_status (self)->state.control;
}

static LANES_SUSPENDS gboolean
save_home (LanesLane *self,
           LanesImageJob *job,
           LanesImage *image,
           const LanesImage *base,
           GError **error)
{
  GCancellable *cancellable = lanes_image_job_get_cancellable (job);
  g_autoptr (LanesLink) link = lanes_lane_dup_link (self, cancellable, error);
  g_autoptr (JsonObject) reply = NULL;
  g_autoptr (GIOStream) channel = NULL;

  lanes_image_job_set_stage (job, _ ("Packing the home folder"));
  channel = link != NULL
                ? lanes_link_open_channel (link, "pack-home", NULL, &reply, cancellable, error)
                : NULL;
  return channel != NULL &&
         lanes_image_save_home (job, image, base, g_io_stream_get_input_stream (channel),
                                lanes_json_get_int (reply, "size", 0), error);
}

static LANES_SUSPENDS gboolean
flush_home (LanesLane *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesLink) link = lanes_lane_dup_link (self, cancellable, error);
  g_autoptr (JsonObject) reply =
      link != NULL ? lanes_link_ask (link, "flush-home", NULL, cancellable, error) : NULL;

  return reply != NULL;
}

/* A disk that changes while it is copied would give a corrupt image. */
static void
cancel_unless_paused (LanesLane *self, GCancellable *cancellable)
{
  if (get_control (self) != LANES_CONTROL_PAUSED || lanes_lane_is_over (self))
    g_cancellable_cancel (cancellable);
}

/* Parking, a fork or a checkpoint would let the guest run for a moment, so they wait. */
static LANES_SUSPENDS gboolean
copy_disk (LanesLane *self, LanesImageJob *job, LanesImage *image, GError **error)
{
  GCancellable *cancellable = lanes_image_job_get_cancellable (job);
  g_autoptr (LanesLock) body = lanes_lock_acquire (&self->body_lock, cancellable, error);
  g_autofree char *nvram = NULL;
  g_autofree char *disk = NULL;
  gboolean saved;
  gulong watch;

  if (body == NULL)
    return FALSE;
  if (!self->stands_still)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The lane could not be stopped, so its disk was not copied. Try again."));

  disk = lanes_backend_dup_disk (self->parts.backend, self->parts.id, &nvram);
  watch = g_signal_connect (self, "changed", G_CALLBACK (cancel_unless_paused), cancellable);
  cancel_unless_paused (self, cancellable);
  saved = lanes_image_save_disk (job, image, disk, nvram, error);
  g_signal_handler_disconnect (self, watch);
  return saved;
}

static LANES_SUSPENDS gboolean
save_disk (LanesLane *self, LanesImageJob *job, LanesImage *image, GError **error)
{
  gboolean was_the_agents, saved;

  if (image->has_guest && !flush_home (self, lanes_image_job_get_cancellable (job), error))
    return FALSE;
  was_the_agents = get_control (self) == LANES_CONTROL_AGENT;
  if (!lanes_lane_pause (self, error))
    return FALSE;

  saved = copy_disk (self, job, image, error);
  if (was_the_agents && get_control (self) == LANES_CONTROL_PAUSED)
    lanes_lane_resume (self, NULL);
  return saved;
}

LanesImage *
lanes_lane_save (LanesLane *self, LanesImageJob *job, GError **error)
{
  g_autoptr (LanesLaneUse) use G_GNUC_UNUSED = lanes_lane_use (self);
  const char *name = lanes_lane_get_name (self);
  const LanesPlan *plan = lanes_lane_get_plan (self);
  g_autoptr (LanesImage) base =
      lanes_image_find (plan->image, lanes_lane_get_options (self)->tier, error);
  g_autoptr (LanesImage) image =
      base != NULL ? lanes_image_new_for_lane (job, name, base, error) : NULL;

  if (image == NULL)
    return NULL;
  if (lanes_lane_get_status (self)->state.phase != LANES_PHASE_RUNNING)
    lanes_fail (error, LANES_ERROR_FAILED,
                _ ("The lane “%s” is not running, so it cannot be saved."), name);
  else if (plan->has_guest && get_control (self) == LANES_CONTROL_PAUSED)
    lanes_fail (error, LANES_ERROR_FAILED,
                _ ("The lane “%s” is paused. Resume it or take it over, then save it."), name);
  else if (base->format == LANES_IMAGE_DISK ? save_disk (self, job, image, error)
                                            : save_home (self, job, image, base, error))
    return g_steal_pointer (&image);
  return NULL;
}
