#include "config.h"

#include "lanes-interfaces.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-fleet-snapshot.h"
#include "lanes-image-build.h"
#include "lanes-image-import.h"
#include "lanes-image-sweep.h"
#include "lanes-lane-save.h"
#include "lanes-recipe.h"

static const char *
unless_empty (const char *text)
{
  return *text != '\0' ? text : NULL;
}

static GVariant *
describe (const LanesImage *image)
{
  static const char *const oci_tiers[] = { "container", "microvm", NULL };
  static const char *const disk_tiers[] = { "vm", NULL };
  g_auto (GVariantDict) keys = G_VARIANT_DICT_INIT (NULL);

  g_variant_dict_insert (&keys, "name", "s", image->name);
  g_variant_dict_insert (&keys, "id", "s", image->id);
  g_variant_dict_insert (&keys, "description", "s",
                         image->description != NULL ? image->description : "");
  g_variant_dict_insert (&keys, "origin", "s",
                         lanes_enum_to_nick (LANES_TYPE_ORIGIN, image->origin));
  g_variant_dict_insert (&keys, "tiers", "^as",
                         image->format == LANES_IMAGE_OCI ? oci_tiers : disk_tiers);
  g_variant_dict_insert (&keys, "has_display", "b", image->has_display);
  g_variant_dict_insert (&keys, "has_guest", "b", image->has_guest);
  g_variant_dict_insert (&keys, "size_bytes", "t", image->size);
  g_variant_dict_insert (&keys, "created", "x", image->created);
  if (image->format == LANES_IMAGE_DISK)
    {
      g_variant_dict_insert (&keys, "profile", "s",
                             lanes_enum_to_nick (LANES_TYPE_PROFILE, image->profile));
      g_variant_dict_insert (&keys, "is_installer", "b", image->is_installer);
    }
  return g_variant_dict_end (&keys);
}

static void
list (LanesBusImages *bus, GDBusMethodInvocation *invocation, GError **error, LanesFleet *fleet)
{
  g_auto (GVariantBuilder) images = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("aa{sv}"));
  g_auto (GStrv) names = lanes_image_list_names ();

  for (gsize i = 0; names[i] != NULL; i++)
    {
      g_autoptr (GError) problem = NULL;
      g_autoptr (LanesImage) image = lanes_image_load (names[i], &problem);

      if (image != NULL)
        g_variant_builder_add_value (&images, describe (image));
      else
        g_variant_builder_add_parsed (&images, "{'name': <%s>, 'problem': <%s>}", names[i],
                                      problem->message);
    }
  lanes_bus_images_complete_list (bus, invocation, g_variant_builder_end (&images));
}

static void
answer_with (const LanesImage *image, GDBusMethodInvocation *invocation, GError **error)
{
  if (image != NULL)
    g_dbus_method_invocation_return_value (invocation,
                                           g_variant_new ("(@a{sv})", describe (image)));
  else if (lanes_error_is_cancelled (*error))
    {
      g_clear_error (error);
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                           _ ("Cancelled. Nothing of the new image was kept."));
    }
}

static LANES_SUSPENDS void
build (LanesBusImages *bus,
       GDBusMethodInvocation *invocation,
       const char *name,
       const char *recipe,
       const char *from,
       const char *const *packages,
       const char *const *setup,
       const char *tier_nick,
       gboolean if_needed,
       GError **error,
       LanesFleet *fleet)
{
  LanesBuildOrder order = { unless_empty (recipe), unless_empty (from), packages, setup,
                            .if_needed = if_needed };
  g_autoptr (LanesImageJob) job = NULL;
  g_autoptr (LanesImage) image = NULL;
  int tier = LANES_TIER_CONTAINER;

  if (*tier_nick != '\0' && !lanes_enum_parse (LANES_TYPE_TIER, tier_nick, &tier, error))
    return;
  order.tier = tier;
  job = lanes_image_job_new (*name != '\0' ? name : LANES_DEFAULT_IMAGE,
                             lanes_bus_get_presence (invocation));
  image = lanes_image_build (job, &order, error);
  if (image != NULL && tier == LANES_TIER_MICROVM && !if_needed)
    lanes_fleet_prepare_snapshot (fleet, job);
  answer_with (image, invocation, error);
}

static LANES_SUSPENDS void
import (LanesBusImages *bus,
        GDBusMethodInvocation *invocation,
        const char *name,
        const char *source,
        const char *profile_nick,
        guint64 disk_bytes,
        GError **error,
        LanesFleet *fleet)
{
  LanesImportOrder order = { .source = source, .disk_size = disk_bytes };
  g_autoptr (LanesImageJob) job = NULL;
  g_autoptr (LanesImage) image = NULL;
  LanesProfile profile;
  int value;

  if (*profile_nick != '\0')
    {
      if (!lanes_enum_parse (LANES_TYPE_PROFILE, profile_nick, &value, error))
        return;
      profile = value;
      order.profile = &profile;
    }
  job = lanes_image_job_new (name, lanes_bus_get_presence (invocation));
  image = lanes_image_import (job, &order, error);
  answer_with (image, invocation, error);
}

