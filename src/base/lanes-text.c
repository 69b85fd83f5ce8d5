#include "config.h"

#include "lanes-text.h"

#define MAX_SUGGESTIONS 3
#define MAX_WORD 64
#define ZERO_WIDTH_NON_JOINER 0x200c
#define ZERO_WIDTH_JOINER 0x200d

gboolean
lanes_text_is_unsafe (gunichar character)
{
  switch (g_unichar_type (character))
    {
    case G_UNICODE_CONTROL:
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
      return TRUE;
    case G_UNICODE_FORMAT:
      /* Emoji and several scripts are spelled with the joiners. */
      return character != ZERO_WIDTH_JOINER && character != ZERO_WIDTH_NON_JOINER;
    default:
      return FALSE;
    }
}

static char *
make_harmless (const char *text, gsize max_chars, gboolean keep_lines)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);
  GString *result = g_string_new (NULL);
  gsize count = 0;

  for (const char *p = valid; *p != '\0'; p = g_utf8_next_char (p))
    {
      if (p[0] == '\r' && p[1] == '\n')
        continue;
      if (++count >= max_chars && *g_utf8_next_char (p) != '\0')
        {
          g_string_append (result, "…");
          break;
        }

      if (*p == '\n' || *p == '\t')
        g_string_append_c (result, keep_lines ? *p : ' ');
      else if (lanes_text_is_unsafe (g_utf8_get_char (p)))
        g_string_append (result, "\xef\xbf\xbd");
      else
        g_string_append_unichar (result, g_utf8_get_char (p));
    }
  return g_string_free (result, FALSE);
}

char *
lanes_text_line (const char *text, gsize max_chars)
{
  return make_harmless (text, max_chars, FALSE);
}

char *
lanes_text_block (const char *text, gsize max_chars)
{
  return make_harmless (text, max_chars, TRUE);
}

/* Levenshtein's, without regard to case, of the first MAX_WORD bytes. */
static gsize
edit_distance (const char *a, const char *b)
{
  gsize length = strnlen (b, MAX_WORD);
  gsize row[MAX_WORD + 1];

  for (gsize j = 0; j <= length; j++)
    row[j] = j;

  for (gsize i = 0; i < MAX_WORD && a[i] != '\0'; i++)
    {
      gsize diagonal = row[0]++;

      for (gsize j = 1; j <= length; j++)
        {
          gsize substituted = diagonal + (g_ascii_tolower (a[i]) != g_ascii_tolower (b[j - 1]));
          gsize shifted = MIN (row[j], row[j - 1]) + 1;

          diagonal = row[j];
          row[j] = MIN (substituted, shifted);
        }
    }
  return row[length];
}

char *
lanes_text_suggest (const char *typed, const char *const *words)
{
  const char *near[MAX_SUGGESTIONS + 1] = { NULL };
  gsize farthest = strlen (typed) < 4 ? 1 : 2;
  gsize count = 0;

  for (gsize distance = 0; distance <= farthest; distance++)
    for (gsize i = 0; words[i] != NULL && count < MAX_SUGGESTIONS; i++)
      if (edit_distance (typed, words[i]) == distance)
        near[count++] = words[i];

  return count > 0 ? g_strjoinv (", ", (GStrv) near) : NULL;
}
