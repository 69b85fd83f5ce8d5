#include "lanes-test.h"

#include <signal.h>

#include "lanes-deadline.h"
#include "lanes-paths.h"
#include "lanes-token.h"

#define PATIENCE_SECONDS 180
#define POLL_INTERVAL_MS 5

typedef struct
{
  GTestFunc func;
  GTestDataFunc data_func;
  gconstpointer data;
} Case;

static char *scratch_folder;

static void
remove_folder (const char *path)
{
  g_autoptr (GError) error = NULL;

  lanes_remove_tree (path, &error);
  g_assert_no_error (error);
}

static void
call_case (gpointer data)
{
  const Case *test = data;

  if (test->func != NULL)
    test->func ();
  else
    test->data_func (test->data);
}

static void
run_case (gconstpointer data)
{
  lanes_fiber_main (call_case, (gpointer) data);

  if (scratch_folder != NULL)
    remove_folder (scratch_folder);
  g_clear_pointer (&scratch_folder, g_free);
}

void
lanes_test_init (int *argc, char ***argv)
{
  g_autofree char *token = lanes_token_new (4);
  g_autofree char *instance = g_strconcat ("test-", token, NULL);

  g_setenv ("LANES_INSTANCE", instance, TRUE);
  g_setenv ("GIO_USE_VFS", "local", TRUE);
  signal (SIGPIPE, SIG_IGN);
  g_test_init (argc, argv, NULL);
}

void
lanes_test_add (const char *path, GTestFunc func)
{
  g_test_add_data_func_full (path, g_memdup2 (&(Case){ .func = func }, sizeof (Case)), run_case,
                             g_free);
}

void
lanes_test_add_data (const char *path, gconstpointer data, GTestDataFunc func)
{
  g_test_add_data_func_full (path,
                             g_memdup2 (&(Case){ .data_func = func, .data = data }, sizeof (Case)),
                             run_case, g_free);
}

int
lanes_test_run (void)
{
  static const LanesFolder own[] = { LANES_FOLDER_CONFIG, LANES_FOLDER_STATE,
                                     LANES_FOLDER_RUNTIME };
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  int status;

  /* Named now, since a case may change the instance. */
  for (gsize i = 0; i < G_N_ELEMENTS (own); i++)
    g_ptr_array_add (folders, lanes_path (own[i], NULL));

  status = g_test_run ();

  for (guint i = 0; i < folders->len; i++)
    remove_folder (folders->pdata[i]);
  return status;
}

char *
lanes_test_path (const char *name)
{
  g_autoptr (GError) error = NULL;

  if (scratch_folder == NULL)
    scratch_folder = g_dir_make_tmp ("lanes-test-XXXXXX", &error);
  g_assert_no_error (error);

  return g_build_filename (scratch_folder, name, NULL);
}

char *
lanes_test_write_file (const char *name, const char *contents)
{
  char *path = lanes_test_path (name);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  g_file_set_contents_full (path, contents, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, &error);
  g_assert_no_error (error);
  return path;
}

gint64
lanes_test_get_patience_ms (void)
{
  const char *seconds = g_getenv ("LANES_TEST_PATIENCE");

  return (seconds != NULL ? g_ascii_strtoll (seconds, NULL, 10) : PATIENCE_SECONDS) * 1000;
}

void
lanes_test_keep_waiting (gint64 began, const char *what)
{
  if ((g_get_monotonic_time () - began) / 1000 > lanes_test_get_patience_ms ())
    g_error ("Waited in vain at %s", what);

  lanes_sleep (POLL_INTERVAL_MS, NULL, NULL);
}
