#include "config.h"

#include "lanes-page.h"

#include "lanes-environment.h"
#include "lanes-error.h"

#include <glib/gi18n.h>

#define MAX_FRAME_DEPTH 8
#define FAR_AWAY 1e8
#define BEGIN_IF_LOADED "Object.hasOwn (globalThis, 'lanes') && lanes.begin (%s)"

typedef struct
{
  char *session;
  gint64 context;
  char *unique_context; /* the same, if it is known */
  double x;             /* where its viewport begins on the screen */
  double y;
  LanesRect visible;
  char *prefix; /* of its refs */
  guint depth;
  JsonObject *view;
} Frame;

struct _LanesPage
{
  GObject parent_instance;

  LanesTabs *tabs;
  GCancellable *cancellable;
  Frame *top;
  double scale;
};

static gint64 last_id;

static void surface_init (LanesSurfaceInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (LanesPage,
                               lanes_page,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (LANES_TYPE_SURFACE, surface_init))

static void
frame_free (Frame *frame)
{
  g_free (frame->session);
  g_free (frame->unique_context);
  g_free (frame->prefix);
  g_clear_pointer (&frame->view, json_object_unref);
  g_free (frame);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Frame, frame_free)

static void
lanes_page_finalize (GObject *object)
{
  LanesPage *self = LANES_PAGE (object);

  g_object_unref (self->tabs);
  g_object_unref (self->cancellable);
  g_clear_pointer (&self->top, frame_free);
  G_OBJECT_CLASS (lanes_page_parent_class)->finalize (object);
}

static void
lanes_page_class_init (LanesPageClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_page_finalize;
}

static void
lanes_page_init (LanesPage *self)
{
}

LANES_SUSPENDS static JsonObject *
call (LanesPage *self, Frame *frame, const char *method, GVariant *params, GError **error)
{
  return lanes_devtools_call (lanes_tabs_get_devtools (self->tabs), frame->session, method, params,
                              self->cancellable, error);
}

/* The object that the expression gives, or an empty one for null. */
LANES_SUSPENDS G_GNUC_PRINTF (4, 5) static JsonObject *evaluate (LanesPage *self,
                                                                 Frame *frame,
                                                                 GError **error,
                                                                 const char *format,
                                                                 ...)
{
  g_autoptr (JsonObject) result = NULL;
  g_autofree char *expression = NULL;
  GVariant *params;
  JsonObject *value;
  va_list arguments;

  va_start (arguments, format);
  expression = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  params = frame->unique_context
               ? LANES_PARAMS ("{'expression': <%s>, 'uniqueContextId': <%s>, 'returnByValue': "
                               "<true>, 'awaitPromise': <true>}",
                               expression, frame->unique_context)
               : LANES_PARAMS ("{'expression': <%s>, 'contextId': <%x>, 'returnByValue': "
                               "<true>, 'awaitPromise': <true>}",
                               expression, frame->context);
  if (!(result = call (self, frame, "Runtime.evaluate", params, error)))
    return NULL;

  if (json_object_has_member (result, "exceptionDetails"))
    {
      lanes_fail (
          error, LANES_ERROR_FAILED, _ ("The page could not be read: %s"),
          lanes_json_get_string (lanes_json_get_object (result, "result"), "description", ""));
      return NULL;
    }

  value = lanes_json_get_object (lanes_json_get_object (result, "result"), "value");
  return value ? json_object_ref (value) : json_object_new ();
}

/* Saves a round trip, if the top frame still has the world of the last look. */
LANES_SUSPENDS static Frame *
reopen_top_frame (LanesPage *self, const char *session, const char *arguments)
{
  JsonObject *world = lanes_tabs_get_last_world (self->tabs, session);
  g_autoptr (Frame) frame = g_new0 (Frame, 1);

  frame->session = g_strdup (session);
  frame->context = lanes_json_get_int (world, "id", 0);
  frame->unique_context = g_strdup (lanes_json_get_string (world, "uniqueId", NULL));
  if (frame->unique_context)
    frame->view = evaluate (self, frame, NULL, BEGIN_IF_LOADED, arguments);
  return frame->view && json_object_get_size (frame->view) > 0 ? g_steal_pointer (&frame) : NULL;
}

/* @arguments are for begin() in page.js. */
LANES_SUSPENDS static Frame *
open_frame (LanesPage *self,
            const char *session,
            const char *id,
            const char *arguments,
            GError **error)
{
  g_autoptr (Frame) frame = g_new0 (Frame, 1);
  g_autoptr (JsonObject) world = NULL;

  frame->session = g_strdup (session);

  if (!(world = call (self, frame, "Page.createIsolatedWorld",
                      LANES_PARAMS ("{'frameId': <%s>, 'worldName': <%s>}", id, LANES_WORLD_NAME),
                      error)))
    return NULL;

  frame->context = lanes_json_get_int (world, "executionContextId", 0);
  frame->view = evaluate (self, frame, error, BEGIN_IF_LOADED, arguments);
  if (!frame->view || json_object_get_size (frame->view) > 0)
    return frame->view ? g_steal_pointer (&frame) : NULL;

  /* Without this, Chromium would build the whole tree anew for each role and name. */
  lanes_devtools_send (lanes_tabs_get_devtools (self->tabs), session, "Accessibility.enable", NULL);
  json_object_unref (frame->view);
  frame->view =
      evaluate (self, frame, error,
                "var lanes = Object.hasOwn (globalThis, 'lanes') && lanes || %s\nlanes.begin (%s)",
                lanes_environment_get_config ("page.js"), arguments);
  return frame->view ? g_steal_pointer (&frame) : NULL;
}

static int
to_pixels (double value)
{
  return (int) CLAMP (value + 0.5, -FAR_AWAY, FAR_AWAY);
}

static double
get_number (JsonArray *array, guint index)
{
  return array && index < json_array_get_length (array) &&
                 lanes_json_holds_number (json_array_get_element (array, index))
             ? json_array_get_double_element (array, index)
             : 0;
}

/* From x, y and perhaps a size in @frame to the screen. */
static LanesRect
place (LanesPage *self, Frame *frame, JsonArray *box)
{
  return (LanesRect){ to_pixels (frame->x + self->scale * get_number (box, 0)),
                      to_pixels (frame->y + self->scale * get_number (box, 1)),
                      to_pixels (self->scale * get_number (box, 2)),
                      to_pixels (self->scale * get_number (box, 3)) };
}

static void
set_origin (LanesPage *self, Frame *frame, double x, double y)
{
  frame->x = x;
  frame->y = y;
  frame->visible =
      (LanesRect){ to_pixels (x), to_pixels (y),
                   to_pixels (self->scale * lanes_json_get_double (frame->view, "width", 0)),
                   to_pixels (self->scale * lanes_json_get_double (frame->view, "height", 0)) };
}

/* The frame inside the element @id of @parent. NULL if there is none, or it is too deep. */
LANES_SUSPENDS static Frame *
enter (LanesPage *self, Frame *parent, int id)
{
  g_autofree char *expression = g_strdup_printf ("lanes.find (%d)", id);
  g_autoptr (JsonObject) origin = evaluate (self, parent, NULL, "lanes.frameOrigin (%d)", id);
  g_autoptr (JsonObject) element = call (
      self, parent, "Runtime.evaluate",
      LANES_PARAMS ("{'expression': <%s>, 'contextId': <%x>}", expression, parent->context), NULL);
  const char *handle =
      lanes_json_get_string (lanes_json_get_object (element, "result"), "objectId", "");
  g_autoptr (JsonObject) described =
      call (self, parent, "DOM.describeNode", LANES_PARAMS ("{'objectId': <%s>}", handle), NULL);
  const char *frame_id =
      lanes_json_get_string (lanes_json_get_object (described, "node"), "frameId", NULL);
  Frame *frame;

  lanes_devtools_send (lanes_tabs_get_devtools (self->tabs), parent->session,
                       "Runtime.releaseObject", LANES_PARAMS ("{'objectId': <%s>}", handle));
  if (!frame_id || parent->depth == MAX_FRAME_DEPTH ||
      !(frame = open_frame (self, lanes_tabs_get_session (self->tabs, frame_id) ?: parent->session,
                            frame_id, "", NULL)))
    return NULL;

  frame->depth = parent->depth + 1;
  frame->prefix = g_strdup_printf ("%s%d.", parent->prefix, id);
  set_origin (self, frame, parent->x + self->scale * lanes_json_get_double (origin, "x", 0),
              parent->y + self->scale * lanes_json_get_double (origin, "y", 0));
  return frame;
}

LANES_SUSPENDS static gboolean
read_frame (LanesPage *self, Frame *frame, guint depth, GPtrArray *items, GError **error)
{
  g_autoptr (JsonObject) result =
      evaluate (self, frame, error, "lanes.read (%" G_GINT64_FORMAT ")", last_id);
  JsonArray *list = lanes_json_get_array (result, "items");

  last_id = MAX (last_id, lanes_json_get_int (result, "lastId", 0));
  for (guint i = 0; list && i < json_array_get_length (list); i++)
    {
      JsonObject *entry = json_array_get_object_element (list, i);
      int id = lanes_json_get_int (entry, "id", 0);
      g_autofree char *ref = g_strdup_printf ("%s%d", frame->prefix, id);
      LanesItem *item = lanes_items_add (items, depth + lanes_json_get_int (entry, "depth", 0), ref,
                                         lanes_json_get_string (entry, "role", ""),
                                         lanes_json_get_string (entry, "name", ""),
                                         lanes_json_get_string (entry, "detail", ""));
      g_autoptr (Frame) inner = g_str_equal (item->role, "frame") ? enter (self, frame, id) : NULL;

      item->box = place (self, frame, lanes_json_get_array (entry, "box"));
      item->is_control = lanes_json_get_boolean (entry, "control", FALSE);
      item->on_screen = lanes_rect_overlaps (&item->box, &frame->visible) &&
                        lanes_rect_overlaps (&item->box, &self->top->visible);
      if (inner)
        read_frame (self, inner, item->depth + 1, items, NULL);
    }
  return result != NULL;
}

LANES_SUSPENDS static gboolean
page_read (LanesSurface *surface, GPtrArray *items, GError **error)
{
  LanesPage *self = LANES_PAGE (surface);
  g_autofree char *detail =
      g_strconcat ("url=", lanes_json_get_string (self->top->view, "url", ""), NULL);

  lanes_items_add (items, 0, "page", "page", lanes_json_get_string (self->top->view, "title", ""),
                   detail)
      ->on_screen = TRUE;
  return read_frame (self, self->top, 0, items, error);
}

LANES_SUSPENDS static gboolean
find_in_frame (LanesPage *self,
               Frame *frame,
               LanesPress press,
               int x,
               int y,
               JsonObject *target,
               GError **error)
{
  g_autoptr (JsonObject) found = NULL;
  JsonObject *form;
  LanesRect box;

  if (press == LANES_PRESS_POINTER && lanes_json_get_object (frame->view, "target"))
    found = json_object_ref (lanes_json_get_object (frame->view, "target"));
  else if (press == LANES_PRESS_POINTER)
    found = evaluate (self, frame, error, "lanes.targetAt (%f, %f)", (x - frame->x) / self->scale,
                      (y - frame->y) / self->scale);
  else
    found = evaluate (self, frame, error, "lanes.targetOfKey ('%s')",
                      press == LANES_PRESS_ENTER ? "enter" : "space");

  if (lanes_json_get_int (found, "frame", 0) != 0)
    {
      g_autoptr (Frame) inner = enter (self, frame, lanes_json_get_int (found, "frame", 0));

      return !inner || find_in_frame (self, inner, press, x, y, target, error);
    }
  if (!lanes_json_get_string (found, "role", NULL))
    return found != NULL;

  box = place (self, frame, lanes_json_get_array (found, "box"));
  lanes_surface_describe_target (target, lanes_json_get_string (found, "role", ""),
                                 lanes_json_get_string (found, "label", ""), &box);
  lanes_json_set_text (target, "page_url", lanes_json_get_string (frame->view, "url", NULL));
  if ((form = lanes_json_get_object (found, "form")))
    json_object_set_object_member (target, "form", json_object_ref (form));
  return TRUE;
}

LANES_SUSPENDS static gboolean
page_find_target (LanesSurface *surface,
                  LanesPress press,
                  int x,
                  int y,
                  JsonObject *target,
                  GError **error)
{
  return find_in_frame (LANES_PAGE (surface), LANES_PAGE (surface)->top, press, x, y, target,
                        error);
}

/* @path is what follows the frame's prefix in @ref. */
LANES_SUSPENDS static gboolean
reveal (LanesPage *self,
        Frame *frame,
        const char *ref,
        const char *path,
        LanesRect *point,
        GError **error)
{
  g_autoptr (JsonObject) result = NULL;
  char *rest;
  int id = (int) MIN (g_ascii_strtoull (path, &rest, 10), G_MAXINT);

  if (*rest == '.')
    {
      g_autoptr (Frame) inner = enter (self, frame, id);

      return inner ? reveal (self, inner, ref, rest + 1, point, error)
                   : lanes_surface_fail_for_ref (ref, error);
    }

  if (!(result = evaluate (self, frame, error, "lanes.reveal (%d)", id)))
    return FALSE;
  if (*rest != '\0' || !json_object_has_member (result, "point"))
    return lanes_surface_fail_for_ref (ref, error);
  if (!lanes_json_get_array (result, "point"))
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("Something else on the page covers “%s”. Look at the screen."), ref);

  *point = place (self, frame, lanes_json_get_array (result, "point"));
  return TRUE;
}

