#include "config.h"

#include "lanes-oci.h"

#include <glib/gi18n.h>

#include "lanes-apt.h"
#include "lanes-error.h"
#include "lanes-image-sweep.h"
#include "lanes-podman.h"
#include "lanes-process.h"
#include "lanes-text.h"

#define DEBIAN_KEYRING "/usr/share/keyrings/debian-archive-keyring.gpg"

static LANES_SUSPENDS char *
ask_podman (const char *const *arguments, GCancellable *cancellable, GError **error)
{
  char *answer = lanes_podman_run (arguments, cancellable, error);

  if (answer == NULL)
    lanes_workshop_explain (error);
  return answer != NULL ? g_strchomp (answer) : NULL;
}

JsonObject *
lanes_oci_inspect (LanesWorkshop *workshop, const char *reference, GError **error)
{
  g_autofree char *text =
      ask_podman (LANES_ARGV ("image", "inspect", reference), workshop->cancellable, error);
  g_autoptr (JsonNode) list = text != NULL ? lanes_json_parse (text, -1, error) : NULL;

  return list != NULL
             ? json_object_ref (json_array_get_object_element (json_node_get_array (list), 0))
             : NULL;
}

static gboolean
is_our_reference (const char *reference)
{
  const char *prefix = LANES_IMAGE_REPOSITORY ":";
  g_autofree char *folder = NULL;

  if (!g_str_has_prefix (reference, prefix) ||
      !lanes_image_id_is_valid (reference + strlen (prefix)))
    return FALSE;
  folder = lanes_image_path (reference + strlen (prefix), NULL);
  return g_file_test (folder, G_FILE_TEST_IS_DIR);
}

/* With any other name left on it, an image would outlive its removal. One that is left with no
 * name goes now. */
static LANES_SUSPENDS void
drop_other_names (const char *podman_id)
{
  g_autofree char *list = ask_podman (
      LANES_ARGV ("image", "inspect", "--format={{range .RepoTags}}{{.}} {{end}}", podman_id), NULL,
      NULL);
  g_auto (GStrv) names = g_strsplit (list != NULL && *list != '\0' ? list : podman_id, " ", -1);

  for (gsize i = 0; list != NULL && names[i] != NULL; i++)
    if (!is_our_reference (names[i]))
      g_free (lanes_podman_run (LANES_ARGV ("rmi", "--", names[i]), NULL, NULL));
}

/* @pulled has an id for each name of each image. This is never interrupted. */
static LANES_SUSPENDS gboolean
adopt (LanesWorkshop *workshop, const char *pulled, GError **error)
{
  g_auto (GStrv) ids = g_strsplit (pulled, "\n", -1);
  g_autofree char *tagged = NULL;
  gboolean is_one_image = ids[0] != NULL;

  for (gsize i = 0; ids[i] != NULL; i++)
    is_one_image &= g_str_equal (ids[i], ids[0]);
  if (is_one_image)
    tagged = ask_podman (LANES_ARGV ("tag", ids[0], workshop->reference), NULL, error);
  else
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("It holds several images. Save one of them by itself."));

  for (gsize i = 0; ids[i] != NULL; i++)
    drop_other_names (ids[i]);
  return tagged != NULL;
}

gboolean
lanes_oci_pull (LanesWorkshop *workshop, const char *source, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = lanes_podman_new_launcher (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GStrvBuilder) builder = lanes_podman_new_argv ();
  g_autofree char *pulled = NULL;
  g_auto (GStrv) argv = NULL;

  g_subprocess_launcher_set_cwd (launcher, workshop->scratch);
  g_subprocess_launcher_setenv (launcher, "TMPDIR", workshop->scratch, TRUE);
  g_strv_builder_add_many (builder, "pull", "--quiet", "--", source, NULL);
  argv = g_strv_builder_end (builder);
  pulled = lanes_process_run (launcher, (const char *const *) argv, workshop->cancellable, error);
  if (pulled == NULL)
    return lanes_workshop_explain (error);
  return adopt (workshop, g_strchomp (pulled), error);
}

