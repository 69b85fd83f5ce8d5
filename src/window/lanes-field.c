#include "config.h"

#include "lanes-field.h"

#include "lanes-template.h"
#include "lanes-wrap.h"

struct _LanesField
{
  GtkBox parent_instance;

  GtkLabel *title;
  GtkLabel *text;
};

G_DEFINE_FINAL_TYPE (LanesField, lanes_field, GTK_TYPE_BOX)

enum
{
  PROP_TITLE = 1,
  PROP_TEXT
};

void
lanes_field_set_text (LanesField *self, const char *text)
{
  lanes_wrap_set_text (self->text, text != NULL ? text : "");
  gtk_widget_set_visible (GTK_WIDGET (self), text != NULL && *text != '\0');
}

static void
lanes_field_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  LanesField *self = LANES_FIELD (object);

  g_value_set_string (value, gtk_label_get_text (id == PROP_TITLE ? self->title : self->text));
}

static void
lanes_field_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  LanesField *self = LANES_FIELD (object);

  if (id == PROP_TITLE)
    gtk_label_set_text (self->title, g_value_get_string (value));
  else
    lanes_field_set_text (self, g_value_get_string (value));
}

static void
lanes_field_class_init (LanesFieldClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->get_property = lanes_field_get_property;
  G_OBJECT_CLASS (klass)->set_property = lanes_field_set_property;
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), PROP_TITLE,
      g_param_spec_string ("title", NULL, NULL, "", G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), PROP_TEXT,
      g_param_spec_string ("text", NULL, NULL, "", G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));

  lanes_template_install (widget_class, "field");
  gtk_widget_class_bind_template_child (widget_class, LanesField, title);
  gtk_widget_class_bind_template_child (widget_class, LanesField, text);
}

static void
lanes_field_init (LanesField *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
