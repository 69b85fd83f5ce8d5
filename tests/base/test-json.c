#include "lanes-error.h"
#include "lanes-json.h"
#include "lanes-test.h"

static void
assert_reads_as (const char *text, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) node = lanes_json_parse (text, -1, &error);
  g_autofree char *printed = NULL;

  g_assert_no_error (error);
  printed = lanes_json_print (node);
  g_assert_cmpstr (printed, ==, expected);
}

static void
test_reads_the_standard (void)
{
  assert_reads_as (" { \"a\" : [ 1, -2, 0.5, true, null ] }\r\n", "{\"a\":[1,-2,0.5,true,null]}");
  assert_reads_as ("\xef\xbb\xbf[]", "[]");
  assert_reads_as ("\"\\ud83d\\ude42 \\u6771\\/\\n\"", "\"🙂 東/\\n\"");
  assert_reads_as ("9223372036854775807", "9223372036854775807");
}

static void
test_broken_characters_are_replaced (void)
{
  assert_reads_as ("\"a\\u0000b\"", "\"a\xef\xbf\xbd"
                                    "b\"");
  assert_reads_as ("\"\\ud83d\\u0041\"", "\"\xef\xbf\xbd"
                                         "A\"");
}

static void
test_output_is_safe_on_a_terminal (void)
{
  assert_reads_as ("\"\\u001b\\u001f\\u007f\\u009b\\u202e\"",
                   "\"\\u001b\\u001f\\u007f\\u009b\\u202e\"");
}

static void
test_refuses_all_else (void)
{
  static const char *const texts[] = {
    "",  "{'a':1}", "[1,]",  "{\"a\":1,}", "{\"a\":1,\"a\":2}", "{} {}",   "01",       "1.",
    "-", "1e999",   "/**/1", "\"\n\"",     "\"\\x\"",           "\"\\u12", "\"\xff\"", "nul",
    "[", "\"\\",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (lanes_json_parse (texts[i], -1, &error));
      g_assert_error (error, LANES_ERROR, LANES_ERROR_INVALID);
    }
}

static void
test_depth_is_bounded (void)
{
  g_autofree char *deep = g_strnfill (1000000, '[');
  g_autoptr (GError) error = NULL;

  g_assert_null (lanes_json_parse (deep, -1, &error));
  g_assert_nonnull (strstr (error->message, "nested too deeply"));
}

static void
test_error_names_the_line (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (lanes_json_parse ("{\n\"a\": 1\n\"b\": 2}", -1, &error));
  g_assert_nonnull (strstr (error->message, "line 3"));
}

static void
test_prints_what_it_read (void)
{
  static const char text[] =
      "[1e+20,2.0,-0.5,-9223372036854775808,true,false,null,{\"\\\"\":\"\\n\\u001f\"}]";
  g_autoptr (JsonNode) node = lanes_json_parse (text, -1, NULL);
  g_autofree char *printed = lanes_json_print (node);

  g_assert_cmpstr (printed, ==, text);
}

static void
test_getters_fall_back (void)
{
  g_autoptr (JsonObject) object =
      lanes_json_parse_object ("{\"n\":null,\"s\":\"1\",\"i\":1,\"big\":1e30}", -1, NULL);

  g_assert_cmpint (lanes_json_get_int (object, "s", 7), ==, 7);
  g_assert_cmpint (lanes_json_get_int (object, "big", 7), ==, 7);
  g_assert_cmpstr (lanes_json_get_string (object, "i", "x"), ==, "x");
  g_assert_null (lanes_json_get_object (object, "n"));
  g_assert_null (lanes_json_get_array (NULL, "n"));
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/base/json/reads-the-standard", test_reads_the_standard);
  lanes_test_add ("/base/json/broken-characters-are-replaced", test_broken_characters_are_replaced);
  lanes_test_add ("/base/json/output-is-safe-on-a-terminal", test_output_is_safe_on_a_terminal);
  lanes_test_add ("/base/json/refuses-all-else", test_refuses_all_else);
  lanes_test_add ("/base/json/depth-is-bounded", test_depth_is_bounded);
  lanes_test_add ("/base/json/error-names-the-line", test_error_names_the_line);
  lanes_test_add ("/base/json/prints-what-it-read", test_prints_what_it_read);
  lanes_test_add ("/base/json/getters-fall-back", test_getters_fall_back);
  return lanes_test_run ();
}
