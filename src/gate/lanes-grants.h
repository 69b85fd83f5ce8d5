/* What a person has allowed for longer than once: for one lane, or for all the lanes of a run.
 *
 * The signal "changed" () follows each new grant.
 */
#pragma once

#include <glib-object.h>

#define LANES_TYPE_GRANTS (lanes_grants_get_type ())
G_DECLARE_FINAL_TYPE (LanesGrants, lanes_grants, LANES, GRANTS, GObject)

LanesGrants *lanes_grants_new (void);
void lanes_grants_add (LanesGrants *self, const char *key);
gboolean lanes_grants_contain (LanesGrants *self, const char *key);
GStrv lanes_grants_list (LanesGrants *self);
