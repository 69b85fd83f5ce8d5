#include "config.h"

/* lanesd: opens the fleet and its two doors, and exits when it has nothing to keep. */
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/resource.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-heap.h"
#include "lanes-owner-door.h"
#include "lanes-paths.h"
#include "lanes-portable.h"
#include "lanes-residence.h"

/* Long enough that a script's next command finds the daemon still there. */
#define IDLE_MS 10000
#define TICK_MS 1000
#define MIN_CLOCK_JUMP_US G_USEC_PER_SEC
#define MAX_DESCRIPTORS 65536

typedef struct
{
  int ready_fd; /* a pipe from whoever waits for the door, or -1 */
  LanesFleet *fleet;
  LanesOwnerDoor *owner_door;
  gint64 last_needed;
  GCancellable *stop;
  GError *error;
} Daemon;

static gboolean
on_signal (gpointer stop)
{
  g_cancellable_cancel (stop);
  return G_SOURCE_CONTINUE;
}

static void
note_need (Daemon *self)
{
  self->last_needed = g_get_monotonic_time ();
}

/* It changes when the host has slept, and when its clock is set. */
static gint64
read_clock_offset (void)
{
  return g_get_real_time () - g_get_monotonic_time ();
}

static LANES_SUSPENDS void
serve (Daemon *self)
{
  gint64 offset = read_clock_offset ();

  g_signal_connect_swapped (self->owner_door, "changed", G_CALLBACK (note_need), self);
  g_signal_connect_swapped (self->owner_door, "shutdown-requested",
                            G_CALLBACK (g_cancellable_cancel), self->stop);

  for (note_need (self); lanes_sleep (TICK_MS, self->stop, NULL);)
    {
      gint64 earlier = offset;

      offset = read_clock_offset ();
      if (ABS (offset - earlier) > MIN_CLOCK_JUMP_US)
        lanes_fleet_follow_clock (self->fleet);

      if (lanes_fleet_needs_daemon (self->fleet) ||
          lanes_owner_door_count_clients (self->owner_door) > 0)
        note_need (self);
      else if (g_get_monotonic_time () - self->last_needed >= (gint64) IDLE_MS * 1000)
        return;
    }
}

static LANES_SUSPENDS void
run (gpointer data)
{
  Daemon *self = data;
  g_autofree char *owner_socket = lanes_path (LANES_FOLDER_RUNTIME, "owner");
  g_autofree char *agent_socket = lanes_path (LANES_FOLDER_RUNTIME, "agent");
  g_autoptr (LanesAgentDoor) agent_door = NULL;

  if ((self->fleet = lanes_fleet_open (&self->error)) == NULL ||
      (agent_door = lanes_agent_door_open (agent_socket, self->fleet, &self->error)) == NULL ||
      (self->owner_door =
           lanes_owner_door_open (owner_socket, self->fleet, agent_door, &self->error)) == NULL ||
      !lanes_residence_announce (owner_socket, &self->error))
    return;

  if (self->ready_fd >= 0)
    close (self->ready_fd);
  lanes_heap_trim_after_removals (lanes_fleet_get_lanes (self->fleet));
  serve (self);

  lanes_fleet_prepare_to_leave (self->fleet);
  lanes_owner_door_close (self->owner_door);
  lanes_fleet_leave (self->fleet);
  unlink (agent_socket);

  /* A link that stays tells the next command to start a daemon, even only to list the lanes. */
  if (lanes_fleet_is_empty (self->fleet))
    lanes_residence_leave ();
}

/* Each lane takes a few descriptors, and each of its connections another. */
static void
raise_descriptor_limit (void)
{
  struct rlimit limit;

  if (getrlimit (RLIMIT_NOFILE, &limit) != 0)
    return;
  limit.rlim_cur = MAX (limit.rlim_cur, MIN (limit.rlim_max, MAX_DESCRIPTORS));
  setrlimit (RLIMIT_NOFILE, &limit);
}

static void
start (Daemon *self)
{
  if (!lanes_instance_check (&self->error) ||
      lanes_residence_claim (&self->error) != LANES_RESIDENCE_WON)
    return;
  if (self->ready_fd >= 0 &&
      (fcntl (self->ready_fd, F_SETFD, FD_CLOEXEC) != 0 || !lanes_residence_detach (&self->error)))
    return;

  (void) signal (SIGPIPE, SIG_IGN);
  g_unix_signal_add (SIGTERM, on_signal, self->stop);
  g_unix_signal_add (SIGHUP, on_signal, self->stop);
  g_unix_signal_add (SIGINT, on_signal, self->stop);
  raise_descriptor_limit ();
  lanes_portable_trust_host ();
  lanes_fiber_main (run, self);
}

int
main (int argc, char **argv)
{
  Daemon self = { .ready_fd = -1, .stop = g_cancellable_new () };
  const GOptionEntry entries[] = {
    { "ready-fd", 0, 0, G_OPTION_ARG_INT, &self.ready_fd,
      N_ ("Detach, and close FD when the door is open"), "FD" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;

  /* Before any thread starts. The daemon outlives the session whose GVfs it would use. */
  g_setenv ("GIO_USE_VFS", "local", TRUE);
  lanes_heap_share ();
  lanes_init_locale ();
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (g_option_context_parse (context, &argc, &argv, &self.error))
    start (&self);

  g_clear_object (&self.owner_door);
  g_clear_object (&self.fleet);
  g_clear_object (&self.stop);
  if ((error = self.error) == NULL)
    return EXIT_SUCCESS;

  dprintf (self.ready_fd >= 0 ? self.ready_fd : STDERR_FILENO, "%s\n", error->message);
  return (int) lanes_error_classify (error);
}
