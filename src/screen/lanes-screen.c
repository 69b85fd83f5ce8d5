#include "config.h"

#include "lanes-screen.h"

#include "lanes-camera.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-frame-file.h"
#include "lanes-keys.h"
#include "lanes-motion.h"

#include <glib/gi18n.h>

#define MAX_PICTURE_SIDE 8192
#define KEYS_PER_SYNC 8

/* A frame arrives in parts. Viewers that are in no hurry hear of them together. */
#define GATHER_BELOW_RATE 30
#define GATHER_MS 20

struct _LanesScreen
{
  GObject parent_instance;

  LanesDecoder *decoder;
  LanesInput *input;       /* NULL until the first frame of this connection */
  LanesFramebuffer *frame; /* the last one that was whole */
  LanesCamera *camera;     /* for that one */
  gboolean following_resize;
  LanesCursor cursor;
  LanesRect damage; /* that viewers have yet to hear of */
  guint damage_timer;
  LanesMotion *motion;
  gint64 moved_at; /* in milliseconds */

  guint frame_rate;
  gboolean frozen;
  gboolean holds_input;
  gboolean is_far;
  const LanesTypist *typist;
  GWeakRef typist_owner;
};

enum
{
  REPLACED,
  DAMAGED,
  REFRESHED,
  CURSOR_CHANGED,
  DISCONNECTED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (LanesScreen, lanes_screen, G_TYPE_OBJECT)

static gboolean
check_connected (LanesScreen *self, GError **error)
{
  return self->input != NULL ||
         lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                     _ ("The lane’s screen is not connected. Try again in a moment."));
}

/* On success the caller lets @decoder go. Viewers get a new frame only now that it is whole. */
static LANES_SUSPENDS LanesFramebuffer *
hold_frame (LanesScreen *self, LanesDecoder *decoder, GCancellable *cancellable, GError **error)
{
  LanesFramebuffer *frame = lanes_decoder_hold_fresh_frame (decoder, cancellable, error);

  if (frame != NULL && frame != self->frame)
    {
      self->damage = (LanesRect){ 0 };
      g_clear_pointer (&self->frame, lanes_framebuffer_unref);
      self->frame = lanes_framebuffer_ref (frame);
      g_clear_pointer (&self->camera, lanes_camera_unref);
      self->camera = lanes_camera_new (frame);
      g_signal_emit (self, signals[REPLACED], 0);
    }

  if (frame != NULL)
    g_signal_emit (self, signals[REFRESHED], 0);
  return frame;
}

static LANES_SUSPENDS gboolean
refresh (LanesScreen *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesDecoder) decoder = g_object_ref (self->decoder);
  g_autoptr (LanesFramebuffer) frame = hold_frame (self, decoder, cancellable, error);

  if (frame != NULL)
    lanes_decoder_let_go (decoder);
  return frame != NULL;
}

gboolean
lanes_screen_refresh (LanesScreen *self, GCancellable *cancellable, GError **error)
{
  return check_connected (self, error) && refresh (self, cancellable, error);
}

static void
follow_resize (LanesScreen *self)
{
  while (self->input != NULL && lanes_decoder_get_frame (self->decoder) != self->frame)
    refresh (self, NULL, NULL);

  self->following_resize = FALSE;
}

static void
on_resized (LanesScreen *self)
{
  if (!self->following_resize)
    lanes_fiber_spawn_for (self, follow_resize);
  self->following_resize = TRUE;
}

static void
announce_damage (LanesScreen *self)
{
  LanesRect damage = self->damage;

  g_clear_handle_id (&self->damage_timer, g_source_remove);
  self->damage = (LanesRect){ 0 };
  if (damage.width > 0)
    g_signal_emit (self, signals[DAMAGED], 0, damage.x, damage.y, damage.width, damage.height);
}

static gint64
now_ms (void)
{
  return g_get_monotonic_time () / 1000;
}

static void
on_updated (LanesScreen *self, const LanesRect *rects, guint n_rects)
{
  if (lanes_motion_add (self->motion, rects, n_rects, now_ms ()))
    self->moved_at = now_ms ();
  if (lanes_decoder_get_frame (self->decoder) != self->frame)
    return;

  for (guint i = 0; i < n_rects; i++)
    {
      lanes_camera_note_damage (self->camera, &rects[i]);
      self->damage = lanes_rect_unite (&self->damage, &rects[i]);
    }

  if (self->frame_rate >= GATHER_BELOW_RATE)
    announce_damage (self);
  else if (self->damage_timer == 0)
    self->damage_timer = g_timeout_add_once (GATHER_MS, (GSourceOnceFunc) announce_damage, self);
}

static void
on_cursor (LanesScreen *self, const LanesCursor *cursor)
{
  self->cursor = *cursor;
  g_signal_emit (self, signals[CURSOR_CHANGED], 0);
}

const LanesCursor *
lanes_screen_get_cursor (LanesScreen *self)
{
  return &self->cursor;
}

void
lanes_screen_disconnect (LanesScreen *self)
{
  g_autoptr (LanesDecoder) decoder = g_steal_pointer (&self->decoder);

  if (decoder == NULL)
    return;

  g_clear_object (&self->input);
  g_signal_handlers_disconnect_by_data (decoder, self);
  lanes_decoder_close (decoder);
}

