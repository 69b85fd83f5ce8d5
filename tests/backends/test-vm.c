/* What only the VM tiers have: hardware, and the ways in which libvirt, QEMU and a guest can fail.
 *
 * These cases kill the libvirt daemon, so they have one of their own, which knows no firmware.
 */
#include "lanes-deadline.h"
#include "lanes-disk-limit.h"
#include "lanes-error.h"
#include "lanes-fixture.h"
#include "lanes-hypervisor.h"
#include "lanes-lane-folder.h"
#include "lanes-machine.h"
#include "lanes-memory-file.h"
#include "lanes-obituary.h"
#include "lanes-paths.h"
#include "lanes-podman.h"
#include "lanes-process.h"
#include "lanes-test.h"
#include "lanes-units.h"

#include <fcntl.h>
#include <glib/gstdio.h>

#define SAMPLE_VM (SAMPLES "/3/state/tiers/microvm/dc615dca4b0c")
#define FIRMWARE_FOLDER "/usr/share/qemu/firmware"

/* A size that no other test has, since these cases damage its snapshot. */
#define MEMORY "260M"

static char *session;
static LanesFixture *lane;
static char *foreign_name;

static char *
virsh (const char *command, const char *argument)
{
  const char *const argv[] = { "virsh", "--quiet", "--connect", "qemu:///session",
                               command, argument,  NULL };
  g_autoptr (GError) error = NULL;
  char *output = lanes_process_run (NULL, argv, NULL, &error);

  g_assert_no_error (error);
  return g_strstrip (output);
}

static char *
dup_domain_name (void)
{
  return g_strdup_printf ("lanes-%s-%s", lanes_instance_name (), lane->id);
}

/* @pid_file is one that this test's own libvirt wrote. */
static void
end_process (const char *pid_file, int signal_number)
{
  g_autofree char *path = g_build_filename (session, "libvirt", pid_file, NULL);
  g_autofree char *text = NULL;
  guint64 pid;

  if (g_file_get_contents (path, &text, NULL, NULL) &&
      g_ascii_string_to_unsigned (g_strstrip (text), 10, 2, G_MAXINT, &pid, NULL))
    kill ((GPid) pid, signal_number);
}

static void
end_daemon (int signal_number)
{
  end_process ("libvirtd.pid", signal_number);
  end_process ("virtqemud.pid", signal_number);
}

static char *
describe (LanesBoard board, gboolean has_guest, const char *folder)
{
  char disk[] = "/base";
  const LanesBoot boot = { .disk = disk, .kernel = disk, .initrd = disk };
  const LanesMachine machine = {
    .name = "n",
    .uuid = "u",
    .folder = folder,
    .sockets = folder,
    .boot = &boot,
    .board = board,
    .has_guest = has_guest,
    .has_screen = board != LANES_BOARD_MICROVM,
    .memory = LANES_GB,
    .cpus = 1,
    .width = 800,
    .height = 600,
  };

  return lanes_machine_to_xml (&machine);
}

static void
test_nothing_shared (void)
{
  static const char *const doors[] = { "<interface", "netdev",  "<filesystem", "<vsock",
                                       "<hostdev",   "vdagent", "<redirdev" };

  for (LanesBoard board = LANES_BOARD_MICROVM; board <= LANES_BOARD_LINUX; board++)
    {
      g_autofree char *xml = describe (board, TRUE, "/lane");

      for (gsize i = 0; i < G_N_ELEMENTS (doors); i++)
        g_assert_null (strstr (xml, doors[i]));
      g_assert_nonnull (strstr (xml, "<source file='/base'/><backingStore/>"));
    }
}

static void
test_paths_stay_text (void)
{
  g_autofree char *xml = describe (LANES_BOARD_WINDOWS, FALSE, "/a'/><b>,c");

  g_assert_null (strstr (xml, "<b>"));
  g_assert_nonnull (strstr (xml, "addr.path=/a&apos;/&gt;&lt;b&gt;,,c/card"));
  g_assert_null (strstr (xml, "virtio"));
}

