#include "config.h"

#include "lanes-browser-state.h"

#include "lanes-deadline.h"
#include "lanes-layout.h"

#include <glib/gstdio.h>

#define VERSION 1
#define MAX_TABS 20

/* Chromium writes a page's localStorage a second after a change, and gives no sign of it. */
#define STORAGE_DELAY_MS 1500

/* The gate may hold the request for as long as it likes. */
#define FRONT_TAB_LIMIT_MS 5000

static LANES_SUSPENDS void
add_tab (JsonArray *tabs, LanesDevtools *devtools, const char *session, GCancellable *cancellable)
{
  g_autoptr (JsonObject) result =
      lanes_devtools_call (devtools, session, "Target.getTargetInfo", NULL, cancellable, NULL);
  const char *url = lanes_json_get_string (lanes_json_get_object (result, "targetInfo"), "url", "");

  if (g_str_has_prefix (url, "http://") || g_str_has_prefix (url, "https://"))
    json_array_add_string_element (tabs, url);
}

gboolean
lanes_browser_state_write (LanesBrowser *browser,
                           LanesEnvironment *environment,
                           GCancellable *cancellable,
                           GError **error)
{
  LanesDevtools *devtools = lanes_browser_get_devtools (browser);
  g_autofree char *path = lanes_environment_path (environment, LANES_BROWSER_STATE);
  g_autofree char *front = lanes_browser_find_front_page (browser, cancellable, error);
  g_auto (GStrv) pages = lanes_tabs_list_pages (lanes_browser_get_tabs (browser));
  g_autoptr (JsonObject) state = NULL;
  g_autofree char *text = NULL;
  JsonArray *tabs;

  if (!front || !lanes_sleep (STORAGE_DELAY_MS, cancellable, error) ||
      !(state =
            lanes_devtools_call (devtools, NULL, "Storage.getCookies", NULL, cancellable, error)))
    return FALSE;

  json_object_set_int_member (state, "version", VERSION);
  tabs = lanes_json_add_array (state, "tabs");
  add_tab (tabs, devtools, front, cancellable);
  for (GStrv page = pages; *page && lanes_json_count (tabs) < MAX_TABS; page++)
    if (!g_str_equal (*page, front))
      add_tab (tabs, devtools, *page, cancellable);

  text = lanes_json_print_object (state);
  return g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

/* The profile's own are up to half a minute old. One that is refused must not take others along. */
static LANES_SUSPENDS void
replace_cookies (LanesDevtools *devtools, JsonArray *cookies, GCancellable *cancellable)
{
  g_autoptr (JsonObject) cleared =
      lanes_devtools_call (devtools, NULL, "Storage.clearCookies", NULL, cancellable, NULL);

  for (guint i = 0; i < lanes_json_count (cookies); i++)
    {
      GVariant *cookie =
          json_gvariant_deserialize (json_array_get_element (cookies, i), NULL, NULL);
      g_autoptr (JsonObject) set = NULL;

      if (cookie)
        set = lanes_devtools_call (devtools, NULL, "Storage.setCookies",
                                   LANES_PARAMS ("{'cookies': <[%v]>}", cookie), cancellable, NULL);
    }
}

static LANES_SUSPENDS void
open_tabs (LanesBrowser *browser, GStrv urls, GCancellable *cancellable)
{
  LanesDevtools *devtools = lanes_browser_get_devtools (browser);
  g_autofree char *front = lanes_browser_find_front_page (browser, cancellable, NULL);
  g_autoptr (GCancellable) limit = lanes_deadline_new (cancellable, FRONT_TAB_LIMIT_MS);
  g_autoptr (JsonObject) loaded = NULL;

  if (!front || !urls[0])
    return;
  for (GStrv url = urls + 1; *url; url++)
    lanes_devtools_send (devtools, NULL, "Target.createTarget",
                         LANES_PARAMS ("{'url': <%s>, 'background': <true>}", *url));
  loaded = lanes_devtools_call (devtools, front, "Page.navigate",
                                LANES_PARAMS ("{'url': <%s>}", urls[0]), limit, NULL);
  lanes_devtools_send (devtools, front, "Page.bringToFront", NULL);
}

void
lanes_browser_state_restore (LanesBrowser *browser,
                             LanesEnvironment *environment,
                             GCancellable *cancellable)
{
  g_autofree char *path = lanes_environment_path (environment, LANES_BROWSER_STATE);
  g_autoptr (JsonObject) state = NULL;
  g_autofree char *text = NULL;
  g_auto (GStrv) urls = NULL;

  if (g_file_get_contents (path, &text, NULL, NULL))
    state = lanes_json_parse_object (text, -1, NULL);
  if (lanes_json_get_int (state, "version", 0) != VERSION)
    return;

  urls = lanes_json_dup_strings (state, "tabs");
  replace_cookies (lanes_browser_get_devtools (browser), lanes_json_get_array (state, "cookies"),
                   cancellable);
  open_tabs (browser, urls, cancellable);
  g_unlink (path);
}
