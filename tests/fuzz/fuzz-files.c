/* What people and lanes hand over as files: tasks, scripts, trees and disks. */
#include "targets.h"

#include <sys/mman.h>
#include <unistd.h>

#include "lanes-medium.h"
#include "lanes-paths.h"
#include "lanes-script.h"
#include "lanes-stage.h"
#include "lanes-task-file.h"

/* A plan is stored, and must come back the same. */
static void
read_tasks (GBytes *input, const char *name, const char *pattern)
{
  g_autoptr (LanesRunPlan) plan = lanes_run_plan_new ();
  g_autoptr (LanesRunPlan) again = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *stored = NULL;
  g_autofree char *stored_again = NULL;

  plan->agent = g_strdup ("script:none");
  if (!lanes_task_file_parse (&(LanesTaskFile){ name, NULL, pattern }, input, plan, NULL, &error))
    {
      g_assert_true (g_utf8_validate (error->message, -1, NULL));
      return;
    }

  g_assert_cmpuint (plan->tasks->len, >, 0);
  stored = lanes_run_plan_to_json (plan);
  again = lanes_run_plan_new_from_json (stored, &error);
  g_assert_no_error (error);
  stored_again = lanes_run_plan_to_json (again);
  g_assert_cmpstr (stored_again, ==, stored);
}

void
fuzz_tasks (GBytes *input)
{
  g_autofree char *text = fuzz_dup_text (input);
  g_autoptr (GArray) script = lanes_script_parse (text, NULL);

  for (guint i = 0; script != NULL && i < script->len; i++)
    g_assert_cmpint (g_array_index (script, LanesScriptStep, i).otherwise, <, (int) script->len);
  read_tasks (input, "tasks", NULL);
  read_tasks (input, "tasks.csv", "Find {name}");
}

static void
identify_disk (GBytes *input)
{
  g_auto (LanesFd) file = memfd_create ("disk", MFD_CLOEXEC);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", file);
  LanesProfile profile;
  LanesMedium medium;

  g_assert_no_errno (write (file, g_bytes_get_data (input, NULL), g_bytes_get_size (input)));
  if (lanes_medium_identify (path, &medium, NULL) && medium == LANES_MEDIUM_RAW)
    lanes_medium_check_partitions (path, &profile, NULL);
}

static void
check_path (const char *path)
{
  g_auto (GStrv) steps = g_strsplit (path, "/", -1);

  for (char **step = steps; *step != NULL; step++)
    g_assert_true (**step != '\0' && !g_str_equal (*step, ".") && !g_str_equal (*step, ".."));
}

/* Whatever a tree says, nothing appears beside its root. */
static void
unpack (GPtrArray *entries, GInputStream *stream)
{
  g_autofree char *folder = lanes_test_path ("unpacked");
  g_autofree char *root = g_build_filename (folder, "root", NULL);
  g_autoptr (GDir) beside = NULL;
  LanesStage *stage;
  const char *name;

  g_assert_no_errno (g_mkdir_with_parents (root, 0700));
  stage = lanes_stage_receive (root, entries, stream, NULL, NULL);
  for (guint i = 0; stage != NULL && i < entries->len; i++)
    lanes_stage_commit (stage, i, TRUE, NULL);
  g_clear_pointer (&stage, lanes_stage_free);

  beside = g_dir_open (folder, 0, NULL);
  while ((name = g_dir_read_name (beside)) != NULL)
    g_assert_cmpstr (name, ==, "root");
  g_assert_true (lanes_remove_tree (folder, NULL));
}

void
fuzz_archives (GBytes *input)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_bytes (input);
  g_autoptr (GPtrArray) entries = lanes_entries_read (stream, TRUE, NULL, NULL);
  g_autoptr (GInputStream) whole = g_memory_input_stream_new_from_bytes (input);
  g_autoptr (GPtrArray) tree = lanes_entries_read (whole, FALSE, NULL, NULL);

  identify_disk (input);
  g_assert_true (tree == NULL || entries != NULL);
  if (entries == NULL)
    return;
  for (guint i = 0; i < entries->len; i++)
    check_path (((LanesEntry *) entries->pdata[i])->path);
  unpack (entries, stream);
}
