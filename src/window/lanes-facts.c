#include "config.h"

#include "lanes-facts.h"

typedef struct
{
  GValue *values;
} LanesFactsPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (LanesFacts, lanes_facts, G_TYPE_OBJECT)

static GValue *
get_value (LanesFacts *self, guint id)
{
  LanesFactsPrivate *priv = lanes_facts_get_instance_private (self);

  return &priv->values[id];
}

static void
notify (LanesFacts *self, guint id)
{
  g_object_notify_by_pspec (G_OBJECT (self), LANES_FACTS_GET_CLASS (self)->specs[id]);
}

static void
get_fact (GObject *object, guint property_id, GValue *value, GParamSpec *spec)
{
  g_value_copy (get_value (LANES_FACTS (object), property_id - 1), value);
}

static GParamSpec *
create_spec (const LanesFact *fact)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  if (fact->type == G_TYPE_STRING)
    return g_param_spec_string (fact->name, NULL, NULL, "", flags);
  if (fact->type == G_TYPE_BOOLEAN)
    return g_param_spec_boolean (fact->name, NULL, NULL, FALSE, flags);
  return g_param_spec_double (fact->name, NULL, NULL, -G_MAXDOUBLE, G_MAXDOUBLE, 0, flags);
}

void
lanes_facts_class_install (LanesFactsClass *klass, const LanesFact *facts, guint n_facts)
{
  G_OBJECT_CLASS (klass)->get_property = get_fact;
  klass->n_facts = n_facts;
  klass->specs = g_new (GParamSpec *, n_facts);
  for (guint id = 0; id < n_facts; id++)
    {
      klass->specs[id] = create_spec (&facts[id]);
      g_object_class_install_property (G_OBJECT_CLASS (klass), id + 1, klass->specs[id]);
    }
}

void
lanes_facts_set_text (LanesFacts *self, guint id, const char *text)
{
  if (text == NULL)
    text = "";
  if (g_str_equal (lanes_facts_get_text (self, id), text))
    return;
  g_value_set_string (get_value (self, id), text);
  notify (self, id);
}

void
lanes_facts_take_text (LanesFacts *self, guint id, char *text)
{
  lanes_facts_set_text (self, id, text);
  g_free (text);
}

void
lanes_facts_set_flag (LanesFacts *self, guint id, gboolean flag)
{
  if (lanes_facts_get_flag (self, id) == !!flag)
    return;
  g_value_set_boolean (get_value (self, id), flag);
  notify (self, id);
}

void
lanes_facts_set_number (LanesFacts *self, guint id, double number)
{
  if (g_value_get_double (get_value (self, id)) == number)
    return;
  g_value_set_double (get_value (self, id), number);
  notify (self, id);
}

const char *
lanes_facts_get_text (LanesFacts *self, guint id)
{
  return g_value_get_string (get_value (self, id));
}

gboolean
lanes_facts_get_flag (LanesFacts *self, guint id)
{
  return g_value_get_boolean (get_value (self, id));
}

static void
lanes_facts_constructed (GObject *object)
{
  LanesFactsPrivate *priv = lanes_facts_get_instance_private (LANES_FACTS (object));
  LanesFactsClass *klass = LANES_FACTS_GET_CLASS (object);

  G_OBJECT_CLASS (lanes_facts_parent_class)->constructed (object);

  priv->values = g_new0 (GValue, klass->n_facts);
  for (guint id = 0; id < klass->n_facts; id++)
    g_param_value_set_default (klass->specs[id], &priv->values[id]);
}

static void
lanes_facts_finalize (GObject *object)
{
  LanesFactsPrivate *priv = lanes_facts_get_instance_private (LANES_FACTS (object));

  for (guint id = 0; id < LANES_FACTS_GET_CLASS (object)->n_facts; id++)
    g_value_unset (&priv->values[id]);
  g_free (priv->values);

  G_OBJECT_CLASS (lanes_facts_parent_class)->finalize (object);
}

static void
lanes_facts_class_init (LanesFactsClass *klass)
{
  G_OBJECT_CLASS (klass)->constructed = lanes_facts_constructed;
  G_OBJECT_CLASS (klass)->finalize = lanes_facts_finalize;
}

static void
lanes_facts_init (LanesFacts *self)
{
}
