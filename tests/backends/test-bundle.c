/* What a container keeps when it is parked, saved or killed. The cases share one lane, in order. */
#include "lanes-container-backend.h"
#include "lanes-error.h"
#include "lanes-fixture.h"
#include "lanes-lane-folder.h"
#include "lanes-podman.h"
#include "lanes-test.h"

#define SURVEY                                                                                     \
  "cd ~; stat -c '%N %a %u %s %h' -- -odd locked hard out sparse Downloads/* /var/tmp/note; cat "  \
  "Downloads/tool; du -k sparse; Downloads/tool 2>/dev/null; echo $?"

static LanesFixture *lane;

static void
park (void)
{
  g_autoptr (GError) error = NULL;

  lanes_backend_park (lane->backend, lane->id, LANES_KEEP_FILES, NULL, &error);
  g_assert_no_error (error);
}

static gboolean
try_to_wake (GError **error)
{
  return lanes_backend_wake (lane->backend, lane->id, lane->options, lane->plan, LANES_KEEP_FILES,
                             NULL, error);
}

static void
wake (void)
{
  g_autoptr (GError) error = NULL;

  try_to_wake (&error);
  g_assert_no_error (error);
  lanes_fixture_connect (lane);
}

static void
test_files_come_back (void)
{
  g_autofree char *outside = lanes_test_write_file ("outside/secret", "the host's");
  g_autofree char *folder = g_path_get_dirname (outside);
  g_autofree char *link =
      g_strdup_printf ("ln -s %s ~/out; ln -s %s ~/Downloads/link", folder, outside);
  g_autofree char *archive = NULL;
  g_autofree char *before = NULL;
  g_autofree char *packed = NULL;
  gsize size;

  lane = lanes_fixture_start (LANES_TIER_CONTAINER, "1G");
  lanes_assert_output (lane, link, "");
  lanes_assert_output (lane,
                       "cd ~; echo a >-odd; ln ./-odd hard; echo b >locked; chmod 0 locked; "
                       "truncate -s 1T sparse; echo c >/var/tmp/note; "
                       "printf '#!/bin/sh\\n' >Downloads/tool; chmod +x Downloads/tool",
                       "");
  before = lanes_fixture_read (lane, SURVEY);
  g_assert_true (g_str_has_suffix (before, "\n126"));

  park ();
  archive = lanes_lane_folder_path (LANES_TIER_CONTAINER, lane->id, "parked/files.tar");
  g_assert_true (g_file_get_contents (archive, &packed, &size, NULL));
  g_assert_cmpuint (size, <, 2000000);
  g_assert_null (memmem (packed, size, "the host's", strlen ("the host's")));

  wake ();
  lanes_assert_output (lane, SURVEY, before);
  g_assert_false (g_file_test (archive, G_FILE_TEST_EXISTS));
}

static void
test_newer_bundle (void)
{
  g_autofree char *path =
      lanes_lane_folder_path (LANES_TIER_CONTAINER, lane->id, "parked/bundle.json");
  g_autoptr (GError) error = NULL;
  g_autofree char *record = NULL;

  lanes_assert_output (lane, "rm ~/Downloads/tool", "");
  park ();
  g_assert_true (g_file_get_contents (path, &record, NULL, NULL));
  g_assert_true (g_file_set_contents (path, "{\"version\": 2}", -1, NULL));
  g_assert_false (try_to_wake (&error));
  g_assert_nonnull (strstr (error->message, "newer version"));

  g_assert_true (g_file_set_contents (path, record, -1, NULL));
  lane->options->kind = LANES_KIND_DESKTOP;
  wake ();
  lanes_assert_output (lane, "cat ~/hard; ls ~/Downloads", "a\nlink");
}

static void
test_stale_locks (void)
{
  g_autofree char *name = lanes_container_backend_dup_name (lane->id);
  g_autofree char *reason = NULL;

  lanes_assert_output (lane, "test -L ~/.config/lanes-browser/SingletonLock && ls /tmp/.X11-unix",
                       "X0");
  g_free (lanes_podman_run (LANES_ARGV ("kill", name), NULL, NULL));
  reason = lanes_backend_wait_for_exit (lane->backend, lane->id, NULL);
  g_assert_cmpstr (reason, ==, "The container was killed.");

  /* Setting up succeeds only once the browser shows a window. */
  wake ();
  lanes_assert_output (lane,
                       "cat ~/hard; echo $DISPLAY; pgrep -cf '[r]emote-debugging-pipe --log-level'",
                       "a\n:0\n1");
  g_clear_pointer (&lane, lanes_fixture_destroy);
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/backends/bundle/odd-files-come-back-and-links-are-not-followed",
                  test_files_come_back);
  lanes_test_add ("/backends/bundle/a-newer-one-is-refused-untouched", test_newer_bundle);
  lanes_test_add ("/backends/bundle/a-killed-desktop-starts-over-its-stale-locks",
                  test_stale_locks);
  return lanes_test_run ();
}
