#include "config.h"

#include "lanes-template.h"

#include "lanes-roster.h"

#define SLOT_OFFSET (g_quark_from_static_string ("lanes-slot-offset"))

static LanesRoster *
get_roster (GObject *this)
{
  return g_object_ref (lanes_roster_get_default ());
}

static gboolean
negate (GObject *this, gboolean value)
{
  return !value;
}

static gboolean
both (GObject *this, gboolean a, gboolean b)
{
  return a && b;
}

static gboolean
either (GObject *this, gboolean a, gboolean b)
{
  return a || b;
}

static gboolean
has_text (GObject *this, const char *text)
{
  return text != NULL && *text != '\0';
}

static char *
choose (GObject *this, gboolean condition, const char *if_true, const char *if_false)
{
  return g_strdup (condition ? if_true : if_false);
}

static char *
escape (GObject *this, const char *text)
{
  return g_markup_escape_text (text, -1);
}

static AdwFlapFoldPolicy
fold_if (GObject *this, gboolean narrow)
{
  return narrow ? ADW_FLAP_FOLD_POLICY_ALWAYS : ADW_FLAP_FOLD_POLICY_NEVER;
}

static GtkOrientation
stack_if (GObject *this, gboolean narrow)
{
  return narrow ? GTK_ORIENTATION_VERTICAL : GTK_ORIENTATION_HORIZONTAL;
}

void
lanes_template_install (GtkWidgetClass *widget_class, const char *name)
{
  static const struct
  {
    const char *name;
    GCallback function;
  } functions[] = {
    { "get_roster", G_CALLBACK (get_roster) },
    { "negate", G_CALLBACK (negate) },
    { "both", G_CALLBACK (both) },
    { "either", G_CALLBACK (either) },
    { "has_text", G_CALLBACK (has_text) },
    { "choose", G_CALLBACK (choose) },
    { "escape", G_CALLBACK (escape) },
    { "fold_if", G_CALLBACK (fold_if) },
    { "stack_if", G_CALLBACK (stack_if) },
  };
  g_autofree char *path = g_strdup_printf (LANES_RESOURCE_PATH "/lanes-%s.ui", name);

  g_type_ensure (LANES_TYPE_ROSTER);
  gtk_widget_class_set_template_from_resource (widget_class, path);
  for (gsize i = 0; i < G_N_ELEMENTS (functions); i++)
    gtk_widget_class_bind_template_callback_full (widget_class, functions[i].name,
                                                  functions[i].function);
}

static gpointer
find_slot (GObject *object, GParamSpec *spec)
{
  return G_STRUCT_MEMBER_P (object, GPOINTER_TO_SIZE (g_param_spec_get_qdata (spec, SLOT_OFFSET)));
}

static void
get_slot (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, *(gboolean *) find_slot (object, spec));
  else if (G_VALUE_HOLDS_UINT (value))
    g_value_set_uint (value, *(guint *) find_slot (object, spec));
  else
    g_value_set_object (value, *(GObject **) find_slot (object, spec));
}

static void
set_slot (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  if (G_VALUE_HOLDS_BOOLEAN (value))
    *(gboolean *) find_slot (object, spec) = g_value_get_boolean (value);
  else if (G_VALUE_HOLDS_UINT (value))
    *(guint *) find_slot (object, spec) = g_value_get_uint (value);
  else if (!g_set_object ((GObject **) find_slot (object, spec), g_value_get_object (value)))
    return;
  g_object_notify_by_pspec (object, spec);
}

static GParamSpec *
create_spec (const LanesSlot *slot)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS;

  if (slot->type == G_TYPE_BOOLEAN)
    return g_param_spec_boolean (slot->name, NULL, NULL, FALSE, flags);
  if (slot->type == G_TYPE_UINT)
    return g_param_spec_uint (slot->name, NULL, NULL, 0, G_MAXUINT, 0, flags);
  return g_param_spec_object (slot->name, NULL, NULL, slot->type, flags);
}

void
lanes_template_install_slots (GObjectClass *object_class, const LanesSlot *slots, guint n_slots)
{
  object_class->get_property = get_slot;
  object_class->set_property = set_slot;
  for (guint i = 0; i < n_slots; i++)
    {
      GParamSpec *spec = create_spec (&slots[i]);

      g_param_spec_set_qdata (spec, SLOT_OFFSET, GSIZE_TO_POINTER (slots[i].offset));
      g_object_class_install_property (object_class, i + 1, spec);
    }
}
