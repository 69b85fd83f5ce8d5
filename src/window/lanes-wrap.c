#include "config.h"

#include "lanes-wrap.h"

#define LONGEST_WORD 100

static PangoWrapMode
choose_mode (const char *text)
{
  guint length = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      length = g_ascii_isspace (*text) ? 0 : length + 1;
      if (length > LONGEST_WORD)
        return PANGO_WRAP_CHAR;
    }
  return PANGO_WRAP_WORD_CHAR;
}

void
lanes_wrap_set_text (GtkLabel *label, const char *text)
{
  gtk_label_set_wrap_mode (label, choose_mode (text));
  gtk_label_set_text (label, text);
}
