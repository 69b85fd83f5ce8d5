/* What every backend must do. The tier is the program's argument, and no case looks at it. A pod
 * has a network card and the cluster's /etc/hosts, may run its downloads, and cannot be saved. Nor
 * can a lane that shares a VM, and it has no process of its own on the host.
 *
 * The cases share one lane and run in order.
 */
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-fixture.h"
#include "lanes-layout.h"
#include "lanes-paths.h"
#include "lanes-process.h"
#include "lanes-test.h"
#include "lanes-token.h"
#include "lanes-units.h"

#define MEMORY "512M"

/* Takes so many times 10 MB and keeps them. An emulator would be far slower at writing to them. */
#define ALLOCATE(tens)                                                                             \
  "exec python3 -c 'from mmap import *; import signal; kept = [mmap(-1, 10 << 20, MAP_PRIVATE | "  \
  "MAP_POPULATE) for _ in range(" #tens ")]; signal.alarm(120); signal.pause()'"

static LanesTier tier;
static LanesFixture *lane;
static char *unused; /* a save of it from before the cases used it */

static gboolean
is_shared (void)
{
  return lanes_fixture_get_group () != NULL;
}

static gboolean
is_listed (const char *id)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) ids = lanes_backend_list (lanes_fixture_get_backend (tier), NULL, &error);

  g_assert_no_error (error);
  return g_strv_contains ((const char *const *) ids, id);
}

static void
set_frozen (LanesFixture *fixture, gboolean frozen)
{
  g_autoptr (GError) error = NULL;

  lanes_backend_set_frozen (fixture->backend, fixture->id, frozen, NULL, &error);
  g_assert_no_error (error);
}

static void
start_in_background (LanesFixture *fixture, const char *command)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesCommandResult) result =
      lanes_link_run (fixture->link, command, TRUE, NULL, NULL, &error);

  g_assert_no_error (error);
}

/* A lane that began as a copy has its id in its name. */
static char *
read_own_name (LanesFixture *fixture)
{
  g_autofree char *as_copy = g_strconcat (LANES_GUEST_HOSTNAME "-", fixture->id, NULL);
  char *name = lanes_fixture_read (fixture, "cat /proc/sys/kernel/hostname");

  if (!g_str_equal (name, LANES_GUEST_HOSTNAME))
    g_assert_cmpstr (name, ==, as_copy);
  return name;
}

static void
assert_clock_is_right (LanesFixture *fixture)
{
  gint64 before = g_get_real_time () / G_USEC_PER_SEC;
  g_autofree char *time = lanes_fixture_read (fixture, "date +%s");

  g_assert_cmpint (g_ascii_strtoll (time, NULL, 10), >=, before - 1);
  g_assert_cmpint (g_ascii_strtoll (time, NULL, 10), <=, g_get_real_time () / G_USEC_PER_SEC + 1);
}

static void
test_probe (void)
{
  g_autoptr (GPtrArray) findings = lanes_findings_new ();
  g_autoptr (GError) error = NULL;

  lanes_backend_probe (lanes_fixture_get_backend (tier), findings, NULL);
  g_assert_cmpuint (findings->len, >, 0);
  lanes_findings_check (findings, &error);
  g_assert_no_error (error);
}

static void
test_missing_image (void)
{
  g_autoptr (LanesOptions) options = lanes_fixture_new_options ();
  g_autoptr (GError) error = NULL;

  options->image = g_strdup ("never-built");
  g_assert_null (lanes_backend_plan (lanes_fixture_get_backend (tier), options, NULL, &error));
  g_assert_nonnull (strstr (error->message, "never-built"));
  g_assert_nonnull (strstr (error->message, "lanes image"));
}

static void
test_missing_programs (void)
{
  g_autoptr (LanesOptions) options = lanes_fixture_new_options ();
  g_autofree char *path = g_strdup (g_getenv ("PATH"));
  g_autofree char *empty = lanes_test_path (NULL);
  g_autoptr (GError) error = NULL;

  g_setenv ("PATH", empty, TRUE);
  g_assert_null (lanes_backend_plan (lanes_fixture_get_backend (tier), options, NULL, &error));
  g_setenv ("PATH", path, TRUE);
  g_assert_error (error, LANES_ERROR, LANES_ERROR_UNAVAILABLE);
  g_assert_nonnull (strstr (error->message, "Install the package"));
}

