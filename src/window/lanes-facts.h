/* The base of objects that templates bind to: read-only properties, declared in a table.
 *
 * A subclass works all of its values out afresh whenever something changes. Only those that
 * differ are notified.
 */
#pragma once

#include <glib-object.h>

typedef struct
{
  const char *name;
  GType type; /* a string, a boolean or a double */
} LanesFact;

#define LANES_TYPE_FACTS (lanes_facts_get_type ())
G_DECLARE_DERIVABLE_TYPE (LanesFacts, lanes_facts, LANES, FACTS, GObject)

struct _LanesFactsClass
{
  GObjectClass parent_class;

  GParamSpec **specs;
  guint n_facts;
};

/* A fact's id is its index in @facts. */
void lanes_facts_class_install (LanesFactsClass *klass, const LanesFact *facts, guint n_facts);

/* NULL is stored as "". */
void lanes_facts_set_text (LanesFacts *self, guint id, const char *text);
void lanes_facts_take_text (LanesFacts *self, guint id, char *text);
void lanes_facts_set_flag (LanesFacts *self, guint id, gboolean flag);
void lanes_facts_set_number (LanesFacts *self, guint id, double number);

const char *lanes_facts_get_text (LanesFacts *self, guint id);
gboolean lanes_facts_get_flag (LanesFacts *self, guint id);
