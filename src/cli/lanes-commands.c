#include "config.h"

#include "lanes-commands.h"

#include <glib/gi18n.h>

#include "lanes-output.h"
#include "lanes-text.h"

#define MAX_WORD_CHARS 60
#define MANY LANES_ANY_NUMBER

/* In the order of the help. A row without a name is a heading. */
/* clang-format off */
static const LanesCommand commands[] = {
  { .summary = N_("Lanes:") },
  { "new", lanes_command_new, "", 0, 0, TRUE, N_("Start a lane and print its name") },
  { "list", lanes_command_list, "", 0, 0, TRUE, N_("List the lanes") },
  { "show", lanes_command_show, "LANE", 1, 1, TRUE, N_("Describe a lane") },
  { "log", lanes_command_log, "LANE", 1, 1, TRUE, N_("Print a lane’s history") },
  { "pause", lanes_command_pause, "LANE…", 0, MANY, FALSE, N_("Stop all input, commands and traffic") },
  { "resume", lanes_command_resume, "LANE…", 0, MANY, FALSE, N_("Wake lanes and give them back to their agents") },
  { "park", lanes_command_park, "LANE…", 0, MANY, FALSE, N_("Put lanes away until they are next used") },
  { "fork", lanes_command_fork, "LANE", 1, 1, TRUE, N_("Start copies of a lane, with its files and logins") },
  { "checkpoint", lanes_command_checkpoint, "LANE", 1, 1, FALSE, N_("Save a lane as it is now, to roll back to") },
  { "rollback", lanes_command_rollback, "LANE", 1, 1, FALSE, N_("Put a lane back as it was at its checkpoint") },
  { "rm", lanes_command_rm, "LANE…", 0, MANY, FALSE, N_("Remove lanes and everything in them") },

  { .summary = N_("Agents:") },
  { "demo", lanes_command_demo, "", 0, 0, TRUE, N_("Watch scripted agents at work; needs no key and no internet") },
  { "run", lanes_command_run, "[TASK]", 0, 1, TRUE, N_("Have an agent do a task, or a file of them, each in its own lane") },
  { "say", lanes_command_say, "LANE TEXT", 2, 2, FALSE, N_("Send a message to a lane’s agent") },
  { "stop", lanes_command_stop, "LANE", 1, 1, FALSE, N_("Stop a lane’s task") },
  { "retry", lanes_command_retry, "LANE", 1, 1, FALSE, N_("Start a lane’s task again in a fresh lane") },
  { "mcp", lanes_command_mcp, "", 0, 0, FALSE, N_("Serve a lane’s tools over MCP on standard input") },
  { "call", lanes_command_call, "LANE TOOL [JSON|-]", 2, 3, TRUE, N_("Make one tool call") },
  { "env", lanes_command_env, "LANE", 1, 1, TRUE, N_("Print the address and token of a lane’s HTTP door") },

  { .summary = N_("Files:") },
  { "copy-in", lanes_command_copy_in, "LANE SRC [DEST]", 2, 3, TRUE, N_("Copy a file or a folder into a lane") },
  { "diff", lanes_command_diff, "LANE [SRC DEST]", 1, 3, TRUE, N_("Show what a lane has changed in the files copied in") },
  { "copy-out", lanes_command_copy_out, "LANE SRC DEST", 3, 3, TRUE, N_("Review files and copy them out of a lane") },

  { .summary = N_("The gate:") },
  { "approvals", lanes_command_approvals, "", 0, 0, TRUE, N_("List what is waiting for you") },
  { "approve", lanes_command_approve, "ID", 1, 1, FALSE, N_("Read a request and allow it") },
  { "deny", lanes_command_deny, "ID", 1, 1, FALSE, N_("Refuse a request") },
  { "answer", lanes_command_answer, "ID TEXT", 2, 2, FALSE, N_("Answer an agent’s question") },
  { "sites", lanes_command_sites, "LANE", 1, 1, TRUE, N_("List the sites that a lane reached or was denied") },
  { "allow", lanes_command_allow, "LANE HOST", 2, 2, FALSE, N_("Let a running lane reach a site") },
  { "block", lanes_command_block, "LANE HOST", 2, 2, FALSE, N_("Cut a running lane off from a site") },
  { "policy check", lanes_command_policy_check, "POLICY URL", 2, 2, TRUE, N_("Say whether a request would pass, ask or be denied") },
  { "policy list", lanes_command_policy_list, "", 0, 0, TRUE, N_("List the policies") },
  { "secret set", lanes_command_secret_set, "NAME", 1, 1, FALSE, N_("Store a secret, read from standard input") },
  { "secret list", lanes_command_secret_list, "", 0, 0, TRUE, N_("List the names of the stored secrets") },
  { "secret rm", lanes_command_secret_rm, "NAME", 1, 1, FALSE, N_("Remove a stored secret") },
  { "verify", lanes_command_verify, "LANE", 1, 1, TRUE, N_("Test a lane’s walls from inside") },

  { .summary = N_("History:") },
  { "export", lanes_command_export, "LANE", 1, 1, TRUE, N_("Write a lane’s history as NDJSON, an HTML report or a WebM video") },
  { "history list", lanes_command_history_list, "", 0, 0, TRUE, N_("List the lanes in the history, also those that are gone") },
  { "history limit", lanes_command_history_limit, "[SIZE]", 0, 1, TRUE, N_("Show or set the disk space that the history may take") },

  { .summary = N_("Images:") },
  { "image build", lanes_command_image_build, "[NAME|FILE]", 0, 1, TRUE, N_("Build an image from a recipe") },
  { "image import", lanes_command_image_import, "SOURCE [NAME]", 1, 2, TRUE, N_("Take in an OCI image, a disk or an ISO") },
  { "image save", lanes_command_image_save, "LANE NAME", 2, 2, TRUE, N_("Turn a lane into an image, with its logins") },
  { "image list", lanes_command_image_list, "", 0, 0, TRUE, N_("List the images") },
  { "image rm", lanes_command_image_rm, "IMAGE…", 1, MANY, FALSE, N_("Remove images that no lane uses") },

  { .summary = N_("Other machines:") },
  { "host add", lanes_command_host_add, "NAME URL", 2, 2, TRUE, N_("Run lanes on ssh://HOST or kubernetes://CONTEXT/NAMESPACE") },
  { "host list", lanes_command_host_list, "", 0, 0, TRUE, N_("List the hosts") },
  { "host check", lanes_command_host_check, "NAME", 1, 1, TRUE, N_("Check what a host needs, and say how to fix it") },
  { "host budget", lanes_command_host_budget, "NAME SIZE", 2, 2, FALSE, N_("Set the memory that a host’s lanes share") },
  { "host rm", lanes_command_host_rm, "NAME", 1, 1, FALSE, N_("Forget a host that has no lanes") },

  { .summary = N_("This computer:") },
  { "budget", lanes_command_budget, "[SIZE]", 0, 1, TRUE, N_("Show or set the memory that all lanes share") },
  { "front", lanes_command_front, "LANE", 1, 1, FALSE, N_("Move a queued lane to the front") },
  { "memory", lanes_command_memory, "LANE SIZE", 2, 2, FALSE, N_("Give a running lane more memory") },
  { "pool", lanes_command_pool, "[COUNT]", 0, 1, TRUE, N_("Show or set how many lanes are kept warm") },
  { "disk", lanes_command_disk, "", 0, 0, TRUE, N_("Show what takes room on disk, or clean up") },
  { "doctor", lanes_command_doctor, "", 0, 0, TRUE, N_("Check what Lanes needs, and say how to fix it") },
  { "shutdown", lanes_command_shutdown, "", 0, 0, FALSE, N_("Remove every lane that is not parked, and stop the daemon") },
};
/* clang-format on */

