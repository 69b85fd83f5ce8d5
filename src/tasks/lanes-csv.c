#include "config.h"

#include "lanes-csv.h"

#include "lanes-error.h"

#include <glib/gi18n.h>

/* A formula may follow white space, and some spreadsheets take the full-width signs too. */
#define FORMULA "^[\\t\\r\\n]|^[\\s\\p{Z}]*[-=+@＝＋－＠]"
#define PLAIN_NUMBER "^-?[0-9]+([.,][0-9]+)?\\z"

/* What a spreadsheet makes a number, a date, a time, an error or a truth value of: digits with no
 * word but a month's name, and a few words of their own. */
#define CONVERTIBLE                                                                                \
  "^(?=.*\\d)(?:\\P{L}|[etz]|[ap]m|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})" \
  "{1,64}\\z"                                                                                      \
  "|^\\s*(?:true|false|#\\S+)\\s*\\z|^'"

char *
lanes_csv_trim (const char *text, gsize length)
{
  const char *end = text + length;

  while (text < end && g_unichar_isspace (g_utf8_get_char (text)))
    text = g_utf8_next_char (text);
  while (end > text && g_unichar_isspace (g_utf8_get_char (g_utf8_prev_char (end))))
    end = g_utf8_prev_char (end);
  return g_strndup (text, end - text);
}

static gboolean
ends_cell (const LanesCsvReader *reader, char c)
{
  return c == '\0' || c == '\n' || c == reader->separator;
}

static char *
read_plain_cell (LanesCsvReader *reader)
{
  const char *start = reader->at;

  while (!ends_cell (reader, *reader->at))
    reader->at++;
  return lanes_csv_trim (start, reader->at - start);
}

static char *
read_cell (LanesCsvReader *reader, GError **error)
{
  const char *at = reader->at + strspn (reader->at, " ");
  g_autoptr (GString) cell = NULL;
  guint lines = 0;

  if (*at != '"')
    return read_plain_cell (reader);

  cell = g_string_new (NULL);
  for (at++; *at != '\0' && (*at != '"' || at[1] == '"'); at += *at == '"' ? 2 : 1)
    {
      g_string_append_c (cell, *at);
      lines += *at == '\n';
    }

  if (*at == '"')
    {
      at += 1 + strspn (at + 1, " ");
      if (ends_cell (reader, *at))
        {
          reader->at = at;
          reader->line += lines;
          return lanes_csv_trim (cell->str, cell->len);
        }

      /* Typed by hand, as in: "Add to basket" must be green */
      if (lines == 0)
        return read_plain_cell (reader);
    }

  lanes_fail (error, LANES_ERROR_INVALID,
              _ ("Line %u opens a quotation mark that is not closed. Close it, or write it twice."),
              reader->line);
  return NULL;
}

GStrv
lanes_csv_read_row (LanesCsvReader *reader, GError **error)
{
  g_autoptr (GStrvBuilder) cells = NULL;

  if (*reader->at == '\0')
    return NULL;

  cells = g_strv_builder_new ();
  for (;;)
    {
      g_autofree char *cell = read_cell (reader, error);

      if (cell == NULL)
        return NULL;
      g_strv_builder_add (cells, cell);
      if (*reader->at == '\0' || *reader->at++ == '\n')
        break;
    }
  reader->line++;
  return g_strv_builder_end (cells);
}

GString *
lanes_csv_new (void)
{
  return g_string_new ("\xef\xbb\xbf");
}

static gboolean
needs_apostrophe (const char *text, LanesCellKind kind)
{
  static GRegex *formula, *number, *convertible;

  if (g_once_init_enter (&formula))
    {
      number = g_regex_new (PLAIN_NUMBER, 0, 0, NULL);
      convertible = g_regex_new (CONVERTIBLE, G_REGEX_CASELESS, 0, NULL);
      g_once_init_leave (&formula, g_regex_new (FORMULA, 0, 0, NULL));
    }

  if (kind == LANES_CELL_TEXT)
    return g_regex_match (formula, text, 0, NULL) || g_regex_match (convertible, text, 0, NULL);
  return g_regex_match (formula, text, 0, NULL) && !g_regex_match (number, text, 0, NULL);
}

/* A spreadsheet that splits at semicolons or tabs overlooks our quotes, and begins a cell here. */
static gboolean
may_begin_formula (const char *at)
{
  if (strchr (";\t\n", at[-1]) == NULL || strchr ("=+-@", *at) == NULL)
    return FALSE;
  return *at == '=' || strcspn (at, "(|!") < strcspn (at, "\n");
}

void
lanes_csv_add_cell (GString *csv, const char *text, LanesCellKind kind)
{
  /* Every cell is quoted, so a quotation mark at the end means that the row has begun. */
  if (csv->len > 0 && csv->str[csv->len - 1] == '"')
    g_string_append_c (csv, ',');

  g_string_append (csv, needs_apostrophe (text, kind) ? "\"'" : "\"");
  for (const char *at = text; *at != '\0'; at++)
    {
      if (*at == '"')
        g_string_append_c (csv, '"');
      else if (at > text && may_begin_formula (at))
        g_string_append_c (csv, '\'');
      g_string_append_c (csv, *at);
    }
  g_string_append_c (csv, '"');
}

void
lanes_csv_end_row (GString *csv)
{
  g_string_append (csv, "\r\n");
}
