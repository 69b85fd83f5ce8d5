#include "lanes-test.h"
#include "lanes-text.h"

#define MARK "\xef\xbf\xbd"

static void
test_controls_are_marked (void)
{
  g_autoptr (GString) text = g_string_new ("a\033[2J\r\nb\xff");
  g_autofree char *line = lanes_text_line (g_string_append_unichar (text, 0x202e)->str, 100);
  g_autofree char *block = lanes_text_block ("a\r\n\tb\rc", 100);

  g_assert_cmpstr (line, ==, "a" MARK "[2J b" MARK MARK);
  g_assert_cmpstr (block, ==, "a\n\tb" MARK "c");
}

static void
test_cut_by_characters (void)
{
  g_autofree char *cut = lanes_text_line ("東京東京東", 4);
  g_autofree char *whole = lanes_text_line ("東京東京", 4);

  g_assert_cmpstr (cut, ==, "東京東…");
  g_assert_cmpstr (whole, ==, "東京東京");
}

static void
test_suggests_nearest_first (void)
{
  static const char *const words[] = { "paused", "pause", "resume", NULL };
  g_autofree char *near = lanes_text_suggest ("Paus", words);

  g_assert_cmpstr (near, ==, "pause, paused");
  g_assert_null (lanes_text_suggest ("shutdown", words));
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/base/text/controls-are-marked", test_controls_are_marked);
  lanes_test_add ("/base/text/cut-by-characters", test_cut_by_characters);
  lanes_test_add ("/base/text/suggests-nearest-first", test_suggests_nearest_first);
  return lanes_test_run ();
}
