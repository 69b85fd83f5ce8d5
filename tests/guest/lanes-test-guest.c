#include "lanes-test-guest.h"

#include "lanes-paths.h"
#include "lanes-process.h"
#include "lanes-stream.h"

#include <glib/gstdio.h>
#include <sys/prctl.h>

#define NOBODY "65534:65534"

static void
end_with_test (gpointer data)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

GSubprocess *
lanes_test_guest_spawn (LanesTestGuest *self,
                        GSubprocessLauncher *launcher,
                        const char *const *words)
{
  g_autofree char *kit = g_build_filename (self->root, "kit", NULL);
  g_autofree char *loader = g_build_filename (kit, "ld.so", NULL);
  g_autofree char *program = g_build_filename (kit, "lanes-guest", NULL);
  g_autofree char *home = g_strconcat ("HOME=", self->root, NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) argv = NULL;
  GSubprocess *process;

  g_strv_builder_add_many (builder, loader, "--library-path", kit, program, "--folder",
                           self->folder, NULL);
  g_strv_builder_addv (builder, (const char **) words);
  argv = g_strv_builder_end (builder);

  g_subprocess_launcher_set_environ (launcher,
                                     (char *[]){ home, (char *) "G_DEBUG=fatal-criticals", NULL });
  g_subprocess_launcher_set_child_setup (launcher, end_with_test, NULL, NULL);
  process = g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, &error);
  g_assert_no_error (error);
  g_subprocess_launcher_close (launcher);
  return process;
}

LanesTestGuest *
lanes_test_guest_start (const char *port)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *kit = lanes_program_path (LANES_PROGRAM_KIT);
  LanesTestGuest *self = g_new0 (LanesTestGuest, 1);
  g_autofree char *link = NULL;
  g_auto (GStrv) words = NULL;

  self->root = g_mkdtemp_full (g_strdup ("/tmp/lanes-guest-XXXXXX"), 0700);
  self->folder = g_build_filename (self->root, "run", NULL);
  link = g_build_filename (self->root, "kit", NULL);
  g_assert_no_errno (symlink (kit, link));

  g_strv_builder_add (builder, "serve");
  if (port)
    g_strv_builder_add_many (builder, "--port", port, NULL);

  /* Chromium's sandbox refuses to run as root. */
  if (getuid () == 0)
    {
      g_assert_no_errno (chown (self->root, 65534, 65534));
      g_strv_builder_add_many (builder, "--user", NOBODY, NULL);
    }

  words = g_strv_builder_end (builder);
  self->resident = lanes_test_guest_spawn (self, launcher, (const char *const *) words);
  return self;
}

void
lanes_test_guest_stop (LanesTestGuest *self)
{
  g_clear_object (&self->link);
  lanes_process_end (self->resident);
  g_object_unref (self->resident);
  lanes_remove_tree (self->root, NULL);
  g_free (self->root);
  g_free (self->folder);
  g_free (self);
}

void
lanes_test_guest_attach (LanesTestGuest *self)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GSubprocess) process = NULL;
  g_autoptr (GIOStream) stream = NULL;
  g_autoptr (GError) error = NULL;
  int fd;

  stream = lanes_stream_new_pair (&fd, NULL);
  g_subprocess_launcher_take_fd (launcher, fd, 3);
  process = lanes_test_guest_spawn (self, launcher, (const char *[]){ "attach", "3", NULL });

  g_clear_object (&self->link);
  self->link = lanes_link_open (stream, NULL, &error);
  g_assert_no_error (error);
}

void
lanes_test_guest_set_up (LanesTestGuest *self, LanesKind kind)
{
  g_autoptr (GError) error = NULL;

  lanes_link_set_up (self->link, &(LanesDesktopSetup){ kind, 1280, 800 }, NULL, &error);
  g_assert_no_error (error);
}

char *
lanes_test_guest_run (LanesTestGuest *self, const char *command)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LanesCommandResult) result =
      lanes_link_run (self->link, command, FALSE, NULL, NULL, &error);

  g_assert_no_error (error);
  if (result->exit_code != 0)
    g_error ("%s: exit code %d: %s", command, result->exit_code, result->err);
  return g_steal_pointer (&result->out);
}

void
lanes_test_guest_assert_prints (LanesTestGuest *self, const char *command, const char *expected)
{
  g_autofree char *output = lanes_test_guest_run (self, command);

  g_assert_cmpstr (output, ==, expected);
}
