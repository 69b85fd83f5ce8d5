#include "config.h"

#include "lanes-place.h"

#include <glib/gi18n.h>

#include "lanes-backends.h"
#include "lanes-budget.h"
#include "lanes-error.h"
#include "lanes-hosts.h"
#include "shared/lanes-shared-backend.h"

/* A place of its own on this computer, with no plan yet. */
static LanesPlace *
place_new (LanesBackend *backend)
{
  LanesPlace *self = g_new0 (LanesPlace, 1);

  self->backend = g_object_ref (backend);
  return self;
}

void
lanes_place_free (LanesPlace *self)
{
  g_object_unref (self->backend);
  g_clear_pointer (&self->plan, lanes_plan_free);
  g_free (self->host);
  g_free (self->unit);
  g_free (self);
}

static void
add_own_place (GPtrArray *places, const LanesOptions *options)
{
  g_ptr_array_add (places, place_new (lanes_backend_for_tier (options->tier)));
}

static gboolean
add_host (GPtrArray *places, LanesHost *host, const LanesOptions *options, GError **error)
{
  LanesBackend *backend = lanes_host_get_backend (host, options->tier, error);
  LanesPlace *place;

  if (backend == NULL)
    return FALSE;
  place = place_new (backend);
  place->host = g_strdup (lanes_host_get_name (host));
  place->host_budget =
      lanes_host_is_cluster (host) ? LANES_NO_BUDGET : lanes_host_get_budget (host);
  g_ptr_array_add (places, place);
  return TRUE;
}

/* A cluster takes all that comes, so clusters are last. */
static gboolean
add_every_place (GPtrArray *places, const LanesOptions *options, GError **error)
{
  GPtrArray *hosts = lanes_hosts_list (lanes_hosts_get_default (), error);

  if (hosts == NULL)
    return FALSE;
  add_own_place (places, options);
  for (gboolean clusters = FALSE; clusters <= TRUE; clusters++)
    for (guint i = 0; i < hosts->len; i++)
      if (lanes_host_is_cluster (hosts->pdata[i]) == clusters &&
          !lanes_host_has_just_failed (hosts->pdata[i]))
        add_host (places, hosts->pdata[i], options, NULL);
  return TRUE;
}

static gboolean
add_places_on (GPtrArray *places, const LanesOptions *options, GError **error)
{
  LanesHost *host;

  if (options->share != NULL)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A shared microVM runs on this computer. Leave --on or --share out."));
  if (g_str_equal (options->on, LANES_HOST_ANY))
    return add_every_place (places, options, error);

  host = lanes_hosts_find (lanes_hosts_get_default (), options->on, error);
  return host != NULL && add_host (places, host, options, error);
}

static gboolean
add_shared_place (GPtrArray *places, const LanesOptions *options, GError **error)
{
  LanesPlace *place;

  if (options->tier != LANES_TIER_MICROVM)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A group shares a microVM. With --share, leave --tier out."));

  place = place_new (lanes_backend_for_groups ());
  place->unit = g_strdup (options->share);
  place->unit_expected = lanes_shared_backend_estimate_vm (options);
  g_ptr_array_add (places, place);
  return TRUE;
}

/* Adds at least one place, or fails. */
static LANES_SUSPENDS gboolean
choose_backends (GPtrArray *places, const LanesOptions *options, GError **error)
{
  if (options->on != NULL)
    return add_places_on (places, options, error);
  if (options->share != NULL)
    return add_shared_place (places, options, error);
  add_own_place (places, options);
  return TRUE;
}

GPtrArray *
lanes_places_find (const LanesOptions *options, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) places = g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_place_free);
  g_autoptr (GError) first_error = NULL;

  if (!choose_backends (places, options, error))
    return NULL;

  for (guint i = 0; i < places->len;)
    {
      LanesPlace *place = places->pdata[i];

      place->plan = lanes_backend_plan (place->backend, options, cancellable,
                                        first_error == NULL ? &first_error : NULL);
      if (place->plan == NULL)
        {
          g_ptr_array_remove_index (places, i);
          continue;
        }

      /* Whoever names a size expects the lane to use it. */
      place->plan->memory_expected = MAX (place->plan->memory_expected, options->memory);
      i++;
    }

  if (places->len > 0)
    return g_steal_pointer (&places);
  g_propagate_error (error, g_steal_pointer (&first_error));
  return NULL;
}

GPtrArray *
lanes_places_recall (const LanesOptions *options, const LanesPlan *plan, GError **error)
{
  g_autoptr (GPtrArray) places = g_ptr_array_new_with_free_func ((GDestroyNotify) lanes_place_free);
  g_autoptr (LanesOptions) settled = lanes_options_copy (options);

  g_free (settled->on);
  settled->on = g_strdup (plan->host);
  if (!choose_backends (places, settled, error))
    return NULL;
  g_ptr_array_set_size (places, 1);
  ((LanesPlace *) places->pdata[0])->plan = lanes_plan_copy (plan);
  return g_steal_pointer (&places);
}
