#include "config.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <unistd.h>

#include "lanes-commands.h"
#include "lanes-completion.h"
#include "lanes-output.h"
#include "lanes-paths.h"

static int
report (const GError *error)
{
  lanes_print_error (error);
  return lanes_error_classify (error);
}

/* A shell tells an interrupted command from a failed one by how it ended. */
static void
die_of (int signal_number)
{
  signal (signal_number, SIG_DFL);
  raise (signal_number);
}

static int
run_window (void)
{
  g_autofree char *program = lanes_program_path (LANES_PROGRAM_WINDOW);
  g_autoptr (GError) error = NULL;

  execl (program, program, NULL);
  lanes_fail (&error, LANES_ERROR_UNAVAILABLE,
              _ ("Could not run %s: %s. Build or install Lanes again."), program,
              g_strerror (errno));
  return report (error);
}

static void
run_in_fiber (gpointer data)
{
  LanesInvocation *invocation = data;
  g_autoptr (GError) error = NULL;

  if (invocation->command->run (invocation, &error) && lanes_print_check (&error))
    return;

  if (invocation->signal_number != 0)
    die_of (invocation->signal_number);
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE) && !lanes_print_check (NULL))
    die_of (SIGPIPE);
  invocation->status = report (error);
}

static int
run_command (const char *const *args)
{
  g_autoptr (LanesInvocation) invocation = NULL;
  g_autoptr (GError) error = NULL;
  guint n_words = 1;
  const LanesCommand *command = g_str_equal (args[0], lanes_completion.name)
                                    ? &lanes_completion
                                    : lanes_commands_find (args, &n_words, &error);

  if (command == NULL)
    return report (error);

  invocation = lanes_invocation_new (command, args + n_words);
  lanes_fiber_main (run_in_fiber, invocation);
  return invocation->status;
}

static gboolean
asks_for_help (const char *word)
{
  return word != NULL && g_strv_contains ((const char *[]){ "help", "--help", "-h", NULL }, word);
}

static int
run_help (const char *const *topic)
{
  guint n_words = g_strv_length ((GStrv) topic);
  const char **args = g_newa0 (const char *, n_words + 2);

  if ((topic[0] == NULL || topic[1] == NULL) && lanes_commands_print_help (topic[0]))
    return EXIT_SUCCESS;

  memcpy (args, topic, n_words * sizeof *args);
  args[n_words] = "--help";
  return run_command (args);
}

/* D-Bus and JSON carry nothing else. */
static gboolean
check_encoding (const char *const *args, GError **error)
{
  for (guint i = 0; args[i] != NULL; i++)
    if (!g_utf8_validate (args[i], -1, NULL))
      return lanes_fail (error, LANES_ERROR_INVALID, _ ("Argument %u is not valid UTF-8."), i + 1);
  return TRUE;
}

int
main (int argc, char **argv)
{
  const char *const *args = (const char *const *) argv + 1;
  g_autoptr (GError) error = NULL;

  lanes_init_locale ();

  if (argc > 1 && asks_for_help (args[0]))
    return run_help (args + 1);
  if (argc > 2 && asks_for_help (args[1]) && lanes_commands_print_help (args[0]))
    return EXIT_SUCCESS;
  if (argc > 1 && g_str_equal (args[0], "--version"))
    {
      lanes_print ("lanes %s", PACKAGE_VERSION);
      return EXIT_SUCCESS;
    }

  if (!lanes_instance_check (&error))
    return report (error);
  if (argc < 2)
    return run_window ();
  return check_encoding (args, &error) ? run_command (args) : report (error);
}
