#include "lanes-fixture.h"

#include "lanes-deadline.h"
#include "lanes-host.h"
#include "lanes-test.h"
#include "lanes-token.h"
#include "shared/lanes-shared-backend.h"

static LanesHost *host;

static LanesHost *
get_host (void)
{
  g_auto (GVariantBuilder) pairs = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ss)"));
  g_auto (GStrv) lines = g_strsplit (g_getenv ("LANES_TEST_HOST") ?: "", "\n", -1);
  g_autoptr (GVariant) settings = NULL;
  g_autoptr (GError) error = NULL;

  if (host != NULL || lines[0] == NULL)
    return host;
  for (gsize i = 1; lines[i] != NULL; i += 2)
    g_variant_builder_add (&pairs, "(ss)", lines[i], lines[i + 1]);
  settings = g_variant_ref_sink (g_variant_builder_end (&pairs));
  host = lanes_host_new ("tested", lines[0], settings, &error);
  g_assert_no_error (error);
  return host;
}

const char *
lanes_fixture_get_group (void)
{
  return g_getenv ("LANES_TEST_GROUP");
}

LanesOptions *
lanes_fixture_new_options (void)
{
  LanesOptions *options = lanes_options_new ();

  options->share = g_strdup (lanes_fixture_get_group ());
  return options;
}

LanesBackend *
lanes_fixture_get_backend (LanesTier tier)
{
  if (lanes_fixture_get_group () != NULL)
    return lanes_backend_for_groups ();
  return get_host () != NULL ? lanes_host_get_backend (host, tier, NULL)
                             : lanes_backend_for_tier (tier);
}

LanesBackend *
lanes_fixture_new_backend (LanesTier tier)
{
  if (lanes_fixture_get_group () != NULL)
    return lanes_shared_backend_new ();
  if (get_host () == NULL)
    return lanes_backend_new (tier);
  lanes_host_close (host);
  g_clear_object (&host);
  return g_object_ref (lanes_fixture_get_backend (tier));
}

gboolean
lanes_fixture_runs_pods (void)
{
  return get_host () != NULL && lanes_host_is_cluster (host);
}

static void
on_notice (LanesBackend *backend, const char *id, const char *text, LanesFixture *self)
{
  if (g_str_equal (id, self->id))
    g_string_append_printf (self->notices, "%s\n", text);
}

LanesFixture *
lanes_fixture_plan (LanesTier tier, const char *memory)
{
  LanesFixture *self = g_new0 (LanesFixture, 1);
  g_autoptr (GError) error = NULL;

  self->id = lanes_token_new (6);
  self->notices = g_string_new (NULL);
  self->options = lanes_fixture_new_options ();
  self->options->tier = tier;
  self->options->kind = LANES_KIND_SHELL;
  lanes_options_set (self->options, "memory", memory, &error);
  g_assert_no_error (error);

  self->backend = lanes_fixture_get_backend (tier);
  g_signal_connect (self->backend, "notice", G_CALLBACK (on_notice), self);
  self->plan = lanes_backend_plan (self->backend, self->options, NULL, &error);
  g_assert_no_error (error);
  return self;
}

LanesFixture *
lanes_fixture_launch (LanesFixture *self, const char *save)
{
  g_autoptr (GError) error = NULL;

  if (save != NULL)
    lanes_backend_start_from (self->backend, self->id, save, self->options, self->plan, NULL,
                              &error);
  else
    lanes_backend_start (self->backend, self->id, self->options, self->plan, NULL, &error);
  g_assert_no_error (error);

  lanes_fixture_connect (self);
  return self;
}

LanesFixture *
lanes_fixture_start (LanesTier tier, const char *memory)
{
  return lanes_fixture_launch (lanes_fixture_plan (tier, memory), NULL);
}

char *
lanes_fixture_save (LanesFixture *self)
{
  g_autoptr (GError) error = NULL;
  char *save = lanes_token_new (6);

  lanes_backend_save (self->backend, self->id, save, NULL, &error);
  g_assert_no_error (error);
  return save;
}

