#include "config.h"

#include "lanes-group.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-fleet-private.h"
#include "lanes-gate-store.h"

#define GROUP_KEY "lanes-group"

typedef struct
{
  LanesLane *lane;
  LanesPhase phase; /* as last seen */
} Member;

struct _LanesGroup
{
  GObject parent_instance;
  GArray *members;
};

G_DEFINE_FINAL_TYPE (LanesGroup, lanes_group, G_TYPE_OBJECT)

static void
lanes_group_finalize (GObject *object)
{
  g_array_unref (LANES_GROUP (object)->members);
  G_OBJECT_CLASS (lanes_group_parent_class)->finalize (object);
}

static void
lanes_group_class_init (LanesGroupClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_group_finalize;
}

static void
lanes_group_init (LanesGroup *self)
{
  self->members = g_array_new (FALSE, FALSE, sizeof (Member));
}

static LanesGroup *
get_group (LanesLane *lane)
{
  return g_object_get_data (G_OBJECT (lane), GROUP_KEY);
}

static Member *
get_member (LanesGroup *self, guint index)
{
  return &g_array_index (self->members, Member, index);
}

static LanesLane *
find_any_member (LanesFleet *fleet, const char *name)
{
  LanesLane *lane;

  for (guint i = 0; name != NULL && (lane = lanes_fleet_peek (fleet, i)) != NULL; i++)
    if (get_group (lane) != NULL && g_str_equal (lane->parts.options->share, name))
      return lane;
  return NULL;
}

static gboolean
contains_all (GStrv list, GStrv items)
{
  for (; *items != NULL; items++)
    if (!g_strv_contains ((const char *const *) list, *items))
      return FALSE;
  return TRUE;
}

static gboolean
have_same_items (GStrv a, GStrv b)
{
  return contains_all (a, b) && contains_all (b, a);
}

gboolean
lanes_group_check (LanesFleet *fleet, const LanesOptions *options, LanesGate *gate, GError **error)
{
  LanesLane *member = find_any_member (fleet, options->share);

  if (member == NULL || (lanes_gate_began_alike (gate, member->parts.gate) &&
                         have_same_items (options->allow, member->parts.options->allow) &&
                         have_same_items (options->map, member->parts.options->map)))
    return TRUE;
  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("The lanes of the group “%s” have one policy. Give this lane the same "
                        "--policy, --allow, --map and --trust-ca as “%s”, or name another group."),
                     options->share, lanes_lane_get_name (member));
}

GPtrArray *
lanes_group_dup_fellows (LanesLane *lane)
{
  GPtrArray *fellows = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; get_group (lane) != NULL && i < get_group (lane)->members->len; i++)
    if (get_member (get_group (lane), i)->lane != lane)
      g_ptr_array_add (fellows, g_object_ref (get_member (get_group (lane), i)->lane));
  return fellows;
}

/* Passes on what @lane has and its fellows lack. Each that changes comes here in turn. */
static void
spread (LanesLane *lane)
{
  g_autoptr (GPtrArray) fellows = lanes_group_dup_fellows (lane);

  for (guint i = 0; i < fellows->len; i++)
    {
      LanesLane *fellow = fellows->pdata[i];

      lanes_gate_follow (fellow->parts.gate, lane->parts.gate);
      if (lane->status.agent_ran_code && !fellow->status.agent_ran_code)
        lanes_lane_mark_agent_ran_code (fellow);
    }
}

static void
on_lane_changed (LanesGroup *self, LanesLane *lane)
{
  LanesPhase phase = lane->status.state.phase;
  gboolean began_to_run;
  guint index = 0;

  spread (lane);
  if (get_group (lane) == NULL)
    return;
  while (get_member (self, index)->lane != lane)
    index++;
  began_to_run = phase == LANES_PHASE_RUNNING && get_member (self, index)->phase != phase;
  get_member (self, index)->phase = phase;

  /* The VM is in memory now, with all its lanes. */
  if (began_to_run)
    lanes_lane_rouse_fellows (lane);
  else if (lanes_lane_is_over (lane))
    {
      g_signal_handlers_disconnect_by_data (lane, self);
      g_array_remove_index (self->members, index);
      g_object_set_data (G_OBJECT (lane), GROUP_KEY, NULL);
    }
}

void
lanes_group_join (LanesFleet *fleet, LanesLane *lane)
{
  LanesLane *other = find_any_member (fleet, lane->parts.options->share);
  Member member = { lane, lane->status.state.phase };

  if (lane->parts.options->share == NULL || lanes_lane_is_over (lane))
    return;

  g_object_set_data_full (G_OBJECT (lane), GROUP_KEY,
                          other != NULL ? g_object_ref (get_group (other))
                                        : g_object_new (LANES_TYPE_GROUP, NULL),
                          g_object_unref);
  g_array_append_val (get_group (lane)->members, member);
  g_signal_connect_object (lane, "changed", G_CALLBACK (on_lane_changed), get_group (lane),
                           G_CONNECT_SWAPPED);
  if (other != NULL)
    spread (other);
  spread (lane);
}
