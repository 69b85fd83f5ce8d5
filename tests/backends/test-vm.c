/* What only the VM tiers have: hardware, and the ways in which libvirt, QEMU and a guest can fail.
 *
 * These cases kill the libvirt daemon, so they have one of their own, which knows no firmware.
 */
#include "lanes-error.h"
#include "lanes-fixture.h"
#include "lanes-hypervisor.h"
#include "lanes-machine.h"
#include "lanes-obituary.h"
#include "lanes-paths.h"
#include "lanes-process.h"
#include "lanes-test.h"
#include "lanes-units.h"

#include <glib/gstdio.h>

#define FIRMWARE_FOLDER "/usr/share/qemu/firmware"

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
  const LanesBoot boot = { .disk = disk, .disk_format = "raw", .kernel = disk, .initrd = disk };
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
  g_assert_null (lanes_backend_plan (lanes_backend_for_tier (LANES_TIER_MICROVM, NULL), options,
                                     NULL, &error));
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

static void
test_daemon_restart_and_panic (void)
{
  g_autofree char *reason = NULL;
  g_autofree char *name = NULL;

  define_foreign_domain ();
  lane = lanes_fixture_start (LANES_TIER_MICROVM, "256M");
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
  LanesBackend *backend = lanes_backend_for_tier (LANES_TIER_MICROVM, NULL);
  g_autoptr (LanesOptions) options = lanes_options_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesPlan) plan = lanes_backend_plan (backend, options, NULL, &error);
  g_autofree char *pid_file =
      g_strdup_printf ("qemu/run/lanes-%s-dead.pid", lanes_instance_name ());
  g_autofree char *reason = NULL;

  g_assert_no_error (error);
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
  LanesBackend *backend = lanes_backend_for_tier (LANES_TIER_MICROVM, NULL);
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
  lanes_test_add ("/backends/vm/too-little-memory-is-refused", test_too_little_memory);
  lanes_test_add ("/backends/vm/missing-firmware-names-its-package", test_missing_firmware);
  lanes_test_add ("/backends/vm/outlives-libvirt-and-reports-a-panic",
                  test_daemon_restart_and_panic);
  lanes_test_add ("/backends/vm/killed-qemu-is-a-reason", test_killed_qemu);
  lanes_test_add ("/backends/vm/only-the-foreign-domain-is-left", test_foreign_domain);
  status = lanes_test_run ();

  lanes_fiber_main (end_session, NULL);
  return status;
}
