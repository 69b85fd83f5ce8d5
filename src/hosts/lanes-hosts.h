/* This instance's hosts, in the order in which they were added, and their file hosts.json.
 *
 * The signal "changed" () follows a change of the list, or of any host in it.
 */
#pragma once

#include "lanes-host.h"

#define LANES_TYPE_HOSTS (lanes_hosts_get_type ())
G_DECLARE_FINAL_TYPE (LanesHosts, lanes_hosts, LANES, HOSTS, GObject)

/* The process's one list. The file is read when a host is first asked for, so one that cannot be
 * read stops no lane on this computer. */
LanesHosts *lanes_hosts_get_default (void);

/* The list owns the array of LanesHost, and each host. */
GPtrArray *lanes_hosts_list (LanesHosts *self, GError **error);
LanesHost *lanes_hosts_find (LanesHosts *self, const char *name, GError **error);

/* Checks the host, adds it if lanes can run there, and returns the findings. */
LANES_SUSPENDS GPtrArray *lanes_hosts_add (LanesHosts *self,
                                           const char *name,
                                           const char *url,
                                           GVariant *settings,
                                           GCancellable *cancellable,
                                           GError **error);

gboolean lanes_hosts_set_budget (LanesHosts *self, const char *name, guint64 bytes, GError **error);
LANES_SUSPENDS gboolean lanes_hosts_remove (LanesHosts *self, const char *name, GError **error);

/* Gives up every lane whose id is not in the set @spared. In the background, it then gets in touch
 * with each host on which something is left. */
void lanes_hosts_clear_leftovers (LanesHosts *self, GHashTable *spared);
