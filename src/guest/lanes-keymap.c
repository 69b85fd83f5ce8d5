#include "config.h"

#include "lanes-keymap.h"

#include "lanes-error.h"

#include <glib/gi18n.h>

#define KEYSYM_TAB 0xff09
#define KEYSYM_RETURN 0xff0d
#define KEYSYM_UNICODE 0x01000000

static guint32
get_keysym (gunichar character)
{
  if (character == '\n' || character == '\r')
    return KEYSYM_RETURN;
  if (character == '\t')
    return KEYSYM_TAB;
  return character < 0x100 ? character : KEYSYM_UNICODE | character;
}

gboolean
lanes_keymap_check_text (const char *text, GError **error)
{
  for (; *text; text = g_utf8_next_char (text))
    if (g_unichar_iscntrl (g_utf8_get_char (text)) && !strchr ("\n\r\t", *text))
      return lanes_fail (
          error, LANES_ERROR_INVALID,
          _ ("The control character U+%04X cannot be typed. Press it with the key tool."),
          g_utf8_get_char (text));
  return TRUE;
}

guint8
lanes_keymap_find_key (const LanesKeymap *self, guint32 keysym)
{
  for (guint key = 0; key < LANES_N_KEYCODES; key++)
    if (self->keysyms[key][0] == keysym)
      return key;
  return 0;
}

static gboolean
find_stroke (const LanesKeymap *self, const LanesBatch *batch, guint32 keysym, LanesStroke *stroke)
{
  for (guint key = 0; key < LANES_N_KEYCODES; key++)
    for (guint level = 0; level < 2; level++)
      if ((batch->borrowed.keysyms[key][0] ? &batch->borrowed : self)->keysyms[key][level] ==
          keysym)
        {
          *stroke = (LanesStroke){ key, level };
          return TRUE;
        }
  return FALSE;
}

static gboolean
borrow_key (const LanesKeymap *self,
            LanesBatch *batch,
            const gboolean *used,
            guint32 keysym,
            LanesStroke *stroke)
{
  for (guint key = 0; key < LANES_N_KEYCODES; key++)
    {
      guint32 own = self->keysyms[key][0];
      gboolean prints = own < 0x80 && g_ascii_isgraph (own) && self->keysyms[key][1] != own &&
                        self->keysyms[key][1] != 0;

      guint32 *borrowed = batch->borrowed.keysyms[key];

      /* A lone keysym goes on both levels, or the server would make a pair of cases of it. */
      if (prints && (!used[key] || (borrowed[0] != 0 && borrowed[0] == borrowed[1])))
        {
          borrowed[0] = borrowed[0] ?: keysym;
          borrowed[1] = keysym;
          *stroke = (LanesStroke){ key, used[key] };
          return TRUE;
        }
    }
  return FALSE;
}

const char *
lanes_keymap_plan (const LanesKeymap *self, const char *text, LanesBatch *batch)
{
  gboolean used[LANES_N_KEYCODES] = { 0 };

  memset (batch, 0, sizeof *batch);
  while (*text && batch->n_strokes < LANES_MAX_STROKES)
    {
      guint32 keysym = get_keysym (g_utf8_get_char (text));
      LanesStroke stroke;

      if (!find_stroke (self, batch, keysym, &stroke) &&
          !borrow_key (self, batch, used, keysym, &stroke))
        break;

      used[stroke.keycode] = TRUE;
      batch->strokes[batch->n_strokes++] = stroke;
      text = g_str_has_prefix (text, "\r\n") ? text + 2 : g_utf8_next_char (text);
      if (keysym == KEYSYM_RETURN || keysym == KEYSYM_TAB)
        break;
    }
  return text;
}