static void
test_last_words (void)
{
  g_autofree char *quiet = lanes_obituary_compose (LANES_DOMAIN_POWERED_OFF, "");
  g_autofree char *hostile = lanes_obituary_compose (
      LANES_DOMAIN_POWERED_OFF, "Kernel panic - not syncing: \033[2J\xff\r\nnext line");

  g_assert_cmpstr (quiet, ==, "The guest shut down.");
  g_assert_true (g_utf8_validate (hostile, -1, NULL));
  g_assert_nonnull (strstr (hostile, "panicked"));
  g_assert_null (strchr (hostile, '\033'));
  g_assert_null (strstr (hostile, "next line"));
}

static void
test_too_little_memory (void)
{
  g_autoptr (LanesOptions) options = lanes_options_new ();
  g_autoptr (GError) error = NULL;

  options->memory = 128 * LANES_MB;
  g_assert_null (
      lanes_backend_plan (lanes_backend_for_tier (LANES_TIER_MICROVM), options, NULL, &error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_INVALID);
}

static void
test_missing_firmware (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_false (lanes_hypervisor_check_uefi (&error));
  g_assert_error (error, LANES_ERROR, LANES_ERROR_UNAVAILABLE);
  g_assert_nonnull (strstr (error->message, "“ovmf”"));
}

static void
wait_in_fiber (gpointer data)
{
  char **reason = data;

  *reason = lanes_backend_wait_for_exit (lane->backend, lane->id, NULL);
}

/* A domain that looks as much like ours as it can. */
static void
define_foreign_domain (void)
{
  g_autofree char *xml = NULL;
  g_autofree char *path = NULL;

  foreign_name = g_strdup_printf ("lanes-%s-abcdef", lanes_instance_name ());
  xml = g_strdup_printf ("<domain type='qemu'><name>%s</name><memory "
                         "unit='MiB'>16</memory><os><type arch='x86_64'>hvm</type></os></domain>",
                         foreign_name);
  path = lanes_test_write_file ("foreign.xml", xml);
  g_free (virsh ("define", path));
}

static char *
lane_path (const char *name)
{
  return lanes_lane_folder_path (LANES_TIER_MICROVM, lane->id, name);
}

/* A lane shares its kit's disk with the snapshot that it comes from. NULL if it comes from none. */
static char *
find_snapshot (void)
{
  g_autoptr (LanesImage) image = lanes_image_find (NULL, LANES_TIER_MICROVM, NULL);
  g_autofree char *snapshots = lanes_image_path (image->id, LANES_SNAPSHOTS);
  g_autofree char *kit = lane_path (LANES_MACHINE_KIT);
  g_autofree char *folder =
      lanes_process_run (NULL,
                         (const char *const[]){ "find", snapshots, "-ignore_readdir_race",
                                                "-samefile", kit, "-printf", "%h", NULL },
                         NULL, NULL);

  return *folder != '\0' ? g_steal_pointer (&folder) : NULL;
}

/* Changes one bit in the middle of the guest's memory, where QEMU would not notice it. */
static void
flip_bit (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, LANES_MEMORY_FILE, NULL);
  int fd = open (path, O_RDWR | O_CLOEXEC);
  off_t middle = lseek (fd, 0, SEEK_END) / 2;
  guint8 byte;

  g_assert_cmpint (pread (fd, &byte, 1, middle), ==, 1);
  byte ^= 1;
  g_assert_cmpint (pwrite (fd, &byte, 1, middle), ==, 1);
  close (fd);
}

/* When lanes-init made that link: clones agree on it, and two boots do not. */
static char *
read_boot_time (void)
{
  return lanes_fixture_read (lane, "stat -c %z /dev/fd");
}

static void
test_damaged_snapshot (void)
{
  g_autofree char *snapshot = NULL;
  g_autofree char *first = NULL;
  g_autofree char *rebuilt = NULL;
  g_autofree char *cloned = NULL;

  lane = lanes_fixture_start (LANES_TIER_MICROVM, MEMORY);
  first = read_boot_time ();
  snapshot = find_snapshot ();
  lanes_fixture_destroy (lane);

  flip_bit (snapshot);
  lane = lanes_fixture_start (LANES_TIER_MICROVM, MEMORY);
  rebuilt = read_boot_time ();
  g_assert_cmpstr (rebuilt, !=, first);
  lanes_fixture_destroy (lane);

  lane = lanes_fixture_plan (LANES_TIER_MICROVM, MEMORY);
  lane->options->disk = 32 * LANES_MB;
  lanes_fixture_launch (lane, NULL);
  cloned = read_boot_time ();
  g_assert_cmpstr (cloned, ==, rebuilt);

  /* The lane does not need it. */
  g_assert_true (lanes_remove_tree (snapshot, NULL));
}

