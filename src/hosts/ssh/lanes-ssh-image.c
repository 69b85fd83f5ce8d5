#include "config.h"

#include "lanes-ssh-image.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>

#include "lanes-boot.h"
#include "lanes-error.h"
#include "lanes-podman.h"

static LANES_SUSPENDS gboolean
send_file (LanesSshLine *line,
           const LanesImage *image,
           const char *path,
           const char *name,
           GCancellable *cancellable,
           GError **error)
{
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
  g_autofree char *folder = g_path_get_dirname (kernel ?: "");
  g_autofree char *initrd = g_build_filename (folder, LANES_INITRD_FILE, NULL);

  return kernel != NULL && send_file (line, image, initrd, LANES_INITRD_FILE, cancellable, error) &&
         send_file (line, image, kernel, LANES_KERNEL_FILE, cancellable, error);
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
                      const char *outbox,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autofree char *reference = lanes_image_dup_reference (image);
  g_autofree char *output = NULL;
  gboolean sent;

  sent = lanes_podman_prepare (cancellable, error) &&
         (output = lanes_podman_run (LANES_ARGV ("save", "--quiet", "--output", outbox, reference),
                                     cancellable, error)) != NULL &&
         send_file (line, image, outbox, "files", cancellable, error);
  lanes_host_empty_outbox (outbox);
  return sent;
}
