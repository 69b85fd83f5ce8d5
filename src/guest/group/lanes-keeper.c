/* lanes-keeper PORT: what a shared VM runs in place of lanes-guest.
 *
 * It is root, and starts, freezes and removes the lanes of the group as the host asks. Each lane's
 * wire is one channel of the VM's. It only copies those bytes, and parses nothing from a lane.
 */
#include "config.h"

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-layout.h"
#include "lanes-member.h"
#include "lanes-message.h"
#include "lanes-stream.h"
#include "lanes-units.h"
#include "lanes-wire.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <stdio.h>

#define PORT_RETRY_MS 100
#define WATCH_INTERVAL_MS 1000

typedef struct
{
  GIOStream *channel;
  GCancellable *cancellable; /* fires when the host gives up or the wire is lost */
  JsonObject *arguments;
  LanesMember *member; /* the one that the argument "id" names */
  JsonObject *reply;
  gboolean replied;
} Request;

static GHashTable *members; /* LanesMember by id */
static LanesLock changing;

static LanesMember *
dup_member (const char *id)
{
  if (!g_hash_table_contains (members, id))
    g_hash_table_insert (members, g_strdup (id), lanes_member_new (id));
  return g_object_ref (g_hash_table_lookup (members, id));
}

LANES_SUSPENDS static gboolean
send_reply (Request *self, GError **error)
{
  self->replied = TRUE;
  return lanes_message_write (self->channel, self->reply, self->cancellable, error);
}

static LanesAllowance
get_allowance (Request *self)
{
  return (LanesAllowance){ lanes_json_get_int (self->arguments, "memory", 0),
                           lanes_json_get_int (self->arguments, "reserved", 0),
                           lanes_json_get_int (self->arguments, "cpus", 0) };
}

/* A lane that still has its processes only thaws, unless it is to start afresh. */
LANES_SUSPENDS static gboolean
start (Request *self, GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&changing, self->cancellable, error);
  LanesAllowance allowance = get_allowance (self);
  gboolean resumes = lanes_member_is_running (self->member) &&
                     !lanes_json_get_boolean (self->arguments, "afresh", FALSE);

  if (lock == NULL)
    return FALSE;
  json_object_set_boolean_member (self->reply, "resumed", resumes);
  if (resumes)
    return lanes_member_set_frozen (self->member, FALSE, self->cancellable, error);
  return lanes_member_stop (self->member, error) &&
         lanes_member_start (self->member, &allowance, error);
}

/* Removes every lane but those listed, so also one that left the group while the VM was parked. */
LANES_SUSPENDS static gboolean
keep_only (Request *self, GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&changing, NULL, NULL);
  g_auto (GStrv) ids = lanes_json_dup_strings (self->arguments, "ids");
  g_autoptr (GDir) folder = g_dir_open (LANES_GUEST_MEMBERS, 0, error);
  gboolean removed_all = folder != NULL;
  const char *id;

  while (folder != NULL && (id = g_dir_read_name (folder)) != NULL)
    if (!g_strv_contains ((const char *const *) ids, id))
      {
        g_autoptr (LanesMember) member = dup_member (id);

        if (lanes_member_remove (member, removed_all ? error : NULL))
          g_hash_table_remove (members, id);
        else
          removed_all = FALSE;
      }
  return removed_all;
}

static gboolean
allow (Request *self, GError **error)
{
  LanesAllowance allowance = get_allowance (self);

  return lanes_member_allow (self->member, &allowance, error);
}

LANES_SUSPENDS static gboolean
freeze (Request *self, GError **error)
{
  return lanes_member_set_frozen (self->member,
                                  lanes_json_get_boolean (self->arguments, "frozen", FALSE),
                                  self->cancellable, error);
}

LANES_SUSPENDS static gboolean
carry_wire (Request *self, GError **error)
{
  g_autoptr (GIOStream) wire = lanes_member_connect (self->member, self->cancellable, error);

  if (wire == NULL || !send_reply (self, error))
    return FALSE;
  lanes_stream_join (wire, self->channel, self->cancellable);
  return TRUE;
}

