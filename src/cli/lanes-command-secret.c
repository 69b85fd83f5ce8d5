/* secret set, list and rm. A value is never an argument, where other processes could read it. */
#include "config.h"

#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <termios.h>

#include "lanes-commands.h"
#include "lanes-output.h"
#include "lanes-stream.h"

#define MAX_READ (64 * 1024)

static LanesBusSecrets *
get_secrets (LanesInvocation *invocation)
{
  return lanes_bus_object_peek_secrets (lanes_client_get_root (invocation->client));
}

/* One line from a terminal, and otherwise all that there is. */
static LANES_SUSPENDS gboolean
read_input (GString *text, gboolean one_line, GCancellable *cancellable, GError **error)
{
  g_autoptr (GInputStream) input = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  char buffer[4096];
  gssize count;

  do
    {
      count = lanes_stream_read (input, buffer, sizeof buffer, cancellable, error);
      g_string_append_len (text, buffer, MAX (count, 0));
    }
  while (count > 0 && text->len < MAX_READ && !(one_line && g_str_has_suffix (text->str, "\n")));
  return count >= 0;
}

static LANES_SUSPENDS char *
read_value (LanesInvocation *invocation, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  struct termios usual, silent;
  gboolean is_terminal = tcgetattr (STDIN_FILENO, &usual) == 0;
  gboolean ok;

  if (is_terminal)
    {
      silent = usual;
      silent.c_lflag &= ~ECHO;
      tcsetattr (STDIN_FILENO, TCSAFLUSH, &silent);
      lanes_print_note (_ ("Type the value of %s and press Enter. It is not shown."),
                        invocation->args[0]);
    }
  ok = read_input (text, is_terminal, invocation->cancellable, error);
  if (is_terminal)
    tcsetattr (STDIN_FILENO, TCSAFLUSH, &usual);

  if (ok && !g_utf8_validate_len (text->str, text->len, NULL))
    ok = lanes_fail (error, LANES_ERROR_INVALID, _ ("A secret must be text in UTF-8."));
  /* What an editor or `echo` adds is no part of it. */
  if (g_str_has_prefix (text->str, "\xef\xbb\xbf"))
    g_string_erase (text, 0, 3);
  while (g_str_has_suffix (text->str, "\n") || g_str_has_suffix (text->str, "\r"))
    g_string_truncate (text, text->len - 1);
  return ok ? g_strdup (text->str) : NULL;
}

static LANES_SUSPENDS GStrv
list_names (LanesInvocation *invocation, GError **error)
{
  GStrv names = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      !lanes_invocation_connect (invocation, error))
    return NULL;
  lanes_bus_secrets_call_list (get_secrets (invocation), invocation->cancellable, LANES_AWAIT);
  lanes_bus_secrets_call_list_finish (get_secrets (invocation), &names, lanes_await (), error);
  return names;
}

gboolean
lanes_command_secret_set (LanesInvocation *invocation, GError **error)
{
  /* Finds out that there is no keyring before anyone types a secret. */
  g_auto (GStrv) names = list_names (invocation, error);
  g_autofree char *value = names ? read_value (invocation, error) : NULL;

  if (value == NULL)
    return FALSE;
  lanes_bus_secrets_call_store (get_secrets (invocation), invocation->args[0], value,
                                invocation->cancellable, LANES_AWAIT);
  return lanes_bus_secrets_call_store_finish (get_secrets (invocation), lanes_await (), error);
}

gboolean
lanes_command_secret_list (LanesInvocation *invocation, GError **error)
{
  g_auto (GStrv) names = list_names (invocation, error);

  if (names == NULL)
    return FALSE;
  if (names[0] == NULL && !invocation->json)
    lanes_print_note (_ ("There are no secrets. “lanes secret set NAME” stores one."));
  for (char **name = names; *name != NULL; name++)
    {
      g_autoptr (JsonObject) object = json_object_new ();

      lanes_json_set_text (object, "name", *name);
      if (invocation->json)
        lanes_print_json (object);
      else
        lanes_print ("%s", *name);
    }
  return TRUE;
}

gboolean
lanes_command_secret_rm (LanesInvocation *invocation, GError **error)
{
  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      !lanes_invocation_connect (invocation, error))
    return FALSE;
  lanes_bus_secrets_call_remove (get_secrets (invocation), invocation->args[0],
                                 invocation->cancellable, LANES_AWAIT);
  return lanes_bus_secrets_call_remove_finish (get_secrets (invocation), lanes_await (), error);
}
