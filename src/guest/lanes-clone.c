/* A lane that is saved with its memory, and one that goes on from such a save. */
#include "lanes-request.h"

#include "lanes-deadline.h"
#include "lanes-init-order.h"
#include "lanes-token.h"

#define SAMPLE_MS 500
#define QUIET_SHARE 0.85

/* V8 seeds each page's Math.random() from a generator of the process, which it seeds only once.
 * Every new symbol draws from that one. */
#define STIR                                                                                       \
  "for (let i = 0x%s >> 1; i--;) Symbol (); for (let i = 0x%s >> 1; i--;) Math.random ();"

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

/* The seconds for which the processors have had nothing to do, on average. */
static double
read_idle_time (void)
{
  g_autofree char *text = NULL;
  char *idle;

  if (!g_file_get_contents ("/proc/uptime", &text, NULL, NULL))
    return 0;
  g_ascii_strtod (text, &idle);
  return g_ascii_strtod (idle, NULL) / g_get_num_processors ();
}

/* A browser goes on starting long after its window is there. Each clone would do that again. */
gboolean
lanes_request_come_to_rest (LanesRequest *request, GError **error)
{
  gint64 limit = g_get_monotonic_time () +
                 lanes_json_get_int (request->arguments, "seconds", 0) * G_USEC_PER_SEC;

  for (guint quiet = 0; quiet < 2 && g_get_monotonic_time () < limit;)
    {
      gint64 began = g_get_monotonic_time ();
      double idle = read_idle_time ();

      if (!lanes_sleep (SAMPLE_MS, request->cancellable, error))
        return FALSE;
      idle = (read_idle_time () - idle) * G_USEC_PER_SEC;
      quiet = idle >= QUIET_SHARE * (double) (g_get_monotonic_time () - began) ? quiet + 1 : 0;
    }
  return TRUE;
}
