/* What every template of the window shares: where it is kept, and the functions that its
 * expressions may call (see the table in lanes-template.c).
 *
 * A template must not bind a property of its own root: GTK 4.8 warns when that one is disposed.
 */
#pragma once

#include <adwaita.h>

#define LANES_RESOURCE_PATH "/io/github/agentlanes/Lanes"

/* Uses ui/lanes-@name.ui. */
void lanes_template_install (GtkWidgetClass *widget_class, const char *name);

/* A property that exists for templates to set and bind to, kept in a field of the instance. */
typedef struct
{
  const char *name;
  GType type;   /* a boolean, an unsigned integer or an object */
  gsize offset; /* G_STRUCT_OFFSET() */
} LanesSlot;

/* Takes over the class's get_property() and set_property(). Its dispose() clears the objects. */
void
lanes_template_install_slots (GObjectClass *object_class, const LanesSlot *slots, guint n_slots);
