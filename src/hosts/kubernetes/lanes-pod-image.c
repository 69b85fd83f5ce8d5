#include "config.h"

#include "lanes-pod-image.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-kit-archive.h"
#include "lanes-paths.h"
#include "lanes-podman.h"

#define TAG_LENGTH 16

/* The files' hashes are combined so that their order does not matter. */
static gboolean
hash_kit_in_thread (gpointer data, GError **error)
{
  guint64 *sum = data;
  g_autofree char *kit = lanes_program_path (LANES_PROGRAM_KIT);
  g_autoptr (GDir) folder = g_dir_open (kit, 0, error);
  const char *name;

  while (folder != NULL && (name = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *path = g_build_filename (kit, name, NULL);
      g_autofree char *contents = NULL;
      g_autofree char *hash = NULL;
      gsize size;

      if (!g_file_get_contents (path, &contents, &size, error))
        return FALSE;
      hash = g_compute_checksum_for_data (G_CHECKSUM_SHA256, (const guchar *) contents, size);
      hash[TAG_LENGTH] = '\0';
      *sum += g_ascii_strtoull (hash, NULL, 16);
    }
  return folder != NULL;
}

char *
lanes_pod_image_dup_tag (const LanesImage *image, GError **error)
{
  guint64 sum = 0;

  if (!lanes_await_thread (hash_kit_in_thread, &sum, error))
    return NULL;
  return g_strdup_printf ("%s%016" G_GINT64_MODIFIER "x", image->id, sum);
}

char *
lanes_pod_image_dup_reference (LanesHost *host, const char *tag)
{
  return g_strconcat (lanes_host_get_setting (host, "registry"), ":", tag, NULL);
}

static LANES_SUSPENDS gboolean
run_podman (const char *const *arguments, GCancellable *cancellable, GError **error)
{
  g_autofree char *output = lanes_podman_run (arguments, cancellable, error);

  return output != NULL;
}

/* A podman that is interrupted leaves a half-made container, so these steps are not cancellable. */
static LANES_SUSPENDS gboolean
add_kit (const LanesImage *image, const char *container, const char *result, GError **error)
{
  g_autofree char *base = lanes_image_dup_reference (image);
  g_autofree char *spool = lanes_path (LANES_FOLDER_RUNTIME, container);

  return run_podman (LANES_ARGV ("create", "--replace", "--name", container, "--pull=never",
                                 "--http-proxy=false", "--network=none", "--image-volume=ignore",
                                 "--workdir=/", base, "/bin/sh"),
                     NULL, error) &&
         lanes_kit_archive_copy_into (container, spool, error) &&
         run_podman (LANES_ARGV ("commit", "--quiet", "--pause=false", container, result), NULL,
                     error);
}

/* As Docker and containerd do, a registry on this computer may speak plain HTTP. */
static const char *
choose_tls_option (const char *reference)
{
  return g_regex_match_simple ("^(localhost|127\\.0\\.0\\.1)[:/]", reference, 0, 0)
             ? "--tls-verify=false"
             : "--tls-verify=true";
}

/* Only an index can be pushed from a folder. */
static LANES_SUSPENDS gboolean
push_folder (LanesHost *host,
             const char *folder,
             const char *index,
             const char *tag,
             GCancellable *cancellable,
             GError **error)
{
  g_autofree char *reference = lanes_pod_image_dup_reference (host, tag);
  g_autofree char *target = g_strconcat ("docker://", reference, NULL);
  g_autofree char *source = g_strconcat ("oci:", folder, NULL);
  g_autoptr (GError) cause = NULL;

  run_podman (LANES_ARGV ("manifest", "rm", index), NULL, NULL);
  if (!run_podman (LANES_ARGV ("manifest", "create", index, source), NULL, error))
    return FALSE;

  run_podman (LANES_ARGV ("manifest", "push", "--quiet", "--all", "--compression-format=zstd",
                          choose_tls_option (reference), index, target),
              cancellable, &cause);
  run_podman (LANES_ARGV ("manifest", "rm", index), NULL, NULL);
  return !g_cancellable_set_error_if_cancelled (cancellable, error) &&
         (cause == NULL ||
          lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                      _ ("The image could not be pushed to %s. Check that name, and log in with "
                         "“podman login”. %s"),
                      lanes_host_get_setting (host, "registry"), cause->message));
}

gboolean
lanes_pod_image_push (LanesHost *host,
                      const LanesImage *image,
                      const char *tag,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autofree char *container =
      g_strdup_printf ("lanes-push-%s", lanes_host_get_tenant (host, NULL));
  g_autofree char *result = g_strconcat ("localhost/", container, NULL);
  g_autofree char *index = g_strconcat (result, "-index", NULL);
  g_autofree char *folder = lanes_host_dup_outbox (host, LANES_TIER_CONTAINER, error);
  gboolean done;

  if (folder == NULL || !lanes_podman_prepare (cancellable, error))
    return FALSE;

  done = add_kit (image, container, result, error) &&
         run_podman (LANES_ARGV ("save", "--quiet", "--format=oci-dir", "--uncompressed",
                                 "--output", folder, result),
                     cancellable, error);
  run_podman (LANES_ARGV ("rm", "--force", "--ignore", container), NULL, NULL);
  run_podman (LANES_ARGV ("rmi", "--no-prune", result), NULL, NULL);

  done = done && push_folder (host, folder, index, tag, cancellable, error);
  lanes_host_empty_outbox (folder);
  return done;
}
