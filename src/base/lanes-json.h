/* JSON from sources that cannot be trusted, and JSON on one line.
 *
 * The getters never warn: a member that is missing or has another type gives the fallback, and
 * @object may be NULL. What they return belongs to the object.
 */
#pragma once

#include <json-glib/json-glib.h>

#define LANES_JSON_MAX_DEPTH 64

/* Exactly one value of strict JSON in UTF-8. Errors are LANES_ERROR_INVALID and name the line.
 * @length may be -1. */
JsonNode *lanes_json_parse (const char *text, gssize length, GError **error);
JsonObject *lanes_json_parse_object (const char *text, gssize length, GError **error);

/* The same for at most @max_values values: each costs far more memory than its text. */
JsonNode *
lanes_json_parse_bounded (const char *text, gssize length, gsize max_values, GError **error);

/* The object in @node; anything else is an error. */
JsonObject *lanes_json_dup_object (JsonNode *node, GError **error);

/* One line, with every control character escaped, so that it is safe on a terminal. */
char *lanes_json_print (JsonNode *node);
char *lanes_json_print_object (JsonObject *object);

gboolean lanes_json_holds_string (JsonNode *node);
gboolean lanes_json_holds_number (JsonNode *node);

const char *lanes_json_get_string (JsonObject *object, const char *name, const char *fallback);
gint64 lanes_json_get_int (JsonObject *object, const char *name, gint64 fallback);
double lanes_json_get_double (JsonObject *object, const char *name, double fallback);
gboolean lanes_json_get_boolean (JsonObject *object, const char *name, gboolean fallback);
JsonObject *lanes_json_get_object (JsonObject *object, const char *name);
JsonArray *lanes_json_get_array (JsonObject *object, const char *name);

/* The same for the elements of @array, which may be NULL too. */
guint lanes_json_count (JsonArray *array);
JsonObject *lanes_json_object_at (JsonArray *array, guint index);

/* The strings in an array member; never NULL. */
GStrv lanes_json_dup_strings (JsonObject *object, const char *name);

/* A new object that shares @object's values. */
JsonObject *lanes_json_copy_object (JsonObject *object);

/* Sets a member to @text, made valid UTF-8. NULL sets nothing. */
void lanes_json_set_text (JsonObject *object, const char *name, const char *text);
void lanes_json_set_strings (JsonObject *object, const char *name, const char *const *strings);

/* Each adds an empty container and returns it; the parent owns it. */
JsonObject *lanes_json_add_object (JsonObject *object, const char *name);
JsonArray *lanes_json_add_array (JsonObject *object, const char *name);
JsonObject *lanes_json_append_object (JsonArray *array);
