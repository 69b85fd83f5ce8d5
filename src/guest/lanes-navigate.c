/* The request "navigate": loads an address in the front tab. */
#include "config.h"

#include "lanes-request.h"

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"

#include <glib/gi18n.h>

/* A page that has begun to show is worth a look, even if some part of it never arrives. */
#define LOAD_LIMIT_MS 10000

typedef struct
{
  LanesDevtools *devtools;
  const char *session;
  gboolean loading;
  LanesCondition changed;
} Navigation;

static void
on_event (Navigation *self, const char *method, const char *session, JsonObject *params)
{
  if (g_strcmp0 (session, self->session) != 0)
    return;

  if (g_str_equal (method, "Page.javascriptDialogOpening"))
    {
      /* The agent has already said that it wants to leave. Any other dialog is for it to see. */
      if (g_str_equal (lanes_json_get_string (params, "type", ""), "beforeunload"))
        lanes_devtools_send (self->devtools, session, "Page.handleJavaScriptDialog",
                             LANES_PARAMS ("{'accept': <true>}"));
      else
        self->loading = FALSE;
    }
  else if (g_str_equal (method, "Page.loadEventFired"))
    self->loading = FALSE;
  else if (g_str_equal (method, "Page.frameNavigated") &&
           !lanes_json_get_string (lanes_json_get_object (params, "frame"), "parentId", NULL))
    self->loading = TRUE;

  lanes_condition_broadcast (&self->changed);
}

LANES_SUSPENDS static gboolean
load (Navigation *self, const char *url, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) result =
      lanes_devtools_call (self->devtools, self->session, "Page.navigate",
                           LANES_PARAMS ("{'url': <%s>}", url), cancellable, error);
  const char *failure = lanes_json_get_string (result, "errorText", "");
  g_autoptr (GCancellable) limit = lanes_deadline_new (cancellable, LOAD_LIMIT_MS);

  if (!result)
    return FALSE;
  if (lanes_json_get_boolean (result, "isDownload", FALSE))
    return TRUE;
  if (*failure)
    return lanes_fail (error, LANES_ERROR_FAILED, _ ("The page did not load: %s."), failure);

  /* Only a new document has a loader; a jump within the old one has nothing to wait for. */
  while (self->loading && json_object_has_member (result, "loaderId") &&
         lanes_condition_wait (&self->changed, limit, NULL))
    continue;
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

gboolean
lanes_request_navigate (LanesRequest *request, GError **error)
{
  g_autoptr (LanesBrowser) browser =
      lanes_desktop_ref_browser (request->desktop, request->cancellable, error);
  g_autofree char *session =
      browser ? lanes_browser_find_front_page (browser, request->cancellable, error) : NULL;
  Navigation self = { .session = session, .loading = TRUE };
  g_autoptr (JsonObject) target = NULL;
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
  if (!loaded)
    return FALSE;

  /* This takes the focus from the address bar, as pressing Enter there would. */
  lanes_devtools_send (self.devtools, session, "Page.bringToFront", NULL);
  target = lanes_devtools_call (self.devtools, session, "Target.getTargetInfo", NULL,
                                request->cancellable, error);
  lanes_json_set_text (
      request->reply, "url",
      lanes_json_get_string (lanes_json_get_object (target, "targetInfo"), "url", ""));
  return target != NULL;
}
