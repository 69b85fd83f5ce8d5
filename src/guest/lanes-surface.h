/* What a window shows, seen through its accessibility tree: a page, or a program's widgets.
 *
 * A surface lives for one request. Places are pixels of the screen.
 */
#pragma once

#include "lanes-fiber.h"
#include "lanes-json.h"
#include "lanes-outline.h"

typedef enum
{
  LANES_PRESS_POINTER,
  LANES_PRESS_ENTER,
  LANES_PRESS_SPACE,
} LanesPress;

#define LANES_TYPE_SURFACE (lanes_surface_get_type ())
G_DECLARE_INTERFACE (LanesSurface, lanes_surface, LANES, SURFACE, GObject)

struct _LanesSurfaceInterface
{
  GTypeInterface parent_iface;

  /* Adds the LanesItem that can be seen. */
  gboolean (*read) (LanesSurface *self, GPtrArray *items, GError **error);

  /* Fills @target with the control that @press would activate, or leaves it empty. */
  gboolean (*find_target) (LanesSurface *self,
                           LanesPress press,
                           int x,
                           int y,
                           JsonObject *target,
                           GError **error);

  /* A point at which a click reaches the item @ref, which may take scrolling. */
  gboolean (*locate) (LanesSurface *self, const char *ref, int *x, int *y, GError **error);
};

void lanes_surface_describe_target (JsonObject *target,
                                    const char *role,
                                    const char *label,
                                    const LanesRect *box);

/* Sets the error for a ref that names nothing, and returns FALSE. */
gboolean lanes_surface_fail_for_ref (const char *ref, GError **error);
