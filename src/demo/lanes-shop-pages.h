/* The shop's pages, as pure functions of a request. They are the demo's scenery, which its scripts
 * know by heart, so they are not translated. */
#pragma once

#include <glib.h>

typedef struct
{
  gboolean rival;
  const char *path;
  const char *query;    /* what was searched for */
  const char *basket;   /* a letter for each plant in it */
  gboolean is_a_person; /* has passed the check */
} LanesShopVisit;

typedef struct
{
  char *html;           /* NULL: there is no such page */
  const char *redirect; /* or else where to go */
  char *cookie;         /* NAME=VALUE to set, or NULL */
} LanesShopPage;

LanesShopPage lanes_shop_page_for (const LanesShopVisit *visit);
