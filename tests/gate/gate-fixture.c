#include "gate-fixture.h"

char *
write_policy (const char *members)
{
  g_autofree char *text =
      g_strdup_printf ("{'version': 1%s%s}", members ? ", " : "", members ?: "");

  return lanes_test_write_file ("policy.json", g_strdelimit (text, "'", '"'));
}

LanesOptions *
make_options (const char *members, const char *flags)
{
  g_auto (GStrv) words = g_strsplit (flags ?: "", " ", -1);
  LanesOptions *options = lanes_options_new ();
  g_autoptr (GError) error = NULL;

  options->policy = members ? write_policy (members) : NULL;
  for (char **word = words; *word != NULL; word++)
    {
      g_auto (GStrv) sides = g_strsplit (*word, "=", 2);

      lanes_options_set (options, sides[0], sides[1], &error);
      g_assert_no_error (error);
    }
  return options;
}

LanesRequest *
make_request (const char *line, const char *headers, const char *body)
{
  g_auto (GStrv) words = g_strsplit (line, " ", 2);
  g_auto (GStrv) lines = g_strsplit (headers ?: "", "\n", -1);
  g_autoptr (GBytes) bytes = body ? g_bytes_new (body, strlen (body)) : NULL;
  g_auto (LanesPairs) pairs = { 0 };
  g_autoptr (GError) error = NULL;
  LanesUrl *url = lanes_url_parse (words[1], &error);

  g_assert_no_error (error);
  for (char **header = lines; *header != NULL && **header != '\0'; header++)
    {
      g_auto (GStrv) sides = g_strsplit (*header, ": ", 2);

      lanes_pairs_add (&pairs, sides[0], sides[1]);
    }
  return lanes_request_new (words[0], url, &pairs, bytes);
}

void
gate_fixture_init (GateFixture *self, const char *members, const char *flags)
{
  static guint n_histories;
  g_autoptr (LanesOptions) options = make_options (members, flags);
  g_autofree char *name = g_strdup_printf ("history-%u.db", n_histories++);
  g_autofree char *path = lanes_test_path (name);
  g_autoptr (LanesJournal) journal = NULL;
  g_autoptr (GError) error = NULL;

  self->history = lanes_history_open (path, &error);
  g_assert_no_error (error);
  journal = lanes_journal_new (self->history, "1", "lane");
  self->approvals = lanes_approvals_new ();
  self->gate = lanes_gate_new (options, self->approvals, journal, &error);
  g_assert_no_error (error);
}

void
gate_fixture_clear (GateFixture *self)
{
  lanes_gate_close (self->gate);
  lanes_test_wait_until (lanes_gate_count_held (self->gate) == 0);
  lanes_history_flush (self->history);
  g_object_unref (self->gate);
  g_object_unref (self->approvals);
  g_object_unref (self->history);
}

guint
gate_fixture_count_cards (GateFixture *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->approvals));
}

LanesApproval *
gate_fixture_await_card (GateFixture *self)
{
  lanes_test_wait_until (gate_fixture_count_cards (self) > 0);
  return g_list_model_get_item (G_LIST_MODEL (self->approvals), 0);
}

void
gate_fixture_allow (GateFixture *self, LanesScope scope)
{
  g_autoptr (LanesApproval) approval = gate_fixture_await_card (self);
  g_autoptr (GError) error = NULL;

  lanes_approval_allow (approval, lanes_approval_get_revision (approval), scope, NULL, &error);
  g_assert_no_error (error);
}

void
gate_fixture_deny (GateFixture *self, const char *note)
{
  g_autoptr (LanesApproval) approval = gate_fixture_await_card (self);

  g_assert_true (lanes_approval_deny (approval, note, NULL));
}

char *
gate_fixture_read_history (GateFixture *self)
{
  g_auto (GStrv) events = NULL;

  lanes_history_flush (self->history);
  events = lanes_history_read (self->history, "lane", 0, 1000, NULL);
  return events ? g_strjoinv ("\n", events) : g_strdup ("");
}
