/* The request "navigate": loads an address in the front tab. */
#include "config.h"

#include "lanes-request.h"

#include "lanes-deadline.h"
#include "lanes-error.h"

#include <glib/gi18n.h>

/* A page that has begun to show is worth a look, even if some part of it never arrives. */
#define LOAD_LIMIT_MS 10000
#define RETRY_MS 20

/* Gives the address once the page has loaded and is on the screen; until then Chromium drops input.
 * An empty page never reports a paint. */
#define WHEN_DRAWN                                                                                 \
  "(async () => {"                                                                                 \
  "  const painted = () => performance.getEntriesByType ('paint').length > 0;"                     \
  "  if (document.readyState != 'complete')"                                                       \
  "    await new Promise (done => addEventListener ('load', done));"                               \
  "  for (let i = 0; i < 10 && !(document.hasFocus () && painted ()); i++)"                        \
  "    await new Promise (requestAnimationFrame);"                                                 \
  "  return location.href;"                                                                        \
  "}) ()"

typedef struct
{
  LanesDevtools *devtools;
  const char *session;
  JsonObject *reply;
  GCancellable *blocked; /* fires when the page opens a dialog */
} Navigation;

static void
on_event (Navigation *self, const char *method, const char *session, JsonObject *params)
{
  JsonObject *frame = lanes_json_get_object (params, "frame");

  if (g_strcmp0 (session, self->session) != 0)
    return;

  if (g_str_equal (method, "Page.frameNavigated") &&
      !lanes_json_get_string (frame, "parentId", NULL))
    lanes_json_set_text (self->reply, "url", lanes_json_get_string (frame, "url", NULL));
  if (!g_str_equal (method, "Page.javascriptDialogOpening"))
    return;

  /* The agent has already said that it wants to leave. Any other dialog is for it to see. */
  if (g_str_equal (lanes_json_get_string (params, "type", ""), "beforeunload"))
    lanes_devtools_send (self->devtools, session, "Page.handleJavaScriptDialog",
                         LANES_PARAMS ("{'accept': <true>}"));
  else
    g_cancellable_cancel (self->blocked);
}

LANES_SUSPENDS static void
wait_until_drawn (Navigation *self, GCancellable *cancellable)
{
  g_autoptr (GCancellable) limit = lanes_deadline_new (cancellable, LOAD_LIMIT_MS);

  lanes_deadline_follow (limit, self->blocked);
  lanes_deadline_follow (limit, lanes_devtools_get_closed (self->devtools));

  /* The call fails when a script sends the page on to another address. */
  do
    {
      g_autoptr (JsonObject) result = lanes_devtools_call (
          self->devtools, self->session, "Runtime.evaluate",
          LANES_PARAMS ("{'expression': <%s>, 'awaitPromise': <true>}", WHEN_DRAWN), limit, NULL);

      lanes_json_set_text (
          self->reply, "url",
          lanes_json_get_string (lanes_json_get_object (result, "result"), "value", NULL));
      if (result)
        return;
    }
  while (lanes_sleep (RETRY_MS, limit, NULL));
}

LANES_SUSPENDS static gboolean
load (Navigation *self, const char *url, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) result = NULL;
  const char *failure;

  lanes_json_set_text (self->reply, "url", url);
  if (!(result = lanes_devtools_call (self->devtools, self->session, "Page.navigate",
                                      LANES_PARAMS ("{'url': <%s>}", url), cancellable, error)))
    return FALSE;

  failure = lanes_json_get_string (result, "errorText", "");
  if (*failure && !lanes_json_get_boolean (result, "isDownload", FALSE))
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("The page did not load: %s."), failure);

  /* This also takes the focus from the address bar, as pressing Enter there would. */
  lanes_devtools_send (self->devtools, self->session, "Page.bringToFront", NULL);
  wait_until_drawn (self, cancellable);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

gboolean
lanes_request_navigate (LanesRequest *request, GError **error)
{
  g_autoptr (LanesBrowser) browser =
      lanes_desktop_ref_browser (request->desktop, request->cancellable, error);
  g_autofree char *session =
      browser ? lanes_browser_find_front_page (browser, request->cancellable, error) : NULL;
  g_autoptr (GCancellable) blocked = g_cancellable_new ();
  Navigation self = { NULL, session, request->reply, blocked };
  gboolean loaded;

  if (!session)
    return FALSE;

  self.devtools = lanes_browser_get_devtools (browser);

  g_signal_connect_swapped (self.devtools, "event", G_CALLBACK (on_event), &self);
  loaded = load (&self, lanes_json_get_string (request->arguments, "url", ""), request->cancellable,
                 error);
  g_signal_handlers_disconnect_by_data (self.devtools, &self);

  if (g_cancellable_is_cancelled (request->cancellable))
    lanes_devtools_send (self.devtools, session, "Page.stopLoading", NULL);
  return loaded;
}
