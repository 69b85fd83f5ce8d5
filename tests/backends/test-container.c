/* What only the container tier has: the watchdog, the host's limits and the second kind of wire. */
#include "lanes-cgroup.h"
#include "lanes-container-backend.h"
#include "lanes-container-host.h"
#include "lanes-counters.h"
#include "lanes-culprit.h"
#include "lanes-fixture.h"
#include "lanes-podman.h"
#include "lanes-test.h"
#include "lanes-throttle.h"
#include "lanes-units.h"

static LanesFixture *lane;

static LanesContainerHost
host_from (const char *version, const char *manager, const char *controllers, const char *security)
{
  g_autofree char *text = g_strdup_printf ("{\"cgroupVersion\": \"%s\", \"cgroupManager\": \"%s\", "
                                           "\"cgroupControllers\": [%s], \"security\": {%s}}",
                                           version, manager, controllers, security);
  g_autoptr (JsonObject) info = lanes_json_parse_object (text, -1, NULL);

  g_assert_nonnull (info);
  return lanes_container_host_from_info (info);
}

static void
test_host_limits (void)
{
  const char *all = "\"cpu\", \"memory\", \"pids\", \"freezer\"";
  LanesContainerHost host;

  host = host_from ("v2", "systemd", "\"memory\", \"pids\"", "\"rootless\": true");
  g_assert_true (host.caps_memory && host.caps_processes && host.freezes && host.passes_sockets);
  g_assert_false (host.caps_cpu);

  host = host_from ("v2", "cgroupfs", all, "\"rootless\": true");
  g_assert_false (host.caps_memory || host.caps_cpu || host.caps_processes || host.freezes);

  host = host_from ("v1", "systemd", all, "\"rootless\": true");
  g_assert_false (host.caps_memory || host.caps_cpu || host.caps_processes || host.freezes);

  host = host_from ("v1", "cgroupfs", all, "\"rootless\": false, \"selinuxEnabled\": true");
  g_assert_true (host.caps_memory && host.caps_cpu && host.caps_processes && host.freezes);
  g_assert_false (host.passes_sockets);
}

static void
test_parent_suits_the_manager (void)
{
  g_autofree char *slice = lanes_cgroup_dup_parent_option (TRUE);
  g_autofree char *folder = lanes_cgroup_dup_parent_option (FALSE);

  g_assert_true (g_regex_match_simple ("=lanes-\\w+\\.slice$", slice, 0, 0));
  g_assert_true (g_regex_match_simple ("=/libpod_parent/lanes-\\w+$", folder, 0, 0));
}

static void
test_counters (void)
{
  const LanesCounters file = {
    "Name:\tRssAnon: 9\nRssAnon:\t   12 kB\noom_kill_disable 7\noom_kill 3"
  };

  g_assert_cmpuint (lanes_counters_get (&file, "RssAnon:"), ==, 12 * LANES_KB);
  g_assert_cmpuint (lanes_counters_get (&file, "oom_kill"), ==, 3);
  g_assert_cmpuint (lanes_counters_get (&file, "absent"), ==, 0);
}

static void
test_choices (void)
{
  static const LanesResident sample[] = {
    { .pid = 1, .started = 10, .threads = 1, .held = 1 },
    { .pid = 3, .started = 90, .threads = 4, .held = 5 }, /* the pids have wrapped */
    { .pid = 7, .started = 11, .threads = 3, .held = 9 },
    { .pid = 9, .started = 50, .threads = 2, .held = 2 },
  };
  g_autoptr (GArray) residents = g_array_new (FALSE, FALSE, sizeof (LanesResident));
  g_autoptr (GArray) newest = NULL;

  g_assert_null (lanes_culprit_for_memory (residents));
  g_array_append_vals (residents, sample, G_N_ELEMENTS (sample));
  g_assert_cmpint (lanes_culprit_for_memory (residents)->pid, ==, 7);

  newest = lanes_culprits_for_threads (residents, 8);
  g_assert_cmpmem (newest->data, newest->len * sizeof (int), ((int[]){ 9, 3 }), 2 * sizeof (int));
}

static void
test_blame_for_the_total (void)
{
  const LanesStanding within = { .used = 900, .reserved = 1000 };
  const LanesStanding settled = { .used = 500, .reserved = 100, .recent = 500 };
  const LanesStanding growing = { .used = 300, .reserved = 100, .recent = 90 };

  g_assert_cmpint (lanes_culprit_for_total (&within, 1), ==, -1);
  g_assert_cmpint (lanes_culprit_for_total ((LanesStanding[]){ within, settled }, 2), ==, 1);
  g_assert_cmpint (lanes_culprit_for_total ((LanesStanding[]){ within, settled, growing }, 3), ==,
                   2);
}

