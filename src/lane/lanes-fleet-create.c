#include "config.h"

/* Making a lane: its name, its gate, its places and its first line of history. */
#include "lanes-fleet-private.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-group.h"
#include "lanes-image.h"
#include "lanes-source.h"
#include "lanes-token.h"

#define MAX_LANES 1000

/* What a lane is made from: a fork has a source, and a lane from the warm pool a spare. */
typedef struct
{
  LanesSource *source;
  LanesSave *save;
  gboolean keeps_policy;
  LanesSpare *spare;
} Origin;

static void
origin_clear (Origin *self)
{
  g_clear_object (&self->source);
  g_clear_object (&self->save);
  g_clear_pointer (&self->spare, lanes_spare_release);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Origin, origin_clear)

static LANES_SUSPENDS GPtrArray *
find_places (LanesFleet *self,
             const LanesOptions *options,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GPtrArray) places = lanes_places_find (options, cancellable, error);

  if (places == NULL || !lanes_admission_sift (self->admission, options, places, error))
    return NULL;
  return g_steal_pointer (&places);
}

/* A copy of @asked; for a fork, filled in from its lane. @source is then set too. */
static LanesOptions *
complete_options (LanesFleet *self, const LanesOptions *asked, LanesSource **source, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_copy (asked);

  if (asked->from != NULL &&
      ((*source = lanes_source_open (self, asked->from, LANES_SOURCE_ONCE, error)) == NULL ||
       !lanes_source_complete_options (*source, options, error)))
    return NULL;
  return g_steal_pointer (&options);
}

LanesPlan *
lanes_fleet_plan (LanesFleet *self,
                  const LanesOptions *asked,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (LanesSource) source = NULL;
  g_autoptr (LanesOptions) options = complete_options (self, asked, &source, error);
  g_autoptr (GPtrArray) places =
      options != NULL ? find_places (self, options, cancellable, error) : NULL;

  return places != NULL ? lanes_plan_copy (((LanesPlace *) places->pdata[0])->plan) : NULL;
}

gboolean
lanes_fleet_check (LanesFleet *self,
                   const LanesOptions *asked,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (LanesJournal) unused = lanes_journal_new (self->history, "", "");
  g_autoptr (LanesSource) source = NULL;
  g_autoptr (LanesOptions) options = complete_options (self, asked, &source, error);
  g_autoptr (LanesGate) gate =
      options != NULL ? lanes_gate_new (options, self->approvals, unused, error) : NULL;
  g_autoptr (LanesPlan) plan =
      gate != NULL ? lanes_fleet_plan (self, asked, cancellable, error) : NULL;

  return plan != NULL && lanes_group_check (self, options, gate, error);
}

static gboolean
claim_name (LanesFleet *self, LanesOptions *options, GError **error)
{
  if (g_hash_table_size (self->names) >= MAX_LANES)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("There are %d lanes already. Remove some with “lanes rm”."), MAX_LANES);
  if (options->name != NULL && g_hash_table_contains (self->names, options->name))
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("There is a lane called “%s” already. Choose another name, or remove it."),
        options->name);

  while (options->name == NULL || g_hash_table_contains (self->names, options->name))
    {
      g_free (options->name);
      options->name = g_strdup_printf ("lane-%u", ++self->last_number);
    }
  return g_hash_table_add (self->names, g_strdup (options->name));
}

static LANES_SUSPENDS gboolean
record_creation (LanesFleet *self, const LanesLaneParts *parts, GError **error)
{
  g_auto (GStrv) last = lanes_history_read (self->history, parts->options->name, -1, 1, NULL);
  g_autoptr (JsonObject) event =
      last != NULL && last[0] != NULL ? lanes_json_parse_object (last[0], -1, NULL) : NULL;
  const char *earlier = lanes_json_get_string (event, "lane_id", NULL);
  g_autofree char *summary =
      earlier != NULL ? g_strdup_printf (
                            _ ("Created; “lanes log %s” shows the last lane of this name"), earlier)
                      : NULL;
  g_autoptr (JsonObject) details = json_object_new ();

  lanes_json_set_text (details, "tier",
                       lanes_enum_to_nick (LANES_TYPE_TIER, (int) parts->options->tier));
  lanes_json_set_text (details, "kind",
                       lanes_enum_to_nick (LANES_TYPE_KIND, (int) parts->options->kind));
  lanes_json_set_text (details, "forked_from", parts->options->from);
  lanes_json_set_text (details, "earlier_lane_id", earlier);
  lanes_json_set_text (details, "image", parts->plan->image);
  lanes_json_set_text (details, "policy", lanes_gate_get_policy_name (parts->gate));
  return lanes_journal_write (parts->journal, LANES_EVENT_LANE,
                              summary != NULL ? summary : _ ("Created"), details, error);
}