static void
test_starts (void)
{
  lane = lanes_fixture_start (tier, MEMORY);

  g_assert_true (is_listed (lane->id));
  g_assert_cmpuint (lane->plan->memory_expected, <=, lane->plan->memory_limit);
  lanes_assert_output (lane, "echo $HOME", LANES_GUEST_HOME);
  g_free (read_own_name (lane));
}

static void
test_small_at_first (void)
{
  g_autofree char *state = lanes_path (LANES_FOLDER_STATE, NULL);
  g_autofree char *usage = lanes_process_run (
      NULL, (const char *const[]){ "du", "--summarize", "--block-size=1", state, NULL }, NULL,
      NULL);

  g_test_message ("%s", usage);
  g_assert_cmpuint (g_ascii_strtoull (usage, NULL, 10), >, 0);
  g_assert_cmpuint (g_ascii_strtoull (usage, NULL, 10), <, 20 * LANES_MB);
}

static void
test_saved_while_running (void)
{
  g_autoptr (GError) error = NULL;

  if (!lanes_fixture_runs_pods () && !is_shared ())
    unused = lanes_fixture_save (lane);
  else
    {
      lanes_backend_save (lane->backend, lane->id, lane->id, NULL, &error);
      g_assert_error (error, LANES_ERROR, LANES_ERROR_UNAVAILABLE);
    }
  lanes_assert_output (lane, "touch ~/written", "");
}

static void
test_only_loopback (void)
{
  lanes_assert_output (lane, "sed -n 's/^ *\\([^ ]*\\):.*/\\1/p' /proc/net/dev | sort | xargs",
                       lanes_fixture_runs_pods () ? "eth0 lo" : "lo");
  lanes_assert_output (lane, "echo $(($(cat /sys/class/net/lo/flags) & 1))", "1");
  lanes_assert_output (
      lane, "python3 -c 'import socket; print(socket.gethostbyname(\"localhost\"))'", "127.0.0.1");
}

static void
test_no_privileges (void)
{
  lanes_assert_output (lane, "id -u; id -G", "1000\n1000");
  lanes_assert_output (lane, "sed -n 's/^NoNewPrivs:\t//p' /proc/self/status", "1");

  /* Bit 18 is CAP_SYS_CHROOT, for Chromium's sandbox. */
  lanes_assert_output (
      lane, "echo $((0x$(sed -n 's/^CapPrm:\t//p' /proc/self/status) & ~(1 << 18)))", "0");
  lanes_assert_output (
      lane, "find " LANES_GUEST_KIT " /etc/hosts /usr/bin -maxdepth 1 ! -type l -writable", "");
}

static void
test_no_host_file (void)
{
  g_autofree char *secret = lanes_test_write_file ("secret", "of the host");
  g_autofree char *state = lanes_path (LANES_FOLDER_STATE, NULL);
  g_autofree char *kit = lanes_program_path (LANES_PROGRAM_KIT);
  g_autofree char *look =
      g_strdup_printf ("for p in '%s' '%s' '%s'; do for r in '' /proc/1/root; do if test -e "
                       "\"$r$p\"; then echo \"$r$p\"; fi; done; done",
                       secret, state, kit);
  g_autofree char *mounts = lanes_fixture_read (lane, "cat /proc/self/mountinfo");

  lanes_assert_output (lane, look, "");
  g_assert_null (strstr (mounts, kit));
  g_assert_null (strstr (mounts, " 9p "));
  g_assert_null (strstr (mounts, " virtiofs "));
  g_assert_null (strstr (mounts, "serviceaccount"));
  if (!lanes_fixture_runs_pods ())
    lanes_assert_output (lane, "grep -vx \"127.0.0.1 $(uname -n)\" /etc/hosts; echo .",
                         LANES_GUEST_HOSTS ".");
  lanes_assert_output (lane, "echo \"[$LANES_INSTANCE]\"", "[]");
}

