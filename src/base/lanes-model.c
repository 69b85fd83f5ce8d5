#include "config.h"

#include "lanes-model.h"

#include <glib/gi18n.h>

#include "lanes-error.h"
#include "lanes-text.h"

const char *
lanes_enum_to_nick (GType type, int value)
{
  g_autoptr (GEnumClass) values = g_type_class_ref (type);

  return g_enum_get_value (values, value)->value_nick;
}

int
lanes_enum_from_nick (GType type, const char *nick, int fallback)
{
  g_autoptr (GEnumClass) values = g_type_class_ref (type);
  GEnumValue *found = nick != NULL ? g_enum_get_value_by_nick (values, nick) : NULL;

  return found != NULL ? found->value : fallback;
}

gboolean
lanes_enum_parse (GType type, const char *nick, int *value, GError **error)
{
  g_autoptr (GEnumClass) values = g_type_class_ref (type);
  g_autoptr (GString) choices = g_string_new (NULL);
  g_autofree char *shown = lanes_text_line (nick, 40);

  for (guint i = 0; i < values->n_values; i++)
    {
      if (g_ascii_strcasecmp (shown, values->values[i].value_nick) == 0)
        {
          *value = values->values[i].value;
          return TRUE;
        }
      g_string_append_printf (choices, "%s%s", i > 0 ? ", " : "", values->values[i].value_nick);
    }
  return lanes_fail (error, LANES_ERROR_INVALID, _ ("“%s” is not one of: %s."), shown,
                     choices->str);
}
