/* On X11, GTK 4.8 loses the streams through which it reads the clipboard. Lanes never sees them,
 * so a sanitized build excuses them as they are made.
 */

#include "config.h"

#include "lanes-library-leak.h"

#include <glib-object.h>

#ifdef LANES_SANITIZED
gpointer
g_object_new (GType object_type, const char *first_property_name, ...)
{
  GObject *object;
  va_list values;

  va_start (values, first_property_name);
  object = g_object_new_valist (object_type, first_property_name, values);
  va_end (values);

  if (g_str_equal (g_type_name (object_type), "GdkX11SelectionInputStream"))
    lanes_excuse_leak (object);
  return object;
}
#endif
