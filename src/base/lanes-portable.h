/* Running from the Flatpak's bundle, on a host for which it was not built.
 *
 * The bundle has its own libraries, whose built-in paths are those of the Flatpak's runtime. What
 * they would look for there is in the bundle, or must be looked for on the host. flatpak/bundle
 * makes it.
 */
#pragma once

#include <gio/gio.h>

/* The bundle, if this program runs from one. It is in lanes-paths.c, which finds programs there. */
char *lanes_find_bundle (void);

/* Has GIO and iconv find their modules in @bundle. Call it before any thread starts. */
void lanes_portable_load_modules (const char *bundle);

/* In a bundle, the file of the authorities that the host trusts. Otherwise NULL: the libraries
 * know.
 */
const char *lanes_portable_find_authorities (void);

/* In a bundle, has GIO's TLS trust those. Blocks. */
void lanes_portable_trust_host (void);