void
lanes_fixture_park (LanesFixture *self, LanesKeep keep)
{
  g_autoptr (GError) error = NULL;

  lanes_backend_park (self->backend, self->id, keep, NULL, &error);
  g_assert_no_error (error);
}

void
lanes_fixture_wake (LanesFixture *self, LanesKeep keep)
{
  g_autoptr (GError) error = NULL;

  lanes_backend_wake (self->backend, self->id, self->options, self->plan, keep, NULL, &error);
  g_assert_no_error (error);
  lanes_fixture_connect (self);
}

static void
close_link (LanesFixture *self)
{
  if (self->link != NULL)
    lanes_link_close (self->link);
  g_clear_object (&self->link);
}

void
lanes_fixture_connect (LanesFixture *self)
{
  const LanesDesktopSetup setup = {
    .kind = self->options->kind,
    .width = self->options->width,
    .height = self->options->height,
    .ca_pem = "",
    .environment = (const char *const[]){ NULL },
  };
  g_autoptr (GCancellable) deadline =
      lanes_deadline_new (NULL, self->plan->start_seconds * (gint64) 1000);
  g_autoptr (GError) error = NULL;
  g_autoptr (GIOStream) wire = NULL;

  close_link (self);
  wire = lanes_backend_open_wire (self->backend, self->id, deadline, &error);
  g_assert_no_error (error);
  self->link = lanes_link_open (wire, deadline, &error);
  g_assert_no_error (error);
  lanes_link_set_up (self->link, &setup, deadline, &error);
  g_assert_no_error (error);
}

void
lanes_fixture_destroy (LanesFixture *self)
{
  g_autoptr (GError) error = NULL;

  close_link (self);
  lanes_backend_destroy (self->backend, self->id, NULL, &error);
  g_assert_no_error (error);

  g_signal_handlers_disconnect_by_data (self->backend, self);
  g_string_free (self->notices, TRUE);
  lanes_plan_free (self->plan);
  lanes_options_free (self->options);
  g_free (self->id);
  g_free (self);
}

LanesCommandResult *
lanes_fixture_run (LanesFixture *self, const char *command)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (NULL, lanes_test_get_patience_ms ());
  g_autoptr (GError) error = NULL;
  LanesCommandResult *result = lanes_link_run (self->link, command, FALSE, NULL, deadline, &error);

  g_assert_no_error (error);
  return result;
}

char *
lanes_fixture_read (LanesFixture *self, const char *command)
{
  g_autoptr (LanesCommandResult) result = lanes_fixture_run (self, command);

  if (result->exit_code != 0)
    g_error ("“%s” gave exit code %d: %s%s", command, result->exit_code, result->out, result->err);
  return g_strdup (g_strchomp (result->out));
}

guint64
lanes_fixture_read_memory (LanesFixture *self)
{
  g_autoptr (GError) error = NULL;
  guint64 bytes = 0;

  lanes_backend_read_memory (self->backend, self->id, &bytes, NULL, &error);
  g_assert_no_error (error);
  return bytes;
}

GArray *
lanes_fixture_find_processes (const char *text)
{
  GArray *pids = g_array_new (FALSE, FALSE, sizeof (GPid));
  g_autoptr (GDir) proc = g_dir_open ("/proc", 0, NULL);
  const char *name;

  while ((name = g_dir_read_name (proc)) != NULL)
    {
      g_autofree char *path = g_build_filename ("/proc", name, "cmdline", NULL);
      g_autofree char *line = NULL;
      GPid pid = (GPid) g_ascii_strtoll (name, NULL, 10);
      gsize length;

      if (pid > 0 && g_file_get_contents (path, &line, &length, NULL) &&
          memmem (line, length, text, strlen (text)) != NULL)
        g_array_append_val (pids, pid);
    }
  return pids;
}

guint
lanes_fixture_count_processes (const char *text)
{
  g_autoptr (GArray) pids = lanes_fixture_find_processes (text);

  return pids->len;
}