/* After the reply, a message for each change of the lane's memory, and a last one for its end. */
LANES_SUSPENDS static gboolean
watch (Request *self, GError **error)
{
  guint64 kills = lanes_member_count_kills (self->member);
  guint64 megabytes = 0;
  gboolean open = send_reply (self, error);

  while (open && lanes_member_is_running (self->member))
    {
      guint64 earlier_kills = kills;
      guint64 earlier_megabytes = megabytes;

      kills = lanes_member_count_kills (self->member);
      megabytes = lanes_member_read_memory (self->member) / LANES_MB;
      json_object_set_int_member (self->reply, "memory", (gint64) (megabytes * LANES_MB));
      json_object_set_boolean_member (self->reply, "killed", kills > earlier_kills);
      open = ((kills == earlier_kills && megabytes == earlier_megabytes) ||
              send_reply (self, error)) &&
             lanes_sleep (WATCH_INTERVAL_MS, self->cancellable, error);
    }

  json_object_set_int_member (self->reply, "exit_code",
                              open ? lanes_member_get_exit_code (self->member) : 0);
  return open && send_reply (self, error);
}

/* The host takes the end of this channel for the end of the wire. */
LANES_SUSPENDS static gboolean
hold_open (Request *self, GError **error)
{
  LanesCondition never = { 0 };

  return send_reply (self, error) && lanes_condition_wait (&never, self->cancellable, error);
}

static const struct
{
  const char *name;
  gboolean (*handle) (Request *request, GError **error);
  gboolean names_member;
} handlers[] = {
  { "allow", allow, TRUE },          { "events", hold_open, FALSE }, { "freeze", freeze, TRUE },
  { "keep-only", keep_only, FALSE }, { "start", start, TRUE },       { "watch", watch, TRUE },
  { "wire", carry_wire, TRUE },
};

LANES_SUSPENDS static gboolean
dispatch (Request *self, GError **error)
{
  const char *name = lanes_json_get_string (self->arguments, "request", "");
  const char *id = lanes_json_get_string (self->arguments, "id", NULL);
  g_autoptr (LanesMember) member = id != NULL ? dup_member (id) : NULL;

  self->member = member;
  for (gsize i = 0; i < G_N_ELEMENTS (handlers); i++)
    if (g_str_equal (name, handlers[i].name) && handlers[i].names_member == (id != NULL))
      return handlers[i].handle (self, error);

  return lanes_fail (
      error, LANES_ERROR_UNAVAILABLE,
      _ ("This lane was started by an older Lanes, which does not know “%s”. Start a new lane."),
      name);
}

LANES_SUSPENDS static void
serve (LanesChannel *channel)
{
  GCancellable *abandoned = lanes_channel_get_abandoned (channel);
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonObject) arguments = lanes_message_read (G_IO_STREAM (channel), abandoned, &error);
  g_autoptr (JsonObject) reply = json_object_new ();
  Request request = { G_IO_STREAM (channel), abandoned, arguments, .reply = reply };

  if (arguments == NULL || !dispatch (&request, &error))
    lanes_message_set_error (reply, error);
  if (!request.replied)
    send_reply (&request, NULL);
}

static void
on_channel (LanesWire *wire, LanesChannel *channel)
{
  lanes_fiber_spawn_for (channel, serve);
}

LANES_SUSPENDS static void
serve_port (gpointer port)
{
  g_autoptr (LanesWire) wire = NULL;

  for (;;)
    {
      g_autoptr (LanesWire) previous = g_steal_pointer (&wire);

      if ((wire = lanes_wire_accept (port, previous, NULL, NULL)) == NULL)
        {
          lanes_sleep (PORT_RETRY_MS, NULL, NULL);
          continue;
        }
      g_signal_connect (wire, "channel", G_CALLBACK (on_channel), NULL);
      lanes_wire_wait (wire);
    }
}

int
main (int argc, char **argv)
{
  int fd = argc == 2 ? open (argv[1], O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC) : -1;
  g_autoptr (GError) error = NULL;
  g_autoptr (GInputStream) input = NULL;
  g_autoptr (GOutputStream) output = NULL;
  g_autoptr (GIOStream) port = NULL;

  if (fd < 0 || !lanes_members_prepare (&error))
    {
      (void) fprintf (stderr, "lanes-keeper: %s\n",
                      error != NULL ? error->message : "the port does not open");
      return 1;
    }

  /* The image's GIO modules were built for the image's GLib, not for the kit's. */
  g_setenv ("GIO_MODULE_DIR", "/nonexistent", TRUE);
  g_unsetenv ("GIO_EXTRA_MODULES");
  (void) signal (SIGPIPE, SIG_IGN);

  members = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  input = g_unix_input_stream_new (fd, FALSE);
  output = g_unix_output_stream_new (fd, FALSE);
  port = g_simple_io_stream_new (input, output);
  lanes_fiber_main (serve_port, port);
  return 0;
}