static void
test_downloads_do_not_run (void)
{
  g_autoptr (LanesCommandResult) result = NULL;

  lanes_assert_output (lane, "cp /bin/echo ~/echo && cp /bin/echo ~/Downloads && ~/echo ran",
                       "ran");
  result = lanes_fixture_run (lane, "~/Downloads/echo ran");
  if (lanes_fixture_runs_pods ())
    g_assert_true (g_strv_contains ((const char *const *) lane->plan->caveats,
                                    "Files in Downloads can be run"));
  else
    g_assert_cmpint (result->exit_code, ==, 126);
}

static void
test_wire_reopens (void)
{
  g_autofree char *pid = NULL;

  start_in_background (lane, "echo $$ > ~/pid.new; mv ~/pid.new ~/pid; exec sleep 9999");
  pid = lanes_fixture_read (lane, "until cat ~/pid 2>/dev/null; do sleep 0.1; done");
  for (int i = 0; i < 3; i++)
    {
      lanes_fixture_connect (lane);
      lanes_assert_output (lane, "kill -0 $(cat ~/pid) && cat ~/pid", pid);
    }
}

/* A new backend object is what the next daemon has. */
static void
test_adopted (void)
{
  g_autoptr (LanesBackend) successor = NULL;

  set_frozen (lane, TRUE);
  lane->backend = successor = lanes_fixture_new_backend (tier);
  set_frozen (lane, FALSE);
  lanes_fixture_connect (lane);
  lanes_assert_output (lane, "kill -0 $(cat ~/pid) && echo alive", "alive");
  g_assert_cmpuint (lanes_fixture_read_memory (lane), >, 0);
  lane->backend = lanes_fixture_get_backend (tier);
  set_frozen (lane, FALSE);
}

static void
test_freezes (void)
{
  g_autoptr (GCancellable) pause = NULL;
  g_autoptr (GError) error = NULL;

  set_frozen (lane, TRUE);
  set_frozen (lane, TRUE);

  /* Long enough for a clock that stood still to be plainly wrong. */
  pause = lanes_deadline_new (NULL, 4000);
  g_assert_null (lanes_link_run (lane->link, "true", FALSE, NULL, pause, &error));
  g_assert_true (lanes_deadline_has_expired (pause));
  g_assert_cmpuint (lanes_fixture_read_memory (lane), >, 0);

  set_frozen (lane, FALSE);
  set_frozen (lane, FALSE);
  assert_clock_is_right (lane);
}

static void
test_memory_is_measured (void)
{
  guint64 idle = lanes_fixture_read_memory (lane);

  start_in_background (lane, ALLOCATE (20));
  lanes_test_wait_until (lanes_fixture_read_memory (lane) > idle + 120 * LANES_MB);
  lanes_assert_output (lane, "pkill -x python3", "");
  lanes_test_wait_until (lanes_fixture_read_memory (lane) < idle + 100 * LANES_MB);
}

static void
test_memory_is_capped (void)
{
  /* Bounded, so that a broken cap fails the test and not the computer. */
  g_autoptr (LanesCommandResult) result = lanes_fixture_run (lane, ALLOCATE (300));

  g_assert_cmpint (result->exit_code, ==, 128 + SIGKILL);
  lanes_test_wait_until (lanes_fixture_read_memory (lane) <= lane->plan->memory_limit);
  lanes_assert_output (lane, "kill -0 $(cat ~/pid) && echo alive", "alive");
}

static void
assert_nothing_left (const char *id)
{
  g_autofree char *state = lanes_path (LANES_FOLDER_STATE, NULL);
  g_autofree char *pattern = g_strdup_printf ("*%s*", id);
  g_autofree char *files = lanes_process_run (
      NULL, (const char *const[]){ "find", state, "-path", pattern, NULL }, NULL, NULL);

  g_assert_false (is_listed (id));
  g_assert_cmpstr (files, ==, "");
  lanes_test_wait_until (lanes_fixture_count_processes (id) == 0);
}

