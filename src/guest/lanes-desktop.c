#include "config.h"

#include "lanes-desktop.h"

#include "lanes-browser-state.h"
#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-socket.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <pwd.h>

/* An emulated VM is this slow. */
#define START_LIMIT_MS (10 * 60 * 1000)

#define FIRST_PAUSE_MS 50
#define LONGEST_PAUSE_MS 30000
#define STABLE_TIME G_TIME_SPAN_MINUTE

typedef enum
{
  PART_BUS,
  PART_DISPLAY,
  PART_WINDOWS,
  PART_BROWSER,
  N_PARTS
} Part;

struct _LanesDesktop
{
  GObject parent_instance;

  LanesEnvironment *environment;
  gboolean has_foreign_display; /* the lane came with an X server, as a full VM does */
  gint64 foreign_display_birth; /* 0 until it has been seen */
  gboolean configured;
  guint width;
  guint height;

  char *programs[N_PARTS]; /* NULL for a part that this lane does without */
  LanesChild *children[N_PARTS];
  gboolean has_run[N_PARTS];
  LanesBrowser *browser;
  LanesConsole *console;

  LanesLock starting;
  GCancellable *stopping;
  gboolean recovering;
  guint pause_ms;
  gint64 last_recovery;
};

static guint restarted_signal;
static guint dialog_signal;

G_DEFINE_FINAL_TYPE (LanesDesktop, lanes_desktop, G_TYPE_OBJECT)

static void
lanes_desktop_finalize (GObject *object)
{
  LanesDesktop *self = LANES_DESKTOP (object);

  for (Part part = 0; part < N_PARTS; part++)
    {
      g_free (self->programs[part]);
      g_clear_object (&self->children[part]);
    }
  g_clear_object (&self->browser);
  g_object_unref (self->stopping);
  g_object_unref (self->console);
  lanes_environment_free (self->environment);
  G_OBJECT_CLASS (lanes_desktop_parent_class)->finalize (object);
}

