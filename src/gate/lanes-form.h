/* The fields of a request, from its query and from a form, multipart or JSON body. */
#pragma once

#include "lanes-pairs.h"

typedef struct
{
  LanesPairs fields;   /* unescaped, valid UTF-8; a JSON value goes by its nearest member name */
  guint n_from_query;  /* the first fields */
  gboolean has_file;   /* a multipart body carries a file */
  gboolean incomplete; /* the server may see fields that are not listed here */
} LanesForm;

/* Fills a zeroed form. @query and @content_type may be NULL. */
void lanes_form_read (LanesForm *self, const char *query, const char *content_type, GBytes *body);
void lanes_form_clear (LanesForm *self);

/* The value of `name=value` or `name="value"` among the parameters of a header, or NULL. */
char *lanes_header_dup_parameter (const char *header, const char *name);
