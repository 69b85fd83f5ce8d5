/* Keeps LeakSanitizer from reporting what a library loses. A suppression cannot name it, since the
 * stacks that the sanitizer records end at g_malloc().
 *
 * Libsoup 3.2's server loses each socket that it accepts, closed, and the address that it listens
 * on.
 */
#pragma once

#include "config.h"

#ifdef LANES_SANITIZED
#include <sanitizer/lsan_interface.h>
#define lanes_excuse_leak(object) __lsan_ignore_object (object)
#define lanes_excuse_leaks(are_excused) ((are_excused) ? __lsan_disable () : __lsan_enable ())
#else
#define lanes_excuse_leak(object) ((void) (object))
#define lanes_excuse_leaks(are_excused) ((void) (are_excused))
#endif
