/* Each lane's folder in the instance's state.
 *
 * It is the first thing that a backend makes and the last that it removes, so the folders are the
 * list of lanes of which anything may be left.
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-model.h"

/* In it, the record of the files that were copied into the lane. */
#define LANES_COPIES_RECORD "copies"

/* The path of @name in the lane's folder, or of the folder itself for NULL. */
char *lanes_lane_folder_path (LanesTier tier, const char *id, const char *name);

gboolean lanes_lane_folder_create (LanesTier tier, const char *id, GError **error);
gboolean lanes_lane_folder_exists (LanesTier tier, const char *id);
LANES_SUSPENDS gboolean lanes_lane_folder_remove (LanesTier tier, const char *id, GError **error);

/* The ids that have a folder, but for those marked as shared. */
GStrv lanes_lane_folder_list (LanesTier tier, GError **error);

/* A group's microVM and its lanes have folders in that tier, but are not its backend's to list.
 * Marking creates the folder. */
gboolean lanes_lane_folder_mark_shared (const char *id, GError **error);
GStrv lanes_lane_folder_list_shared (GError **error);

/* The same for saves, whose folders are apart from those of lanes. */
char *lanes_save_folder_path (LanesTier tier, const char *save, const char *name);
GStrv lanes_save_folder_list (LanesTier tier, GError **error);
LANES_SUSPENDS gboolean lanes_save_folder_remove (LanesTier tier, const char *save, GError **error);

/* What the folder of the lane @id takes on disk, or else that of the save @id. */
LANES_SUSPENDS guint64 lanes_lane_folder_weigh (LanesTier tier, const char *id);
