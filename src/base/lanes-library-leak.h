/* Keeps LeakSanitizer from reporting what a library loses. A suppression cannot name it, since the
 * stacks that the sanitizer records end at g_malloc().
 *
 * Libsoup 3.2's server loses each socket that it accepts, closed, and the address that it listens
 * on. GLib 2.74 loses its first table of quarks once that is full.
 */
#pragma once

#include "config.h"

#ifdef LANES_SANITIZED
#include <sanitizer/lsan_interface.h>
#define lanes_excuse_leak(object) __lsan_ignore_object (object)
#define lanes_excuse_leaks(are_excused) ((are_excused) ? __lsan_disable () : __lsan_enable ())

/* Once in a program, for all that its libraries allocate as they are loaded. */
#define LANES_EXCUSE_LEAKS_OF_LOADING                                                              \
  __attribute__ ((section (".preinit_array"), used)) static void (*const lanes_before_loading) (   \
      void) = __lsan_disable;                                                                      \
  __attribute__ ((constructor)) static void lanes_after_loading (void) { __lsan_enable (); }
#else
#define lanes_excuse_leak(object) ((void) (object))
#define lanes_excuse_leaks(are_excused) ((void) (are_excused))
#define LANES_EXCUSE_LEAKS_OF_LOADING
#endif