static void
test_other_lane (void)
{
  static const char *const listen_command = "exec python3 -m http.server --bind 127.0.0.1 8000";
  static const char *const listening = "grep -c ':1F40 00000000:0000 0A' /proc/net/tcp || true";
  LanesFixture *other = lanes_fixture_launch (lanes_fixture_plan (tier, MEMORY), unused);
  g_autofree char *other_id = g_strdup (other->id);

  start_in_background (lane, listen_command);
  lanes_assert_output (
      lane, "touch /tmp/mine /dev/shm/mine; until grep -q :1F40 /proc/net/tcp; do sleep 0.1; done",
      "");
  lanes_assert_output (lane, listening, "1");

  lanes_assert_output (other, listening, "0");
  lanes_assert_output (
      other, "ls -d ~/written ~/Downloads/echo /tmp/mine /dev/shm/mine 2>/dev/null || true", "");
  lanes_assert_output (other, "pgrep -x 'sleep|python3' || true", "");

  set_frozen (other, TRUE);
  g_assert_true ((lanes_fixture_count_processes (other_id) == 0) == is_shared ());
  lanes_fixture_destroy (other);
  assert_nothing_left (other_id);
  lanes_assert_output (lane, listening, "1");
}

static gboolean
is_saved (const char *save)
{
  g_auto (GStrv) saves = lanes_backend_list_saves (lane->backend, NULL, NULL);

  return g_strv_contains ((const char *const *) saves, save);
}

static void
drop_save (const char *save)
{
  g_autoptr (GError) error = NULL;

  g_assert_true (is_saved (save));
  for (int i = 0; i < 2; i++)
    lanes_backend_drop_save (lane->backend, save, NULL, &error);
  g_assert_no_error (error);
  g_assert_false (is_saved (save));
  assert_nothing_left (save);
}

/* Its files, and where the plan says so its programs and its time. */
static void
assert_goes_on (LanesFixture *fixture, const char *note)
{
  lanes_assert_output (fixture, "cat ~/note", note);
  lanes_assert_output (fixture, "pgrep -c -x sleep || true", lane->plan->saves_memory ? "1" : "0");
  assert_clock_is_right (fixture);
}

static void
test_copies (void)
{
  static const char *const draw = "od -A n -N 16 -t x1 /dev/urandom";
  g_autoptr (GHashTable) draws = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *save = NULL;
  LanesFixture *copies[2];

  lanes_assert_output (lane, "echo saved > ~/note", "");
  set_frozen (lane, TRUE);
  drop_save (unused);
  g_free (unused);
  save = lanes_fixture_save (lane);
  unused = lanes_fixture_save (lane);
  set_frozen (lane, FALSE);
  drop_save (unused);
  g_clear_pointer (&unused, g_free);
  lanes_assert_output (lane, "echo later > ~/note", "");

  for (gsize i = 0; i < G_N_ELEMENTS (copies); i++)
    copies[i] = lanes_fixture_launch (lanes_fixture_plan (tier, MEMORY), save);
  drop_save (save);

  for (gsize i = 0; i < G_N_ELEMENTS (copies); i++)
    {
      g_autofree char *name = read_own_name (copies[i]);

      g_assert_true (g_hash_table_add (draws, lanes_fixture_read (copies[i], draw)));
      g_assert_true (!lane->plan->saves_memory || g_str_has_suffix (name, copies[i]->id));
      assert_goes_on (copies[i], "saved");
      lanes_assert_output (copies[i], "echo copy > ~/note; sync", "");
      lanes_fixture_destroy (copies[i]);
    }
  lanes_assert_output (lane, "cat ~/note", "later");
}

/* A reboot leaves a new daemon, and no runtime folder. */
static void
test_parks (void)
{
  g_autoptr (LanesBackend) successor = NULL;
  LanesKeep keep = lane->plan->saves_memory ? LANES_KEEP_MEMORY : LANES_KEEP_FILES;
  g_autofree char *save = NULL;
  guint64 bytes = 0;

  lanes_assert_output (lane, "echo parked > ~/note", "");
  lanes_fixture_park (lane, keep);
  lanes_test_wait_until (
      lanes_fixture_count_processes (is_shared () ? lanes_instance_name () : lane->id) == 0);
  g_assert_true (is_listed (lane->id));
  save = is_shared () ? NULL : lanes_fixture_save (lane);

  lane->backend = successor = lanes_fixture_new_backend (tier);
  lanes_backend_set_frozen (successor, lane->id, FALSE, NULL, NULL);
  lanes_fixture_wake (lane, keep);
  lane->backend = lanes_fixture_get_backend (tier);
  assert_goes_on (lane, "parked");
  if (save == NULL)
    return;

  /* A rollback. */
  lanes_assert_output (lane, "echo later > ~/note; sync", "");
  g_assert_true (lanes_backend_destroy (lane->backend, lane->id, NULL, NULL));
  assert_goes_on (lanes_fixture_launch (lane, save), "parked");
  g_assert_true (lanes_backend_read_disk (lane->backend, save, &bytes, NULL, NULL));
  g_assert_cmpuint (bytes, >, 0);
  drop_save (save);
}

