/* The rows of a task file, whether it is plain text, CSV or JSON. Errors name the line. */
#pragma once

#include <glib.h>

#define LANES_MAX_TASKS 10000
#define LANES_MAX_COLUMNS 200

typedef struct
{
  guint line;
  GStrv cells; /* one for each column */
} LanesRow;

typedef struct
{
  GStrv columns;
  GArray *rows;      /* LanesRow; none is blank */
  guint header_line; /* 0 unless lines above the header were left out */
} LanesSheet;

/* The format comes from the ending of @file_name, or else from @text. The header of a CSV file is
 * the first row that has all of the @wanted columns. Plain text has one column, "task". */
LanesSheet *lanes_sheet_parse (const char *text,
                               const char *file_name,
                               const char *const *wanted,
                               GError **error);
void lanes_sheet_free (LanesSheet *self);

/* The index of the first of @columns that is called @name, or -1. Letter case and word
 * separators do not count. */
int lanes_column_find (GStrv columns, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesSheet, lanes_sheet_free)
