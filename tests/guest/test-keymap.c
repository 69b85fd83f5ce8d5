#include "lanes-error.h"
#include "lanes-keymap.h"

static const LanesKeymap keymap = { {
    [10] = { 'a', 'A' },
    [11] = { ',', '<' },
    [12] = { 'b', 'B' },
    [20] = { ' ', 0 },
    [21] = { 0xff0d, 0 },
    [94] = { '<', '<' },
} };

static void
assert_strokes (const LanesBatch *batch, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < batch->n_strokes; i++)
    g_string_append_printf (text, "%s%u ", batch->strokes[i].shifted ? "shift+" : "",
                            batch->strokes[i].keycode);
  g_assert_cmpstr (g_strchomp (text->str), ==, expected);
}

static void
test_layout_keys_are_used (void)
{
  LanesBatch batch;

  g_assert_cmpstr (lanes_keymap_plan (&keymap, "aA <", &batch), ==, "");
  assert_strokes (&batch, "10 shift+10 20 shift+11");
  g_assert_cmpuint (batch.borrowed.keysyms[10][0], ==, 0);
}

static void
test_used_key_is_not_borrowed (void)
{
  LanesBatch batch;

  g_assert_cmpstr (lanes_keymap_plan (&keymap, "aéЖé,a東x", &batch), ==, "x");
  assert_strokes (&batch, "10 11 shift+11 11 12 10 shift+12");
  g_assert_cmphex (batch.borrowed.keysyms[11][0], ==, 0xe9);
  g_assert_cmphex (batch.borrowed.keysyms[11][1], ==, 0x1000416);
  g_assert_cmphex (batch.borrowed.keysyms[12][0], ==, ',');
}

static void
test_line_break_is_one_return (void)
{
  LanesBatch batch;

  g_assert_cmpstr (lanes_keymap_plan (&keymap, "a\r\nb", &batch), ==, "b");
  assert_strokes (&batch, "10 21");
}

static void
test_control_characters_are_refused (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_true (lanes_keymap_check_text ("a\tb\r\n", NULL));
  g_assert_false (lanes_keymap_check_text ("a\033b", &error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_INVALID);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/guest/keymap/layout-keys-are-used", test_layout_keys_are_used);
  g_test_add_func ("/guest/keymap/used-key-is-not-borrowed", test_used_key_is_not_borrowed);
  g_test_add_func ("/guest/keymap/line-break-is-one-return", test_line_break_is_one_return);
  g_test_add_func ("/guest/keymap/control-characters-are-refused",
                   test_control_characters_are_refused);
  return g_test_run ();
}
