#include "config.h"

#include "lanes-encoding.h"

#include "lanes-error.h"

#include <glib/gi18n.h>

#define WESTERN "WINDOWS-1252"

typedef struct
{
  const char *bytes;
  gsize size;
  const char *encoding;
} Signature;

static const Signature byte_order_marks[] = {
  { "\xef\xbb\xbf", 3, "UTF-8" },    { "\xff\xfe\0\0", 4, "UTF-32LE" },
  { "\0\0\xfe\xff", 4, "UTF-32BE" }, { "\xff\xfe", 2, "UTF-16LE" },
  { "\xfe\xff", 2, "UTF-16BE" },
};

static gboolean
starts_with (const char *data, gsize size, const char *prefix, gsize prefix_size)
{
  return size >= prefix_size && memcmp (data, prefix, prefix_size) == 0;
}

static guint
line_at (const char *data, gsize offset)
{
  guint line = 1;

  for (gsize i = 0; i < offset; i++)
    line += data[i] == '\n' || (data[i] == '\r' && data[i + 1] != '\n');
  return line;
}

/* Without a mark, UTF-16 shows in the zero halves of its ASCII characters. */
static const char *
detect_encoding (const char *data, gsize size)
{
  gsize zeros[2] = { 0, 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (byte_order_marks); i++)
    if (starts_with (data, size, byte_order_marks[i].bytes, byte_order_marks[i].size))
      return byte_order_marks[i].encoding;

  for (gsize i = 0; i < size; i++)
    zeros[i % 2] += data[i] == '\0';
  if (size % 2 == 0 && MAX (zeros[0], zeros[1]) > size / 8)
    return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
  return NULL;
}

/* Western text has an accent here and there. Other scripts have long runs of high bytes, and a
 * file that is partly UTF-8 has well-formed sequences. Returns the first such place, or NULL. */
static const char *
find_non_western (const char *data, gsize size)
{
  guint run = 0;

  for (gsize i = 0; i < size; i++)
    {
      guchar byte = data[i];

      run = byte >= 0x80 ? run + 1 : 0;
      if (run > 3 ||
          (byte >= 0xc2 && byte <= 0xc5 && i + 1 < size && (data[i + 1] & 0xc0) == 0x80) ||
          (run == 3 && g_utf8_validate (data + i - 2, 3, NULL)))
        return data + i;
    }
  return NULL;
}

static gboolean
fail_at (GError **error, const char *data, gsize offset)
{
  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("Line %u has characters in an unknown encoding. Save the file as UTF-8, or "
                        "name its encoding, as in --encoding windows-1251."),
                     line_at (data, offset));
}

static char *
tidy (const char *text, gsize length, GError **error)
{
  g_autoptr (GString) tidied = g_string_sized_new (length);

  for (gsize i = 0; i < length; i++)
    {
      if (text[i] == '\0')
        {
          lanes_fail (error, LANES_ERROR_INVALID,
                      _ ("Line %u has a zero byte. Save the file as plain text in UTF-8."),
                      line_at (text, i));
          return NULL;
        }
      if (text[i] != '\r')
        g_string_append_c (tidied, text[i]);
      else if (text[i + 1] != '\n')
        g_string_append_c (tidied, '\n');
    }

  /* Files that were joined together have a mark in the middle too. */
  g_string_replace (tidied, "\xef\xbb\xbf", "", 0);
  return g_string_free (g_steal_pointer (&tidied), FALSE);
}

char *
lanes_encoding_decode (GBytes *bytes, const char *encoding, gboolean *guessed, GError **error)
{
  gsize size, read = 0, length = 0;
  const char *data = g_bytes_get_data (bytes, &size);
  g_autoptr (GError) local_error = NULL;
  g_autofree char *text = NULL;

  *guessed = FALSE;
  if (size == 0)
    return g_strdup ("");
  if (starts_with (data, size, "PK\3\4", 4) || starts_with (data, size, "\xd0\xcf\x11\xe0", 4))
    {
      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("This is a workbook or an archive. Save the sheet as CSV."));
      return NULL;
    }

  if (encoding == NULL)
    encoding = detect_encoding (data, size);
  if (encoding == NULL)
    {
      const char *end, *other;

      *guessed = !g_utf8_validate_len (data, size, &end) && *end != '\0';
      encoding = *guessed ? WESTERN : "UTF-8";
      if (*guessed && (other = find_non_western (data, size)) != NULL)
        {
          fail_at (error, data, MAX (end, other) - data);
          return NULL;
        }
    }

  text = g_convert (data, size, "UTF-8", encoding, &read, &length, &local_error);
  if (g_error_matches (local_error, G_CONVERT_ERROR, G_CONVERT_ERROR_NO_CONVERSION))
    lanes_fail (error, LANES_ERROR_INVALID,
                _ ("There is no encoding called “%s”. “iconv --list” shows the names."), encoding);
  else if (text == NULL || read < size)
    fail_at (error, data, MIN (read, size - 1));
  else
    return tidy (text, length, error);
  return NULL;
}