static void
on_closed (LanesScreen *self)
{
  gboolean was_connected = lanes_screen_is_connected (self);

  lanes_screen_disconnect (self);
  if (was_connected)
    g_signal_emit (self, signals[DISCONNECTED], 0);
}

gboolean
lanes_screen_connect (LanesScreen *self, GIOStream *vnc, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesDecoder) decoder = lanes_decoder_new (vnc, self->is_far, error);
  g_autoptr (GObject) typist_owner = NULL;

  lanes_screen_disconnect (self);
  if (decoder == NULL)
    return FALSE;

  self->decoder = g_object_ref (decoder);
  g_signal_connect_swapped (decoder, "resized", G_CALLBACK (on_resized), self);
  g_signal_connect_swapped (decoder, "updated", G_CALLBACK (on_updated), self);
  g_signal_connect_swapped (decoder, "cursor", G_CALLBACK (on_cursor), self);
  g_signal_connect_swapped (decoder, "closed", G_CALLBACK (on_closed), self);
  lanes_decoder_set_frozen (decoder, self->frozen);
  lanes_decoder_hold_input (decoder, self->holds_input);

  if (!refresh (self, cancellable, error))
    {
      lanes_decoder_close (decoder);
      return FALSE;
    }

  typist_owner = g_weak_ref_get (&self->typist_owner);
  self->input = lanes_input_new (decoder);
  lanes_input_set_typist (self->input, self->typist, typist_owner);
  lanes_decoder_set_frame_rate (decoder, self->frame_rate);
  return TRUE;
}

gboolean
lanes_screen_is_connected (LanesScreen *self)
{
  return self->input != NULL;
}

GPid
lanes_screen_get_pid (LanesScreen *self)
{
  return self->decoder != NULL ? lanes_decoder_get_pid (self->decoder) : 0;
}

LanesFramebuffer *
lanes_screen_get_frame (LanesScreen *self)
{
  return self->frame;
}

guint
lanes_screen_get_width (LanesScreen *self)
{
  return self->frame != NULL ? self->frame->width : 0;
}

guint
lanes_screen_get_height (LanesScreen *self)
{
  return self->frame != NULL ? self->frame->height : 0;
}

void
lanes_screen_set_frame_rate (LanesScreen *self, guint frame_rate)
{
  if (self->frame_rate == frame_rate)
    return;
  self->frame_rate = frame_rate;
  if (self->input != NULL)
    lanes_decoder_set_frame_rate (self->decoder, frame_rate);
}

void
lanes_screen_expect_change (LanesScreen *self)
{
  if (self->input != NULL)
    lanes_decoder_follow (self->decoder);
}

void
lanes_screen_expect_capture (LanesScreen *self)
{
  if (self->camera != NULL)
    lanes_camera_get_ready (self->camera);
}

void
lanes_screen_set_far (LanesScreen *self, gboolean is_far)
{
  self->is_far = is_far;
}

gboolean
lanes_screen_had_input_by (LanesScreen *self, gint64 time)
{
  return self->decoder != NULL && lanes_decoder_had_input_by (self->decoder, time);
}

void
lanes_screen_set_frozen (LanesScreen *self, gboolean frozen)
{
  self->frozen = frozen;
  if (self->decoder != NULL)
    lanes_decoder_set_frozen (self->decoder, frozen);
}

void
lanes_screen_hold_input (LanesScreen *self, gboolean held)
{
  self->holds_input = held;
  if (self->decoder != NULL)
    lanes_decoder_hold_input (self->decoder, held);
}

GBytes *
lanes_screen_capture (LanesScreen *self,
                      const LanesRect *region,
                      guint width,
                      guint height,
                      LanesPictureFormat format,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (LanesDecoder) decoder = NULL;
  g_autoptr (LanesInput) input = NULL;
  g_autoptr (LanesFramebuffer) frame = NULL;
  LanesShot shot = { .width = CLAMP (width, 1, MAX_PICTURE_SIDE),
                     .height = CLAMP (height, 1, MAX_PICTURE_SIDE),
                     .format = format };
  GBytes *picture = NULL;

  if (!check_connected (self, error))
    return NULL;

  decoder = g_object_ref (self->decoder);
  input = g_object_ref (self->input);
  if (!lanes_input_flush (input, cancellable, error))
    return NULL;
  frame = hold_frame (self, decoder, cancellable, error);
  if (frame == NULL)
    return NULL;

  shot.region = region != NULL ? *region : (LanesRect){ 0, 0, frame->width, frame->height };
  if (lanes_framebuffer_contains (frame, &shot.region))
    picture = lanes_camera_take (self->camera, &shot);
  else
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("That region is not inside the screen, which is %d × %d pixels."), frame->width,
                frame->height);
  lanes_decoder_let_go (decoder);
  return picture;
}

