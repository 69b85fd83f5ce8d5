#include "config.h"

#include "lanes-output.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <stdio.h>

#include "lanes-text.h"

#define MAX_LINE_CHARS 100000
#define COLUMN_GAP 2

struct _LanesTable
{
  GPtrArray *rows; /* GStrv */
  GArray *widths;  /* gsize */
};

static int write_errno;

/* Flushed at once, since a script may be waiting for this very line. */
static void
write_line (FILE *stream, const char *line)
{
  if ((fprintf (stream, "%s\n", line) < 0 || fflush (stream) != 0) && stream == stdout)
    write_errno = errno;
}

G_GNUC_PRINTF (2, 0)
static void
print_formatted (FILE *stream, const char *format, va_list args)
{
  g_autofree char *text = g_strdup_vprintf (format, args);
  g_autofree char *line = lanes_text_line (text, MAX_LINE_CHARS);

  write_line (stream, line);
}

void
lanes_print (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  print_formatted (stdout, format, args);
  va_end (args);
}

void
lanes_print_note (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  print_formatted (stderr, format, args);
  va_end (args);
}

void
lanes_print_block (const char *text)
{
  g_autofree char *block = lanes_text_block (text, strlen (text));

  if (g_str_has_suffix (block, "\n"))
    block[strlen (block) - 1] = '\0';
  write_line (stdout, block);
}

void
lanes_print_json (JsonObject *object)
{
  g_autofree char *line = lanes_json_print_object (object);

  write_line (stdout, line);
}

void
lanes_print_error (const GError *error)
{
  g_autoptr (GError) plain = g_error_copy (error);
  g_autofree char *message = NULL;

  g_dbus_error_strip_remote_error (plain);
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CLOSED))
    message = g_strdup (_ ("The daemon has stopped."));
  else
    message = lanes_text_block (plain->message, MAX_LINE_CHARS);
  fprintf (stderr, "lanes: %s\n", message);
}

gboolean
lanes_print_check (GError **error)
{
  if (write_errno == 0)
    return TRUE;

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (write_errno),
               _ ("Could not write the output: %s"), g_strerror (write_errno));
  return FALSE;
}

static gsize
count_columns (const char *text)
{
  gsize width = 0;

  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);

      if (!g_unichar_iszerowidth (c))
        width += g_unichar_iswide (c) ? 2 : 1;
    }
  return width;
}

LanesTable *
lanes_table_new (void)
{
  LanesTable *self = g_new0 (LanesTable, 1);

  self->rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  self->widths = g_array_new (FALSE, TRUE, sizeof (gsize));
  return self;
}

void
lanes_table_free (LanesTable *self)
{
  g_ptr_array_unref (self->rows);
  g_array_unref (self->widths);
  g_free (self);
}

void
lanes_table_add (LanesTable *self, const char *first_cell, ...)
{
  g_autoptr (GStrvBuilder) row = g_strv_builder_new ();
  guint column = 0;
  va_list args;

  va_start (args, first_cell);
  for (const char *text = first_cell; text != NULL; text = va_arg (args, const char *), column++)
    {
      g_autofree char *cell = lanes_text_line (text, MAX_LINE_CHARS);
      gsize *width;

      g_array_set_size (self->widths, MAX (self->widths->len, column + 1));
      width = &g_array_index (self->widths, gsize, column);
      *width = MAX (*width, count_columns (cell));
      g_strv_builder_add (row, cell);
    }
  va_end (args);

  g_ptr_array_add (self->rows, g_strv_builder_end (row));
}

char *
lanes_table_format (LanesTable *self)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < self->rows->len; i++)
    {
      GStrv row = self->rows->pdata[i];
      gsize padding = 0;

      if (i > 0)
        g_string_append_c (text, '\n');

      for (guint column = 0; row[column] != NULL; column++)
        {
          if (*row[column] != '\0')
            {
              g_string_append_printf (text, "%*s%s", (int) padding, "", row[column]);
              padding = 0;
            }
          padding += g_array_index (self->widths, gsize, column) - count_columns (row[column]) +
                     COLUMN_GAP;
        }
    }
  return g_string_free (text, FALSE);
}

void
lanes_table_print (LanesTable *self)
{
  g_autofree char *text = lanes_table_format (self);

  if (self->rows->len > 0)
    write_line (stdout, text);
}
