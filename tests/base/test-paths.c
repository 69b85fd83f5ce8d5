#include "lanes-paths.h"
#include "lanes-test.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

static void
test_removes_any_depth (void)
{
  g_autofree char *kept = lanes_test_write_file ("kept/file", "");
  g_autofree char *outside = lanes_test_path ("kept");
  g_autofree char *tree = lanes_test_path ("tree");
  struct rlimit files;
  int folder;

  g_free (lanes_test_write_file ("tree/file", ""));
  folder = open (tree, O_DIRECTORY | O_CLOEXEC);
  for (int depth = 0; depth < 2000; depth++)
    {
      int parent = folder;

      g_assert_no_errno (mkdirat (parent, "deeper", 0700));
      g_assert_no_errno (symlinkat (outside, parent, "link"));
      g_assert_no_errno (folder = openat (parent, "deeper", O_DIRECTORY | O_CLOEXEC));
      g_assert_no_errno (fchmod (parent, 0));
      close (parent);
    }
  close (folder);

  g_assert_no_errno (getrlimit (RLIMIT_NOFILE, &files));
  files.rlim_cur = 100;
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &files));
  g_assert_true (lanes_remove_tree (tree, NULL));
  g_assert_false (g_file_test (tree, G_FILE_TEST_EXISTS));
  g_assert_true (g_file_test (kept, G_FILE_TEST_EXISTS));
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/base/paths/removes-a-tree-of-any-depth", test_removes_any_depth);
  return lanes_test_run ();
}
