#include "config.h"

#include "lanes-keys.h"

#include "lanes-error.h"
#include "lanes-text.h"

#include <glib/gi18n.h>
#include <xkbcommon/xkbcommon.h>

#define MAX_CHORDS 256
#define MAX_SHOWN_CHARS 40

/* The two levels of a US keyboard's keys, in step. */
static const char plain_keys[] = "abcdefghijklmnopqrstuvwxyz1234567890`-=[]\\;',./";
static const char shifted_keys[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ!@#$%^&*()~_+{}|:\"<>?";

/* What xdotool, browsers and models call keys, without case, hyphens and underscores. Any other
 * X keysym name works too. */
static const struct
{
  const char *name;
  guint32 keysym;
} key_names[] = {
  { "ctrl", XKB_KEY_Control_L },
  { "control", XKB_KEY_Control_L },
  { "shift", XKB_KEY_Shift_L },
  { "alt", XKB_KEY_Alt_L },
  { "option", XKB_KEY_Alt_L },
  { "super", XKB_KEY_Super_L },
  { "meta", XKB_KEY_Super_L },
  { "cmd", XKB_KEY_Super_L },
  { "command", XKB_KEY_Super_L },
  { "win", XKB_KEY_Super_L },
  { "windows", XKB_KEY_Super_L },
  { "enter", XKB_KEY_Return },
  { "return", XKB_KEY_Return },
  { "tab", XKB_KEY_Tab },
  { "space", XKB_KEY_space },
  { "spacebar", XKB_KEY_space },
  { "escape", XKB_KEY_Escape },
  { "esc", XKB_KEY_Escape },
  { "backspace", XKB_KEY_BackSpace },
  { "delete", XKB_KEY_Delete },
  { "del", XKB_KEY_Delete },
  { "insert", XKB_KEY_Insert },
  { "ins", XKB_KEY_Insert },
  { "home", XKB_KEY_Home },
  { "end", XKB_KEY_End },
  { "pageup", XKB_KEY_Page_Up },
  { "pgup", XKB_KEY_Page_Up },
  { "pagedown", XKB_KEY_Page_Down },
  { "pgdn", XKB_KEY_Page_Down },
  { "up", XKB_KEY_Up },
  { "down", XKB_KEY_Down },
  { "left", XKB_KEY_Left },
  { "right", XKB_KEY_Right },
  { "arrowup", XKB_KEY_Up },
  { "arrowdown", XKB_KEY_Down },
  { "arrowleft", XKB_KEY_Left },
  { "arrowright", XKB_KEY_Right },
  { "capslock", XKB_KEY_Caps_Lock },
  { "numlock", XKB_KEY_Num_Lock },
  { "scrolllock", XKB_KEY_Scroll_Lock },
  { "printscreen", XKB_KEY_Print },
  { "prtsc", XKB_KEY_Print },
  { "menu", XKB_KEY_Menu },
  { "contextmenu", XKB_KEY_Menu },
  { "plus", XKB_KEY_plus },
  { "minus", XKB_KEY_minus },
  { "dash", XKB_KEY_minus },
  { "hyphen", XKB_KEY_minus },
  { "equal", XKB_KEY_equal },
  { "equals", XKB_KEY_equal },
  { "comma", XKB_KEY_comma },
  { "period", XKB_KEY_period },
  { "dot", XKB_KEY_period },
  { "slash", XKB_KEY_slash },
  { "backslash", XKB_KEY_backslash },
  { "quote", XKB_KEY_apostrophe },
  { "backquote", XKB_KEY_grave },
  { "backtick", XKB_KEY_grave },
};

static const char *
find_key (const char *level, guint32 keysym)
{
  return keysym > 0 && keysym < 0x80 ? strchr (level, keysym) : NULL;
}

LanesShift
lanes_key_get_shift (guint32 keysym)
{
  if (find_key (plain_keys, keysym) != NULL)
    return LANES_SHIFT_UP;
  return find_key (shifted_keys, keysym) != NULL ? LANES_SHIFT_DOWN : LANES_SHIFT_EITHER;
}

gunichar
lanes_key_get_foreign_character (guint32 keysym)
{
  gunichar character = xkb_keysym_to_utf32 (keysym);

  return character >= 0xa0 && g_unichar_validate (character) ? character : 0;
}

gboolean
lanes_key_is_shift (guint32 keysym)
{
  return keysym == XKB_KEY_Shift_L || keysym == XKB_KEY_Shift_R;
}

gboolean
lanes_key_is_shortcut_modifier (guint32 keysym)
{
  return keysym == XKB_KEY_Control_L || keysym == XKB_KEY_Control_R ||
         (keysym >= XKB_KEY_Meta_L && keysym <= XKB_KEY_Hyper_R);
}

static char *
fold_name (const char *name)
{
  GString *folded = g_string_new (NULL);

  for (const char *p = name; *p != '\0'; p++)
    if (*p != '_' && *p != '-')
      g_string_append_c (folded, g_ascii_tolower (*p));

  return g_string_free (folded, FALSE);
}

static gboolean
refuse_name (const char *name, const char *folded, GError **error)
{
  const char *known[G_N_ELEMENTS (key_names) + 1] = { NULL };
  g_autofree char *shown = lanes_text_line (name, MAX_SHOWN_CHARS);
  g_autofree char *near = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (key_names); i++)
    known[i] = key_names[i].name;

  if (strlen (folded) <= MAX_SHOWN_CHARS && (near = lanes_text_suggest (folded, known)) != NULL)
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("There is no key “%s”. Did you mean %s?"),
                       shown, near);

  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("There is no key “%s”. Name keys as in “ctrl+shift+t”, “Enter” or “F5”, "
                        "and use the type tool for text."),
                     shown);
}