static void
test_no_promise_to_wipe (void)
{
  lanes_assert_output (lane,
                       "perl -e '$page = syscall 9, 0, 4096, 3, 0x22, -1, 0; print syscall (28, "
                       "$page, 4096, $_), q( ) for 0, 18'",
                       "0 -1");
}

static void
test_fills (void)
{
  g_assert_cmpint (lanes_disk_limit_judge (0, G_MAXUINT64, TRUE), ==, LANES_FILL_ROOMY);
  g_assert_cmpint (lanes_disk_limit_judge (LANES_GB, 900 * LANES_MB, FALSE), ==, LANES_FILL_ROOMY);
  g_assert_cmpint (lanes_disk_limit_judge (LANES_GB, LANES_GB, FALSE), ==, LANES_FILL_FULL);
  g_assert_cmpint (lanes_disk_limit_judge (LANES_GB, LANES_GB + 1, FALSE), ==, LANES_FILL_OVERRUN);
  g_assert_cmpint (lanes_disk_limit_judge (LANES_GB, 1408 * LANES_MB, TRUE), ==, LANES_FILL_FULL);
  g_assert_cmpint (lanes_disk_limit_judge (LANES_GB, 1409 * LANES_MB, TRUE), ==,
                   LANES_FILL_OVERRUN);
}

static void
watch_briefly (void)
{
  g_autoptr (GCancellable) brief = lanes_deadline_new (NULL, 0);

  g_assert_null (lanes_backend_wait_for_exit (lane->backend, lane->id, brief));
}

static guint64
read_disk (void)
{
  guint64 bytes = 0;

  g_assert_true (lanes_backend_read_disk (lane->backend, lane->id, &bytes, NULL, NULL));
  return bytes;
}

static void
test_disk_is_capped (void)
{
  guint64 empty = read_disk ();
  g_autoptr (LanesCommandResult) result =
      lanes_fixture_run (lane, "dd if=/dev/zero of=large bs=1M count=200; sync");

  g_assert_nonnull (strstr (result->err, "No space left on device"));
  g_assert_cmpuint (read_disk (), >, empty + 26 * LANES_MB);
  g_assert_cmpuint (read_disk (), <, empty + 38 * LANES_MB);
  watch_briefly ();
  g_assert_nonnull (strstr (lane->notices->str, "disk of 32 MB is full"));

  lanes_assert_output (lane, "rm ~/large; sync", "");
  lanes_test_wait_until (read_disk () < empty + 8 * LANES_MB);
}

/* What a guest that had lifted its own limit would bring about. */
static void
test_overrun_disk (void)
{
  g_autofree char *path = lane_path (LANES_MACHINE_DISK);
  g_autofree char *name = dup_domain_name ();
  int fd = open (path, O_RDWR | O_CLOEXEC);
  g_autofree char *state = NULL;

  g_assert_no_errno (fallocate (fd, FALLOC_FL_KEEP_SIZE, LANES_GB, 226 * LANES_MB));
  watch_briefly ();
  g_assert_nonnull (strstr (lane->notices->str, "stands still"));
  lanes_backend_set_frozen (lane->backend, lane->id, FALSE, NULL, NULL);
  state = virsh ("domstate", name);
  g_assert_cmpstr (state, ==, "paused");

  g_assert_no_errno (ftruncate (fd, lseek (fd, 0, SEEK_END)));
  close (fd);
  lanes_backend_set_frozen (lane->backend, lane->id, FALSE, NULL, NULL);
  lanes_assert_output (lane, "echo runs", "runs");
}

static void
assert_stays_parked (const char *reason)
{
  g_autofree char *folder = lane_path (NULL);
  g_autoptr (GError) error = NULL;

  lanes_backend_wake (lane->backend, lane->id, lane->options, lane->plan, LANES_KEEP_MEMORY, NULL,
                      &error);
  g_assert_nonnull (strstr (error->message, reason));
  g_assert_true (lanes_memory_file_exists (folder));
  g_assert_cmpuint (lanes_fixture_count_processes (lane->id), ==, 0);
}

