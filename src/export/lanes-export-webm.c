#include "config.h"

/* An export as a video, a second for each step: this process | lanes-slides | vpxenc. */
#include "lanes-export-private.h"

#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>
#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-paths.h"

#define VIDEO_FD 3

typedef struct
{
  gint64 frame; /* of the last slide */
  gboolean has_begun;
} Show;

/* See lanes-slides.c. @marked is an event, or NULL. */
static LANES_SUSPENDS gboolean
add_slide (LanesExport *self,
           Show *show,
           gint64 frame,
           JsonObject *marked,
           const char *caption,
           GString *text,
           GError **error)
{
  g_autoptr (JsonObject) slide = json_object_new ();
  g_autoptr (GBytes) picture = NULL;
  g_autofree char *line = NULL;

  if (frame != show->frame)
    {
      g_autofree char *base64 = NULL;

      if (!lanes_export_read_frame (self, frame, &picture, error))
        return FALSE;
      if (picture != NULL)
        base64 = g_base64_encode (g_bytes_get_data (picture, NULL), g_bytes_get_size (picture));
      json_object_set_string_member (slide, "picture", base64 ?: "");
    }
  show->frame = frame;
  show->has_begun |= picture != NULL;
  if (!show->has_begun)
    return TRUE;

  json_object_set_string_member (slide, "caption", caption);
  if (lanes_json_get_object (marked, "mark") != NULL)
    json_object_set_member (slide, "mark", json_object_dup_member (marked, "mark"));
  line = lanes_json_print_object (slide);
  g_string_append_c (g_string_append (text, line), '\n');
  return TRUE;
}

static LANES_SUSPENDS gboolean
add_event (LanesExport *self, JsonObject *event, GString *text, gpointer state, GError **error)
{
  Show *show = state;
  g_autofree char *time =
      lanes_recording_format_time (lanes_json_get_string (event, "time", ""), "%T");
  g_autofree char *caption =
      g_strjoin ("   ", time, lanes_json_get_string (event, "summary", ""), NULL);
  gint64 frame = lanes_json_get_int (event, "frame", 0);
  gint64 after = lanes_json_get_int (event, "frame_after", 0);

  if (g_str_equal (lanes_json_get_string (event, "type", ""), "request"))
    return TRUE;
  return add_slide (self, show, frame, event, caption, text, error) &&
         (after == 0 || add_slide (self, show, after, NULL, caption, text, error));
}

/* Takes @input. */
static GSubprocess *
start_encoder (int input, int video, GError **error)
{
  const char *output = "--output=/dev/fd/" G_STRINGIFY (VIDEO_FD);
  const char *const argv[] = { "vpxenc",
                               "--quiet",
                               "--codec=vp9",
                               "--rt",
                               "--cpu-used=7",
                               "--lag-in-frames=0",
                               "--tune-content=screen",
                               "--end-usage=q",
                               "--cq-level=24",
                               "--kf-max-dist=20",
                               "--color-space=bt601",
                               "--webm",
                               output,
                               "-",
                               NULL };
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autoptr (GError) cause = NULL;
  GSubprocess *encoder;

  g_subprocess_launcher_take_stdin_fd (launcher, input);
  g_subprocess_launcher_take_fd (launcher, fcntl (video, F_DUPFD_CLOEXEC, VIDEO_FD + 1), VIDEO_FD);
  encoder = g_subprocess_launcher_spawnv (launcher, argv, &cause);
  if (encoder == NULL)
    lanes_fail (
        error, LANES_ERROR_UNAVAILABLE,
        _ ("A video needs the program vpxenc. Install the package vpx-tools or libvpx-utils. (%s)"),
        cause->message);
  return encoder;
}

/* Takes @output. */
static GSubprocess *
start_slides (int output, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE);
  g_autofree char *program = lanes_program_path (LANES_PROGRAM_SLIDES);

  g_subprocess_launcher_take_stdout_fd (launcher, output);
  return g_subprocess_launcher_spawn (launcher, error, program, NULL);
}

static LANES_SUSPENDS gboolean
wait_for (GSubprocess *process, GCancellable *cancellable, GError **error)
{
  g_subprocess_wait_check_async (process, cancellable, LANES_AWAIT);
  return g_subprocess_wait_check_finish (process, lanes_await (), error);
}

static LANES_SUSPENDS void
end (GSubprocess *process)
{
  if (process == NULL)
    return;
  g_subprocess_force_exit (process);
  wait_for (process, NULL, NULL);
}

static LANES_SUSPENDS gboolean
feed (LanesExport *self, GSubprocess *slides, GSubprocess *encoder, GError **error)
{
  GOutputStream *stream = g_subprocess_get_stdin_pipe (slides);
  g_autoptr (GError) cause = NULL;
  Show show = { 0 };

  /* A slide is larger than the pipe, and a blocking write of it would stop the main loop. */
  if (!g_unix_set_fd_nonblocking (g_unix_output_stream_get_fd (G_UNIX_OUTPUT_STREAM (stream)), TRUE,
                                  error))
    return FALSE;
  if (lanes_export_each_event (self, stream, add_event, &show, &cause) && !show.has_begun)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The history has no frame of this lane to make a video of. Export it as "
                          "html or ndjson."));
  if (cause == NULL && g_output_stream_close (stream, NULL, &cause) &&
      wait_for (slides, self->cancellable, &cause) && wait_for (encoder, self->cancellable, &cause))
    return TRUE;
  return !g_cancellable_set_error_if_cancelled (self->cancellable, error) &&
         lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("The video could not be made: %s. Check that the disk has room."),
                     cause->message);
}

gboolean
lanes_export_webm (LanesExport *self, GError **error)
{
  g_autoptr (GSubprocess) encoder = NULL;
  g_autoptr (GSubprocess) slides = NULL;
  gboolean done;
  int pipe[2];

  if (self->order->path == NULL)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A video can only be written to a file. Name one with --out."));
  if (!g_unix_open_pipe (pipe, FD_CLOEXEC, error))
    return FALSE;

  encoder = start_encoder (pipe[0], self->fd, error);
  slides = start_slides (pipe[1], encoder != NULL ? error : NULL);
  done = encoder != NULL && slides != NULL && feed (self, slides, encoder, error);
  end (slides);
  end (encoder);
  return done;
}
