/* What commands print. Any text may hold a page's words, so none reaches a terminal as it came. */
#pragma once

#include <gio/gio.h>

#include "lanes-json.h"

/* One line on standard output, and one on standard error. Control characters are replaced. */
void lanes_print (const char *format, ...) G_GNUC_PRINTF (1, 2);
void lanes_print_note (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Whole lines, with their tabs. */
void lanes_print_block (const char *text);

void lanes_print_json (JsonObject *object);

/* As "lanes: MESSAGE" on standard error. */
void lanes_print_error (const GError *error);

/* Fails if anything printed so far could not be written. */
gboolean lanes_print_check (GError **error);

/* Rows of text in aligned columns. */
typedef struct _LanesTable LanesTable;

LanesTable *lanes_table_new (void);
void lanes_table_free (LanesTable *self);

/* A row; its cells end with NULL. */
void lanes_table_add (LanesTable *self, const char *first_cell, ...) G_GNUC_NULL_TERMINATED;
char *lanes_table_format (LanesTable *self);
void lanes_table_print (LanesTable *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesTable, lanes_table_free)
