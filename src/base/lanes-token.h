/* Unguessable names: tokens, leases and ids. */
#pragma once

#include <glib.h>

/* @n_bytes from the kernel's generator, in hexadecimal. */
char *lanes_token_new (gsize n_bytes);

/* Compares in a time that does not depend on where the two differ. NULL equals nothing. */
gboolean lanes_token_equal (const char *a, const char *b);