static LANES_SUSPENDS gboolean
bootstrap (LanesWorkshop *workshop, const char *release, GError **error)
{
  g_auto (GStrv) sources = lanes_apt_find_sources (release, workshop->cancellable);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) arguments = NULL;

  g_strv_builder_add_many (builder, "bootstrap.sh", release, NULL);
  g_strv_builder_addv (builder, (const char **) sources);
  arguments = g_strv_builder_end (builder);

  lanes_image_job_set_stage (workshop->job, _ ("Setting up Debian"));
  return lanes_workshop_run_script (workshop, (const char *const *) arguments, error) &&
         lanes_workshop_run_podman (
             workshop, LANES_ARGV ("import", "--quiet", "base.tar", workshop->reference), error);
}

gboolean
lanes_oci_fetch_debian (LanesWorkshop *workshop, const char *release, GError **error)
{
  g_autofree char *mmdebstrap = g_find_program_in_path ("mmdebstrap");
  const char *repository = g_getenv ("LANES_DEBIAN_IMAGE");
  g_autofree char *source =
      g_strdup_printf ("%s:%s-slim", repository != NULL ? repository : "debian", release);

  if (mmdebstrap != NULL && g_file_test (DEBIAN_KEYRING, G_FILE_TEST_EXISTS))
    return bootstrap (workshop, release, error);

  lanes_image_job_set_stage (workshop->job, _ ("Pulling Debian"));
  if (lanes_oci_pull (workshop, source, error))
    return TRUE;
  g_prefix_error (error,
                  _ ("Could not pull %s. With mmdebstrap and Debian’s keyring installed, no "
                     "registry is needed.\n"),
                  source);
  return FALSE;
}

/* The scripts find each thing by its number, so that no user's text is ever spliced into one. */
static LANES_SUSPENDS gboolean
write_numbered (LanesWorkshop *workshop,
                const char *folder,
                guint index,
                const char *contents,
                gssize size,
                GError **error)
{
  g_autofree char *name = g_strdup_printf ("%s/%04u", folder, index + 1);

  return lanes_workshop_write (workshop, name, contents, size, error);
}

static LANES_SUSPENDS gboolean
write_recipe (LanesWorkshop *workshop, const LanesRecipe *recipe, GError **error)
{
  for (guint i = 0; i < recipe->files->len; i++)
    {
      const LanesRecipeFile *file = recipe->files->pdata[i];
      gsize size;
      const char *contents = g_bytes_get_data (file->contents, &size);

      if (!write_numbered (workshop, "contents", i, size > 0 ? contents : "", (gssize) size,
                           error) ||
          !write_numbered (workshop, "paths", i, file->path, -1, error) ||
          !write_numbered (workshop, "modes", i, file->executable ? "755" : "644", -1, error))
        return FALSE;
    }

  for (guint i = 0; i < recipe->setup->len; i++)
    if (!write_numbered (workshop, "setup", i, recipe->setup->pdata[i], -1, error))
      return FALSE;
  return TRUE;
}

gboolean
lanes_oci_apply (LanesWorkshop *workshop,
                 const char *reference,
                 const LanesRecipe *recipe,
                 GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) arguments = NULL;

  g_strv_builder_add (builder, "apply.sh");
  for (guint i = 0; i < recipe->packages->len; i++)
    g_strv_builder_add (builder, recipe->packages->pdata[i]);
  arguments = g_strv_builder_end (builder);

  lanes_image_job_set_stage (workshop->job, recipe->packages->len > 0 ? _ ("Looking for packages")
                                                                      : _ ("Adding files"));
  return write_recipe (workshop, recipe, error) &&
         lanes_workshop_run_inside (workshop, reference, recipe->environment,
                                    (const char *const *) arguments, error);
}

