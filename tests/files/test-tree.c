#include "lanes-copies.h"
#include "lanes-stage.h"
#include "lanes-test.h"

#include <glib/gstdio.h>

#define DIGEST_OF_ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

static GPtrArray *
one_file (const char *path)
{
  GPtrArray *entries = lanes_entries_new ();

  g_ptr_array_add (entries, lanes_entry_copy (&(LanesEntry){ (char *) path, LANES_ENTRY_FILE, FALSE,
                                                             3, (char *) DIGEST_OF_ABC }));
  return entries;
}

/* Whether a lane could send a list of its root folder, a link “link” and then @path. */
static gboolean
is_accepted (const char *path)
{
  g_autoptr (GPtrArray) sent = one_file (path);
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();
  g_autoptr (GInputStream) input = NULL;
  g_autoptr (GPtrArray) received = NULL;
  GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM (output);

  g_ptr_array_insert (sent, 0, lanes_entry_new ("link", LANES_ENTRY_LINK));
  g_ptr_array_insert (sent, 0, lanes_entry_new ("", LANES_ENTRY_FOLDER));
  g_assert_true (lanes_entries_write (sent, output, NULL, NULL));
  input = g_memory_input_stream_new_from_data (
      g_memory_output_stream_get_data (memory),
      (gssize) g_memory_output_stream_get_data_size (memory), NULL);
  received = lanes_entries_read (input, FALSE, NULL, NULL);
  return received != NULL;
}

static void
test_lists (void)
{
  static const char *const refused[] = { "..", "../x", "/x",     "a/../../x", ".",    "x/",
                                         "",   "link", "link/x", "missing/x", "a\nb", "\xff" };

  g_assert_true (is_accepted ("..x é"));
  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++)
    if (is_accepted (refused[i]))
      g_test_fail_printf ("“%s” was accepted", refused[i]);
}

static gboolean
put (const char *root, const char *path, const char *bytes, gboolean replace)
{
  g_autoptr (GPtrArray) entries = one_file (path);
  g_autoptr (GInputStream) input =
      g_memory_input_stream_new_from_data (bytes, (gssize) strlen (bytes), NULL);
  g_autoptr (LanesStage) stage = lanes_stage_receive (root, entries, input, NULL, NULL);

  return stage != NULL && lanes_stage_commit (stage, 0, replace, NULL);
}

static void
expect_tree (const char *root, const char *expected)
{
  g_autoptr (GPtrArray) entries = lanes_tree_scan (root, NULL, NULL, NULL);
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint i = 1; i < entries->len; i++)
    g_string_append_printf (found, "%s:%" G_GUINT64_FORMAT " ",
                            ((LanesEntry *) entries->pdata[i])->path,
                            ((LanesEntry *) entries->pdata[i])->size);
  g_assert_cmpstr (found->str, ==, expected);
}

static void
test_links_are_not_followed (void)
{
  g_autofree char *all = lanes_test_path (NULL);
  g_autofree char *root = lanes_test_path ("root");
  g_autofree char *victim = lanes_test_write_file ("outside/victim", "precious");
  g_autofree char *to_folder = lanes_test_path ("root/folder");
  g_autofree char *to_file = lanes_test_path ("root/file");

  g_assert_no_errno (g_mkdir (root, 0700));
  g_assert_no_errno (symlink ("../outside", to_folder));
  g_assert_no_errno (symlink (victim, to_file));

  g_assert_false (put (root, "folder/victim", "abc", TRUE));
  g_assert_false (put (root, "folder/new/file", "abc", TRUE));
  g_assert_false (put (root, "file", "abc", FALSE));
  g_assert_cmpint (lanes_tree_open_file (root, "file"), ==, -1);
  g_assert_true (put (root, "file", "abc", TRUE));
  expect_tree (all, "outside:0 outside/victim:8 root:0 root/file:3 root/folder:0 ");
}

static void
test_wrong_bytes_leave_nothing (void)
{
  g_autofree char *all = lanes_test_path (NULL);
  g_autofree char *root = lanes_test_path ("new/root");

  g_assert_false (put (root, "a", "abd", FALSE));
  g_assert_false (put (root, "a", "ab", FALSE));
  expect_tree (all, "");
}

static void
test_permissions_are_kept (void)
{
  g_autofree char *path = lanes_test_write_file ("private", "old");
  GStatBuf status;

  g_assert_no_errno (g_chmod (path, 0600));
  g_assert_true (put (path, "", "abc", TRUE));
  g_assert_no_errno (g_stat (path, &status));
  g_assert_cmphex (status.st_mode & 07777, ==, 0600);
}

static void
test_excludes (void)
{
  static const char *const patterns[] = { "node_modules/", "*.log", "docs/old", "/top", NULL };
  static const char *const excluded[] = { "node_modules", "a/node_modules/b/c", "a/x.log",
                                          "docs/old/x", "top/x" };
  static const char *const kept[] = { "",           "my_node_modules", "x.login",
                                      "a/docs/old", "docs/older",      "a/top" };

  for (gsize i = 0; i < G_N_ELEMENTS (excluded); i++)
    g_assert_true (lanes_tree_excludes (patterns, excluded[i]));
  for (gsize i = 0; i < G_N_ELEMENTS (kept); i++)
    g_assert_false (lanes_tree_excludes (patterns, kept[i]));
}

static void
test_too_large (void)
{
  g_autofree char *path = lanes_test_write_file ("sparse", "");
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (truncate (path, LANES_TREE_MAX_BYTES + 1));
  g_assert_null (lanes_tree_scan (path, NULL, NULL, &error));
  g_assert_nonnull (strstr (error->message, "--exclude"));
}

static void
test_newer_record (void)
{
  g_autofree char *path = lanes_test_path ("copies");
  g_autoptr (GVariant) newer =
      g_variant_ref_sink (g_variant_new_parsed ("(uint32 2, <@a(ssasa(sybts)) []>)"));
  g_autoptr (GError) error = NULL;

  g_assert_true (g_file_set_contents (path, g_variant_get_data (newer),
                                      (gssize) g_variant_get_size (newer), NULL));
  g_assert_null (lanes_copies_load (path, &error));
  g_assert_nonnull (strstr (error->message, "newer"));
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/files/tree/no-listed-path-leaves-the-root", test_lists);
  lanes_test_add ("/files/tree/links-are-not-followed", test_links_are_not_followed);
  lanes_test_add ("/files/tree/wrong-bytes-leave-nothing", test_wrong_bytes_leave_nothing);
  lanes_test_add ("/files/tree/replaced-file-keeps-its-permissions", test_permissions_are_kept);
  lanes_test_add ("/files/tree/excludes-by-name-or-path", test_excludes);
  lanes_test_add ("/files/tree/too-large-is-refused", test_too_large);
  lanes_test_add ("/files/copies/newer-record-is-refused", test_newer_record);
  return lanes_test_run ();
}