static LANES_SUSPENDS gboolean
wait_for_quiet (LanesScreen *self,
                guint quiet_ms,
                guint limit_ms,
                gboolean *is_still,
                GCancellable *cancellable,
                GError **error)
{
  gint64 began = now_ms ();

  for (;;)
    {
      gint64 moved_at = self->moved_at;
      gint64 quiet_until = MAX (moved_at, began) + quiet_ms;
      gint64 remaining = MIN (quiet_until, began + limit_ms) - now_ms ();

      if (remaining > 0)
        {
          if (!lanes_sleep (remaining, cancellable, error))
            return FALSE;
          continue;
        }

      /* Silence may only mean that the server is behind. */
      if (!lanes_screen_refresh (self, cancellable, error))
        return FALSE;
      *is_still = self->moved_at == moved_at && now_ms () >= quiet_until;
      if (*is_still || now_ms () >= began + limit_ms)
        return TRUE;
    }
}

gboolean
lanes_screen_wait_until_still (LanesScreen *self,
                               guint quiet_ms,
                               guint limit_ms,
                               gboolean *moving,
                               GCancellable *cancellable,
                               GError **error)
{
  g_autoptr (LanesDecoder) decoder = NULL;
  gboolean is_still = FALSE;
  gboolean ok;

  if (!check_connected (self, error))
    return FALSE;

  decoder = g_object_ref (self->decoder);
  lanes_decoder_begin_hurry (decoder);
  ok = wait_for_quiet (self, quiet_ms, limit_ms, &is_still, cancellable, error);
  lanes_decoder_end_hurry (decoder);
  if (moving != NULL)
    *moving = !is_still;
  return ok;
}

void
lanes_screen_send_pointer (LanesScreen *self, LanesPoint point, guint buttons)
{
  if (self->input != NULL)
    lanes_input_send_pointer (self->input, point, buttons);
}

void
lanes_screen_send_key (LanesScreen *self, guint32 keysym, gboolean down)
{
  if (self->input != NULL)
    lanes_input_send_key (self->input, keysym, down);
}

void
lanes_screen_set_typist (LanesScreen *self, const LanesTypist *typist, GObject *owner)
{
  self->typist = typist;
  g_weak_ref_set (&self->typist_owner, owner);
  if (self->input != NULL)
    lanes_input_set_typist (self->input, typist, owner);
}

gboolean
lanes_screen_type (LanesScreen *self, const char *text, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) keys = lanes_keys_for_text (text, error);

  if (keys == NULL)
    return FALSE;

  for (guint i = 0; i < keys->len; i++)
    {
      /* Little is queued at a time, so that cancelling stops the typing. */
      if (i % KEYS_PER_SYNC == 0 && !lanes_screen_sync (self, cancellable, error))
        return FALSE;

      lanes_screen_send_key (self, g_array_index (keys, guint32, i), TRUE);
      lanes_screen_send_key (self, g_array_index (keys, guint32, i), FALSE);
    }

  return lanes_screen_sync (self, cancellable, error);
}

void
lanes_screen_release_all (LanesScreen *self)
{
  if (self->input != NULL)
    lanes_input_release_all (self->input);
}

void
lanes_screen_abandon_input (LanesScreen *self)
{
  if (self->input != NULL)
    lanes_input_abandon (self->input);
}

gboolean
lanes_screen_sync (LanesScreen *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesInput) input = NULL;

  if (!check_connected (self, error))
    return FALSE;

  input = g_object_ref (self->input);
  return lanes_input_sync (input, cancellable, error);
}

gboolean
lanes_screen_save_frame (LanesScreen *self, const char *path)
{
  g_autoptr (LanesFramebuffer) frame =
      self->frame != NULL ? lanes_framebuffer_ref (self->frame) : NULL;

  return frame != NULL && lanes_frame_file_write (path, frame, NULL);
}

gboolean
lanes_screen_load_frame (LanesScreen *self, const char *path)
{
  self->frame = lanes_frame_file_read (path, NULL);
  return self->frame != NULL;
}

LanesScreen *
lanes_screen_new (void)
{
  return g_object_new (LANES_TYPE_SCREEN, NULL);
}

static void
lanes_screen_finalize (GObject *object)
{
  LanesScreen *self = LANES_SCREEN (object);

  lanes_screen_disconnect (self);
  g_clear_pointer (&self->frame, lanes_framebuffer_unref);
  g_clear_pointer (&self->camera, lanes_camera_unref);
  g_clear_handle_id (&self->damage_timer, g_source_remove);
  lanes_motion_free (self->motion);
  g_weak_ref_clear (&self->typist_owner);

  G_OBJECT_CLASS (lanes_screen_parent_class)->finalize (object);
}

static void
lanes_screen_class_init (LanesScreenClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = lanes_screen_finalize;

  signals[REPLACED] =
      g_signal_new ("replaced", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[DAMAGED] =
      g_signal_new ("damaged", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 4,
                    G_TYPE_UINT, G_TYPE_UINT, G_TYPE_UINT, G_TYPE_UINT);
  signals[REFRESHED] =
      g_signal_new ("refreshed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[CURSOR_CHANGED] =
      g_signal_new ("cursor-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[DISCONNECTED] =
      g_signal_new ("disconnected", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
lanes_screen_init (LanesScreen *self)
{
  self->motion = lanes_motion_new ();
}
