#include "config.h"

#include "lanes-browser.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-pod-terms.h"
#include "lanes-stream.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define WINDOW_CHECK_MS 25

/* Chromium refuses to connect to this port, so a service that is sent here makes no request. */
#define NOWHERE "http://127.0.0.1:9/"

struct _LanesBrowser
{
  GObject parent_instance;

  LanesChild *child;
  LanesTabs *tabs;
  char *display; /* NULL when headless */
  LanesRect size;
};

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): some flags are made of several literals. */
static const char *const flags[] = {
  "--remote-debugging-pipe",
  "--log-level=2",

  /* No questions, bubbles or keyrings. */
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-search-engine-choice-screen",
  "--hide-crash-restore-bubble",
  "--noerrdialogs",
  "--password-store=basic",

  /* Input takes effect at once, also on a page that has only just appeared. */
  "--allow-pre-commit-input",
  "--disable-smooth-scrolling",

  /* What a page stores reaches the profile within a second, for a copy of the lane to have it. */
  "--enable-aggressive-domstorage-flushing",

  /* No request that neither the agent nor a page asked for. */
  "--disable-auto-reload",
  "--disable-background-networking",
  "--disable-breakpad",
  "--disable-client-side-phishing-detection",
  "--disable-component-extensions-with-background-pages",
  "--disable-component-update",
  "--disable-default-apps",
  "--disable-domain-reliability",
  "--disable-field-trial-config",
  "--disable-quic",
  "--disable-sync",
  "--no-pings",
  "--component-updater=url-source=" NOWHERE,
  "--gcm-checkin-url=" NOWHERE,
  "--gaia-config-contents={\"urls\":{\"list_accounts_url\":{\"url\":\"" NOWHERE "\"}}}",
  "--disable-features=AimEnabled,AimServerEligibilityEnabled,AimServerRequestOnStartupEnabled,"
  "PaintHolding,"
  "AutofillServerCommunication,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,"
  "MediaRouter,"
  "NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,SpareRendererForSitePerProcess,"
  "Translate,WebUIOmniboxAimPopup,WebUIOmniboxPopup",

  /* Fewer processes, and shared memory in /tmp, since a container's /dev/shm is tiny. */
  "--disable-dev-shm-usage",
  "--disable-gpu",
  "--disable-software-rasterizer",
  "--in-process-gpu",
  "--no-unsandboxed-zygote",

  /* The second lets config/page.js read roles and names from the accessibility tree. */
  "--enable-features=NetworkServiceInProcess2,ComputedAccessibilityInfo",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static guint pictured_signal;

G_DEFINE_FINAL_TYPE (LanesBrowser, lanes_browser, G_TYPE_OBJECT)

static void
lanes_browser_finalize (GObject *object)
{
  LanesBrowser *self = LANES_BROWSER (object);

  g_clear_object (&self->child);
  g_clear_object (&self->tabs);
  g_free (self->display);
  G_OBJECT_CLASS (lanes_browser_parent_class)->finalize (object);
}

static void
lanes_browser_class_init (LanesBrowserClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_browser_finalize;
  pictured_signal = g_signal_new ("pictured", LANES_TYPE_BROWSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 3, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_INT64);
}

static void
lanes_browser_init (LanesBrowser *self)
{
}

char *
lanes_browser_find_program (void)
{
  /* The binary comes before Debian's script, which would add the vendor's API keys. */
  return lanes_child_find_program ((const char *[]){ "/usr/lib/chromium/chromium", "chromium",
                                                     "chromium-browser", "google-chrome", NULL });
}

/* The certificate as Chromium's preferences want it: its base64 alone. */
static char *
unwrap_pem (const char *pem)
{
  g_auto (GStrv) lines = g_strsplit_set (pem, "\r\n", -1);
  GString *base64 = g_string_new (NULL);

  for (GStrv line = lines; *line && !g_str_has_prefix (*line, "-----END"); line++)
    if (**line != '-')
      g_string_append (base64, *line);
  return g_string_free (base64, FALSE);
}

static char *
create_preferences (LanesEnvironment *environment)
{
  g_autoptr (JsonObject) preferences =
      lanes_json_parse_object (lanes_environment_get_config ("chromium.json"), -1, NULL);
  g_autofree char *authority = unwrap_pem (environment->authority);

  lanes_json_set_text (lanes_json_add_object (preferences, "download"), "default_directory",
                       environment->downloads);
  lanes_json_set_text (lanes_json_add_object (preferences, "savefile"), "default_directory",
                       environment->downloads);
  lanes_json_set_strings (lanes_json_add_object (preferences, "certificates"), "ca_certificates",
                          (const char *[]){ authority, NULL });
  return lanes_json_print_object (preferences);
}

/* Cookies and storage outlive a run of the browser. Locks and preferences do not. */
static gboolean
prepare_profile (const char *profile, LanesEnvironment *environment, GError **error)
{
  static const char *const locks[] = { "SingletonLock", "SingletonCookie", "SingletonSocket" };
  g_autofree char *folder = g_build_filename (profile, "Default", NULL);
  g_autofree char *path = g_build_filename (folder, "Preferences", NULL);
  g_autofree char *preferences = create_preferences (environment);

  for (gsize i = 0; i < G_N_ELEMENTS (locks); i++)
    {
      g_autofree char *lock = g_build_filename (profile, locks[i], NULL);

      g_unlink (lock);
    }

  if (g_mkdir_with_parents (folder, 0700) != 0)
    return lanes_fail_errno (error, _ ("Could not create %s in the lane"), folder);
  return g_file_set_contents_full (path, preferences, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                   error);
}

static GPtrArray *
create_arguments (LanesBrowser *self, const char *program, const char *profile, guint16 proxy_port)
{
  GPtrArray *argv = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  g_ptr_array_add (argv, g_strdup (program));
  for (gsize i = 0; i < G_N_ELEMENTS (flags); i++)
    g_ptr_array_add (argv, g_strdup (flags[i]));
  g_ptr_array_add (argv, g_strconcat ("--user-data-dir=", profile, NULL));
  g_ptr_array_add (argv, g_strdup_printf ("--proxy-server=127.0.0.1:%u", proxy_port));
  g_ptr_array_add (argv,
                   g_strdup_printf ("--window-size=%d,%d", self->size.width, self->size.height));
  g_ptr_array_add (argv, g_strdup (self->display ? "--start-maximized" : "--headless"));

  /* The second keeps a warning bar about the first off every page. */
  if (g_getenv (LANES_POD_VARIABLE) != NULL)
    {
      g_ptr_array_add (argv, g_strdup ("--no-sandbox"));
      g_ptr_array_add (argv, g_strdup ("--test-type"));
    }
  g_ptr_array_add (argv, g_strdup ("about:blank"));
  return argv;
}

static gboolean
spawn (LanesBrowser *self, LanesEnvironment *environment, const char *const *argv, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = lanes_environment_create_launcher (environment);
  g_autoptr (LanesDevtools) devtools = NULL;
  g_autoptr (GIOStream) pipe = NULL;
  int fd;

  if (!(pipe = lanes_stream_new_pair (&fd, error)))
    return FALSE;

  g_subprocess_launcher_take_fd (launcher, fcntl (fd, F_DUPFD_CLOEXEC, 0), 4);
  g_subprocess_launcher_take_fd (launcher, fd, 3);

  /* The first keeps it from a bar about missing keys; the others, from services it has no use for.
   */
  g_subprocess_launcher_setenv (launcher, "GOOGLE_API_KEY", "none", TRUE);
  g_subprocess_launcher_setenv (launcher, "DBUS_SESSION_BUS_ADDRESS", "disabled:", TRUE);
  g_subprocess_launcher_setenv (launcher, "NO_AT_BRIDGE", "1", TRUE);

  if (!(self->child = lanes_child_spawn (launcher, argv, error)))
    return FALSE;

  devtools = lanes_devtools_new (pipe);
  self->tabs = lanes_tabs_new (devtools, self->display ? NULL : &self->size);
  return TRUE;
}

static LanesToplevel *
find_front_window (GPtrArray *toplevels)
{
  for (guint i = 0; toplevels && i < toplevels->len; i++)
    if (((LanesToplevel *) toplevels->pdata[i])->is_browser)
      return toplevels->pdata[i];
  return NULL;
}

LANES_SUSPENDS static gboolean
wait_for_window (LanesBrowser *self, GCancellable *cancellable)
{
  do
    {
      g_autoptr (GPtrArray) toplevels = lanes_x11_list_toplevels (self->display, NULL);

      if (find_front_window (toplevels))
        return TRUE;
    }
  while (lanes_child_is_running (self->child) && lanes_sleep (WINDOW_CHECK_MS, cancellable, NULL));
  return FALSE;
}

LanesBrowser *
lanes_browser_start (const char *program,
                     LanesEnvironment *environment,
                     guint width,
                     guint height,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (LanesBrowser) self = g_object_new (LANES_TYPE_BROWSER, NULL);
  g_autofree char *profile = g_build_filename (environment->home, ".config", "lanes-browser", NULL);
  g_autoptr (GPtrArray) argv = NULL;
  g_autofree char *page = NULL;

  self->display = g_strdup (lanes_environment_get (environment, "DISPLAY"));
  self->size = (LanesRect){ 0, 0, (int) width, (int) height };
  argv = create_arguments (self, program, profile, environment->proxy_port);
  if (!prepare_profile (profile, environment, error) ||
      !spawn (self, environment, (const char *const *) argv->pdata, error))
    return NULL;

  if (!(page = lanes_tabs_find_page (self->tabs, NULL, cancellable, NULL)) ||
      (self->display && !wait_for_window (self, cancellable)))
    {
      lanes_child_explain_failure (self->child, error);
      return NULL;
    }
  return g_steal_pointer (&self);
}

LanesRect
lanes_browser_get_size (LanesBrowser *self)
{
  return self->size;
}

LanesChild *
lanes_browser_get_child (LanesBrowser *self)
{
  return self->child;
}

LanesDevtools *
lanes_browser_get_devtools (LanesBrowser *self)
{
  return lanes_tabs_get_devtools (self->tabs);
}

LanesTabs *
lanes_browser_get_tabs (LanesBrowser *self)
{
  return self->tabs;
}

char *
lanes_browser_find_front_page (LanesBrowser *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) toplevels =
      self->display ? lanes_x11_list_toplevels (self->display, NULL) : NULL;

  return lanes_tabs_find_page (self->tabs, find_front_window (toplevels), cancellable, error);
}

void
lanes_browser_take_picture (LanesBrowser *self, const char *session, GCancellable *cancellable)
{
  gint64 time = g_get_real_time ();
  g_autoptr (JsonObject) picture = lanes_devtools_call (
      lanes_browser_get_devtools (self), session, "Page.captureScreenshot",
      LANES_PARAMS ("{'format': <'png'>, 'optimizeForSpeed': <true>}"), cancellable, NULL);

  if (picture != NULL)
    g_signal_emit (self, pictured_signal, 0, session, lanes_json_get_string (picture, "data", ""),
                   time);
}