gboolean
lanes_oci_create (LanesWorkshop *workshop, const char *reference, GError **error)
{
  lanes_image_remove_container (workshop->id);
  return lanes_workshop_run_podman (workshop,
                                    LANES_ARGV ("create", "--name", workshop->container,
                                                "--pull=never", "--http-proxy=false",
                                                "--network=none", "--image-volume=ignore",
                                                "--user=0:0", "--workdir=/", reference, "/bin/sh"),
                                    error);
}

gboolean
lanes_oci_commit (LanesWorkshop *workshop, GError **error)
{
  lanes_image_job_set_stage (workshop->job, _ ("Storing the image"));
  return lanes_workshop_run_podman (workshop,
                                    LANES_ARGV ("commit", "--quiet", "--pause=false",
                                                "--change=CMD [\"/bin/sh\"]", "--change=WORKDIR /",
                                                workshop->container, workshop->reference),
                                    error);
}

gboolean
lanes_oci_take_file (LanesWorkshop *workshop, const char *name, GError **error)
{
  g_autofree char *source = g_strdup_printf ("%s:/tmp/%s", workshop->container, name);

  return lanes_workshop_run_podman (workshop, LANES_ARGV ("cp", source, name), error);
}

/* The script does the mounting, in its own namespace: a mount outside would be taken away by the
 * next podman to exit. */
gboolean
lanes_oci_run_on_files (LanesWorkshop *workshop, const char *const *arguments, GError **error)
{
  g_autoptr (GStrvBuilder) builder = lanes_podman_new_argv ();
  g_autoptr (GString) command = g_string_new ("exec");
  g_auto (GStrv) argv = NULL;

  argv = g_strv_builder_end (builder);
  for (gsize i = 0; argv[i] != NULL; i++)
    {
      g_autofree char *word = g_shell_quote (argv[i]);

      g_string_append_printf (command, " %s", word);
    }
  g_string_append (command, " \"$@\"");
  return lanes_workshop_write (workshop, "podman.sh", command->str, -1, error) &&
         lanes_workshop_run_script (workshop, arguments, error);
}

static LANES_SUSPENDS gboolean
check_platform (LanesWorkshop *workshop, JsonObject *description, GError **error)
{
  g_autofree char *ours = ask_podman (LANES_ARGV ("version", "--format={{.Client.OsArch}}"),
                                      workshop->cancellable, error);
  g_autofree char *theirs =
      g_strdup_printf ("%s/%s", lanes_json_get_string (description, "Os", ""),
                       lanes_json_get_string (description, "Architecture", ""));
  g_autofree char *shown = lanes_text_line (theirs, 40);

  return ours != NULL &&
         (g_str_equal (ours, theirs) ||
          lanes_fail (error, LANES_ERROR_INVALID,
                      _ ("That image is for %s, and this computer is %s."), shown, ours));
}

static LANES_SUSPENDS gboolean
look_for_display (LanesWorkshop *workshop, LanesImage *image, GError **error)
{
  g_autofree char *mark = lanes_workshop_path (workshop, "has-display");

  if (!lanes_oci_create (workshop, workshop->reference, error) ||
      !lanes_oci_run_on_files (workshop, LANES_ARGV ("find-display.sh", workshop->container),
                               error))
    return FALSE;
  image->has_display = g_file_test (mark, G_FILE_TEST_EXISTS);
  return TRUE;
}

gboolean
lanes_oci_publish (LanesWorkshop *workshop, LanesImage *image, GError **error)
{
  g_autoptr (JsonObject) description = NULL;

  lanes_image_job_set_stage (workshop->job, _ ("Checking the image"));
  description = lanes_oci_inspect (workshop, workshop->reference, error);
  if (description == NULL || !check_platform (workshop, description, error) ||
      !look_for_display (workshop, image, error))
    return FALSE;
  lanes_image_remove_container (workshop->id);

  image->format = LANES_IMAGE_OCI;
  image->has_guest = TRUE;
  image->size = lanes_json_get_int (description, "Size", 0);
  return lanes_workshop_publish (workshop, image, error);
}
