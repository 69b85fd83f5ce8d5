/* How the properties of one of the daemon's objects are reported: one table for JSON and people. */
#pragma once

#include "lanes-output.h"

typedef enum
{
  LANES_FIELD_PLAIN,    /* a string, a list of strings, a number or a boolean */
  LANES_FIELD_OPTIONAL, /* the same, but left out of JSON when empty */
  LANES_FIELD_SIZE,
  LANES_FIELD_TIME,
  LANES_FIELD_OPTIONAL_TIME, /* left out when it is 0 */
} LanesFieldStyle;

/* A table of these ends with an empty row. */
typedef struct
{
  const char *property; /* on D-Bus */
  const char *key;      /* in JSON */
  const char *label;    /* for people; NULL if it is of no use to them */
  LanesFieldStyle style;
  const char *interface; /* another one of the same object, which it may lack; or NULL */
} LanesField;

void lanes_fields_print_json (const LanesField *fields, GDBusProxy *proxy);

/* Labels and values, without the empty ones. Each line of a value is a row of its own. */
LanesTable *lanes_fields_to_table (const LanesField *fields, GDBusProxy *proxy);

/* Prints the one or the other. */
void lanes_fields_print (const LanesField *fields, GDBusProxy *proxy, gboolean json);
