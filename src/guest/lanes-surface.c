#include "config.h"

#include "lanes-surface.h"

#include "lanes-error.h"

#include <glib/gi18n.h>

G_DEFINE_INTERFACE (LanesSurface, lanes_surface, G_TYPE_OBJECT)

static void
lanes_surface_default_init (LanesSurfaceInterface *iface)
{
}

void
lanes_surface_describe_target (JsonObject *target,
                               const char *role,
                               const char *label,
                               const LanesRect *box)
{
  lanes_json_set_text (target, "role", role);
  lanes_json_set_text (target, "label", label);
  json_object_set_int_member (target, "x", box->x);
  json_object_set_int_member (target, "y", box->y);
  json_object_set_int_member (target, "width", box->width);
  json_object_set_int_member (target, "height", box->height);
}

gboolean
lanes_surface_fail_for_ref (const char *ref, GError **error)
{
  return lanes_fail (error, LANES_ERROR_INVALID,
                     _ ("The front window has nothing with the ref “%s”. Call read_screen again."),
                     ref);
}