static gboolean
look_up (const char *name, guint32 *keysym, GError **error)
{
  g_autofree char *folded = fold_name (name);

  for (gsize i = 0; i < G_N_ELEMENTS (key_names); i++)
    if (g_str_equal (folded, key_names[i].name))
      {
        *keysym = key_names[i].keysym;
        return TRUE;
      }

  if (g_utf8_strlen (name, -1) == 1)
    *keysym = xkb_utf32_to_keysym (g_utf8_get_char (name));
  else if ((*keysym = xkb_keysym_from_name (name, XKB_KEYSYM_NO_FLAGS)) == XKB_KEY_NoSymbol)
    *keysym = xkb_keysym_from_name (name, XKB_KEYSYM_CASE_INSENSITIVE);

  return *keysym != XKB_KEY_NoSymbol || refuse_name (name, folded, error);
}

static gboolean
add_key (LanesChord *chord, guint32 keysym, GError **error)
{
  for (guint i = 0; i < chord->n_keys; i++)
    if (chord->keys[i] == keysym)
      return TRUE;

  if (chord->n_keys == LANES_CHORD_MAX_KEYS)
    return lanes_fail (error, LANES_ERROR_INVALID, _ ("At most %d keys can be held at once."),
                       LANES_CHORD_MAX_KEYS);

  chord->keys[chord->n_keys++] = keysym;
  return TRUE;
}

/* In a chord a letter names its key, so Ctrl+A is ctrl+a; only a named Shift changes the level. */
static void
choose_levels (LanesChord *chord)
{
  gboolean shifted = FALSE;

  if (chord->n_keys == 1)
    return;

  for (guint i = 0; i < chord->n_keys; i++)
    shifted |= lanes_key_is_shift (chord->keys[i]);

  for (guint i = 0; i < chord->n_keys; i++)
    {
      guint32 keysym = xkb_keysym_to_lower (chord->keys[i]);
      const char *plain = find_key (plain_keys, keysym);

      if (shifted)
        keysym = plain != NULL ? (guint32) shifted_keys[plain - plain_keys]
                               : xkb_keysym_to_upper (keysym);
      chord->keys[i] = keysym;
    }
}

static const char *
skip_spaces (const char *text)
{
  return text + strspn (text, " ");
}

/* Reads one chord at @cursor, and moves that to the next. */
static gboolean
read_chord (const char **cursor, LanesChord *chord, GError **error)
{
  for (;;)
    {
      /* Where a name is due, a plus is the key itself. */
      gsize length = **cursor == '+' ? 1 : strcspn (*cursor, "+ ");
      g_autofree char *name = g_strndup (*cursor, length);
      guint32 keysym;

      if (length == 0)
        return lanes_fail (error, LANES_ERROR_INVALID,
                           _ ("A key’s name is missing. Name keys as in “ctrl+shift+t”, or "
                              "“ctrl++” for the plus key."));
      if (!look_up (name, &keysym, error) || !add_key (chord, keysym, error))
        return FALSE;

      *cursor = skip_spaces (*cursor + length);
      if (**cursor != '+')
        return TRUE;
      *cursor = skip_spaces (*cursor + 1);
    }
}

GArray *
lanes_keys_parse (const char *text, GError **error)
{
  g_autoptr (GArray) chords = g_array_new (FALSE, FALSE, sizeof (LanesChord));
  const char *cursor = g_str_equal (text, " ") ? "space" : skip_spaces (text);

  do
    {
      LanesChord chord = { 0 };

      if (chords->len == MAX_CHORDS)
        {
          lanes_fail (error, LANES_ERROR_INVALID, _ ("At most %d keys can be pressed in one call."),
                      MAX_CHORDS);
          return NULL;
        }
      if (!read_chord (&cursor, &chord, error))
        return NULL;

      choose_levels (&chord);
      g_array_append_val (chords, chord);
    }
  while (*cursor != '\0');

  return g_steal_pointer (&chords);
}

gboolean
lanes_keys_parse_modifiers (const char *text, LanesChord *chord, GError **error)
{
  for (const char *cursor = skip_spaces (text); *cursor != '\0';)
    if (!read_chord (&cursor, chord, error))
      return FALSE;

  for (guint i = 0; i < chord->n_keys; i++)
    if (!lanes_key_is_shift (chord->keys[i]) && !lanes_key_is_shortcut_modifier (chord->keys[i]))
      return lanes_fail (error, LANES_ERROR_INVALID,
                         _ ("The modifiers are ctrl, shift, alt and super."));

  return TRUE;
}

GArray *
lanes_keys_for_text (const char *text, GError **error)
{
  g_autoptr (GArray) keys = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (const char *p = text; *p != '\0'; p++)
    {
      guint32 keysym = (guchar) *p;

      if (*p == '\r' && p[1] == '\n')
        continue;

      if (*p == '\n' || *p == '\r')
        keysym = XKB_KEY_Return;
      else if (*p == '\t')
        keysym = XKB_KEY_Tab;
      else if (!g_ascii_isprint (*p))
        {
          g_autofree char *character = g_utf8_substring (p, 0, 1);
          g_autofree char *shown = lanes_text_line (character, 1);

          lanes_fail (error, LANES_ERROR_INVALID,
                      _ ("This lane can type only what is on a US keyboard, and “%s” (U+%04X) is "
                         "not. Nothing was typed."),
                      shown, g_utf8_get_char (p));
          return NULL;
        }

      g_array_append_val (keys, keysym);
    }

  return g_steal_pointer (&keys);
}
