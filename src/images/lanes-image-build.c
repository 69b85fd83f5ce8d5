#include "config.h"

#include "lanes-image-build.h"

#include <glib/gi18n.h>

#include "lanes-boot.h"
#include "lanes-error.h"
#include "lanes-oci.h"
#include "lanes-vm-base.h"

typedef struct
{
  GFile *file;
  LanesRecipe *recipe;
} Loading;

static gboolean
load_in_thread (gpointer data, GError **error)
{
  Loading *loading = data;

  loading->recipe = lanes_recipe_load (loading->file, error);
  return loading->recipe != NULL;
}

static LANES_SUSPENDS LanesRecipe *
load_recipe (GFile *file, GError **error)
{
  Loading loading = { .file = file };

  lanes_await_thread (load_in_thread, &loading, error);
  return loading.recipe;
}

static LanesImage *
load_if_fresh (const char *name, const char *fingerprint)
{
  g_autoptr (LanesImage) image = lanes_image_load (name, NULL);

  return image != NULL && g_strcmp0 (image->fingerprint, fingerprint) == 0
             ? g_steal_pointer (&image)
             : NULL;
}

static LANES_SUSPENDS gboolean
cook (LanesImageJob *job,
      const LanesRecipe *recipe,
      const LanesImage *base,
      LanesImage *image,
      GError **error)
{
  g_autoptr (LanesWorkshop) workshop = lanes_workshop_open (job, image, error);
  g_autofree char *reference = lanes_image_dup_reference (base != NULL ? base : image);

  return workshop != NULL && lanes_workshop_use_podman (workshop, error) &&
         (base != NULL || lanes_oci_fetch_debian (workshop, recipe->debian, error)) &&
         lanes_oci_apply (workshop, reference, recipe, error) &&
         lanes_oci_commit (workshop, error) && lanes_oci_publish (workshop, image, error);
}

static LANES_SUSPENDS LanesImage *
build_recipe (LanesImageJob *job,
              const char *name,
              const LanesRecipe *recipe,
              gboolean if_needed,
              GError **error)
{
  g_autoptr (LanesImage) image = lanes_image_new (name);
  g_autoptr (LanesImage) base = NULL;
  LanesImage *fresh;

  if (recipe->from != NULL && (base = lanes_image_obtain_base (job, recipe->from, error)) == NULL)
    return NULL;

  image->origin = LANES_ORIGIN_RECIPE;
  image->description = g_strdup (recipe->description);
  image->fingerprint = lanes_recipe_fingerprint (recipe, base != NULL ? base->id : recipe->debian);
  if (if_needed && (fresh = load_if_fresh (name, image->fingerprint)) != NULL)
    return fresh;
  return cook (job, recipe, base, image, error) ? g_steal_pointer (&image) : NULL;
}

static LANES_SUSPENDS LanesImage *
obtain (LanesImageJob *job, const char *name, GError **error)
{
  g_autoptr (GFile) file = lanes_recipe_find_built_in (name);
  g_autoptr (LanesRecipe) recipe = NULL;
  g_autoptr (LanesImage) image = NULL;

  if (file != NULL && !lanes_image_exists (name))
    {
      recipe = load_recipe (file, error);
      return recipe != NULL ? build_recipe (job, name, recipe, FALSE, error) : NULL;
    }

  image = lanes_image_load (name, error);
  if (image != NULL && image->format != LANES_IMAGE_OCI)
    {
      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("The image “%s” is a disk, and nothing can be built from a disk."), name);
      return NULL;
    }
  return g_steal_pointer (&image);
}

/* A build runs the programs of its base with the host's network, outside the gate. */
LanesImage *
lanes_image_obtain_base (LanesImageJob *job, const char *name, GError **error)
{
  g_autoptr (LanesImage) base = obtain (job, name, error);

  if (base != NULL && base->origin == LANES_ORIGIN_LANE)
    {
      lanes_fail (error, LANES_ERROR_DENIED,
                  _ ("The image “%s” was saved from a lane, so its programs may run only behind "
                     "the gate. Build on the image that the lane started from."),
                  name);
      return NULL;
    }
  return g_steal_pointer (&base);
}

