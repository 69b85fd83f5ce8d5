#include "config.h"

/* What the gate of a fork takes over from the gate of the lane that was copied. */
#include "lanes-gate-private.h"

/* Such a site may have been opened only for the provider of an agent inside that lane. */
static gboolean
takes_secret (LanesGate *self, const LanesSite *site)
{
  LanesDestination destination = site->base;

  destination.port = destination.port ?: 443;
  for (guint i = 0; i < self->policy->secrets->len; i++)
    if (lanes_sites_find (((LanesSecretUse *) self->policy->secrets->pdata[i])->hosts,
                          &destination) != NULL)
      return TRUE;
  return FALSE;
}

void
lanes_gate_inherit_limits (LanesGate *self, LanesGate *parent)
{
  for (guint i = 0; i < parent->policy->deny->len; i++)
    lanes_gate_edit_sites (self, LANES_EDIT_BLOCK,
                           &g_array_index (parent->policy->deny, LanesSite, i));
  lanes_downloads_add_all (self->downloads, parent->downloads);
  if (parent->holds_private)
    lanes_gate_mark_private (self);
}

void
lanes_gate_inherit_sites (LanesGate *self, LanesGate *parent)
{
  g_auto (GStrv) keys = lanes_grants_list (parent->lane_grants);

  for (guint i = 0; i < parent->policy->allow->len; i++)
    if (!takes_secret (parent, &g_array_index (parent->policy->allow, LanesSite, i)))
      lanes_gate_edit_sites (self, LANES_EDIT_ALLOW,
                             &g_array_index (parent->policy->allow, LanesSite, i));
  for (GStrv key = keys; *key != NULL; key++)
    if (lanes_gate_key_is_site (*key))
      lanes_grants_add (self->lane_grants, *key);
}