/* The second word of @command if its first is @group, and otherwise NULL. */
static const char *
name_in_group (const LanesCommand *command, const char *group)
{
  gsize length = strlen (group);

  if (command->name == NULL || !g_str_has_prefix (command->name, group) ||
      command->name[length] != ' ')
    return NULL;
  return command->name + length + 1;
}

GStrv
lanes_commands_list_words (const char *group)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *last = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      const char *rest = group != NULL ? name_in_group (&commands[i], group) : commands[i].name;
      g_autofree char *word = rest != NULL ? g_strndup (rest, strcspn (rest, " ")) : NULL;

      if (word == NULL || g_strcmp0 (word, last) == 0)
        continue;
      g_strv_builder_add (words, word);
      g_free (last);
      last = g_steal_pointer (&word);
    }
  return g_strv_builder_end (words);
}

static void
explain_unknown (const char *typed, GError **error)
{
  g_auto (GStrv) following = lanes_commands_list_words (typed);
  g_auto (GStrv) first = lanes_commands_list_words (NULL);
  g_autofree char *choices = g_strjoinv (", ", following);
  g_autofree char *shown = lanes_text_line (typed, MAX_WORD_CHARS);
  g_autofree char *near = lanes_text_suggest (typed, (const char *const *) first);

  if (following[0] != NULL)
    lanes_fail (error, LANES_ERROR_INVALID, _ ("“lanes %s” must be followed by one of: %s."), shown,
                choices);
  else if (typed[0] == '-')
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("Unknown option %s. A command comes before its options; see “lanes --help”."),
                shown);
  else if (near != NULL)
    lanes_fail (error, LANES_ERROR_INVALID, _ ("There is no command “%s”. Did you mean %s?"), shown,
                near);
  else
    lanes_fail (error, LANES_ERROR_INVALID, _ ("There is no command “%s”. See “lanes --help”."),
                shown);
}

const LanesCommand *
lanes_commands_find (const char *const *args, guint *n_words, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      const char *second = name_in_group (&commands[i], args[0]);

      *n_words = second != NULL ? 2 : 1;
      if (g_strcmp0 (second != NULL ? second : commands[i].name, args[*n_words - 1]) == 0)
        return &commands[i];
    }

  explain_unknown (args[0], error);
  return NULL;
}

gboolean
lanes_commands_print_help (const char *group)
{
  g_autoptr (LanesTable) table = lanes_table_new ();
  g_auto (GStrv) words = lanes_commands_list_words (group);

  if (words[0] == NULL)
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      const LanesCommand *command = &commands[i];
      g_autofree char *usage = NULL;

      if (group != NULL && name_in_group (command, group) == NULL)
        continue;
      if (command->name == NULL)
        {
          lanes_table_add (table, "", NULL);
          lanes_table_add (table, _ (command->summary), NULL);
          continue;
        }
      usage = g_strdup_printf ("  %s %s", command->name, command->usage);
      lanes_table_add (table, usage, _ (command->summary), NULL);
    }

  lanes_print (_ ("Usage: lanes [COMMAND] [OPTION…]"));
  if (group == NULL)
    lanes_print (
        _ ("Disposable desktops for computer-use agents. With no command, opens the window."));
  lanes_table_print (table);
  lanes_print ("%s", "");
  lanes_print (_ ("“lanes COMMAND --help” lists a command’s options."));
  return TRUE;
}
