#include "config.h"

#include "lanes-vm-base.h"

#include <glib/gi18n.h>

#include "lanes-boot.h"
#include "lanes-error.h"
#include "lanes-oci.h"
#include "lanes-podman.h"
#include "lanes-units.h"

#define DISPLAY_RECIPE "resource:///io/github/agentlanes/Lanes/recipes/vm/display.json"

/* The boot partition lies before this. */
#define ROOT_OFFSET (64 * LANES_MB)
#define ROOT_SIZE "68719476736" /* 64 GB */

static char *
format_environment (JsonObject *description)
{
  JsonArray *variables =
      lanes_json_get_array (lanes_json_get_object (description, "Config"), "Env");
  GString *text = g_string_new (NULL);

  for (guint i = 0; variables != NULL && i < json_array_get_length (variables); i++)
    {
      JsonNode *node = json_array_get_element (variables, i);

      if (lanes_json_holds_string (node) && strchr (json_node_get_string (node), '\n') == NULL)
        g_string_append_printf (text, "%s\n", json_node_get_string (node));
    }
  return g_string_free (text, FALSE);
}

gboolean
lanes_vm_base_write_root (LanesWorkshop *workshop,
                          const LanesImage *source,
                          guint64 offset,
                          GError **error)
{
  g_autofree char *mke2fs = lanes_find_system_program ("mke2fs");
  g_autofree char *reference = lanes_image_dup_reference (source);
  g_autofree char *offset_text = g_strdup_printf ("%" G_GUINT64_FORMAT, offset);
  g_autoptr (JsonObject) description = NULL;
  g_autofree char *environment = NULL;

  if (mke2fs == NULL)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("Making a disk needs mke2fs. Install the package “e2fsprogs”."));

  lanes_image_job_set_stage (workshop->job, _ ("Writing the disk"));
  description = lanes_oci_inspect (workshop, reference, error);
  if (description == NULL)
    return FALSE;
  environment = format_environment (description);
  return lanes_workshop_write (workshop, "environment", environment, -1, error) &&
         lanes_oci_run_on_files (workshop,
                                 LANES_ARGV ("file-system.sh", workshop->container, LANES_DISK_FILE,
                                             offset_text, ROOT_SIZE),
                                 error);
}

LanesRecipe *
lanes_vm_base_new_recipe (const LanesImage *source, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_uri (DISPLAY_RECIPE);

  return source->has_display ? lanes_recipe_load (file, error) : lanes_recipe_new ();
}

static LANES_SUSPENDS gboolean
write_boot_partition (LanesWorkshop *workshop, const LanesImage *tools, GError **error)
{
  g_autofree char *reference = lanes_image_dup_reference (tools);
  g_autofree char *offset = g_strdup_printf ("%" G_GUINT64_FORMAT, ROOT_OFFSET);

  lanes_image_job_set_stage (workshop->job, _ ("Fetching a kernel"));
  return lanes_workshop_run_inside (workshop, reference, NULL,
                                    LANES_ARGV ("boot-vm.sh", LANES_DISK_FILE, offset, ROOT_SIZE),
                                    error) &&
         lanes_oci_take_file (workshop, LANES_DISK_FILE, error);
}

static LANES_SUSPENDS gboolean
fill_container (LanesWorkshop *workshop,
                const LanesImage *source,
                const LanesRecipe *recipe,
                GError **error)
{
  g_autofree char *reference = lanes_image_dup_reference (source);

  if (recipe->packages->len == 0)
    return lanes_oci_create (workshop, reference, error);
  return lanes_oci_apply (workshop, reference, recipe, error);
}

gboolean
lanes_vm_base_make (LanesImageJob *job,
                    const LanesImage *source,
                    const LanesImage *tools,
                    const LanesRecipe *recipe,
                    LanesImage *image,
                    GError **error)
{
  g_autoptr (LanesWorkshop) workshop = lanes_workshop_open (job, image, error);

  image->description = g_strdup (source->description);
  image->origin = source->origin;
  image->profile = LANES_PROFILE_LINUX;
  image->has_display = source->has_display;
  image->has_guest = TRUE;

  return workshop != NULL && lanes_workshop_use_podman (workshop, error) &&
         write_boot_partition (workshop, tools, error) &&
         fill_container (workshop, source, recipe, error) &&
         lanes_vm_base_write_root (workshop, source, ROOT_OFFSET, error) &&
         lanes_workshop_publish_disk (workshop, image, error);
}
