#include "config.h"

#include "lanes-token.h"

#include <errno.h>
#include <unistd.h>

char *
lanes_token_new (gsize n_bytes)
{
  g_autofree guint8 *bytes = g_malloc (n_bytes);
  GString *token = g_string_sized_new (2 * n_bytes);

  if (getentropy (bytes, n_bytes) != 0)
    g_error ("The kernel gave no random bytes: %s", g_strerror (errno));
  for (gsize i = 0; i < n_bytes; i++)
    g_string_append_printf (token, "%02x", bytes[i]);
  return g_string_free (token, FALSE);
}

gboolean
lanes_token_equal (const char *a, const char *b)
{
  volatile int difference = 0;

  if (a == NULL || b == NULL || strlen (a) != strlen (b))
    return FALSE;
  for (gsize i = 0; a[i] != '\0'; i++)
    difference |= a[i] ^ b[i];
  return difference == 0;
}
