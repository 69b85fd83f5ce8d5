/* The guest without a desktop: the ways to attach a wire, and commands. */
#include "lanes-test-guest.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-frame.h"
#include "lanes-stream.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <pty.h>

LANES_SUSPENDS static LanesTestGuest *
start (void)
{
  LanesTestGuest *guest = lanes_test_guest_start (NULL);

  lanes_test_guest_attach (guest);
  lanes_test_guest_set_up (guest, LANES_KIND_SHELL);
  return guest;
}

static gboolean
has_file (LanesTestGuest *guest, const char *name)
{
  g_autofree char *path = g_build_filename (guest->root, name, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static void
test_relay_carries_the_wire (void)
{
  g_autoptr (LanesTestGuest) guest = lanes_test_guest_start (NULL);
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  g_autoptr (GSubprocess) relay =
      lanes_test_guest_spawn (guest, launcher, (const char *[]){ "relay", NULL });
  g_autoptr (GIOStream) stream = g_simple_io_stream_new (g_subprocess_get_stdout_pipe (relay),
                                                         g_subprocess_get_stdin_pipe (relay));

  guest->link = lanes_link_open (stream, NULL, NULL);
  lanes_test_guest_assert_prints (guest, "echo relayed", "relayed\n");
  lanes_link_close (guest->link);
  lanes_test_wait_until (!g_subprocess_get_identifier (relay));
}

static void
test_serial_port_is_reopened_mid_frame (void)
{
  static const guint8 half_a_frame[] = { 0, LANES_FRAME_DATA, 0x40, 0, 0, 0, 0, 3, 'x' };
  g_autoptr (LanesTestGuest) guest = NULL;
  struct termios raw = { 0 };
  int host;
  int lane;

  cfmakeraw (&raw);
  g_assert_no_errno (openpty (&host, &lane, NULL, &raw, NULL));
  fcntl (host, F_SETFL, O_NONBLOCK);
  guest = lanes_test_guest_start (ttyname (lane));

  for (int i = 0; i < 3; i++)
    {
      g_autoptr (GInputStream) input = g_unix_input_stream_new (host, FALSE);
      g_autoptr (GOutputStream) output = g_unix_output_stream_new (host, FALSE);
      g_autoptr (GIOStream) stream = g_simple_io_stream_new (input, output);

      guest->link = lanes_link_open (stream, NULL, NULL);
      lanes_test_guest_assert_prints (guest, "echo serial", "serial\n");
      g_clear_object (&guest->link);
      lanes_test_wait_until (g_io_stream_is_closed (stream));
      g_assert_cmpint (write (host, half_a_frame, sizeof half_a_frame), ==, sizeof half_a_frame);
    }
  close (host);
  close (lane);
}

static void
test_unknown_request_is_unavailable (void)
{
  g_autoptr (LanesTestGuest) guest = start ();
  g_autoptr (GError) error = NULL;

  g_assert_null (lanes_link_ask (guest->link, "from-the-future", NULL, NULL, &error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_UNAVAILABLE);
}

static void
test_command_gives_its_outcome (void)
{
  g_autoptr (LanesTestGuest) guest = start ();
  g_autoptr (LanesCommandResult) failed = lanes_link_run (
      guest->link, "printf 'a\\0\\377é'; echo no >&2; cat; exit 7", FALSE, NULL, NULL, NULL);
  g_autoptr (LanesCommandResult) killed =
      lanes_link_run (guest->link, "kill -9 $$", FALSE, NULL, NULL, NULL);

  g_assert_cmpstr (failed->out, ==, "a\ufffd\ufffdé");
  g_assert_cmpstr (failed->err, ==, "no\n");
  g_assert_cmpint (failed->exit_code, ==, 7);
  g_assert_false (failed->truncated);
  g_assert_cmpint (killed->exit_code, ==, 137);
  lanes_test_guest_assert_prints (guest, "echo \"$LD_LIBRARY_PATH$GIO_MODULE_DIR\"; yes | head -1",
                                  "\ny\n");
}

static void
test_long_output_keeps_both_ends (void)
{
  g_autoptr (LanesTestGuest) guest = start ();
  g_autoptr (LanesCommandResult) result =
      lanes_link_run (guest->link, "seq 1000000", FALSE, NULL, NULL, NULL);

  g_assert_true (result->truncated);
  g_assert_cmpuint (strlen (result->out), <, 40000);
  g_assert_true (g_str_has_prefix (result->out, "1\n2\n"));
  g_assert_true (g_str_has_suffix (result->out, "\n999999\n1000000\n"));
}

static void
test_leftover_process_does_not_hold_the_result (void)
{
  g_autoptr (LanesTestGuest) guest = start ();
  g_autoptr (LanesCommandResult) result = NULL;

  lanes_test_guest_assert_prints (guest, "mkfifo one two; (cat one; touch first) & echo done",
                                  "done\n");
  result = lanes_link_run (guest->link, "cat two; touch second", TRUE, NULL, NULL, NULL);
  g_assert_nonnull (strstr (result->out, ".log"));
  lanes_test_guest_assert_prints (guest, "echo >one; echo logged >two", "");
  lanes_test_wait_until (has_file (guest, "first") && has_file (guest, "second"));
  lanes_test_guest_assert_prints (guest, "cat run/command-*.log", "logged\n");
}

typedef struct
{
  LanesLink *link;
  const char *command;
  GCancellable *stop;
  GCancellable *cancellable;
  LanesCommandResult *result;
  gboolean returned;
} Run;

static void
run_aside (gpointer data)
{
  Run *run = data;
  g_autoptr (LanesLink) link = g_object_ref (run->link);

  run->result =
      lanes_link_run_with_id (link, "one", run->command, FALSE, run->stop, run->cancellable, NULL);
  run->returned = TRUE;
}

static void
test_stop_ends_the_whole_group (void)
{
  g_autoptr (LanesTestGuest) guest = start ();
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  Run run = { guest->link,
              "echo so far; (trap '' TERM; exec 9>lock; flock 9; touch ready; sleep 600) & wait",
              stop };

  lanes_fiber_spawn (run_aside, &run, NULL);
  lanes_test_wait_until (has_file (guest, "ready"));
  g_cancellable_cancel (stop);
  lanes_test_wait_until (run.returned);
  g_assert_true (run.result->stopped);
  g_assert_cmpstr (run.result->out, ==, "so far\n");
  lanes_test_guest_assert_prints (guest, "flock -w 60 lock echo free", "free\n");
  lanes_command_result_free (run.result);
}

static void
test_cancel_ends_the_command (void)
{
  g_autoptr (LanesTestGuest) guest = start ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Run run = { guest->link, "exec 9>lock; flock 9; touch ready; sleep 600", NULL, cancellable };

  lanes_fiber_spawn (run_aside, &run, NULL);
  lanes_test_wait_until (has_file (guest, "ready"));
  g_cancellable_cancel (cancellable);
  lanes_test_guest_assert_prints (guest, "flock -w 60 lock echo free", "free\n");
  lanes_test_wait_until (run.returned);
  g_assert_null (run.result);
}

static void
test_command_outlives_the_wire (void)
{
  g_autoptr (LanesTestGuest) guest = start ();
  g_autoptr (LanesCommandResult) result = NULL;
  Run run = { guest->link, "mkfifo go; echo ran >>count; cat go count" };

  lanes_fiber_spawn (run_aside, &run, NULL);
  lanes_test_wait_until (has_file (guest, "count"));
  lanes_test_guest_attach (guest);
  lanes_test_wait_until (run.returned);
  g_assert_null (run.result);

  lanes_test_guest_assert_prints (guest, "echo later >go", "");
  result = lanes_link_run_with_id (guest->link, "one", run.command, FALSE, NULL, NULL, NULL);
  g_assert_cmpstr (result->out, ==, "later\nran\n");
}

static void
test_set_up_again_updates_the_environment (void)
{
  g_autoptr (LanesTestGuest) guest = start ();
  LanesDesktopSetup setup = { LANES_KIND_SHELL, 1280, 800, "PEM",
                              (const char *[]){ "TOKEN=a=b", NULL } };

  g_assert_true (lanes_link_set_up (guest->link, &setup, NULL, NULL));
  lanes_test_guest_assert_prints (guest, "echo $TOKEN; head -1 $SSL_CERT_FILE", "a=b\nPEM\n");
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/guest/wire/relay-carries-it", test_relay_carries_the_wire);
  lanes_test_add ("/guest/wire/serial-port-is-reopened-mid-frame",
                  test_serial_port_is_reopened_mid_frame);
  lanes_test_add ("/guest/wire/unknown-request-is-unavailable",
                  test_unknown_request_is_unavailable);
  lanes_test_add ("/guest/command/gives-its-outcome", test_command_gives_its_outcome);
  lanes_test_add ("/guest/command/long-output-keeps-both-ends", test_long_output_keeps_both_ends);
  lanes_test_add ("/guest/command/leftover-process-does-not-hold-the-result",
                  test_leftover_process_does_not_hold_the_result);
  lanes_test_add ("/guest/command/stop-ends-the-whole-group", test_stop_ends_the_whole_group);
  lanes_test_add ("/guest/command/cancel-ends-it", test_cancel_ends_the_command);
  lanes_test_add ("/guest/command/outlives-the-wire-and-runs-once", test_command_outlives_the_wire);
  lanes_test_add ("/guest/set-up/again-updates-the-environment",
                  test_set_up_again_updates_the_environment);
  return lanes_test_run ();
}
