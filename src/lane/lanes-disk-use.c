#include "config.h"

#include "lanes-disk-use.h"

#include "lanes-backends.h"
#include "lanes-boot.h"
#include "lanes-checkpoint.h"
#include "lanes-image-sweep.h"
#include "lanes-paths.h"
#include "lanes-subtree.h"
#include "lanes-units.h"

static const char *const history_files[] = { "history.db", "history.db-wal", "frames", "runs" };

static void
clear_use (gpointer use)
{
  g_free (((LanesDiskUse *) use)->name);
}

static GArray *
create_uses (void)
{
  GArray *uses = g_array_new (FALSE, FALSE, sizeof (LanesDiskUse));

  g_array_set_clear_func (uses, clear_use);
  return uses;
}

static void
add_use (GArray *uses, const char *type, const char *name, guint64 bytes)
{
  if (bytes > 0)
    g_array_append_vals (uses, &(LanesDiskUse){ type, g_strdup (name), bytes }, 1);
}

static LanesImage *
load_image_by_id (const char *id)
{
  g_auto (GStrv) names = lanes_image_list_names ();

  for (gsize i = 0; names[i] != NULL; i++)
    {
      g_autoptr (LanesImage) image = lanes_image_load (names[i], NULL);

      if (image != NULL && g_str_equal (image->id, id))
        return g_steal_pointer (&image);
    }
  return NULL;
}

static LANES_SUSPENDS void
add_image (GArray *uses, const char *id)
{
  g_autoptr (LanesImage) image = load_image_by_id (id);
  g_autofree char *folder = lanes_image_path (id, NULL);
  g_autofree char *snapshot_folder = lanes_image_path (id, LANES_SNAPSHOTS);
  guint64 snapshots = lanes_subtree_await_weight (snapshot_folder);
  guint64 files = lanes_subtree_await_weight (folder);
  const char *name = image != NULL ? image->name : NULL;
  guint64 in_store;

  /* Their empty folders are not worth a line. */
  if (snapshots < LANES_MB)
    snapshots = 0;
  if (image != NULL)
    in_store = image->format == LANES_IMAGE_OCI ? image->size : 0;
  else
    in_store = lanes_image_id_weigh_in_store (id);
  add_use (uses, image == NULL && lanes_image_id_is_garbage (id) ? "unused" : "image", name,
           in_store + files - MIN (files, snapshots));
  add_use (uses, "snapshot", name, snapshots);
}

static GStrv
list_image_ids (void)
{
  g_autofree char *catalogue = lanes_image_path (NULL, NULL);
  g_autoptr (GDir) entries = g_dir_open (catalogue, 0, NULL);
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();
  const char *name;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL)
    if (lanes_image_id_is_valid (name))
      g_strv_builder_add (ids, name);
  return g_strv_builder_end (ids);
}

static LANES_SUSPENDS void
add_images (GArray *uses)
{
  g_auto (GStrv) ids = list_image_ids ();

  for (gsize i = 0; ids[i] != NULL; i++)
    add_image (uses, ids[i]);
}

/* Each id is measured once, so that @seen tells which are left without a name. */
static LANES_SUSPENDS void
add_backend_use (GArray *uses,
                 GHashTable *seen,
                 LanesBackend *backend,
                 const char *id,
                 const char *type,
                 const char *name)
{
  g_autofree char *own_id = g_strdup (id);
  guint64 bytes;

  if (g_hash_table_add (seen, g_strdup (id)) &&
      lanes_backend_read_disk (backend, own_id, &bytes, NULL, NULL))
    add_use (uses, type, name, bytes);
}

static LANES_SUSPENDS void
add_lane (GArray *uses, GHashTable *seen, LanesLane *lane)
{
  LanesBackend *backend = lanes_lane_get_backend (lane);
  const char *name = lanes_lane_get_name (lane);
  gboolean is_parked = lanes_lane_get_status (lane)->parking != LANES_PARKING_NONE;

  if (lanes_lane_get_plan (lane)->host != NULL)
    return;
  add_backend_use (uses, seen, backend, lanes_lane_get_id (lane), is_parked ? "parked" : "lane",
                   name);
  if (lanes_checkpoint_get_save (lane) != NULL)
    add_backend_use (uses, seen, backend, lanes_save_get_id (lanes_checkpoint_get_save (lane)),
                     "save", name);
}

/* Warm lanes, and the saves that forks are waiting to start from. */
static LANES_SUSPENDS void
add_nameless (GArray *uses, GHashTable *seen, LanesBackend *backend)
{
  g_auto (GStrv) lanes = lanes_backend_list (backend, NULL, NULL);
  g_auto (GStrv) saves = lanes_backend_list_saves (backend, NULL, NULL);

  for (gsize i = 0; lanes != NULL && lanes[i] != NULL; i++)
    add_backend_use (uses, seen, backend, lanes[i], "lane", NULL);
  for (gsize i = 0; saves != NULL && saves[i] != NULL; i++)
    add_backend_use (uses, seen, backend, saves[i], "save", NULL);
}

static LANES_SUSPENDS void
add_history (GArray *uses)
{
  guint64 bytes = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (history_files); i++)
    {
      g_autofree char *path = lanes_path (LANES_FOLDER_STATE, history_files[i]);

      bytes += lanes_subtree_await_weight (path);
    }
  add_use (uses, "history", NULL, bytes);
}

GArray *
lanes_disk_measure (LanesFleet *fleet)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GListModel *lanes = lanes_fleet_get_lanes (fleet);
  GArray *uses = create_uses ();

  add_images (uses);
  for (guint i = 0; i < g_list_model_get_n_items (lanes); i++)
    {
      g_autoptr (LanesLane) lane = g_list_model_get_item (lanes, i);

      add_lane (uses, seen, lane);
    }
  for (LanesTier tier = LANES_TIER_CONTAINER; tier <= LANES_TIER_VM; tier++)
    add_nameless (uses, seen, lanes_backend_for_tier (tier));
  add_history (uses);
  return uses;
}

static LANES_SUSPENDS guint64
weigh_images (void)
{
  g_autoptr (GArray) uses = create_uses ();
  guint64 bytes = 0;

  add_images (uses);
  for (guint i = 0; i < uses->len; i++)
    bytes += g_array_index (uses, LanesDiskUse, i).bytes;
  return bytes;
}

guint64
lanes_disk_clean (void)
{
  g_auto (GStrv) ids = list_image_ids ();
  guint64 before = weigh_images ();
  guint64 after;

  for (gsize i = 0; ids[i] != NULL; i++)
    lanes_image_trim_snapshots (ids[i], 0);
  lanes_images_sweep ();
  after = weigh_images ();
  return before - MIN (before, after);
}
