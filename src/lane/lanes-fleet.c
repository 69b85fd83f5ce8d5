#include "config.h"

/* The list of lanes, and what they share. lanes-fleet-create.c makes a lane. */
#include "lanes-fleet-private.h"

#include <glib/gi18n.h>

#include "lanes-backends.h"
#include "lanes-checkpoint.h"
#include "lanes-error.h"
#include "lanes-group.h"
#include "lanes-hosts.h"
#include "lanes-paths.h"
#include "lanes-record.h"
#include "lanes-text.h"
#include "lanes-token.h"
#include "lanes-units.h"

#define MIN_BUDGET (32 * LANES_MB)

G_DEFINE_FINAL_TYPE (LanesFleet, lanes_fleet, G_TYPE_OBJECT)

static void
lanes_fleet_finalize (GObject *object)
{
  LanesFleet *self = LANES_FLEET (object);

  g_object_unref (self->lanes);
  g_clear_object (&self->admission);
  g_clear_object (&self->pool);
  lanes_settings_clear (&self->settings);
  g_hash_table_unref (self->names);
  g_hash_table_unref (self->leftovers);
  g_object_unref (self->approvals);
  g_clear_object (&self->history);
  g_clear_object (&self->authority);
  G_OBJECT_CLASS (lanes_fleet_parent_class)->finalize (object);
}

static void
lanes_fleet_class_init (LanesFleetClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_fleet_finalize;
}

static void
lanes_fleet_init (LanesFleet *self)
{
  self->lanes = g_list_store_new (LANES_TYPE_LANE);
  self->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->leftovers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  self->approvals = lanes_approvals_new ();
}

LanesLane *
lanes_fleet_peek (LanesFleet *self, guint position)
{
  g_autoptr (LanesLane) lane = g_list_model_get_item (G_LIST_MODEL (self->lanes), position);

  return lane;
}

/* What stays is remembered, for lanes_fleet_close() to try again. */
static LANES_SUSPENDS gboolean
remove_leftover (LanesFleet *self, LanesBackend *backend, const char *id, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (lanes_backend_destroy (backend, id, NULL, &cause))
    {
      g_hash_table_remove (self->leftovers, id);
      return TRUE;
    }
  g_message ("Could not remove what is left of %s: %s", id, cause->message);
  g_hash_table_insert (self->leftovers, g_strdup (id), g_object_ref (backend));
  return lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("A lane has ended, but some of it could not be removed. “lanes shutdown” "
                        "tries again. %s"),
                     cause->message);
}

static LANES_SUSPENDS void
remove_leftovers (LanesFleet *self, LanesBackend *backend, GHashTable *spared)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) ids = lanes_backend_list (backend, NULL, &error);

  if (ids == NULL)
    g_message ("Could not look for what an earlier daemon left: %s", error->message);
  for (gsize i = 0; ids != NULL && ids[i] != NULL; i++)
    if (!g_hash_table_contains (spared, ids[i]))
      remove_leftover (self, backend, ids[i], NULL);
}

static LANES_SUSPENDS gboolean
retry_leftovers (LanesFleet *self, GError **error)
{
  g_autofree gpointer *keys = g_hash_table_get_keys_as_array (self->leftovers, NULL);
  g_auto (GStrv) ids = g_strdupv ((char **) keys);
  gboolean all_gone = TRUE;

  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (LanesBackend) backend = NULL;

      if (g_set_object (&backend, g_hash_table_lookup (self->leftovers, *id)))
        all_gone &= remove_leftover (self, backend, *id, all_gone ? error : NULL);
    }
  return all_gone;
}

LanesFleet *
lanes_fleet_open (GError **error)
{
  g_autoptr (LanesFleet) self = g_object_new (LANES_TYPE_FLEET, NULL);
  g_autofree char *folder = lanes_path (LANES_FOLDER_STATE, NULL);
  g_autofree char *history = lanes_path (LANES_FOLDER_STATE, "history.db");
  g_autoptr (GHashTable) spared = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) recalled = NULL;

  if (!lanes_settings_load (&self->settings, error) ||
      (self->history = lanes_history_open (history, error)) == NULL ||
      (self->authority = lanes_authority_open (folder, error)) == NULL ||
      (recalled = lanes_fleet_recall (self, spared, error)) == NULL)
    return NULL;
  self->admission = lanes_admission_open ();
  lanes_fleet_narrow_budget (self, 0);

  for (LanesTier tier = LANES_TIER_CONTAINER; tier <= LANES_TIER_VM; tier++)
    remove_leftovers (self, lanes_backend_for_tier (tier), spared);
  remove_leftovers (self, lanes_backend_for_groups (), spared);
  lanes_hosts_clear_leftovers (lanes_hosts_get_default (), spared);
  for (guint i = 0; i < recalled->len; i++)
    lanes_fleet_adopt (self, recalled->pdata[i]);

  lanes_checkpoints_adopt (G_LIST_MODEL (self->lanes));
  lanes_admission_begin (self->admission);
  self->pool = lanes_pool_new (self->admission, self->authority);
  for (guint i = 0; i < self->settings.pool->len; i++)
    lanes_pool_set_wish (self->pool, &g_array_index (self->settings.pool, LanesPoolWish, i));
  return g_steal_pointer (&self);
}

void
lanes_fleet_stop_admitting (LanesFleet *self)
{
  self->closed = TRUE;
  lanes_admission_close (self->admission);
}

