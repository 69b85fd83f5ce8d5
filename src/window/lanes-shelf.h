/* A group in Preferences that lists something of the daemon's, with buttons to change it.
 *
 * It is filled when it comes into view, after each of its chores, and when the daemon says that
 * something has changed. A new kind is a LanesShelfKind, and a row in lanes-preferences.c.
 */
#pragma once

#include <adwaita.h>

#include "lanes-client.h"

#define LANES_TYPE_SHELF (lanes_shelf_get_type ())
G_DECLARE_FINAL_TYPE (LanesShelf, lanes_shelf, LANES, SHELF, AdwPreferencesGroup)

/* What a button does. @name is that of its row, or NULL for the button of the whole shelf. */
typedef struct
{
  const char *label; /* untranslated, as are the texts of a kind */
  const char *icon;  /* shown in place of the label; may be NULL */
  LANES_SUSPENDS void (*run) (GtkWidget *shelf, LanesClient *client, const char *name);
} LanesChore;

typedef struct
{
  const char *interface; /* the last part of the name of the one that fill() needs */
  const char *title;
  const char *description;
  const char *if_empty;
  LANES_SUSPENDS gboolean (*fill) (LanesShelf *shelf, LanesBusObject *root, GError **error);
  LanesChore chores[3]; /* ends with an empty one, as does that of a row */
} LanesShelfKind;

GtkWidget *lanes_shelf_new (const LanesShelfKind *kind);

/* For fill(). The texts are plain, and may be hostile. @chores may be NULL. */
void lanes_shelf_add (LanesShelf *self,
                      const char *name,
                      const char *title,
                      const char *subtitle,
                      const LanesChore *chores);

/* For fill(): fills the shelf again at each @signal of @proxy. */
void lanes_shelf_follow (LanesShelf *self, gpointer proxy, const char *signal);
