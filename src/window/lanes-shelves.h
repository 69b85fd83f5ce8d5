/* The shelves of Preferences, and what their files share. */
#pragma once

#include "lanes-form.h"
#include "lanes-shelf.h"

#define LANES_ICON_ADD "list-add-symbolic"
#define LANES_ICON_EDIT "document-edit-symbolic"
#define LANES_ICON_REMOVE "user-trash-symbolic"

/* lanes-shelves-resources.c */
extern const LanesShelfKind lanes_shelf_limits;
extern const LanesShelfKind lanes_shelf_pool;
extern const LanesShelfKind lanes_shelf_disk;

/* lanes-shelves-images.c */
extern const LanesShelfKind lanes_shelf_images;

/* lanes-shelves-gate.c */
extern const LanesShelfKind lanes_shelf_providers;
extern const LanesShelfKind lanes_shelf_secrets;
extern const LanesShelfKind lanes_shelf_policies;

/* lanes-shelves-hosts.c */
extern const LanesShelfKind lanes_shelf_hosts;

/* Calls @method of the root's interface @interface, such as "Images", and takes a floating
 * @arguments. A failure becomes the attempt's error. */
LANES_SUSPENDS void lanes_attempt_call (LanesAttempt *attempt,
                                        const char *interface,
                                        const char *method,
                                        GVariant *arguments);

/* Asks whether to remove @name, and then calls Remove of @interface with it. */
LANES_SUSPENDS void lanes_ask_to_remove (GtkWidget *shelf,
                                         const char *interface,
                                         const char *name,
                                         const char *consequence);

/* Asks for a size, and calls @method with @name, unless that is NULL, and the size. */
typedef struct
{
  const char *title;
  const char *description;
  const char *interface;
  const char *method;
  const char *name;
  guint64 bytes;
} LanesSizeQuestion;

LANES_SUSPENDS void lanes_ask_for_size (GtkWidget *shelf, const LanesSizeQuestion *question);

/* The index of the choice is the LanesTier. */
AdwComboRow *lanes_ask_for_tier (LanesForm *form);
