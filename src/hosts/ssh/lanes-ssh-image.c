#include "config.h"

#include "lanes-ssh-image.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <sys/stat.h>

#include "lanes-boot.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-podman.h"

#define EXIT_LIMIT_MS 2000

static LANES_SUSPENDS gboolean
send_file (LanesSshLine *line,
           const LanesImage *image,
           const char *folder,
           const char *name,
           GCancellable *cancellable,
           GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  struct stat status;
  int fd;

  if (stat (path, &status) != 0 || (fd = open (path, O_RDONLY | O_CLOEXEC)) < 0)
    return lanes_fail_errno (error, _ ("Could not read %s"), path);
  return lanes_ssh_line_send (line, image->id, name, status.st_size, fd, cancellable, error);
}

/* The host may have no way to Debian's servers. */
static LANES_SUSPENDS gboolean
send_kernel (LanesSshLine *line, const LanesImage *image, GCancellable *cancellable, GError **error)
{
  g_autofree char *kernel = lanes_boot_prepare_kernel (cancellable, error);
  g_autofree char *folder = kernel != NULL ? g_path_get_dirname (kernel) : NULL;

  return folder != NULL && send_file (line, image, folder, LANES_INITRD_FILE, cancellable, error) &&
         send_file (line, image, folder, LANES_KERNEL_FILE, cancellable, error);
}

gboolean
lanes_ssh_image_announce (LanesSshLine *line,
                          const LanesImage *image,
                          LanesTier tier,
                          gboolean *is_there,
                          GCancellable *cancellable,
                          GError **error)
{
  g_autoptr (JsonObject) arguments = json_object_new ();
  g_autoptr (JsonObject) reply = NULL;

  lanes_json_set_text (arguments, "image", image->name);
  lanes_json_set_text (arguments, "image_id", image->id);
  lanes_json_set_text (arguments, "origin", lanes_enum_to_nick (LANES_TYPE_ORIGIN, image->origin));
  json_object_set_boolean_member (arguments, "has_display", image->has_display);
  json_object_set_int_member (arguments, "size", (gint64) image->size);
  reply = lanes_line_ask (LANES_LINE (line), "announce-image", arguments, cancellable, error);

  *is_there = lanes_json_get_boolean (reply, "has_files", FALSE);
  return reply != NULL &&
         (tier != LANES_TIER_MICROVM || lanes_json_get_boolean (reply, "has_kernel", FALSE) ||
          send_kernel (line, image, cancellable, error));
}

gboolean
lanes_ssh_image_send (LanesSshLine *line,
                      const LanesImage *image,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = NULL;
  g_autofree char *reference = lanes_image_dup_reference (image);
  g_autoptr (GStrvBuilder) builder = NULL;
  g_autoptr (LanesCarrier) podman = NULL;
  g_autoptr (GCancellable) grace = NULL;
  g_auto (GStrv) argv = NULL;
  gboolean sent;
  int pipe[2];

  if (!lanes_podman_prepare (cancellable, error) || !g_unix_open_pipe (pipe, FD_CLOEXEC, error))
    return FALSE;

  builder = lanes_podman_new_argv ();
  g_strv_builder_add_many (builder, "save", "--quiet", reference, NULL);
  argv = g_strv_builder_end (builder);
  launcher = lanes_podman_new_launcher (G_SUBPROCESS_FLAGS_NONE);
  podman = lanes_carrier_spawn (launcher, (const char *const *) argv, -1, pipe[1], error);
  if (podman == NULL)
    {
      close (pipe[0]);
      return FALSE;
    }

  sent = lanes_ssh_line_send (line, image->id, "files", 0, pipe[0], cancellable, error);
  grace = lanes_deadline_new (NULL, EXIT_LIMIT_MS);
  if (lanes_carrier_wait (podman, grace) > 0 && !sent &&
      !lanes_carrier_said (podman, "broken pipe"))
    {
      g_autofree char *complaint = lanes_carrier_dup_complaint (podman);

      g_prefix_error (error, _ ("Podman could not read the image (%s). "), complaint);
    }
  return sent;
}
