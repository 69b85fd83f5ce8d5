/* The requests "outline", "locate" and "target", which look at a window's accessibility tree. */
#include "config.h"

#include "lanes-request.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-page.h"
#include "lanes-widgets.h"

#include <glib/gi18n.h>

/* A page that is busy, or waits for its next document, answers nothing. */
#define READ_LIMIT_MS 60000
#define TARGET_LIMIT_MS 10000

typedef struct
{
  GCancellable *limit;
  GPtrArray *toplevels;
  LanesToplevel *window; /* NULL if the browser is the whole screen */
  LanesSurface *surface; /* NULL if there is nothing to look at */
  char *dialog;          /* the words of a dialog that blocks the page */
} Look;

static void
look_clear (Look *look)
{
  g_clear_object (&look->limit);
  g_clear_pointer (&look->toplevels, g_ptr_array_unref);
  g_clear_object (&look->surface);
  g_free (look->dialog);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Look, look_clear)

LANES_SUSPENDS static gboolean
look_at_page (Look *look, LanesDesktop *desktop, const LanesPoint *point, GError **error)
{
  g_autoptr (LanesBrowser) browser = lanes_desktop_ref_browser (desktop, look->limit, error);
  LanesTabs *tabs = browser ? lanes_browser_get_tabs (browser) : NULL;
  g_autofree char *session =
      tabs ? lanes_tabs_find_page (tabs, look->window, look->limit, error) : NULL;

  if (!session)
    return FALSE;
  if ((look->dialog = g_strdup (lanes_tabs_get_dialog (tabs, session))))
    return TRUE;

  look->surface = lanes_page_open (tabs, session, look->window ? &look->window->box : NULL, point,
                                   look->limit, error);
  return look->surface != NULL;
}

/* Looks at the window under @point, or for NULL at the front one. */
LANES_SUSPENDS static gboolean
look_at (Look *look,
         LanesRequest *request,
         const LanesPoint *point,
         gint64 limit_ms,
         GError **error)
{
  LanesEnvironment *environment = lanes_desktop_get_environment (request->desktop);
  g_autofree char *display = NULL;

  look->limit = lanes_deadline_new (request->cancellable, limit_ms);
  if (lanes_desktop_is_headless (request->desktop))
    return look_at_page (look, request->desktop, point, error);
  if (!(display = lanes_desktop_dup_display (request->desktop, look->limit, error)))
    return FALSE;

  /* Keys that are still on their way may move the focus. */
  if ((!point && !lanes_x11_catch_up (display, look->limit, error)) ||
      !(look->toplevels = lanes_x11_list_toplevels (display, error)))
    return FALSE;

  for (guint i = 0; i < look->toplevels->len && !look->window; i++)
    if (!point || lanes_rect_contains (&((LanesToplevel *) look->toplevels->pdata[i])->box,
                                       point->x, point->y))
      look->window = look->toplevels->pdata[i];

  if (look->window && look->window->is_browser)
    return look_at_page (look, request->desktop, point, error);
  if (look->window)
    look->surface = lanes_widgets_open (
        lanes_environment_get (environment, "DBUS_SESSION_BUS_ADDRESS"), look->window, look->limit);
  return TRUE;
}

static gboolean
explain (Look *look, GError **error)
{
  return lanes_deadline_explain (
      look->limit, error,
      _ ("The page does not answer. It may be busy, or still loading. Take a screenshot."));
}

static void
add_surroundings (Look *look, GPtrArray *items)
{
  if (look->dialog)
    lanes_items_add (items, 0, "dialog", "dialog", look->dialog,
                     _ ("(Enter accepts it, Escape dismisses it)"))
        ->on_screen = TRUE;
  for (guint i = 1; look->toplevels && i < look->toplevels->len; i++)
    lanes_items_add (items, 0, "", "window", ((LanesToplevel *) look->toplevels->pdata[i])->title,
                     _ ("(behind; alt+Tab switches)"))
        ->on_screen = TRUE;
}

gboolean
lanes_request_outline (LanesRequest *request, GError **error)
{
  const char *ref = lanes_json_get_string (request->arguments, "ref", NULL);
  g_autoptr (GPtrArray) items = lanes_items_new ();
  g_autofree char *text = NULL;
  g_auto (Look) look = { 0 };

  if (!look_at (&look, request, NULL, READ_LIMIT_MS, error) ||
      (look.surface && !LANES_SURFACE_GET_IFACE (look.surface)->read (look.surface, items, error)))
    return explain (&look, error);

  if (!ref)
    add_surroundings (&look, items);
  if (!(text = lanes_outline_write (
            items, ref, lanes_json_get_int (request->arguments, "depth", 0) ?: G_MAXUINT)))
    return lanes_surface_fail_for_ref (ref, error);

  lanes_json_set_text (request->reply, "text", text);
  return TRUE;
}

gboolean
lanes_request_locate (LanesRequest *request, GError **error)
{
  const char *ref = lanes_json_get_string (request->arguments, "ref", "");
  g_auto (Look) look = { 0 };
  int x;
  int y;

  if (!look_at (&look, request, NULL, READ_LIMIT_MS, error))
    return explain (&look, error);
  if (!look.surface)
    return lanes_surface_fail_for_ref (ref, error);
  if (!LANES_SURFACE_GET_IFACE (look.surface)->locate (look.surface, ref, &x, &y, error))
    return explain (&look, error);

  json_object_set_int_member (request->reply, "x", x);
  json_object_set_int_member (request->reply, "y", y);
  return TRUE;
}

gboolean
lanes_request_target (LanesRequest *request, GError **error)
{
  const char *key = lanes_json_get_string (request->arguments, "key", NULL);
  LanesPress press = !key                         ? LANES_PRESS_POINTER
                     : g_str_equal (key, "enter") ? LANES_PRESS_ENTER
                                                  : LANES_PRESS_SPACE;
  LanesPoint point = { lanes_json_get_int (request->arguments, "x", 0),
                       lanes_json_get_int (request->arguments, "y", 0) };
  g_auto (Look) look = { 0 };

  if (!look_at (&look, request, key ? NULL : &point, TARGET_LIMIT_MS, error) ||
      (look.surface &&
       !LANES_SURFACE_GET_IFACE (look.surface)
            ->find_target (look.surface, press, point.x, point.y, request->reply, error)))
    return explain (&look, error);
  return TRUE;
}
