#include "config.h"

#include "lanes-completion.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "lanes-commands.h"
#include "lanes-paths.h"
#include "lanes-process.h"
#include "lanes-text.h"

#define MAX_DESCRIPTION 80

/* A line of an option in a command's help: its flag, what shows that it takes a value, its words.
 */
#define OPTION_LINE "^  (?:-., )?(--[a-z-]+)(=\\S+)? +(.*)$"

typedef struct
{
  LanesInvocation *invocation;
  const char *const *before; /* the words before the one that is being typed */
  guint n_before;
  const char *typed;
} Line;

static void
offer (const Line *line, const char *word, const char *description)
{
  g_autofree char *shown =
      description != NULL ? lanes_text_line (description, MAX_DESCRIPTION) : NULL;

  if (g_str_has_prefix (word, line->typed))
    printf ("%s%s%s\n", word, shown != NULL ? "\t" : "", shown ?: "");
}

static void
offer_commands (const Line *line)
{
  const char *group = line->n_before > 0 ? line->before[0] : NULL;
  g_auto (GStrv) words = lanes_commands_list_words (group);

  for (GStrv word = words; *word != NULL; word++)
    {
      guint n_words;
      const LanesCommand *command = lanes_commands_find (
          (const char *[]){ group ?: *word, group != NULL ? *word : NULL, NULL }, &n_words, NULL);

      offer (line, *word, command != NULL ? _ (command->summary) : NULL);
    }
}

static void
offer_nicks (const Line *line, GType type)
{
  g_autoptr (GEnumClass) values = g_type_class_ref (type);

  for (guint i = 0; i < values->n_values; i++)
    offer (line, values->values[i].value_nick, NULL);
}

/* @placeholder is a word of a command's usage, such as LANE. */
static LANES_SUSPENDS void
offer_objects (const Line *line, const char *placeholder)
{
  gboolean wants_lane = g_str_has_prefix (placeholder, "LANE");
  LanesInvocation *invocation = line->invocation;
  GListModel *objects;

  if ((!wants_lane && !g_str_equal (placeholder, "ID")) ||
      !lanes_invocation_connect_if_running (invocation, NULL) || invocation->client == NULL)
    return;

  objects = wants_lane ? lanes_client_get_lanes (invocation->client)
                       : lanes_client_get_approvals (invocation->client);
  for (guint i = 0; i < g_list_model_get_n_items (objects); i++)
    {
      g_autoptr (GObject) object = g_list_model_get_item (objects, i);

      if (wants_lane)
        offer (line, lanes_bus_lane_get_name (LANES_BUS_LANE (object)),
               lanes_bus_lane_get_phase (LANES_BUS_LANE (object)));
      else
        offer (line, lanes_bus_approval_get_id (LANES_BUS_APPROVAL (object)),
               lanes_bus_approval_get_summary (LANES_BUS_APPROVAL (object)));
    }
}

static LANES_SUSPENDS void
offer_values (const Line *line, const char *flag)
{
  if (g_str_equal (flag, "--tier"))
    offer_nicks (line, LANES_TYPE_TIER);
  else if (g_str_equal (flag, "--kind"))
    offer_nicks (line, LANES_TYPE_KIND);
  else if (g_str_equal (flag, "--from") || g_str_equal (flag, "--lane"))
    offer_objects (line, "LANE");
}

/* A command declares its options only as it runs, so they are read from its help. Offers them if
 * one is being typed, and returns those that take a value. */
static LANES_SUSPENDS GStrv
read_options (const Line *line, const LanesCommand *command)
{
  g_autofree char *program = lanes_program_path (LANES_PROGRAM_COMMAND);
  g_auto (GStrv) name = g_strsplit (command->name, " ", 2);
  g_autofree char *help =
      lanes_process_run (NULL, (const char *[]){ program, "help", name[0], name[1], NULL },
                         line->invocation->cancellable, NULL);
  g_autoptr (GRegex) pattern = g_regex_new (OPTION_LINE, G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GStrvBuilder) valued = g_strv_builder_new ();
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (pattern, help ?: "", 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_auto (GStrv) parts = g_match_info_fetch_all (match);

      if (line->typed[0] == '-')
        offer (line, parts[1], parts[3]);
      if (*parts[2] != '\0')
        g_strv_builder_add (valued, parts[1]);
    }
  return g_strv_builder_end (valued);
}

static LANES_SUSPENDS void
offer_for_command (const Line *line, const LanesCommand *command, guint n_words)
{
  g_auto (GStrv) valued = read_options (line, command);
  g_auto (GStrv) usage = g_strsplit (command->usage, " ", -1);
  guint n_usage = g_strv_length (usage);
  guint position = 0;

  if (line->typed[0] == '-')
    return;
  for (guint i = n_words; i < line->n_before; i++)
    if (!g_strv_contains ((const char *const *) valued, line->before[i]))
      position += line->before[i][0] != '-';
    else if (++i == line->n_before)
      {
        offer_values (line, line->before[i - 1]);
        return;
      }

  if (n_usage > 0 && (position < n_usage || command->max_args == LANES_ANY_NUMBER))
    {
      const char *placeholder = usage[MIN (position, n_usage - 1)];

      offer_objects (line, placeholder + (placeholder[0] == '['));
    }
}

static LANES_SUSPENDS gboolean
complete (LanesInvocation *invocation, GError **error)
{
  guint count = g_strv_length (invocation->args);
  g_autofree char *typed =
      count > 0 ? g_steal_pointer (&invocation->args[count - 1]) : g_strdup ("");
  const Line line = { invocation, (const char *const *) invocation->args,
                      g_strv_length (invocation->args), typed };
  guint n_words = 0;
  const LanesCommand *command =
      line.n_before > 0 ? lanes_commands_find (line.before, &n_words, NULL) : NULL;

  if (command != NULL)
    offer_for_command (&line, command, n_words);
  else if (line.n_before < 2)
    offer_commands (&line);
  return TRUE;
}

const LanesCommand lanes_completion = { "--complete", complete, "" };
