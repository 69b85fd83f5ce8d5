#include "lanes-camera.h"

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
};

typedef struct
{
  const LanesFramebuffer *frame;
  Print print;
  guint8 *changed; /* the rows since the print was made, or NULL if it is new */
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
  Print *print = &job->print;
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

GBytes *
lanes_camera_take (LanesCamera *self, const LanesShot *shot)
{
  gboolean is_same = self->last.bytes != NULL && memcmp (shot, &self->last.shot, sizeof *shot) == 0;
  g_autofree guint8 *changed = NULL;
  Job job = { self->frame, { *shot } };

  if (is_same && self->last.changes == self->changes)
    return g_bytes_ref (self->last.bytes);

  /* The worker gets the last print for itself, so a second caller starts afresh. */
  if (is_same)
    {
      job.print = self->last;
      job.changed = changed = g_malloc (self->frame->height);
      self->last = (Print){ 0 };
      for (int y = 0; y < self->frame->height; y++)
        changed[y] = self->row_changes[y] > job.print.changes;
    }
  job.print.changes = self->changes;

  g_rc_box_acquire (self);
  lanes_await_thread (develop, &job, NULL);
  print_clear (&self->last);
  self->last = job.print;
  g_bytes_ref (job.print.bytes);
  lanes_camera_unref (self);
  return job.print.bytes;
}