static void
test_exit_has_a_reason (void)
{
  g_autoptr (GCancellable) brief = lanes_deadline_new (NULL, 100);
  g_autofree char *reason = NULL;

  g_assert_null (lanes_backend_wait_for_exit (lane->backend, lane->id, brief));

  start_in_background (lane, "sleep 1; pkill -KILL -f 'lanes-guest [s]erve'");
  reason = lanes_backend_wait_for_exit (lane->backend, lane->id, NULL);
  g_assert_nonnull (strstr (reason, "was killed"));
  g_assert_true (is_listed (lane->id));
}

static void
test_destroy (void)
{
  g_autofree char *id = g_strdup (lane->id);
  LanesBackend *backend = lane->backend;
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&lane, lanes_fixture_destroy);
  assert_nothing_left (id);

  lanes_backend_destroy (backend, id, NULL, &error);
  g_assert_no_error (error);
}

static void
test_half_made (void)
{
  LanesBackend *backend = lanes_fixture_get_backend (tier);
  g_autoptr (LanesOptions) options = lanes_fixture_new_options ();
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesPlan) plan = lanes_backend_plan (backend, options, NULL, &error);
  g_autoptr (GCancellable) brief = lanes_deadline_new (NULL, 0);
  g_autofree char *id = lanes_token_new (6);

  g_assert_no_error (error);
  g_assert_false (lanes_backend_start (backend, id, options, plan, brief, NULL));
  lanes_backend_destroy (backend, id, NULL, &error);
  g_assert_no_error (error);
  assert_nothing_left (id);
}

int
main (int argc, char **argv)
{
  int value;

  lanes_test_init (&argc, &argv);
  g_assert_cmpint (argc, ==, 2);
  g_assert_true (lanes_enum_parse (LANES_TYPE_TIER, argv[1], &value, NULL));
  tier = value;

  lanes_test_add ("/backends/contract/missing-programs-name-their-package", test_missing_programs);
  lanes_test_add ("/backends/contract/probe-finds-no-error", test_probe);
  lanes_test_add ("/backends/contract/missing-image-names-the-fix", test_missing_image);
  lanes_test_add ("/backends/contract/starts-and-is-listed", test_starts);
  lanes_test_add ("/backends/contract/new-lane-costs-little-disk", test_small_at_first);
  lanes_test_add ("/backends/contract/save-leaves-the-wire-open", test_saved_while_running);
  lanes_test_add ("/backends/contract/no-interface-but-loopback", test_only_loopback);
  lanes_test_add ("/backends/contract/no-privileges", test_no_privileges);
  lanes_test_add ("/backends/contract/no-host-file", test_no_host_file);
  lanes_test_add ("/backends/contract/downloads-do-not-run", test_downloads_do_not_run);
  lanes_test_add ("/backends/contract/wire-reopens", test_wire_reopens);
  lanes_test_add ("/backends/contract/next-daemon-takes-it-up", test_adopted);
  lanes_test_add ("/backends/contract/freezes-and-keeps-time", test_freezes);
  lanes_test_add ("/backends/contract/memory-is-measured", test_memory_is_measured);
  lanes_test_add ("/backends/contract/memory-is-capped", test_memory_is_capped);
  lanes_test_add ("/backends/contract/no-other-lane", test_other_lane);
  if (!lanes_fixture_runs_pods ())
    {
      if (!is_shared ())
        lanes_test_add ("/backends/contract/copies-go-their-own-ways", test_copies);
      lanes_test_add ("/backends/contract/parks-wakes-and-rolls-back", test_parks);
    }
  lanes_test_add ("/backends/contract/exit-has-a-reason", test_exit_has_a_reason);
  lanes_test_add ("/backends/contract/destroy-leaves-nothing", test_destroy);
  lanes_test_add ("/backends/contract/cancelled-start-leaves-nothing", test_half_made);
  return lanes_test_run ();
}
