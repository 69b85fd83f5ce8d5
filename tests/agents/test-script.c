#include "lanes-error.h"
#include "lanes-run-plan.h"
#include "lanes-script.h"

static void
test_steps_are_linked (void)
{
  g_autoptr (GArray) steps =
      lanes_script_parse ("# A comment\n"
                          "{\"pace\": 2, \"tool\": \"screenshot\", \"else\": \"end\"}\n\n"
                          "{\"label\": \"end\", \"answer\": \"no\"}\n",
                          NULL);
  const LanesScriptStep *step = (const LanesScriptStep *) steps->data;

  g_assert_cmpuint (steps->len, ==, 2);
  g_assert_cmpint (step[0].otherwise, ==, 1);
  g_assert_cmpuint (step[0].pause_ms, ==, 0);
  g_assert_cmpuint (step[1].pause_ms, ==, 2000);
  g_assert_cmpuint (step[1].line, ==, 4);
}

static void
test_mistakes_name_their_line (void)
{
  static const char *const mistakes[] = {
    "click 1 2",
    "{\"tool\": \"clik\"}",
    "{\"tool\": \"navigate\"}",
    "{\"tool\": \"wait\", \"seconds\": 1}",
    "{\"tool\": \"wait\", \"arguments\": []}",
    "{\"tool\": \"wait\", \"else\": \"nowhere\"}",
    "{\"label\": \"a\"}",
    "{\"pace\": -1}",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (mistakes); i++)
    {
      g_autofree char *text = g_strconcat ("{\"label\": \"a\"}\n", mistakes[i], NULL);
      g_autoptr (GError) error = NULL;

      g_assert_null (lanes_script_parse (text, &error));
      g_assert_error (error, LANES_ERROR, LANES_ERROR_INVALID);
      g_assert_true (g_str_has_prefix (error->message, "Line 2: "));
    }
}

static void
test_only_known_places_are_filled (void)
{
  g_autoptr (LanesRunPlan) plan = lanes_run_plan_new ();
  g_autofree char *filled = lanes_run_plan_fill (
      plan, lanes_run_plan_add_task (plan, "{task}é", NULL), "é{{task}} ${HOME} {} {");

  g_assert_cmpstr (filled, ==, "é{{task}é} ${HOME} {} {");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/agents/script/steps-are-linked", test_steps_are_linked);
  g_test_add_func ("/agents/script/mistakes-name-their-line", test_mistakes_name_their_line);
  g_test_add_func ("/agents/script/only-known-places-are-filled",
                   test_only_known_places_are_filled);
  return g_test_run ();
}
