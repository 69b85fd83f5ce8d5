/* The request "catch-up": returns once the program with the focus has handled the input so far,
 * and, if that is the browser, has drawn what followed from it.
 *
 * A still screen alone cannot tell a program that is done from one that has not had the CPU yet.
 */
#include "lanes-request.h"

#include "lanes-deadline.h"

/* For a page that hangs, or whose next page is waiting for the person. */
#define LIMIT_MS 4000

/* The page that was asked may be replaced by the one that the input leads to. */
#define MAX_PAGES 3

/* A page that is just arriving is parsed first. Then one frame has what the input changed, and the
 * next begins once that is handed over. */
static const char page_has_drawn[] =
    "new Promise(done => {"
    "  const draw = () => requestAnimationFrame(() => requestAnimationFrame(done));"
    "  if (document.readyState === 'loading' && performance.now() < 5000)"
    "    document.addEventListener('readystatechange', draw, { once: true });"
    "  else draw();"
    "})";

/* Returns whether there is nothing more to wait for. */
static LANES_SUSPENDS gboolean
wait_for_frames (LanesBrowser *browser, const LanesToplevel *window, GCancellable *limit)
{
  LanesTabs *tabs = lanes_browser_get_tabs (browser);
  LanesDevtools *devtools = lanes_browser_get_devtools (browser);
  g_autoptr (GCancellable) waiting = lanes_deadline_new (limit, LANES_NO_TIME_LIMIT);
  g_autofree char *session = lanes_tabs_find_page (tabs, window, limit, NULL);
  g_autoptr (JsonObject) result = NULL;
  gboolean is_done;
  gulong handler;

  /* A page's dialog stops its scripts. */
  if (session == NULL || lanes_tabs_get_dialog (tabs, session))
    return TRUE;

  handler = g_signal_connect_swapped (devtools, "event::Page.javascriptDialogOpening",
                                      G_CALLBACK (g_cancellable_cancel), waiting);
  result = lanes_devtools_call (
      devtools, session, "Runtime.evaluate",
      LANES_PARAMS ("{'expression': <%s>, 'awaitPromise': <true>, 'silent': <true>}",
                    page_has_drawn),
      waiting, NULL);
  is_done = result != NULL && !lanes_tabs_wait_for_arrival (tabs, session, limit);

  /* A screencast can be any time behind. */
  if (is_done && window == NULL)
    lanes_browser_take_picture (browser, session, waiting);
  g_signal_handler_disconnect (devtools, handler);
  return is_done || g_cancellable_is_cancelled (waiting);
}

static LANES_SUSPENDS void
wait_for_browser (LanesDesktop *desktop, const LanesToplevel *window, GCancellable *limit)
{
  g_autoptr (LanesBrowser) browser = lanes_desktop_ref_browser (desktop, limit, NULL);

  for (guint i = 0; browser != NULL && i < MAX_PAGES; i++)
    if (wait_for_frames (browser, window, limit))
      break;
}

static LANES_SUSPENDS gboolean
catch_up (LanesDesktop *desktop, GCancellable *limit, GError **error)
{
  g_autofree char *display = NULL;
  g_autoptr (GPtrArray) windows = NULL;

  if (lanes_desktop_is_headless (desktop))
    {
      wait_for_browser (desktop, NULL, limit);
      return TRUE;
    }

  if ((display = lanes_desktop_dup_display (desktop, limit, error)) == NULL ||
      !lanes_x11_catch_up (display, limit, error) ||
      (windows = lanes_x11_list_toplevels (display, error)) == NULL)
    return FALSE;

  if (windows->len > 0 && ((LanesToplevel *) windows->pdata[0])->is_browser)
    wait_for_browser (desktop, windows->pdata[0], limit);
  return TRUE;
}

gboolean
lanes_request_catch_up (LanesRequest *request, GError **error)
{
  g_autoptr (GCancellable) limit = lanes_deadline_new (request->cancellable, LIMIT_MS);

  if (!catch_up (request->desktop, limit, error))
    return FALSE;
  json_object_set_boolean_member (request->reply, "busy", lanes_deadline_has_expired (limit));
  return TRUE;
}
