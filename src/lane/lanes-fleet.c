#include "config.h"

#include "lanes-fleet.h"

#include <glib/gi18n.h>

#include "lanes-backends.h"
#include "lanes-error.h"
#include "lanes-image.h"
#include "lanes-lane-private.h"
#include "lanes-paths.h"
#include "lanes-settings.h"
#include "lanes-text.h"
#include "lanes-token.h"
#include "lanes-units.h"

#define ID_BYTES 6
#define MAX_LANES 1000
#define MIN_BUDGET (32 * LANES_MB)

struct _LanesFleet
{
  GObject parent_instance;
  GPtrArray *lanes;
  GHashTable *names; /* of the lanes, and of those being made */
  LanesHistory *history;
  LanesApprovals *approvals;
  LanesAuthority *authority;
  LanesSettings settings;
  LanesFleetMemory memory;
  guint64 ceiling; /* see lanes_fleet_narrow_budget() */
  guint last_number;
  gboolean scheduling;
  gboolean closed;
};

static void list_model_init (GListModelInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (LanesFleet,
                               lanes_fleet,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static guint changed_signal;

static GType
get_item_type (GListModel *model)
{
  return LANES_TYPE_LANE;
}

static guint
get_n_items (GListModel *model)
{
  return LANES_FLEET (model)->lanes->len;
}

static gpointer
get_item (GListModel *model, guint position)
{
  GPtrArray *lanes = LANES_FLEET (model)->lanes;

  return position < lanes->len ? g_object_ref (lanes->pdata[position]) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

static void
lanes_fleet_finalize (GObject *object)
{
  LanesFleet *self = LANES_FLEET (object);

  g_ptr_array_unref (self->lanes);
  g_hash_table_unref (self->names);
  g_object_unref (self->approvals);
  g_clear_object (&self->history);
  g_clear_object (&self->authority);
  G_OBJECT_CLASS (lanes_fleet_parent_class)->finalize (object);
}

static void
lanes_fleet_class_init (LanesFleetClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_fleet_finalize;
  changed_signal = g_signal_new ("changed", LANES_TYPE_FLEET, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
lanes_fleet_init (LanesFleet *self)
{
  self->lanes = g_ptr_array_new_with_free_func (g_object_unref);
  self->names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->approvals = lanes_approvals_new ();
}

static LanesClaim
claim_of (LanesLane *lane)
{
  LanesClaimState state = lane->holds_memory ? LANES_CLAIM_HELD : LANES_CLAIM_NONE;

  if (lane->status.state.phase == LANES_PHASE_QUEUED)
    state = LANES_CLAIM_QUEUED;
  return (LanesClaim){ state, lane->status.memory_reserved, lane->status.memory_used };
}

static char *
explain_wait (const LanesClaim *claim)
{
  g_autofree char *size =
      lanes_size_format (claim->state == LANES_CLAIM_TOO_LARGE ? claim->reserved : claim->missing);

  if (claim->state == LANES_CLAIM_TOO_LARGE)
    return g_strdup_printf (_ ("Needs %s, which is more than the whole memory budget."), size);
  if (claim->position == 1)
    return g_strdup_printf (_ ("Next in line. Needs %s more of the memory budget."), size);
  return g_strdup_printf (_ ("Number %u in line. Needs %s more of the memory budget."),
                          claim->position, size);
}

static void
follow_claim (LanesLane *lane, const LanesClaim *claim)
{
  if (claim->state == LANES_CLAIM_ADMITTED)
    lanes_lane_admit (lane);
  else if (claim->state == LANES_CLAIM_QUEUED || claim->state == LANES_CLAIM_TOO_LARGE)
    {
      g_autofree char *reason = explain_wait (claim);

      lane->status.queue_position = claim->position;
      lanes_lane_set_label (lane, LANES_LABEL_REASON, reason);
    }
}

static void
schedule (LanesFleet *self)
{
  guint n_lanes = self->lanes->len;
  g_autofree LanesClaim *claims = NULL;
  LanesFleetMemory memory = { .budget = self->settings.budget != 0 ? self->settings.budget
                                                                   : lanes_budget_default () };

  /* Following a claim changes a lane, which comes back here. */
  if (self->scheduling || self->closed)
    return;

  claims = g_new (LanesClaim, n_lanes);
  for (guint i = 0; i < n_lanes; i++)
    {
      claims[i] = claim_of (self->lanes->pdata[i]);
      memory.used += claims[i].used;
    }
  if (self->ceiling != 0)
    memory.budget = MIN (memory.budget, self->ceiling);
  memory.committed = lanes_budget_schedule (memory.budget, claims, n_lanes);

  self->scheduling = TRUE;
  for (guint i = 0; i < n_lanes; i++)
    follow_claim (self->lanes->pdata[i], &claims[i]);
  self->scheduling = FALSE;

  if (memcmp (&memory, &self->memory, sizeof memory) != 0)
    {
      self->memory = memory;
      g_signal_emit (self, changed_signal, 0);
    }
}

static LANES_SUSPENDS void
remove_leftovers (LanesBackend *backend)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) ids = lanes_backend_list (backend, NULL, &error);

  for (gsize i = 0; ids != NULL && ids[i] != NULL; i++)
    {
      g_clear_error (&error);
      lanes_backend_destroy (backend, ids[i], NULL, &error);
    }
  if (error != NULL)
    g_message ("Could not remove what an earlier daemon left: %s", error->message);
}

LanesFleet *
lanes_fleet_open (GError **error)
{
  g_autoptr (LanesFleet) self = g_object_new (LANES_TYPE_FLEET, NULL);
  g_autoptr (GEnumClass) tiers = g_type_class_ref (LANES_TYPE_TIER);
  g_autofree char *folder = lanes_path (LANES_FOLDER_STATE, NULL);
  g_autofree char *history = lanes_path (LANES_FOLDER_STATE, "history.db");

  if (!lanes_settings_load (&self->settings, error) ||
      (self->history = lanes_history_open (history, error)) == NULL ||
      (self->authority = lanes_authority_open (folder, error)) == NULL)
    return NULL;

  for (int tier = tiers->minimum; tier <= tiers->maximum; tier++)
    {
      LanesBackend *backend = lanes_backend_for_tier ((LanesTier) tier, NULL);

      if (backend != NULL)
        remove_leftovers (backend);
    }

  schedule (self);
  return g_steal_pointer (&self);
}

void
lanes_fleet_close (LanesFleet *self)
{
  self->closed = TRUE;
  for (guint i = 0; i < self->lanes->len; i++)
    lanes_lane_change (self->lanes->pdata[i], LANES_CHANGE_END, NULL, NULL);
  while (self->lanes->len > 0)
    lanes_fleet_remove (self, self->lanes->pdata[0]);
  lanes_history_flush (self->history);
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

const LanesFleetMemory *
lanes_fleet_get_memory (LanesFleet *self)
{
  return &self->memory;
}

gboolean
lanes_fleet_set_budget (LanesFleet *self, guint64 bytes, GError **error)
{
  LanesSettings settings = self->settings;

  if (bytes < MIN_BUDGET || bytes > G_MAXINT64)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("No lane fits in that budget. Write a size with its unit, such as 8G."));

  settings.budget = bytes;
  if (!lanes_settings_save (&settings, error))
    return FALSE;
  self->settings = settings;
  lanes_fleet_narrow_budget (self, 0);
  return TRUE;
}

void
lanes_fleet_narrow_budget (LanesFleet *self, guint64 bytes)
{
  self->ceiling = bytes;
  schedule (self);
}

LanesPlan *
lanes_fleet_plan (LanesFleet *self,
                  const LanesOptions *options,
                  GCancellable *cancellable,
                  GError **error)
{
  LanesBackend *backend = lanes_backend_for_tier (options->tier, error);
  g_autoptr (LanesPlan) plan =
      backend != NULL ? lanes_backend_plan (backend, options, cancellable, error) : NULL;
  g_autofree char *needed = NULL;
  g_autofree char *budget = NULL;

  if (plan == NULL)
    return NULL;

  /* Whoever names a size expects the lane to use it. */
  plan->memory_expected = MAX (plan->memory_expected, options->memory);
  if (plan->memory_expected <= self->memory.budget)
    return g_steal_pointer (&plan);

  needed = lanes_size_format (plan->memory_expected);
  budget = lanes_size_format (self->memory.budget);
  lanes_fail (error, LANES_ERROR_UNAVAILABLE,
              _ ("This lane needs %s and can never fit in the budget of %s. Raise it with “lanes "
                 "budget SIZE”, or ask for less with --memory."),
              needed, budget);
  return NULL;
}

gboolean
lanes_fleet_check (LanesFleet *self,
                   const LanesOptions *options,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (LanesJournal) unused = lanes_journal_new (self->history, "", "");
  g_autoptr (LanesGate) gate = lanes_gate_new (options, self->approvals, unused, error);
  g_autoptr (LanesPlan) plan =
      gate != NULL ? lanes_fleet_plan (self, options, cancellable, error) : NULL;

  return plan != NULL;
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

static LANES_SUSPENDS gboolean
gather_parts (LanesFleet *self, LanesLaneParts *parts, GCancellable *cancellable, GError **error)
{
  parts->id = lanes_token_new (ID_BYTES);
  parts->authority = g_object_ref (self->authority);
  parts->approvals = g_object_ref (self->approvals);
  parts->journal = lanes_journal_new (self->history, parts->id, parts->options->name);

  if ((parts->gate = lanes_gate_new (parts->options, self->approvals, parts->journal, error)) ==
          NULL ||
      (parts->plan = lanes_fleet_plan (self, parts->options, cancellable, error)) == NULL ||
      !suit_image (parts, error))
    return FALSE;
  parts->backend = g_object_ref (lanes_backend_for_tier (parts->options->tier, NULL));

  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !record_creation (self, parts, error))
    return FALSE;
  return !self->closed ||
         lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("Lanes is shutting down."));
}

LanesLane *
lanes_fleet_create (LanesFleet *self,
                    const LanesOptions *options,
                    GCancellable *cancellable,
                    GError **error)
{
  g_auto (LanesLaneParts) parts = { .options = lanes_options_copy (options) };
  LanesLane *lane;

  if (!claim_name (self, parts.options, error))
    return NULL;
  if (!gather_parts (self, &parts, cancellable, error))
    {
      g_hash_table_remove (self->names, parts.options->name);
      return NULL;
    }

  lane = lanes_lane_new (&parts);
  g_ptr_array_add (self->lanes, g_object_ref (lane));
  g_signal_connect_object (lane, "changed", G_CALLBACK (schedule), self, G_CONNECT_SWAPPED);
  g_list_model_items_changed (G_LIST_MODEL (self), self->lanes->len - 1, 0, 1);
  schedule (self);
  return lane;
}

void
lanes_fleet_remove (LanesFleet *self, LanesLane *lane)
{
  g_autoptr (LanesLane) kept = g_object_ref (lane);
  guint position;

  lanes_lane_end (kept);
  if (!g_ptr_array_find (self->lanes, kept, &position))
    return;

  g_signal_handlers_disconnect_by_data (kept, self);
  g_hash_table_remove (self->names, lanes_lane_get_name (kept));
  g_ptr_array_remove_index (self->lanes, position);
  g_list_model_items_changed (G_LIST_MODEL (self), position, 1, 0);
}

LanesLane *
lanes_fleet_find (LanesFleet *self, const char *name, GError **error)
{
  g_autofree char *shown = lanes_text_line (name, 60);

  for (guint i = 0; i < self->lanes->len; i++)
    if (g_str_equal (lanes_lane_get_name (self->lanes->pdata[i]), name))
      return self->lanes->pdata[i];

  lanes_fail (error, LANES_ERROR_INVALID, _ ("There is no lane called “%s”. See “lanes list”."),
              shown);
  return NULL;
}

LanesLane *
lanes_fleet_find_by_token (LanesFleet *self, const char *token)
{
  for (guint i = 0; i < self->lanes->len; i++)
    {
      LanesLane *lane = self->lanes->pdata[i];

      if (lanes_token_equal (lane->token, token) && !lanes_lane_is_over (lane))
        return lane;
    }
  return NULL;
}
