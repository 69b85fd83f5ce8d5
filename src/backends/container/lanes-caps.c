#include "config.h"

#include "lanes-caps.h"

#include "lanes-cgroup.h"
#include "lanes-error.h"
#include "lanes-lane-folder.h"
#include "lanes-layout.h"

#include <glib/gi18n.h>

#define VERSION 1
#define FILE_NAME "caps.json"
#define DEFAULT_CPUS 2

LanesCaps
lanes_caps_for_lane (const LanesOptions *options, const LanesPlan *plan)
{
  return (LanesCaps){ plan->memory_limit, plan->memory_expected, options->disk,
                      MIN (options->cpus != 0 ? options->cpus : DEFAULT_CPUS,
                           g_get_num_processors ()) };
}

gboolean
lanes_caps_save (const LanesCaps *self, const char *id, GError **error)
{
  g_autofree char *path = lanes_lane_folder_path (LANES_TIER_CONTAINER, id, FILE_NAME);
  g_autoptr (JsonObject) object = json_object_new ();
  g_autofree char *text = NULL;

  json_object_set_int_member (object, "version", VERSION);
  json_object_set_int_member (object, "memory_bytes", (gint64) self->memory);
  json_object_set_int_member (object, "reserved_bytes", (gint64) self->reserved);
  json_object_set_int_member (object, "disk_bytes", (gint64) self->disk);
  json_object_set_int_member (object, "cpus", self->cpus);
  text = lanes_json_print_object (object);
  return g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

gboolean
lanes_caps_load (LanesCaps *self, const char *id, GError **error)
{
  g_autofree char *path = lanes_lane_folder_path (LANES_TIER_CONTAINER, id, FILE_NAME);
  g_autofree char *text = NULL;
  g_autoptr (JsonObject) object = g_file_get_contents (path, &text, NULL, NULL)
                                      ? lanes_json_parse_object (text, -1, NULL)
                                      : NULL;
  gint64 memory = lanes_json_get_int (object, "memory_bytes", 0);
  gint64 reserved = lanes_json_get_int (object, "reserved_bytes", -1);
  gint64 disk = lanes_json_get_int (object, "disk_bytes", -1);
  gint64 cpus = lanes_json_get_int (object, "cpus", 0);

  if (lanes_json_get_int (object, "version", 0) != VERSION || memory <= 0 || reserved < 0 ||
      disk < 0 || cpus <= 0 || cpus > G_MAXUINT16)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("“%s” is damaged, or from a newer version of Lanes."), path);
  *self = (LanesCaps){ memory, reserved, disk, cpus };
  return TRUE;
}

/* @option ends where its number belongs. */
static void
add_number (GStrvBuilder *argv, const char *option, guint64 number)
{
  g_autofree char *argument = g_strdup_printf ("%s%" G_GUINT64_FORMAT, option, number);

  g_strv_builder_add (argv, argument);
}

void
lanes_caps_add_memory_options (const LanesCaps *self, GStrvBuilder *argv)
{
  add_number (argv, "--memory=", self->memory);
  add_number (argv, "--memory-swap=", self->memory);
}

void
lanes_caps_add_options (const LanesCaps *self, const LanesContainerHost *host, GStrvBuilder *argv)
{
  g_autofree char *parent = lanes_cgroup_dup_parent_option (host->by_systemd);

  if (host->caps_memory)
    {
      lanes_caps_add_memory_options (self, argv);
      g_strv_builder_add (argv, parent);
    }
  if (host->caps_cpu)
    add_number (argv, "--cpus=", self->cpus);
  if (host->caps_processes)
    add_number (argv, "--pids-limit=", LANES_MAX_THREADS);

  /* One call can allocate a file of any size, faster than anyone could watch. */
  if (self->disk != 0)
    add_number (argv, "--ulimit=fsize=", self->disk);

  /* Files in these two cost memory that ending a process does not free, so together they stay
   * below the cap. Only a mount can forbid running what was downloaded. */
  add_number (argv, "--shm-size=", self->memory / 4);
  add_number (argv,
              "--mount=type=tmpfs,destination=" LANES_GUEST_DOWNLOADS
              ",noexec,nosuid,nodev,U=true,tmpfs-mode=0755,tmpfs-size=",
              self->memory / 2);
}