gboolean
lanes_fleet_close (LanesFleet *self, GError **error)
{
  g_autoptr (GPtrArray) ended = g_ptr_array_new_with_free_func (g_object_unref);
  LanesLane *lane;

  lanes_fleet_stop_admitting (self);
  for (guint i = 0; (lane = lanes_fleet_peek (self, i)) != NULL; i++)
    if (lane->status.parking == LANES_PARKING_NONE && lane->parking_wish == LANES_PARKING_NONE)
      {
        g_ptr_array_add (ended, g_object_ref (lane));
        lanes_lane_change (lane, LANES_CHANGE_END, NULL, NULL);
      }
  for (guint i = 0; i < ended->len; i++)
    lanes_fleet_remove (self, ended->pdata[i], NULL);
  lanes_saves_settle ();
  lanes_pool_close (self->pool);
  lanes_admission_flush (self->admission);
  lanes_history_flush (self->history);
  return retry_leftovers (self, error);
}

gboolean
lanes_fleet_is_empty (LanesFleet *self)
{
  return lanes_fleet_peek (self, 0) == NULL && g_hash_table_size (self->leftovers) == 0;
}

LanesHistory *
lanes_fleet_get_history (LanesFleet *self)
{
  return self->history;
}

LanesApprovals *
lanes_fleet_get_approvals (LanesFleet *self)
{
  return self->approvals;
}

GListModel *
lanes_fleet_get_lanes (LanesFleet *self)
{
  return G_LIST_MODEL (self->lanes);
}

LanesAdmission *
lanes_fleet_get_admission (LanesFleet *self)
{
  return self->admission;
}

LanesPool *
lanes_fleet_get_pool (LanesFleet *self)
{
  return self->pool;
}

/* If they can be saved, @changed become the settings and gets the old ones. */
static LANES_SUSPENDS gboolean
swap_settings (LanesFleet *self, LanesSettings *changed, GError **error)
{
  LanesSettings old = self->settings;

  if (!lanes_settings_save (changed, error))
    return FALSE;
  self->settings = *changed;
  *changed = old;
  return TRUE;
}

gboolean
lanes_fleet_set_budget (LanesFleet *self, guint64 bytes, GError **error)
{
  g_autoptr (LanesLock) lock G_GNUC_UNUSED = lanes_lock_acquire (&self->settings_lock, NULL, NULL);
  g_auto (LanesSettings) settings = lanes_settings_copy (&self->settings);

  if (bytes < MIN_BUDGET || bytes > G_MAXINT64)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("No lane fits in that budget. Write a size with its unit, such as 8G."));

  settings.budget = bytes;
  if (!swap_settings (self, &settings, error))
    return FALSE;
  lanes_fleet_narrow_budget (self, 0);
  return TRUE;
}

gboolean
lanes_fleet_keep_warm (LanesFleet *self, const LanesPoolWish *wish, GError **error)
{
  g_autoptr (LanesLock) lock G_GNUC_UNUSED = lanes_lock_acquire (&self->settings_lock, NULL, NULL);
  g_auto (LanesSettings) settings = lanes_settings_copy (&self->settings);
  g_auto (LanesPoolWish) checked = lanes_pool_wish_copy (wish);

  if (!lanes_pool_check_wish (self->pool, &checked, error))
    return FALSE;
  lanes_settings_set_wish (&settings, &checked);
  if (!swap_settings (self, &settings, error))
    return FALSE;
  lanes_pool_set_wish (self->pool, &checked);
  return TRUE;
}

void
lanes_fleet_narrow_budget (LanesFleet *self, guint64 bytes)
{
  guint64 chosen = self->settings.budget != 0 ? self->settings.budget : lanes_budget_default ();

  lanes_admission_set_budget (self->admission, bytes != 0 ? MIN (chosen, bytes) : chosen, chosen);
}

void
lanes_fleet_add (LanesFleet *self, LanesLane *lane, GPtrArray *places)
{
  lanes_group_join (self, lane);
  lanes_record_keep (lane);
  g_list_store_append (self->lanes, lane);
  lanes_admission_add (self->admission, lane, places);
}

gboolean
lanes_fleet_remove (LanesFleet *self, LanesLane *lane, GError **error)
{
  g_autoptr (LanesLane) kept = g_object_ref (lane);
  gboolean is_gone;
  guint position;

  lanes_lane_end (kept);
  is_gone =
      !kept->has_remains || remove_leftover (self, kept->parts.backend, kept->parts.id, error);
  lanes_checkpoint_remove (kept);
  lanes_saves_settle ();
  if (!g_list_store_find (self->lanes, kept, &position))
    return is_gone;

  lanes_admission_remove (self->admission, kept);
  g_hash_table_remove (self->names, lanes_lane_get_name (kept));
  g_list_store_remove (self->lanes, position);
  return is_gone;
}

LanesLane *
lanes_fleet_find (LanesFleet *self, const char *name, GError **error)
{
  g_autofree char *shown = lanes_text_line (name, 60);

  for (guint i = 0; lanes_fleet_peek (self, i) != NULL; i++)
    if (g_str_equal (lanes_lane_get_name (lanes_fleet_peek (self, i)), name))
      return lanes_fleet_peek (self, i);

  lanes_fail (error, LANES_ERROR_INVALID, _ ("There is no lane called “%s”. See “lanes list”."),
              shown);
  return NULL;
}

LanesLane *
lanes_fleet_find_by_token (LanesFleet *self, const char *token)
{
  for (guint i = 0; lanes_fleet_peek (self, i) != NULL; i++)
    {
      LanesLane *lane = lanes_fleet_peek (self, i);

      if (lanes_token_equal (lane->token, token) && !lanes_lane_is_over (lane))
        return lane;
    }
  return NULL;
}