static LANES_SUSPENDS void
save (LanesBusImages *bus,
      GDBusMethodInvocation *invocation,
      const char *name,
      const char *lane_name,
      GError **error,
      LanesFleet *fleet)
{
  g_autoptr (LanesLane) lane = NULL;
  g_autoptr (LanesImageJob) job = NULL;
  g_autoptr (LanesImage) image = NULL;

  if (!g_set_object (&lane, lanes_fleet_find (fleet, lane_name, error)))
    return;
  job = lanes_image_job_new (name, lanes_bus_get_presence (invocation));
  image = lanes_lane_save (lane, job, error);
  answer_with (image, invocation, error);
}

static void
cancel (LanesBusImages *bus,
        GDBusMethodInvocation *invocation,
        const char *name,
        GError **error,
        LanesFleet *fleet)
{
  for (const GList *link = lanes_image_jobs_list (); link != NULL; link = link->next)
    if (g_str_equal (lanes_image_job_get_name (link->data), name))
      g_cancellable_cancel (lanes_image_job_get_cancellable (link->data));
  lanes_bus_images_complete_cancel (bus, invocation);
}

static LANES_SUSPENDS void
remove_image (LanesBusImages *bus,
              GDBusMethodInvocation *invocation,
              const char *name,
              GError **error,
              LanesFleet *fleet)
{
  if (lanes_image_remove (name, NULL, error))
    lanes_bus_images_complete_remove (bus, invocation);
}

static void
show_jobs (gpointer bus)
{
  g_auto (GVariantBuilder) jobs = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ssd)"));

  for (const GList *link = lanes_image_jobs_list (); link != NULL; link = link->next)
    g_variant_builder_add (&jobs, "(ssd)", lanes_image_job_get_name (link->data),
                           lanes_image_job_get_stage (link->data),
                           lanes_image_job_get_fraction (link->data));
  lanes_bus_images_set_jobs (bus, g_variant_builder_end (&jobs));
}

static void
stop_showing_jobs (gpointer data, GObject *bus)
{
  lanes_image_jobs_watch (NULL, NULL);
}

static void
on_catalogue_changed (LanesBusImages *bus, GFile *file)
{
  if (g_str_has_suffix (g_file_peek_path (file), ".json"))
    lanes_bus_images_emit_list_changed (bus);
}

/* Any instance may change the catalogue. */
static void
watch_catalogue (LanesBusImages *bus)
{
  g_autofree char *path = lanes_image_path (NULL, NULL);
  g_autoptr (GFile) folder = g_file_new_for_path (path);
  GFileMonitor *monitor;

  g_mkdir_with_parents (path, 0700);
  monitor = g_file_monitor_directory (folder, G_FILE_MONITOR_NONE, NULL, NULL);
  if (monitor == NULL)
    return;
  g_signal_connect_object (monitor, "changed", G_CALLBACK (on_catalogue_changed), bus,
                           G_CONNECT_SWAPPED);
  g_object_set_data_full (G_OBJECT (bus), "catalogue-monitor", monitor, g_object_unref);
}

static LANES_SUSPENDS void
sweep_after_earlier_daemons (gpointer data)
{
  lanes_images_sweep ();
}

void
lanes_images_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root)
{
  static const LanesBusMethod methods[] = {
    { "handle-list", G_CALLBACK (list) },           { "handle-build", G_CALLBACK (build) },
    { "handle-import", G_CALLBACK (import) },       { "handle-cancel", G_CALLBACK (cancel) },
    { "handle-remove", G_CALLBACK (remove_image) }, { "handle-save", G_CALLBACK (save) },
  };
  g_autoptr (LanesBusImages) bus = lanes_bus_images_skeleton_new ();
  g_auto (GStrv) recipes = lanes_recipe_list_built_in ();

  lanes_bus_images_set_recipes (bus, (const char *const *) recipes);
  show_jobs (bus);
  lanes_image_jobs_watch (show_jobs, bus);
  g_object_weak_ref (G_OBJECT (bus), stop_showing_jobs, NULL);
  watch_catalogue (bus);

  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), methods, G_N_ELEMENTS (methods),
                   G_OBJECT (lanes_owner_door_get_fleet (door)));
  lanes_bus_object_skeleton_set_images (root, bus);
  lanes_fiber_spawn (sweep_after_earlier_daemons, NULL, NULL);
}