/* Eight busy threads, which run whenever there is no debt. */
static void
test_throttle_keeps_the_share (void)
{
  LanesThrottle throttle = { .cpus = 2 };
  guint64 total = 0;

  for (int tick = 0; tick < 1000; tick++)
    {
      guint64 used = throttle.debt_ms > 0 ? 0 : 800;

      throttle.debt_ms = lanes_throttle_predict (&throttle, used, 100);
      total += used;
    }
  g_assert_cmpfloat_with_epsilon (total, 2 * 100 * 1000, 800);
  g_assert_cmpint (lanes_throttle_predict (&throttle, 0, G_MAXINT32), >=, -1000);
}

static void
test_memory_notice (void)
{
  g_autoptr (LanesCommandResult) result = NULL;

  lane = lanes_fixture_start (LANES_TIER_CONTAINER, "256M");
  result = lanes_fixture_run (lane, "head -c 3G /dev/zero | tail -n 1 >/dev/null");
  g_assert_cmpint (result->exit_code, ==, 128 + SIGKILL);
  lanes_test_wait_until (strstr (lane->notices->str, "memory cap") != NULL);
}

static void
test_files_in_memory (void)
{
  guint64 before = lanes_fixture_read_memory (lane);

  lanes_assert_output (
      lane, "head -c 1G /dev/zero 2>/dev/null >~/Downloads/big; stat -c %s ~/Downloads/big",
      "134217728");
  g_assert_cmpuint (lanes_fixture_read_memory (lane), >, before + 100 * LANES_MB);
  lanes_assert_output (lane, "rm ~/Downloads/big", "");
}

#define PYTHON                                                                                     \
  "import ctypes, mmap, os, time\nc = ctypes.CDLL(None)\nc.shmat.restype = ctypes.c_void_p\nMB = " \
  "1 << 20\n"

/* Each holds N megabytes, in a way that no count of its own pages shows. */
static const char *const hoarders[] = {
  "f = os.memfd_create(\"x\")\nfor i in range(N): os.write(f, bytes(MB))",
  "for i in range(N // 10):\n a = c.shmat(c.shmget(0, 10 * MB, 0o600), 0, 0)\n"
  " ctypes.memset(a, 1, 10 * MB); c.shmdt(ctypes.c_void_p(a))",
  "assert c.unshare(0x10020000) == 0\n"
  "for name, text in (\"setgroups\", \"deny\"), (\"uid_map\", \"0 1000 1\"), (\"gid_map\", \"0 "
  "1000 1\"):\n"
  " open(\"/proc/self/\" + name, \"w\").write(text)\n"
  "assert c.mount(b\"x\", b\"/mnt\", b\"tmpfs\", 0, None) == 0\n"
  "for i in range(N): open(\"/mnt/%d\" % i, \"wb\").write(bytes(MB))",
};

static LANES_SUSPENDS void
assert_hoarder_is_stopped (const char *hoarder)
{
  g_autofree char *command = g_strdup_printf (
      "python3 -c '" PYTHON "N = 400\n%s\ntime.sleep(999)' >/dev/null 2>&1 &", hoarder);

  g_string_truncate (lane->notices, 0);
  lanes_assert_output (lane, command, "");
  lanes_test_wait_until (strstr (lane->notices->str, "memory cap") != NULL);
  lanes_assert_output (lane, "pkill -x python3; ipcrm --all=shm", "");
  lanes_test_wait_until (lanes_fixture_read_memory (lane) < 100 * LANES_MB);
}

static void
test_unmapped_memory (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (hoarders); i++)
    assert_hoarder_is_stopped (hoarders[i]);
}

