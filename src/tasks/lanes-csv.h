/* Reading the CSV that people write, and writing CSV that is safe to open in a spreadsheet. */
#pragma once

#include <glib.h>

typedef struct
{
  const char *at; /* UTF-8 with Unix line ends */
  guint line;     /* of @at, from 1 */
  char separator; /* 0 for a single column */
} LanesCsvReader;

typedef enum
{
  LANES_CELL_VALUE, /* may be read as a number or a date, never as a formula */
  LANES_CELL_TEXT,  /* is read as text, whatever it looks like */
} LanesCellKind;

/* The next row's cells without the spaces around them, or NULL with no error at the end. */
GStrv lanes_csv_read_row (LanesCsvReader *reader, GError **error);

/* A new document, which starts with the mark that tells Excel that it is UTF-8. */
GString *lanes_csv_new (void);
void lanes_csv_add_cell (GString *csv, const char *text, LanesCellKind kind);
void lanes_csv_end_row (GString *csv);

/* A copy of @text without the white space around it, no-break spaces included. */
char *lanes_csv_trim (const char *text, gsize length);