static void
lanes_desktop_class_init (LanesDesktopClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_desktop_finalize;
  dialog_signal = g_signal_new ("dialog", LANES_TYPE_DESKTOP, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  restarted_signal = g_signal_new ("restarted", LANES_TYPE_DESKTOP, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
lanes_desktop_init (LanesDesktop *self)
{
  self->stopping = g_cancellable_new ();
  self->console = lanes_console_new ();
}

LanesDesktop *
lanes_desktop_new (LanesEnvironment *environment)
{
  LanesDesktop *self = g_object_new (LANES_TYPE_DESKTOP, NULL);

  self->environment = environment;
  self->has_foreign_display = lanes_environment_get (environment, "DISPLAY") != NULL;
  return self;
}

LanesEnvironment *
lanes_desktop_get_environment (LanesDesktop *self)
{
  return self->environment;
}

LanesConsole *
lanes_desktop_get_console (LanesDesktop *self)
{
  return self->console;
}

/* Runs a part that prints a line when it is ready, and returns that line. */
LANES_SUSPENDS static const char *
run_server (LanesDesktop *self,
            Part part,
            const char *const *argv,
            GCancellable *cancellable,
            GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = lanes_environment_create_launcher (self->environment);

  self->children[part] = lanes_child_spawn (launcher, argv, error);
  return self->children[part]
             ? lanes_child_wait_until_ready (self->children[part], cancellable, error)
             : NULL;
}

/* GTK programs need a session bus to offer their accessibility trees. */
LANES_SUSPENDS static gboolean
start_bus (LanesDesktop *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = lanes_environment_path (self->environment, "bus");
  g_autofree char *address = g_strconcat ("unix:path=", path, NULL);
  const char *argv[] = {
    self->programs[PART_BUS], "--session", "--nofork", "--print-address", "--address", address, NULL
  };

  g_unlink (path);
  lanes_environment_set (self->environment, "DBUS_SESSION_BUS_ADDRESS", address);
  return run_server (self, PART_BUS, argv, cancellable, error) != NULL;
}

/* They may not have noticed yet that their display is gone. */
LANES_SUSPENDS static void
stop_clients (LanesDesktop *self)
{
  lanes_child_stop (&self->children[PART_BROWSER]);
  lanes_child_stop (&self->children[PART_WINDOWS]);
}

LANES_SUSPENDS static gboolean
start_display (LanesDesktop *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *socket = lanes_environment_path (self->environment, "vnc");
  g_autofree char *size = g_strdup_printf ("%ux%u", self->width, self->height);
  g_autofree char *display = NULL;
  const char *number;

  /* clang-format off */
  const char *argv[] = {
    self->programs[PART_DISPLAY],
    "-displayfd", "1", /* which also does without lock files */
    "-geometry", size, "-depth", "24", "-dpi", "96",
    "-nolisten", "tcp", "-rfbport", "-1", "-rfbunixpath", socket,
    "-SecurityTypes", "None", "-AlwaysShared", "-UseBlacklist=0", "-AcceptSetDesktopSize=0",
    "-AcceptCutText=0", "-SendCutText=0", "-SendPrimary=0",
    "-FrameRate=500", /* only how long a change waits; the host asks for each frame */
    "-extension", "GLX", "-s", "0", "-noreset",
    NULL,
  };
  /* clang-format on */

  stop_clients (self);
  g_unlink (socket);
  if (!(number = run_server (self, PART_DISPLAY, argv, cancellable, error)))
    return FALSE;

  display = g_strconcat (":", number, NULL);
  lanes_environment_set (self->environment, "DISPLAY", display);
  return TRUE;
}

LANES_SUSPENDS static gboolean
start_windows (LanesDesktop *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *config = lanes_environment_path (self->environment, "openbox.xml");
  const char *argv[] = { self->programs[PART_WINDOWS],
                         "--sm-disable",
                         "--replace",
                         "--config-file",
                         config,
                         "--startup",
                         "echo",
                         NULL };

  return run_server (self, PART_WINDOWS, argv, cancellable, error) != NULL;
}

static void
on_dialog (LanesDesktop *self, const char *method, const char *session, JsonObject *params)
{
  if (lanes_desktop_is_headless (self))
    g_signal_emit (self, dialog_signal, 0, lanes_json_get_string (params, "message", ""));
}

LANES_SUSPENDS static gboolean
start_browser (LanesDesktop *self, GCancellable *cancellable, GError **error)
{
  g_clear_object (&self->browser);
  self->browser = lanes_browser_start (self->programs[PART_BROWSER], self->environment, self->width,
                                       self->height, cancellable, error);
  if (!self->browser)
    return FALSE;

  self->children[PART_BROWSER] = g_object_ref (lanes_browser_get_child (self->browser));
  g_signal_connect_object (lanes_browser_get_devtools (self->browser),
                           "event::Page.javascriptDialogOpening", G_CALLBACK (on_dialog), self,
                           G_CONNECT_SWAPPED);
  lanes_console_listen (self->console, lanes_browser_get_devtools (self->browser));
  if (!self->has_run[PART_BROWSER])
    lanes_browser_state_restore (self->browser, self->environment, cancellable);
  return TRUE;
}

static const struct
{
  gboolean (*start) (LanesDesktop *self, GCancellable *cancellable, GError **error);
  const char *reported_as;
} parts[N_PARTS] = {
  [PART_BUS] = { start_bus },
  [PART_DISPLAY] = { start_display, "display" },
  [PART_WINDOWS] = { start_windows },
  [PART_BROWSER] = { start_browser, "browser" },
};

static void on_exited (LanesDesktop *self);

static gboolean
is_missing (LanesDesktop *self, Part part)
{
  return self->programs[part] && !lanes_child_is_running (self->children[part]);
}

/* In microseconds, or 0 while it has no socket. */
static gint64
read_display_birth (LanesDesktop *self)
{
  const char *display = lanes_environment_get (self->environment, "DISPLAY");
  g_autofree char *socket = g_strconcat ("/tmp/.X11-unix/X", display + strspn (display, ":"), NULL);
  GStatBuf status;

  if (g_stat (socket, &status) != 0)
    return 0;
  return status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
}

/* Someone else starts such a display again. Returns whether that has happened. */
LANES_SUSPENDS static gboolean
check_foreign_display (LanesDesktop *self)
{
  gint64 before = self->foreign_display_birth;

  if (self->has_foreign_display)
    self->foreign_display_birth = read_display_birth (self) ?: before;
  if (before == 0 || before == self->foreign_display_birth)
    return FALSE;

  stop_clients (self);
  g_signal_emit (self, restarted_signal, 0, parts[PART_DISPLAY].reported_as);
  on_exited (self);
  return TRUE;
}

/* Starts what is missing, up to @last. Once begun, a start is finished even if nobody waits. */
LANES_SUSPENDS static gboolean
ensure (LanesDesktop *self, Part last, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesLock) held = lanes_lock_acquire (&self->starting, cancellable, error);
  g_autoptr (GCancellable) limit = lanes_deadline_new (self->stopping, START_LIMIT_MS);

  if (!held || g_cancellable_set_error_if_cancelled (self->stopping, error))
    return FALSE;

  check_foreign_display (self);
  for (Part part = 0; part <= last; part++)
    {
      if (!is_missing (self, part))
        continue;

      lanes_child_stop (&self->children[part]);
      if (!parts[part].start (self, limit, error))
        return FALSE;

      g_signal_connect_object (self->children[part], "exited", G_CALLBACK (on_exited), self,
                               G_CONNECT_SWAPPED);
      if (self->has_run[part] && parts[part].reported_as)
        g_signal_emit (self, restarted_signal, 0, parts[part].reported_as);
      self->has_run[part] = TRUE;

      /* The part may be the first to have found it. */
      if (check_foreign_display (self))
        part = PART_DISPLAY;
    }
  return TRUE;
}

static gboolean
is_whole (LanesDesktop *self)
{
  for (Part part = 0; part < N_PARTS; part++)
    if (is_missing (self, part))
      return FALSE;
  return TRUE;
}

/* The pauses grow, so that a part that cannot run does not take the CPU from the rest. */
LANES_SUSPENDS static void
recover (LanesDesktop *self)
{
  if (g_get_monotonic_time () - self->last_recovery > STABLE_TIME || self->pause_ms == 0)
    self->pause_ms = FIRST_PAUSE_MS;

  while (!is_whole (self) && lanes_sleep (self->pause_ms, self->stopping, NULL))
    {
      ensure (self, PART_BROWSER, NULL, NULL);
      self->pause_ms = MIN (2 * self->pause_ms, LONGEST_PAUSE_MS);
    }

  self->last_recovery = g_get_monotonic_time ();
  self->recovering = FALSE;
}

static void
on_exited (LanesDesktop *self)
{
  if (!self->recovering)
    lanes_fiber_spawn_for (self, recover);
  self->recovering = TRUE;
}

static void
choose_programs (LanesDesktop *self, LanesKind kind)
{
  /* A VM's own screen shows its X server, so there the browser has a window all the same. */
  if (kind == LANES_KIND_BROWSER && !self->has_foreign_display)
    self->programs[PART_BROWSER] = lanes_browser_find_program ();
  if (kind == LANES_KIND_SHELL || self->programs[PART_BROWSER])
    return;

  if (!self->has_foreign_display)
    self->programs[PART_DISPLAY] =
        lanes_child_find_program ((const char *[]){ "Xtigervnc", "Xvnc", NULL });
  if (!lanes_desktop_has_display (self))
    return;

  /* The bus refuses to serve a user who has no name. */
  if (getpwuid (getuid ()))
    self->programs[PART_BUS] = g_find_program_in_path ("dbus-daemon");
  self->programs[PART_WINDOWS] = g_find_program_in_path ("openbox");
  if (self->programs[PART_WINDOWS])
    self->programs[PART_BROWSER] = lanes_browser_find_program ();
}

void
lanes_desktop_take_variables (LanesDesktop *self, GStrv variables)
{
  g_auto (GStrv) before = self->environment->extra_variables;
  g_autoptr (LanesLock) held = NULL;

  self->environment->extra_variables = variables;
  if (before == NULL ||
      g_strv_equal ((const char *const *) before, (const char *const *) variables))
    return;
  held = lanes_lock_acquire (&self->starting, NULL, NULL);
  lanes_child_stop (&self->children[PART_WINDOWS]);
}

gboolean
lanes_desktop_start (LanesDesktop *self,
                     LanesKind kind,
                     guint width,
                     guint height,
                     GCancellable *cancellable,
                     GError **error)
{
  if (!self->configured)
    {
      self->configured = TRUE;
      self->width = width;
      self->height = height;
      choose_programs (self, kind);
    }
  return ensure (self, PART_BROWSER, cancellable, error);
}

void
lanes_desktop_stop (LanesDesktop *self)
{
  g_autoptr (LanesLock) held = NULL;

  g_cancellable_cancel (self->stopping);
  held = lanes_lock_acquire (&self->starting, NULL, NULL);
  for (int part = N_PARTS - 1; part >= 0; part--)
    lanes_child_stop (&self->children[part]);
}

gboolean
lanes_desktop_has_display (LanesDesktop *self)
{
  return self->has_foreign_display || self->programs[PART_DISPLAY];
}

gboolean
lanes_desktop_is_headless (LanesDesktop *self)
{
  return self->programs[PART_BROWSER] && !lanes_desktop_has_display (self);
}

char *
lanes_desktop_dup_display (LanesDesktop *self, GCancellable *cancellable, GError **error)
{
  if (!lanes_desktop_has_display (self))
    {
      lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("This lane has no screen."));
      return NULL;
    }
  if (!ensure (self, PART_WINDOWS, cancellable, error))
    return NULL;
  return g_strdup (lanes_environment_get (self->environment, "DISPLAY"));
}

GIOStream *
lanes_desktop_open_vnc (LanesDesktop *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = lanes_environment_path (self->environment, "vnc");

  /* A server that has just been killed may refuse before it is known to be dead. */
  for (guint pause_ms = FIRST_PAUSE_MS;; pause_ms *= 2)
    {
      g_autofree char *display = lanes_desktop_dup_display (self, cancellable, error);
      gboolean is_last = pause_ms > LONGEST_PAUSE_MS / 4;
      GIOStream *stream = display ? lanes_socket_connect (path, is_last ? error : NULL) : NULL;

      if (stream || !display || is_last || !lanes_sleep (pause_ms, cancellable, error))
        return stream;
    }
}

LanesBrowser *
lanes_desktop_ref_browser (LanesDesktop *self, GCancellable *cancellable, GError **error)
{
  if (!self->programs[PART_BROWSER])
    {
      lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("This lane has no browser."));
      return NULL;
    }
  return ensure (self, PART_BROWSER, cancellable, error) ? g_object_ref (self->browser) : NULL;
}

gboolean
lanes_desktop_keep_browser (LanesDesktop *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesBrowser) browser = NULL;

  if (!self->programs[PART_BROWSER])
    return TRUE;
  browser = lanes_desktop_ref_browser (self, cancellable, error);
  return browser && lanes_browser_state_write (browser, self->environment, cancellable, error);
}
