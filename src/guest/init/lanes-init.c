/* lanes-init: the first process of a VM lane, which does what podman does for a container.
 *
 * It prepares the system, starts lanes-guest, and an X server if there is a graphics card, reaps
 * orphans, and carries out the host's orders. The VM ends when lanes-guest does. Its
 * last line on the console is shown to the person, so it is short.
 */
#include "lanes-layout.h"
#include "lanes-orders.h"
#include "lanes-system.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define DISPLAY ":0"
#define X_RESTART_DELAY G_TIME_SPAN_SECOND

typedef struct
{
  GStrv environment;
  char *wire;
  int clock_fd;
  GPid guest;
  GPid x_server;
} Init;

G_GNUC_NORETURN static void
give_up (const char *reason)
{
  (void) fprintf (stderr, "lanes-init: %s\n", reason);
  tcdrain (STDERR_FILENO);
  sync ();
  reboot (RB_AUTOBOOT);
  _exit (1);
}

static void
set_up_child (gpointer data)
{
  sigset_t none;

  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  setsid ();
  prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

/* Children stay off the console, where each byte is slow and ends up on the host's disk. */
static GPid
spawn (Init *self, const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  GPid pid;

  if (!g_spawn_async ("/", (char **) argv, self->environment,
                      G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH_FROM_ENVP |
                          G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                      set_up_child, NULL, &pid, &error))
    give_up (error->message);
  return pid;
}

static void
start_x_server (Init *self)
{
  static const char *const argv[] = { "Xorg",      DISPLAY,      "vt1",         "-ac", "-noreset",
                                      "-nolisten", "tcp",        "-novtswitch", "-s",  "0",
                                      "-dpms",     "-extension", "GLX",         NULL };

  self->x_server = spawn (self, argv);
}

static void
start_guest (Init *self)
{
  const char *const argv[] = { LANES_KIT_COMMAND ("lanes-guest"),
                               "serve",
                               "--port",
                               self->wire,
                               "--user",
                               LANES_GUEST_USER,
                               NULL };
  const char *const keeper_argv[] = { LANES_KIT_COMMAND ("lanes-keeper"), self->wire, NULL };

  self->guest = spawn (self, g_getenv (LANES_GROUP_VARIABLE) != NULL ? keeper_argv : argv);
}

/* A port cannot be polled while the host is not connected, but it can send SIGIO. */
static int
open_clock (GError **error)
{
  g_autofree char *device = lanes_system_wait_for_port (LANES_PORT_CLOCK, error);
  int fd = device != NULL ? open (device, O_RDWR | O_CLOEXEC) : -1;

  if (fd >= 0 && fcntl (fd, F_SETOWN, getpid ()) == 0 &&
      fcntl (fd, F_SETFL, O_NONBLOCK | O_ASYNC) == 0)
    return fd;
  give_up (*error != NULL ? (*error)->message : "the clock port does not open");
}

static void
reap (Init *self)
{
  int status;
  GPid pid;

  while ((pid = waitpid (-1, &status, WNOHANG)) > 0)
    if (pid == self->guest)
      give_up (WIFEXITED (status)
                   ? g_strdup_printf ("lanes-guest stopped with exit code %d", WEXITSTATUS (status))
                   : "lanes-guest was killed");
    else if (pid == self->x_server)
      {
        g_usleep (X_RESTART_DELAY);
        start_x_server (self);
      }
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  Init self = { 0 };
  sigset_t signals;

  if (getpid () != 1)
    {
      (void) fputs ("lanes-init runs only as the first process of a VM lane.\n", stderr);
      return 2;
    }

  sigemptyset (&signals);
  sigaddset (&signals, SIGCHLD);
  sigaddset (&signals, SIGIO);
  sigprocmask (SIG_BLOCK, &signals, NULL);

  /* Ctrl+Alt+Delete becomes a signal, which the first process ignores. */
  reboot (RB_DISABLE_CAD);

  if (!lanes_system_prepare (&error) ||
      (self.wire = lanes_system_wait_for_port (LANES_PORT_WIRE, &error)) == NULL)
    give_up (error->message);
  if (!lanes_orders_expect_clones ())
    give_up ("the kernel has no seccomp");
  self.clock_fd = open_clock (&error);
  self.environment = lanes_system_dup_environment ();

  if (g_file_test ("/dev/dri/card0", G_FILE_TEST_EXISTS) ||
      g_file_test ("/dev/fb0", G_FILE_TEST_EXISTS))
    {
      start_x_server (&self);
      self.environment = g_environ_setenv (self.environment, "DISPLAY", DISPLAY, TRUE);
    }
  else
    self.environment = g_environ_unsetenv (self.environment, "DISPLAY");
  start_guest (&self);

  for (;;)
    {
      lanes_orders_serve (self.clock_fd);
      reap (&self);
      sigwaitinfo (&signals, NULL);
    }
}
