/* An http or https address, split as a browser splits it. */
#pragma once

#include "lanes-destination.h"

#define LANES_URL_MAX (64 * 1024)

typedef struct
{
  gboolean secure;
  LanesDestination destination;
  char *target; /* the path and the query, in printable ASCII */
} LanesUrl;

/* A user name, a password and a fragment are dropped. */
LanesUrl *lanes_url_parse (const char *text, GError **error);
LanesUrl *lanes_url_new (gboolean secure, const LanesDestination *destination, const char *target);
void lanes_url_free (LanesUrl *self);

char *lanes_url_to_string (const LanesUrl *self);

/* What the Host header says. */
char *lanes_url_dup_authority (const LanesUrl *self);

/* The path, unescaped once. The query as it is sent, without its question mark, or NULL. */
char *lanes_url_dup_path (const LanesUrl *self);
const char *lanes_url_get_query (const LanesUrl *self);

/* The path as a lenient server may read it: unescaped, without dot segments, doubled or final
 * slashes and ;parameters. */
char *lanes_url_dup_plain_path (const LanesUrl *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesUrl, lanes_url_free)

/* Undoes every %XX in @length bytes of @text. The result is valid UTF-8. */
char *lanes_unescape (const char *text, gsize length, gboolean plus_is_space);

/* Whether all of @text matches @pattern, in which only “*” is special. */
gboolean lanes_glob_matches (const char *pattern, const char *text, gboolean any_case);