static void
test_shared_pages_count_once (void)
{
  g_string_truncate (lane->notices, 0);
  lanes_assert_output (lane,
                       "python3 -c '" PYTHON
                       "f = os.memfd_create(\"x\"); os.ftruncate(f, 100 * MB)\n"
                       "named, nameless = mmap.mmap(f, 100 * MB), mmap.mmap(-1, 50 * MB)\n"
                       "for i in range(0, 100 * MB, 4096): named[i] = nameless[i // 2] = 1\n"
                       "own = bytes([1]) * (40 * MB); os.fork(); os.fork()\n"
                       "open(\"/tmp/full\", \"w\").close(); time.sleep(999)' >/dev/null 2>&1 &"
                       "until test -e /tmp/full; do sleep 0.1; done",
                       "");
  lanes_test_wait_until (ABS ((gint64) lanes_fixture_read_memory (lane) - 220 * (gint64) LANES_MB) <
                         30 * (gint64) LANES_MB);
  lanes_assert_output (lane, "pgrep -cx python3; pkill -x python3; rm /tmp/full", "4");
  g_assert_cmpstr (lane->notices->str, ==, "");
}

static void
test_more_memory (void)
{
  static const char *const other_caps = "cd /sys/fs/cgroup; cat {,*/}{cpu,pids}.max 2>&-; echo .";
  g_autofree char *before = lanes_fixture_read (lane, other_caps);
  g_autoptr (GError) error = NULL;

  lanes_backend_set_memory_limit (lane->backend, lane->id, 512 * LANES_MB, NULL, &error);
  g_assert_no_error (error);
  lanes_assert_output (lane, other_caps, before);
  lanes_assert_output (
      lane,
      "python3 -c 'import time; a = bytes([1]) * (350 << 20); time.sleep(1); print(len(a) >> 20)'",
      "350");
}

static void
test_process_cap (void)
{
  /* The kernel refuses the thread, or the watchdog ends the process. */
  g_autoptr (LanesCommandResult) result = lanes_fixture_run (
      lane, "exec python3 -c 'import _thread, time\n_thread.stack_size(65536)\n"
            "for i in range(2200): _thread.start_new_thread(time.sleep, (999,))\ntime.sleep(120)'");

  g_assert_true (strstr (result->err, "can't start new thread") != NULL ||
                 result->exit_code == 128 + SIGKILL);
  lanes_assert_output (lane, "echo alive", "alive");
}

static void
test_stdio_wire (void)
{
  g_setenv ("LANES_WIRE", "stdio", TRUE);
  for (int i = 0; i < 2; i++)
    {
      lanes_fixture_connect (lane);
      lanes_assert_output (lane,
                           "until test $(pgrep -cf 'lanes-guest [r]elay') = 1; do sleep 0.1; done; "
                           "printf 'a\\020\\021b'",
                           "a\020\021b");
    }
  g_unsetenv ("LANES_WIRE");
}

static void
test_removed (void)
{
  g_autofree char *name = lanes_container_backend_dup_name (lane->id);
  g_autofree char *output = lanes_podman_run (
      (const char *const[]){ "rm", "--force", "--time=0", name, NULL }, NULL, NULL);
  g_autofree char *reason = lanes_backend_wait_for_exit (lane->backend, lane->id, NULL);

  g_assert_nonnull (output);
  g_assert_cmpstr (reason, ==, "The container was removed.");
  g_clear_pointer (&lane, lanes_fixture_destroy);
  lanes_test_wait_until (lanes_fixture_count_processes (name) == 0);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/backends/container/limits-follow-the-host", test_host_limits);
  lanes_test_add ("/backends/container/parent-cgroup-suits-its-maker",
                  test_parent_suits_the_manager);
  lanes_test_add ("/backends/container/counters-match-whole-names", test_counters);
  lanes_test_add ("/backends/container/watchdog-chooses-largest-and-newest", test_choices);
  lanes_test_add ("/backends/container/the-total-is-blamed-on-growth", test_blame_for_the_total);
  lanes_test_add ("/backends/container/throttle-keeps-the-share", test_throttle_keeps_the_share);
  lanes_test_add ("/backends/container/passing-the-memory-cap-is-told", test_memory_notice);
  lanes_test_add ("/backends/container/files-in-memory-count", test_files_in_memory);
  lanes_test_add ("/backends/container/unmapped-memory-counts", test_unmapped_memory);
  lanes_test_add ("/backends/container/shared-pages-count-once", test_shared_pages_count_once);
  lanes_test_add ("/backends/container/the-memory-cap-can-be-raised", test_more_memory);
  lanes_test_add ("/backends/container/processes-are-capped", test_process_cap);
  lanes_test_add ("/backends/container/wire-works-over-stdio", test_stdio_wire);
  lanes_test_add ("/backends/container/removal-from-outside-is-a-reason", test_removed);
  return lanes_test_run ();
}