LANES_SUSPENDS static gboolean
page_locate (LanesSurface *surface, const char *ref, int *x, int *y, GError **error)
{
  LanesPage *self = LANES_PAGE (surface);
  LanesRect point = { 0 };

  if (*ref != 'e')
    return lanes_surface_fail_for_ref (ref, error);

  /* Scrolling to something in a frame moves the frame, so that is measured again. */
  if (!reveal (self, self->top, ref, ref + 1, &point, error) ||
      (strchr (ref, '.') && !reveal (self, self->top, ref, ref + 1, &point, error)))
    return FALSE;

  *x = point.x;
  *y = point.y;
  return TRUE;
}

static void
surface_init (LanesSurfaceInterface *iface)
{
  iface->read = page_read;
  iface->find_target = page_find_target;
  iface->locate = page_locate;
}

LanesSurface *
lanes_page_open (LanesTabs *tabs,
                 const char *session,
                 const LanesRect *window,
                 const LanesPoint *point,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (LanesPage) self = g_object_new (LANES_TYPE_PAGE, NULL);
  g_autoptr (GString) arguments = g_string_new (window ? "" : "null");

  if (window)
    g_string_printf (arguments, "{ x: %d, y: %d, width: %d, height: %d }", window->x, window->y,
                     window->width, window->height);
  if (point)
    g_string_append_printf (arguments, ", { x: %d, y: %d }", point->x, point->y);

  self->tabs = g_object_ref (tabs);
  self->cancellable = g_object_ref (cancellable);
  self->top = reopen_top_frame (self, session, arguments->str)
                  ?: open_frame (self, session, lanes_tabs_get_frame_id (tabs, session),
                                 arguments->str, error);
  if (!self->top)
    return NULL;

  self->top->prefix = g_strdup ("e");
  self->scale = lanes_json_get_double (self->top->view, "scale", 1);
  set_origin (self, self->top, lanes_json_get_double (self->top->view, "x", 0),
              lanes_json_get_double (self->top->view, "y", 0));
  return LANES_SURFACE (g_steal_pointer (&self));
}
