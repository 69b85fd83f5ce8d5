/* fork, checkpoint and rollback. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-commands.h"

LANES_SUSPENDS static LanesBusForks *
dup_forks (LanesInvocation *invocation, GError **error)
{
  return lanes_invocation_dup_interface (invocation, "Forks", error);
}

/* Not cancellable: to take the lanes back, we must learn their names. */
LANES_SUSPENDS static GStrv
create_forks (LanesInvocation *invocation, LanesOptions *options, int count, GError **error)
{
  g_autoptr (LanesBusForks) forks = dup_forks (invocation, error);
  GStrv names = NULL;

  if (forks == NULL || !lanes_options_set (options, "from", invocation->args[0], error) ||
      !lanes_client_add_secrets (invocation->client, options, error))
    return NULL;
  lanes_bus_forks_call_fork (forks, (guint) MAX (count, 0), lanes_options_to_variant (options),
                             NULL, LANES_AWAIT);
  lanes_bus_forks_call_fork_finish (forks, &names, lanes_await (), error);
  return names;
}

gboolean
lanes_command_fork (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_new ();
  g_autofree char *name = NULL;
  g_auto (GStrv) names = NULL;
  gboolean no_wait = FALSE;
  int count = 1;
  const GOptionEntry entries[] = {
    { "count", 0, 0, G_OPTION_ARG_INT, &count, N_ ("How many forks (1)"), N_ ("N") },
    { "name", 0, 0, G_OPTION_ARG_STRING, &name, N_ ("What to call the fork; several are numbered"),
      N_ ("NAME") },
    { "no-wait", 0, 0, G_OPTION_ARG_NONE, &no_wait, N_ ("Return before the forks are running") },
    G_OPTION_ENTRY_NULL,
  };

  if (!lanes_invocation_parse (invocation, entries, options, error) ||
      (name != NULL && !lanes_options_set (options, "name", name, error)))
    return FALSE;
  if (options->from != NULL)
    return lanes_invocation_refuse (invocation, _ ("Name the lane once, without --from."), error);

  names = create_forks (invocation, options, count, error);
  return names != NULL &&
         lanes_present_new_lanes (invocation, (const char *const *) names, !no_wait, error);
}

gboolean
lanes_command_checkpoint (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusForks) forks = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      (forks = dup_forks (invocation, error)) == NULL)
    return FALSE;
  lanes_bus_forks_call_checkpoint (forks, invocation->cancellable, LANES_AWAIT);
  return lanes_bus_forks_call_checkpoint_finish (forks, lanes_await (), error);
}

gboolean
lanes_command_rollback (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusForks) forks = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      (forks = dup_forks (invocation, error)) == NULL)
    return FALSE;
  lanes_bus_forks_call_roll_back (forks, invocation->cancellable, LANES_AWAIT);
  return lanes_bus_forks_call_roll_back_finish (forks, lanes_await (), error);
}
