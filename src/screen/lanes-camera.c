#include "lanes-camera.h"

#include "lanes-condition.h"

/* A picture, and how many changes the frame had seen when it was begun. */
typedef struct
{
  LanesShot shot;
  guint64 changes;
  LanesPng *png;
  GBytes *bytes;
} Print;

struct _LanesCamera
{
  LanesFramebuffer *frame;
  guint64 changes;
  guint64 *row_changes; /* for each row, the count after its last change */
  Print last;
  LanesLock darkroom;
};

typedef struct
{
  const LanesFramebuffer *frame;
  Print *print;
  const guint8 *changed; /* the rows since the print was made, or NULL if it is new */
} Job;

static void
print_clear (Print *print)
{
  g_clear_pointer (&print->png, lanes_png_free);
  g_clear_pointer (&print->bytes, g_bytes_unref);
}

static void
camera_clear (LanesCamera *self)
{
  lanes_framebuffer_unref (self->frame);
  g_free (self->row_changes);
  print_clear (&self->last);
}

LanesCamera *
lanes_camera_new (LanesFramebuffer *frame)
{
  LanesCamera *self = g_rc_box_new0 (LanesCamera);

  self->frame = lanes_framebuffer_ref (frame);
  self->row_changes = g_new0 (guint64, frame->height);
  return self;
}

void
lanes_camera_unref (LanesCamera *self)
{
  g_rc_box_release_full (self, (GDestroyNotify) camera_clear);
}

void
lanes_camera_note_damage (LanesCamera *self, const LanesRect *rect)
{
  self->changes++;
  for (int y = rect->y; y < rect->y + rect->height; y++)
    self->row_changes[y] = self->changes;
}

static gboolean
develop (gpointer data, GError **error)
{
  Job *job = data;
  Print *print = job->print;
  const LanesShot *shot = &print->shot;
  LanesPixels whole = lanes_pixels_view (job->frame->pixels, job->frame->width, job->frame->height);
  LanesPixels pixels = lanes_pixels_crop (&whole, &shot->region);

  g_clear_pointer (&print->bytes, g_bytes_unref);
  if (shot->format != LANES_PICTURE_PNG)
    {
      print->bytes = lanes_picture_encode (&pixels, shot->width, shot->height, shot->format);
      return TRUE;
    }

  if (print->png == NULL)
    print->png = lanes_png_new (shot->width, shot->height);
  lanes_picture_update_png (print->png, &pixels, shot->width, shot->height,
                            job->changed != NULL ? job->changed + shot->region.y : NULL);
  print->bytes = lanes_png_write (print->png);
  return TRUE;
}

static LANES_SUSPENDS void
make_print (LanesCamera *self, const LanesShot *shot)
{
  g_autoptr (LanesLock) darkroom = lanes_lock_acquire (&self->darkroom, NULL, NULL);
  g_autofree guint8 *changed = NULL;

  if (self->last.bytes == NULL || memcmp (shot, &self->last.shot, sizeof *shot) != 0)
    {
      print_clear (&self->last);
      self->last.shot = *shot;
    }
  else if (self->last.changes == self->changes)
    return;
  else
    {
      changed = g_malloc (self->frame->height);
      for (int y = 0; y < self->frame->height; y++)
        changed[y] = self->row_changes[y] > self->last.changes;
    }

  self->last.changes = self->changes;
  lanes_await_thread (develop, &(Job){ self->frame, &self->last, changed }, NULL);
}

GBytes *
lanes_camera_take (LanesCamera *self, const LanesShot *shot)
{
  GBytes *picture;

  make_print (g_rc_box_acquire (self), shot);
  picture = g_bytes_ref (self->last.bytes);
  lanes_camera_unref (self);
  return picture;
}

/* Rows that change meanwhile are reported afterwards, and so are encoded again. */
static LANES_SUSPENDS void
repeat_last_shot (gpointer data)
{
  LanesCamera *self = data;
  LanesShot shot = self->last.shot;

  if (!self->darkroom.held)
    make_print (self, &shot);
}

void
lanes_camera_get_ready (LanesCamera *self)
{
  if (!self->darkroom.held && self->last.png != NULL && self->last.changes != self->changes)
    lanes_fiber_spawn (repeat_last_shot, g_rc_box_acquire (self),
                       (GDestroyNotify) lanes_camera_unref);
}
