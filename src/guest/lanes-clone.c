/* A lane that is saved with its memory, and one that goes on from such a save. */
#include "lanes-request.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-init-order.h"
#include "lanes-token.h"

#define SAMPLE_MS 500
#define QUIET_LOAD 0.4 /* processors at work */

/* V8 seeds each page's Math.random() from a generator of the process, which it seeds only once.
 * Every new symbol draws from that one. */
#define STIR                                                                                       \
  "for (let i = 0x%s >> 1; i--;) Symbol (); for (let i = 0x%s >> 1; i--;) Math.random ();"

/* Chromium gives the first site the process of its blank page, unless that has shown anything. */
#define USE_UP_PROCESS                                                                             \
  "new Promise (done => { const frame = document.createElement ('iframe'); frame.src = "           \
  "'data:text/html,'; frame.onload = () => done (frame.remove ()); document.body.append (frame); " \
  "})"

static gboolean
was_renewed (void)
{
  static char *known;
  g_autofree char *before = g_steal_pointer (&known);

  g_file_get_contents (LANES_INIT_RENEWAL, &known, NULL, NULL);
  return g_strcmp0 (known, before) != 0;
}

void
lanes_request_part_from_twins (LanesRequest *request)
{
  g_autoptr (LanesBrowser) browser =
      was_renewed () ? lanes_desktop_ref_browser (request->desktop, NULL, NULL) : NULL;
  g_autofree char *symbols = lanes_token_new (2);
  g_autofree char *numbers = lanes_token_new (2);
  g_autofree char *script = g_strdup_printf (STIR, symbols, numbers);

  if (browser != NULL)
    lanes_tabs_run_everywhere (lanes_browser_get_tabs (browser), script);
}

/* The seconds for which the processors have had nothing to do, added up. */
static double
read_idle_time (void)
{
  g_autofree char *text = NULL;
  char *idle;

  if (!g_file_get_contents ("/proc/uptime", &text, NULL, NULL))
    return 0;
  g_ascii_strtod (text, &idle);
  return g_ascii_strtod (idle, NULL);
}

/* So each clone's first site gets a new process, which takes its seeds from that clone's kernel. */
LANES_SUSPENDS static gboolean
use_up_blank_page (LanesRequest *request, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autoptr (LanesBrowser) browser =
      lanes_desktop_ref_browser (request->desktop, request->cancellable, &problem);
  g_autofree char *page = NULL;
  g_autoptr (JsonObject) result = NULL;

  if (g_error_matches (problem, LANES_ERROR, LANES_ERROR_UNAVAILABLE))
    return TRUE;
  if (browser != NULL &&
      (page = lanes_browser_find_front_page (browser, request->cancellable, &problem)) != NULL)
    result = lanes_devtools_call (
        lanes_browser_get_devtools (browser), page, "Runtime.evaluate",
        LANES_PARAMS ("{'expression': <%s>, 'awaitPromise': <true>}", USE_UP_PROCESS),
        request->cancellable, &problem);
  if (result == NULL)
    g_propagate_error (error, g_steal_pointer (&problem));
  return result != NULL;
}

/* A browser goes on starting long after its window is there. Each clone would do that again. */
LANES_SUSPENDS static gboolean
wait_for_quiet (gint64 limit, GCancellable *cancellable, GError **error)
{
  for (guint quiet = 0; quiet < 2 && g_get_monotonic_time () < limit;)
    {
      gint64 began = g_get_monotonic_time ();
      double idle = read_idle_time ();

      if (!lanes_sleep (SAMPLE_MS, cancellable, error))
        return FALSE;
      idle =
          (read_idle_time () - idle) * G_USEC_PER_SEC / (double) (g_get_monotonic_time () - began);
      quiet = g_get_num_processors () - idle < QUIET_LOAD ? quiet + 1 : 0;
    }
  return TRUE;
}

gboolean
lanes_request_come_to_rest (LanesRequest *request, GError **error)
{
  gint64 limit = g_get_monotonic_time () +
                 lanes_json_get_int (request->arguments, "seconds", 0) * G_USEC_PER_SEC;

  return wait_for_quiet (limit, request->cancellable, error) &&
         use_up_blank_page (request, error) && wait_for_quiet (limit, request->cancellable, error);
}
