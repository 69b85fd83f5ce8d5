/* The confinement of lanes-net, which parses a hostile guest's packets. */
#pragma once

/* From now on the process has no network, sees no file but those in @folder, and can do little but
 * connect to the unix sockets there. Returns the step that failed, with errno set, or NULL. */
const char *lanes_cell_enter (const char *folder);
