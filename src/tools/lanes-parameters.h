/* A tool's parameters as a table, from which both its JSON Schema and its checks come. */
#pragma once

#include "lanes-json.h"

typedef enum
{
  LANES_VALUE_TEXT, /* of at most @max bytes */
  LANES_VALUE_CHOICE,
  LANES_VALUE_INTEGER, /* from @min to @max; a fraction is rounded */
  LANES_VALUE_NUMBER,
  LANES_VALUE_FLAG,
  LANES_VALUE_TEXTS, /* the lists have from @min to @max items; a lone text is a list of one */
  LANES_VALUE_INTEGERS,
  LANES_VALUE_POINTS, /* [[x, y], …] */
  LANES_VALUE_OBJECTS,
} LanesValueType;

typedef enum
{
  LANES_OPTIONAL,
  LANES_REQUIRED,
} LanesPresence;

/* A table ends with a row whose name is NULL. */
typedef struct
{
  const char *name;
  LanesValueType type;
  LanesPresence presence;
  const char *description; /* for the model, so not translated */
  int min;
  int max;
  const char *const *choices;
} LanesParameter;

/* An object's schema, without properties yet. */
JsonObject *lanes_schema_new (void);
void lanes_schema_add (JsonObject *schema, const LanesParameter *parameters);

/* @arguments, which may be NULL, with nulls left out and each value in its one form. @tables ends
 * with NULL. An unknown, missing or unfit argument is LANES_ERROR_INVALID. */
JsonObject *
lanes_parameters_read (const LanesParameter *const *tables, JsonObject *arguments, GError **error);