static gboolean
suit_image (LanesLaneParts *parts, GError **error)
{
  g_autoptr (LanesImage) image = lanes_image_load (parts->plan->image, error);

  if (image == NULL)
    return FALSE;
  if (!image->has_display)
    parts->options->kind = LANES_KIND_SHELL;

  /* It may hold a person's logins. */
  if (image->origin == LANES_ORIGIN_LANE)
    lanes_gate_mark_private (parts->gate);
  return TRUE;
}

/* The gate's part is read after the save, so that it covers all that the save holds. */
static LANES_SUSPENDS gboolean
take_origin (LanesLaneParts *parts, Origin *origin, GCancellable *cancellable, GError **error)
{
  LanesLane *parent = lanes_source_get_lane (origin->source);

  origin->save = lanes_source_dup_save (origin->source, cancellable, error);
  if (origin->save == NULL)
    return FALSE;

  parts->save = g_strdup (lanes_save_get_id (origin->save));
  lanes_gate_inherit_limits (parts->gate, lanes_lane_get_gate (parent));
  if (origin->keeps_policy)
    lanes_gate_inherit_sites (parts->gate, lanes_lane_get_gate (parent));
  return TRUE;
}

/* Gives @parts the id @id, and what goes by it. */
static gboolean
open_gate (LanesFleet *self, LanesLaneParts *parts, const char *id, GError **error)
{
  g_clear_object (&parts->gate);
  g_clear_object (&parts->journal);
  g_free (parts->id);
  parts->id = g_strdup (id);
  parts->journal = lanes_journal_new (self->history, parts->id, parts->options->name);
  parts->gate = lanes_gate_new (parts->options, self->approvals, parts->journal, error);
  return parts->gate != NULL;
}

/* A spare's desktop is up already, and would lack the variables of any secrets. */
static gboolean
look_for_spare (LanesFleet *self, LanesLaneParts *parts, Origin *origin, GError **error)
{
  g_auto (GStrv) environment = lanes_gate_dup_environment (parts->gate);

  if (origin->source == NULL && environment[0] == NULL)
    origin->spare = lanes_pool_hold_spare (self->pool, parts->options);
  return origin->spare == NULL ||
         open_gate (self, parts, lanes_spare_get_id (origin->spare), error);
}

/* Fills @parts, and returns the lane's places. */
static LANES_SUSPENDS GPtrArray *
gather_parts (LanesFleet *self,
              LanesLaneParts *parts,
              Origin *origin,
              GCancellable *cancellable,
              GError **error)
{
  g_autoptr (GPtrArray) places = NULL;
  g_autofree char *id = lanes_token_new (LANES_ID_BYTES);
  const LanesPlace *best;

  parts->authority = g_object_ref (self->authority);
  parts->approvals = g_object_ref (self->approvals);
  if (!open_gate (self, parts, id, error) ||
      !lanes_group_check (self, parts->options, parts->gate, error) ||
      (places = find_places (self, parts->options, cancellable, error)) == NULL ||
      !look_for_spare (self, parts, origin, error))
    return NULL;

  best = places->pdata[0];
  parts->backend = g_object_ref (best->backend);
  parts->plan =
      lanes_plan_copy (origin->spare != NULL ? lanes_spare_get_plan (origin->spare) : best->plan);
  if ((origin->source != NULL && !take_origin (parts, origin, cancellable, error)) ||
      !suit_image (parts, error) || g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !record_creation (self, parts, error))
    return NULL;

  /* Another lane may have founded the group meanwhile. */
  if (!lanes_group_check (self, parts->options, parts->gate, error))
    return NULL;
  if (!self->closed)
    return g_steal_pointer (&places);
  lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("Lanes is shutting down."));
  return NULL;
}

LanesLane *
lanes_fleet_create (LanesFleet *self,
                    const LanesOptions *options,
                    GCancellable *cancellable,
                    GError **error)
{
  g_auto (Origin) origin = { .keeps_policy = options->policy == NULL };
  g_auto (LanesLaneParts) parts = { .options =
                                        complete_options (self, options, &origin.source, error) };
  g_autoptr (GPtrArray) places = NULL;
  LanesLane *lane;

  if (parts.options == NULL || !claim_name (self, parts.options, error))
    return NULL;
  places = gather_parts (self, &parts, &origin, cancellable, error);
  if (places == NULL)
    {
      g_hash_table_remove (self->names, parts.options->name);
      return NULL;
    }

  if (origin.spare != NULL)
    parts.link = lanes_spare_take_link (origin.spare);
  lane = lanes_lane_new (&parts);
  lanes_save_keep_for_start (lane);
  if (origin.source != NULL &&
      lanes_lane_get_status (lanes_source_get_lane (origin.source))->agent_ran_code)
    lanes_lane_mark_agent_ran_code (lane);
  lanes_fleet_add (self, lane, places);
  return lane;
}
