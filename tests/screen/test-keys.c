#include "lanes-error.h"
#include "lanes-keys.h"

#include <xkbcommon/xkbcommon.h>

static char *
spell (const char *text, GError **error)
{
  g_autoptr (GArray) chords = lanes_keys_parse (text, error);
  GString *spelled;

  if (chords == NULL)
    return NULL;

  spelled = g_string_new (NULL);
  for (guint i = 0; i < chords->len; i++)
    for (guint k = 0; k < g_array_index (chords, LanesChord, i).n_keys; k++)
      {
        char name[64];

        xkb_keysym_get_name (g_array_index (chords, LanesChord, i).keys[k], name, sizeof name);
        g_string_append_printf (spelled, "%s%s", k > 0 ? "+" : i > 0 ? " " : "", name);
      }

  return g_string_free (spelled, FALSE);
}

static void
test_spellings (void)
{
  static const char *const cases[][2] = {
    { "Enter", "Return" },
    { "Return", "Return" },
    { "ENTER", "Return" },
    { "Ctrl+A", "Control_L+a" },
    { "control+a", "Control_L+a" },
    { " ctrl + a ", "Control_L+a" },
    { "ctrl++", "Control_L+plus" },
    { "ctrl+plus", "Control_L+plus" },
    { "ctrl+-", "Control_L+minus" },
    { "+", "plus" },
    { "-", "minus" },
    { "_", "underscore" },
    { " ", "space" },
    { "A", "A" },
    { "a", "a" },
    { "ctrl+shift+t", "Control_L+Shift_L+T" },
    { "shift+1", "Shift_L+exclam" },
    { "shift+Tab", "Shift_L+Tab" },
    { "Page_Down", "Next" },
    { "page-down", "Next" },
    { "ArrowLeft", "Left" },
    { "f5", "F5" },
    { "KP_Enter", "KP_Enter" },
    { "cmd+ctrl+ctrl+L", "Super_L+Control_L+l" },
    { "é", "eacute" },
    { "ctrl+a  Delete", "Control_L+a Delete" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *spelled = spell (cases[i][0], NULL);

      g_assert_cmpstr (spelled, ==, cases[i][1]);
    }
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "Entr", "Did you mean enter" },     { "cntrl+a", "ctrl" }, { "hello world", "hello" },
    { "ctrl-alt-t", "ctrl+shift+t" },     { "", "missing" },     { "ctrl+", "missing" },
    { "a+b+c+d+e+f+g+h+i", "At most 8" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (spell (cases[i][0], &error));
      g_assert_error (error, LANES_ERROR, LANES_ERROR_INVALID);
      g_assert_nonnull (strstr (error->message, cases[i][1]));
    }
}

static void
test_modifiers (void)
{
  LanesChord chord = { 0 };

  g_assert_true (lanes_keys_parse_modifiers ("Ctrl+shift", &chord, NULL));
  g_assert_true (lanes_keys_parse_modifiers ("alt", &chord, NULL));
  g_assert_cmpuint (chord.n_keys, ==, 3);
  g_assert_false (lanes_keys_parse_modifiers ("Enter", &chord, NULL));
}

static void
test_text (void)
{
  static const guint32 expected[] = { 'a', '<', XKB_KEY_Return, XKB_KEY_Tab, XKB_KEY_Return };
  g_autoptr (GArray) keys = lanes_keys_for_text ("a<\r\n\t\n", NULL);
  g_autoptr (GError) error = NULL;

  g_assert_cmpmem (keys->data, keys->len * sizeof (guint32), expected, sizeof expected);
  g_assert_null (lanes_keys_for_text ("école", &error));
  g_assert_nonnull (strstr (error->message, "U+00E9"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/screen/keys/spellings-give-the-same-key", test_spellings);
  g_test_add_func ("/screen/keys/bad-names-get-a-hint", test_refusals);
  g_test_add_func ("/screen/keys/only-modifiers-modify", test_modifiers);
  g_test_add_func ("/screen/keys/text-is-us-only", test_text);
  return g_test_run ();
}