static void
assert_newer_limit_is_refused (void)
{
  g_autofree char *folder = lane_path (NULL);
  g_autofree char *path = lane_path ("disk-limit.json");

  g_assert_true (g_file_set_contents (path, "{\"version\": 2, \"bytes\": 1}", -1, NULL));
  assert_stays_parked ("disk-limit.json");
  g_assert_true (lanes_disk_limit_store (folder, lane->options->disk, NULL));
}

static void
test_damaged_park (void)
{
  g_autofree char *folder = lane_path (NULL);
  g_autofree char *record = lane_path (LANES_MEMORY_RECORD);

  lanes_assert_output (lane, "echo unsynced > ~/note; touch /tmp/running", "");
  lanes_fixture_park (lane, LANES_KEEP_MEMORY);
  assert_newer_limit_is_refused ();
  flip_bit (folder);
  assert_stays_parked ("damaged");
  g_assert_true (g_file_set_contents (record, "{\"version\": 2}", -1, NULL));
  assert_stays_parked ("newer version");

  lanes_fixture_wake (lane, LANES_KEEP_FILES);
  lanes_assert_output (lane, "cat ~/note; test ! -e /tmp/running", "unsynced");
  lanes_assert_output (lane, "echo $(($(stat -f -c '%a * %S' ~) <= 32 << 20))", "1");
  g_assert_false (lanes_memory_file_exists (folder));
}

/* The sample has only the start of a guest's memory, so it is libvirt that must refuse it. */
static void
test_released_memory (void)
{
  g_autofree char *scratch = lanes_test_path (NULL);
  g_autofree char *folder = lanes_test_path ("copy");
  g_autofree char *copied = lanes_process_run (
      NULL, LANES_ARGV ("cp", "-r", "--no-preserve=mode", SAMPLE_VM, folder), NULL, NULL);
  const LanesMachine machine = { .name = "sample",
                                 .uuid = "5a5a5a5a-0000-4000-8000-000000000001",
                                 .folder = folder,
                                 .sockets = scratch,
                                 .memory = 8 * LANES_GB };
  g_autoptr (GError) error = NULL;
  g_autofree char *state = NULL;

  g_assert_nonnull (copied);
  g_assert_false (lanes_memory_file_restore (folder, &machine, NULL, &error));
  g_assert_true (g_str_has_prefix (error->message, "Libvirt failed"));
  g_assert_cmpstr (state = virsh ("domstate", machine.name), ==, "shut off");
  g_assert_true (lanes_domain_remove (machine.uuid, machine.name, NULL));
}

static void
test_daemon_restart_and_panic (void)
{
  g_autofree char *reason = NULL;
  g_autofree char *name = NULL;

  define_foreign_domain ();
  name = dup_domain_name ();
  lanes_fiber_spawn (wait_in_fiber, &reason, NULL);
  lanes_assert_output (lane, "echo before | tee ~/file", "before");

  end_daemon (SIGKILL);
  lanes_test_wait_until (strstr (lane->notices->str, "started again") != NULL);
  lanes_assert_output (lane, "cat ~/file", "before");
  g_assert_cmpuint (lanes_fixture_read_memory (lane), >, 50 * LANES_MB);
  g_assert_null (reason);

  g_free (virsh ("inject-nmi", name));
  lanes_test_wait_until (reason != NULL);
  g_assert_nonnull (strstr (reason, "kernel panicked"));
  g_clear_pointer (&lane, lanes_fixture_destroy);
}

static void
test_killed_qemu (void)
{
  LanesBackend *backend = lanes_backend_for_tier (LANES_TIER_MICROVM);
  g_autoptr (LanesOptions) options = lanes_options_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesPlan) plan = lanes_backend_plan (backend, options, NULL, &error);
  g_autofree char *pid_file =
      g_strdup_printf ("qemu/run/lanes-%s-dead.pid", lanes_instance_name ());
  g_autofree char *reason = NULL;

  g_assert_no_error (error);
  options->boots_cold = TRUE;
  lanes_backend_start (backend, "dead", options, plan, NULL, &error);
  g_assert_no_error (error);

  end_process (pid_file, SIGKILL);
  reason = lanes_backend_wait_for_exit (backend, "dead", NULL);
  g_assert_nonnull (strstr (reason, "QEMU was killed"));
  lanes_backend_destroy (backend, "dead", NULL, &error);
  g_assert_no_error (error);
}

