#include "config.h"

#include "lanes-lane-folder.h"

#include "lanes-backend.h"
#include "lanes-error.h"
#include "lanes-paths.h"
#include "lanes-subtree.h"

#include <glib/gi18n.h>

#define SHARED_MARK "shared"

static char *
dup_tier_folder (const char *kind, LanesTier tier)
{
  g_autofree char *state = lanes_path (LANES_FOLDER_STATE, NULL);

  return g_build_filename (state, kind, lanes_enum_to_nick (LANES_TYPE_TIER, tier), NULL);
}

char *
lanes_lane_folder_path (LanesTier tier, const char *id, const char *name)
{
  g_autofree char *parent = dup_tier_folder ("tiers", tier);

  return g_build_filename (parent, id, name, NULL);
}

gboolean
lanes_lane_folder_create (LanesTier tier, const char *id, GError **error)
{
  g_autofree char *path = lanes_lane_folder_path (tier, id, NULL);

  if (!lanes_folder_ensure (LANES_FOLDER_STATE, error))
    return FALSE;
  if (g_mkdir_with_parents (path, 0700) < 0)
    return lanes_fail_errno (error, _ ("Could not create %s"), path);
  return TRUE;
}

gboolean
lanes_lane_folder_exists (LanesTier tier, const char *id)
{
  g_autofree char *path = lanes_lane_folder_path (tier, id, NULL);

  return g_file_test (path, G_FILE_TEST_IS_DIR);
}

gboolean
lanes_lane_folder_remove (LanesTier tier, const char *id, GError **error)
{
  g_autofree char *path = lanes_lane_folder_path (tier, id, NULL);

  return lanes_subtree_await_removal (path, error);
}

gboolean
lanes_lane_folder_mark_shared (const char *id, GError **error)
{
  g_autofree char *path = lanes_lane_folder_path (LANES_TIER_MICROVM, id, SHARED_MARK);

  return lanes_lane_folder_create (LANES_TIER_MICROVM, id, error) &&
         g_file_set_contents (path, "", 0, error);
}

static gboolean
is_shared (const char *parent, const char *id)
{
  g_autofree char *path = g_build_filename (parent, id, SHARED_MARK, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static GStrv
list_ids (const char *kind, LanesTier tier, gboolean shared, GError **error)
{
  g_autofree char *path = dup_tier_folder (kind, tier);
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  g_autoptr (GError) open_error = NULL;
  g_autoptr (GDir) dir = g_dir_open (path, 0, &open_error);
  const char *name;

  if (dir == NULL && !g_error_matches (open_error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    {
      g_propagate_error (error, g_steal_pointer (&open_error));
      return NULL;
    }
  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    if (lanes_backend_id_is_valid (name) && is_shared (path, name) == shared)
      g_strv_builder_add (ids, name);
  return g_strv_builder_end (ids);
}

GStrv
lanes_lane_folder_list (LanesTier tier, GError **error)
{
  return list_ids ("tiers", tier, FALSE, error);
}

GStrv
lanes_lane_folder_list_shared (GError **error)
{
  return list_ids ("tiers", LANES_TIER_MICROVM, TRUE, error);
}

char *
lanes_save_folder_path (LanesTier tier, const char *save, const char *name)
{
  g_autofree char *parent = dup_tier_folder ("saves", tier);

  return g_build_filename (parent, save, name, NULL);
}

GStrv
lanes_save_folder_list (LanesTier tier, GError **error)
{
  return list_ids ("saves", tier, FALSE, error);
}

gboolean
lanes_save_folder_remove (LanesTier tier, const char *save, GError **error)
{
  g_autofree char *path = lanes_save_folder_path (tier, save, NULL);

  return lanes_subtree_await_removal (path, error);
}

guint64
lanes_lane_folder_weigh (LanesTier tier, const char *id)
{
  g_autofree char *folder = lanes_lane_folder_exists (tier, id)
                                ? lanes_lane_folder_path (tier, id, NULL)
                                : lanes_save_folder_path (tier, id, NULL);

  return lanes_subtree_await_weight (folder);
}
