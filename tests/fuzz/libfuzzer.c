/* libFuzzer's way into the target that LANES_FUZZ_TARGET names. See build-aux/fuzz. */
#include <signal.h>

#include "targets.h"

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static const FuzzTarget *target = fuzz_targets;

static void
write_seeds (const char *folder)
{
  g_autoptr (GPtrArray) seeds = fuzz_read_seeds (target);

  for (guint i = 0; i < seeds->len; i++)
    {
      g_autofree char *path = g_strdup_printf ("%s/seed-%u", folder, i);

      g_assert_true (g_file_set_contents (path, g_bytes_get_data (seeds->pdata[i], NULL),
                                          (gssize) g_bytes_get_size (seeds->pdata[i]), NULL));
    }
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  const char *last = (*argv)[*argc - 1];

  while (target->name != NULL && g_strcmp0 (target->name, g_getenv ("LANES_FUZZ_TARGET")) != 0)
    target++;
  g_assert_nonnull (target->name);

  signal (SIGPIPE, SIG_IGN);
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  if (g_file_test (last, G_FILE_TEST_IS_DIR))
    write_seeds (last);
  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autoptr (GBytes) input = g_bytes_new (data, size);

  lanes_fiber_main ((LanesFiberFunc) target->run, input);
  return 0;
}
