#include "targets.h"

const FuzzTarget fuzz_targets[] = {
  { "archives", fuzz_archives },
  { "destinations", fuzz_destinations },
  { "keys", fuzz_keys },
  { "mcp", fuzz_mcp },
  { "policy", fuzz_policy },
  { "providers", fuzz_providers },
  { "proxy", fuzz_proxy },
  { "tasks", fuzz_tasks },
  { "thumbnails", fuzz_thumbnails },
  { "wire", fuzz_wire },
  { NULL },
};

GPtrArray *
fuzz_read_seeds (const FuzzTarget *target)
{
  g_autofree char *path = g_strdup_printf ("%s/%s.txt", SEEDS_FOLDER, target->name);
  GPtrArray *seeds = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;

  g_file_get_contents (path, &text, NULL, &error);
  g_assert_no_error (error);
  lines = g_strsplit (g_strchomp (text), "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    {
      g_ptr_array_add (seeds, g_uri_unescape_bytes (*line, -1, NULL, &error));
      g_assert_no_error (error);
    }
  return seeds;
}

char *
fuzz_dup_text (GBytes *input)
{
  gsize size;
  const char *data = g_bytes_get_data (input, &size);

  return size > 0 ? g_strndup (data, size) : g_strdup ("");
}
