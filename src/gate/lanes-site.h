/* A pattern of destinations, as policies and --allow write them. Lists are GArrays of LanesSite. */
#pragma once

#include "lanes-destination.h"

typedef enum
{
  LANES_SITE_HOST,       /* example.com */
  LANES_SITE_SUBDOMAINS, /* *.example.com */
  LANES_SITE_ANY,        /* * */
} LanesSiteKind;

/* Doubt never favours a request, so a pattern that restricts is read more widely than one that
 * permits: without a port it covers every port, and its wildcard crosses public suffixes. */
typedef enum
{
  LANES_SENSE_PERMIT,
  LANES_SENSE_RESTRICT,
} LanesSense;

typedef struct
{
  LanesSiteKind kind;
  LanesSense sense;
  LanesDestination base;
} LanesSite;

gboolean lanes_site_parse (LanesSite *self, const char *text, LanesSense sense, GError **error);
char *lanes_site_to_string (const LanesSite *self);
gboolean lanes_site_matches (const LanesSite *self, const LanesDestination *destination);

GArray *lanes_sites_new (void);

/* The first of @sites that matches, or NULL. */
const LanesSite *lanes_sites_find (GArray *sites, const LanesDestination *destination);

void lanes_sites_add (GArray *sites, const LanesSite *site);

/* Removes what is written the same as @site. */
void lanes_sites_remove (GArray *sites, const LanesSite *site);