static void
fail_unknown_recipe (const char *name, GError **error)
{
  g_auto (GStrv) names = lanes_recipe_list_built_in ();
  g_autofree char *known = g_strjoinv (", ", names);

  if (lanes_image_check_name (name, error))
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("There is no recipe “%s”. Give one of %s, the path of a recipe file, or an "
                   "image to build on with --from."),
                name, known);
}

static LANES_SUSPENDS LanesRecipe *
read_order (const char *name, const LanesBuildOrder *order, GError **error)
{
  const char *wanted = order->recipe != NULL ? order->recipe : name;
  g_autoptr (GFile) file = g_path_is_absolute (wanted) ? g_file_new_for_path (wanted)
                                                       : lanes_recipe_find_built_in (wanted);
  g_autoptr (LanesRecipe) recipe = NULL;

  if (file == NULL && (order->from == NULL || !g_str_equal (wanted, name)))
    {
      fail_unknown_recipe (wanted, error);
      return NULL;
    }
  recipe = file != NULL ? load_recipe (file, error) : lanes_recipe_new ();
  if (recipe == NULL)
    return NULL;

  if (order->from != NULL)
    {
      g_free (recipe->from);
      recipe->from = g_strdup (order->from);
    }
  for (gsize i = 0; order->packages[i] != NULL; i++)
    if (!lanes_recipe_add_packages (recipe, order->packages[i], error))
      return NULL;
  for (gsize i = 0; order->setup[i] != NULL; i++)
    if (!lanes_recipe_add_command (recipe, order->setup[i], error))
      return NULL;
  return g_steal_pointer (&recipe);
}

static gboolean
gives_only_a_name (const LanesBuildOrder *order, const char *name)
{
  return (order->recipe == NULL || g_str_equal (order->recipe, name)) && order->from == NULL &&
         order->packages[0] == NULL && order->setup[0] == NULL;
}

static LANES_SUSPENDS LanesImage *
build_oci (LanesImageJob *job, const LanesBuildOrder *order, GError **error)
{
  const char *name = lanes_image_job_get_name (job);
  gboolean is_for_vm = order->tier != LANES_TIER_CONTAINER;
  g_autoptr (LanesRecipe) recipe = NULL;

  if (is_for_vm && gives_only_a_name (order, name))
    return obtain (job, name, error);
  recipe = read_order (name, order, error);
  return recipe != NULL ? build_recipe (job, name, recipe, order->if_needed || is_for_vm, error)
                        : NULL;
}

static LANES_SUSPENDS LanesImage *
build_vm_base (LanesImageJob *job, const char *source_name, gboolean if_needed, GError **error)
{
  g_autofree char *name = lanes_image_name_for_vm (source_name);
  g_autoptr (LanesImage) source = lanes_image_obtain_base (job, source_name, error);
  g_autoptr (LanesImage) tools =
      source != NULL ? lanes_image_obtain_base (job, LANES_DEFAULT_IMAGE, error) : NULL;
  g_autoptr (LanesRecipe) recipe = tools != NULL ? lanes_vm_base_new_recipe (source, error) : NULL;
  g_autoptr (LanesImage) image = lanes_image_new (name);
  LanesImage *fresh;

  if (recipe == NULL)
    return NULL;
  image->fingerprint = lanes_recipe_fingerprint (recipe, source->id);
  if (if_needed && (fresh = load_if_fresh (name, image->fingerprint)) != NULL)
    return fresh;
  return lanes_vm_base_make (job, source, tools, recipe, image, error) ? g_steal_pointer (&image)
                                                                       : NULL;
}

LanesImage *
lanes_image_build (LanesImageJob *job, const LanesBuildOrder *order, GError **error)
{
  const char *name = lanes_image_job_get_name (job);
  g_autofree char *vm_name = lanes_image_name_for_vm (name);
  g_autoptr (LanesImage) image = NULL;

  if (!lanes_image_check_name (name, error) ||
      (order->tier == LANES_TIER_VM && !lanes_image_check_name (vm_name, error)))
    return NULL;
  image = build_oci (job, order, error);
  if (image == NULL)
    return NULL;

  if (order->tier == LANES_TIER_VM)
    return build_vm_base (job, name, order->if_needed, error);
  if (order->tier == LANES_TIER_MICROVM && !lanes_boot_convert (job, image, error))
    return NULL;
  return g_steal_pointer (&image);
}
