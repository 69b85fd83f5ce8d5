#include "config.h"

#include "lanes-frame-file.h"

#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>

#include "lanes-error.h"

#define FORMAT_VERSION 1
#define FASTEST 1

typedef struct
{
  const char *path;
  LanesFramebuffer *frame;
} Job;

static gsize
count_bytes (const LanesFramebuffer *frame)
{
  return (gsize) frame->width * frame->height * 4;
}

static gboolean
write_in_thread (gpointer data, GError **error)
{
  Job *job = data;
  guint32 header[] = { GUINT32_TO_LE (FORMAT_VERSION), GUINT32_TO_LE (job->frame->width),
                       GUINT32_TO_LE (job->frame->height) };
  g_autoptr (GZlibCompressor) gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, FASTEST);
  g_autoptr (GFile) file = g_file_new_for_path (job->path);
  g_autoptr (GFileOutputStream) raw =
      g_file_replace (file, NULL, FALSE, G_FILE_CREATE_PRIVATE, NULL, error);
  g_autoptr (GOutputStream) stream =
      raw != NULL ? g_converter_output_stream_new (G_OUTPUT_STREAM (raw), G_CONVERTER (gzip))
                  : NULL;

  return stream != NULL &&
         g_output_stream_write_all (stream, header, sizeof header, NULL, NULL, error) &&
         g_output_stream_write_all (stream, job->frame->pixels, count_bytes (job->frame), NULL,
                                    NULL, error) &&
         g_output_stream_close (stream, NULL, error);
}

gboolean
lanes_frame_file_write (const char *path, LanesFramebuffer *frame, GError **error)
{
  return lanes_await_thread (write_in_thread, &(Job){ path, frame }, error);
}

/* The framebuffer's size is sealed, so a file with too many pixels fails to fit. */
static gboolean
read_in_thread (gpointer data, GError **error)
{
  Job *job = data;
  g_autoptr (GZlibDecompressor) gzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GFile) file = g_file_new_for_path (job->path);
  g_autoptr (GFileInputStream) raw = g_file_read (file, NULL, error);
  g_autoptr (GInputStream) stream =
      raw != NULL ? g_converter_input_stream_new (G_INPUT_STREAM (raw), G_CONVERTER (gzip)) : NULL;
  g_autoptr (GOutputStream) pixels = NULL;
  guint32 header[3] = { 0 };

  if (stream == NULL || !g_input_stream_read_all (stream, header, sizeof header, NULL, NULL, error))
    return FALSE;
  if (GUINT32_FROM_LE (header[0]) != FORMAT_VERSION)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("A newer Lanes wrote %s. Upgrade Lanes to use it."), job->path);

  job->frame = lanes_framebuffer_new ((int) GUINT32_FROM_LE (header[1]),
                                      (int) GUINT32_FROM_LE (header[2]), error);
  if (job->frame == NULL)
    return FALSE;
  pixels = g_unix_output_stream_new (job->frame->fd, FALSE);
  return g_output_stream_splice (pixels, stream, G_OUTPUT_STREAM_SPLICE_NONE, NULL, error) >= 0;
}

LanesFramebuffer *
lanes_frame_file_read (const char *path, GError **error)
{
  Job job = { path };

  if (!lanes_await_thread (read_in_thread, &job, error))
    g_clear_pointer (&job.frame, lanes_framebuffer_unref);
  return job.frame;
}
