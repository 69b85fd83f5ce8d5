#include "config.h"

#include "lanes-fleet-snapshot.h"

#include "lanes-backends.h"
#include "lanes-deadline.h"
#include "lanes-fleet-private.h"
#include "lanes-token.h"

#include <glib/gi18n.h>

void
lanes_fleet_prepare_snapshot (LanesFleet *self, LanesImageJob *job)
{
  LanesBackend *backend = lanes_backend_for_tier (LANES_TIER_MICROVM);
  GCancellable *cancellable = lanes_image_job_get_cancellable (job);
  g_autoptr (LanesOptions) options = lanes_options_new ();
  g_autofree char *id = lanes_token_new (LANES_ID_BYTES);
  g_autoptr (GCancellable) deadline = NULL;
  g_autoptr (LanesPlan) plan = NULL;

  options->tier = LANES_TIER_MICROVM;
  options->image = g_strdup (lanes_image_job_get_name (job));
  lanes_image_job_set_stage (job, _ ("Making a snapshot"));
  if ((plan = lanes_backend_plan (backend, options, cancellable, NULL)) == NULL)
    return;

  plan->authority = g_strdup (lanes_authority_get_pem (self->authority));
  deadline = lanes_deadline_new (cancellable, (gint64) plan->start_seconds * 1000);
  lanes_backend_start (backend, id, options, plan, deadline, NULL);
  lanes_backend_destroy (backend, id, NULL, NULL);
}