static void
test_foreign_domain (void)
{
  LanesBackend *backend = lanes_backend_for_tier (LANES_TIER_MICROVM);
  g_autofree char *logs = g_build_filename (session, "libvirt", "qemu", "log", NULL);
  g_autoptr (GDir) log_folder = g_dir_open (logs, 0, NULL);
  g_auto (GStrv) ids = lanes_backend_list (backend, NULL, NULL);
  g_autofree char *domains = NULL;

  g_assert_cmpuint (g_strv_length (ids), ==, 0);
  g_assert_false (lanes_backend_set_frozen (backend, "abcdef", TRUE, NULL, NULL));
  g_assert_true (lanes_backend_destroy (backend, "abcdef", NULL, NULL));

  domains = virsh ("list --all --name", NULL);
  g_assert_cmpstr (domains, ==, foreign_name);
  g_assert_null (g_dir_read_name (log_folder));
}

/* An empty file hides the system's description of the same name. */
static void
hide_firmware (void)
{
  g_autofree char *folder = g_build_filename (session, "qemu", "firmware", NULL);
  g_autoptr (GDir) descriptions = g_dir_open (FIRMWARE_FOLDER, 0, NULL);
  const char *name;

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  while ((name = g_dir_read_name (descriptions)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      g_assert_true (g_file_set_contents (path, "", 0, NULL));
    }
}

static void
end_session (gpointer data)
{
  end_daemon (SIGKILL);
  end_process ("virtlogd.pid", SIGKILL);
  lanes_test_wait_until (lanes_remove_tree (session, NULL));
}

/* Parked lanes are stored with this sum, so it is the same for ever: gzip's CRC-32. */
static void
test_checksum (void)
{
  g_autofree char *path = g_build_filename (session, "summed", NULL);
  guint32 checksum = 0;

  g_assert_true (g_file_set_contents (path, "head12345", -1, NULL));
  g_assert_true (lanes_checksum_add_file (&checksum, path, strlen ("head"), NULL));
  g_assert_true (g_file_set_contents (path, "6789", -1, NULL));
  g_assert_true (lanes_checksum_add_file (&checksum, path, 0, NULL));
  g_assert_cmphex (checksum, ==, 0xcbf43926);
}

int
main (int argc, char **argv)
{
  int status;

  session = g_dir_make_tmp ("lanes-XXXXXX", NULL);
  g_setenv ("XDG_RUNTIME_DIR", session, TRUE);
  g_setenv ("XDG_CONFIG_HOME", session, TRUE);
  g_setenv ("XDG_CACHE_HOME", session, TRUE);
  lanes_test_init (&argc, &argv);
  hide_firmware ();

  lanes_test_add ("/backends/vm/hardware-shares-nothing", test_nothing_shared);
  lanes_test_add ("/backends/vm/paths-stay-text", test_paths_stay_text);
  lanes_test_add ("/backends/vm/last-words-stay-text", test_last_words);
  lanes_test_add ("/backends/vm/saved-memory-keeps-its-checksum", test_checksum);
  lanes_test_add ("/backends/vm/too-little-memory-is-refused", test_too_little_memory);
  lanes_test_add ("/backends/vm/missing-firmware-names-its-package", test_missing_firmware);
  lanes_test_add ("/backends/vm/damaged-snapshot-is-made-again", test_damaged_snapshot);
  lanes_test_add ("/backends/vm/programs-cannot-rely-on-wipe-on-fork", test_no_promise_to_wipe);
  lanes_test_add ("/backends/vm/disk-has-three-fills", test_fills);
  lanes_test_add ("/backends/vm/full-disk-is-a-notice", test_disk_is_capped);
  lanes_test_add ("/backends/vm/overrun-disk-stops-the-guest", test_overrun_disk);
  lanes_test_add ("/backends/vm/damaged-park-is-kept-and-boots-cold", test_damaged_park);
  lanes_test_add ("/backends/vm/released-memory-reaches-libvirt", test_released_memory);
  lanes_test_add ("/backends/vm/outlives-libvirt-and-reports-a-panic",
                  test_daemon_restart_and_panic);
  lanes_test_add ("/backends/vm/killed-qemu-is-a-reason", test_killed_qemu);
  lanes_test_add ("/backends/vm/only-the-foreign-domain-is-left", test_foreign_domain);
  status = lanes_test_run ();

  lanes_fiber_main (end_session, NULL);
  return status;
}
