/* A JSON file that a person wrote, which knows the line of each of its keys.
 *
 * A key is written as in an error message: `writes`, `allow[2]`, `rules[0].then`.
 */
#pragma once

#include "lanes-json.h"

typedef struct _LanesDocument LanesDocument;

/* Reads UTF-8, or UTF-16 with a byte order mark. A key that is given twice is an error. */
LanesDocument *lanes_document_new (const char *name, GBytes *bytes, GError **error);
void lanes_document_free (LanesDocument *self);

JsonObject *lanes_document_get_root (LanesDocument *self);

/* Puts the file, the line and @key before the message of @error. Returns FALSE. */
gboolean lanes_document_blame (LanesDocument *self, const char *key, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesDocument, lanes_document_free)
