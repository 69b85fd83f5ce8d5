/* A recipe: what to add to Debian, or to another image, to make an image. Users write these. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  char *path; /* in the image */
  GBytes *contents;
  gboolean executable;
} LanesRecipeFile;

typedef struct
{
  char *description;
  char *from;             /* an image's name; NULL for Debian itself */
  char *debian;           /* the release, where there is no @from */
  GPtrArray *packages;    /* of strings, as are the next two */
  GPtrArray *environment; /* NAME=VALUE */
  GPtrArray *setup;       /* shell commands */
  GPtrArray *files;       /* of LanesRecipeFile */
} LanesRecipe;

LanesRecipe *lanes_recipe_new (void);
void lanes_recipe_free (LanesRecipe *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LanesRecipe, lanes_recipe_free)

/* Reads @file and the files that it names. Blocks. Errors are LANES_ERROR_INVALID. */
LanesRecipe *lanes_recipe_load (GFile *file, GError **error);

/* The file of a recipe that comes with Lanes, or NULL. */
GFile *lanes_recipe_find_built_in (const char *name);
GStrv lanes_recipe_list_built_in (void);

/* @text may name several packages, between spaces or commas. */
gboolean lanes_recipe_add_packages (LanesRecipe *self, const char *text, GError **error);
gboolean lanes_recipe_add_command (LanesRecipe *self, const char *command, GError **error);

/* A hash of all that the recipe does to @base, which names a release or an image's id. */
char *lanes_recipe_fingerprint (const LanesRecipe *self, const char *base);
