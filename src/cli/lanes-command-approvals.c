/* approvals, approve, deny and answer. */
#include "config.h"

#include <glib/gi18n.h>

#include "lanes-commands.h"
#include "lanes-deadline.h"
#include "lanes-fields.h"
#include "lanes-terminal.h"
#include "lanes-text.h"

#define MAX_SUMMARY_CHARS 200

/* Our own words come last, next to the prompt, where a long request cannot scroll them away. */
static const LanesField approval_fields[] = {
  { "Id", "id" },
  { "Untrusted", "untrusted", N_ ("Page or agent says"), LANES_FIELD_OPTIONAL },
  { "Detail", "detail", N_ ("Exactly"), LANES_FIELD_OPTIONAL },
  { "Url", "url", N_ ("Address"), LANES_FIELD_OPTIONAL },
  { "Host", "host", N_ ("Host"), LANES_FIELD_OPTIONAL },
  { "Lane", "lane", N_ ("Lane") },
  { "ActionClass", "class", N_ ("Class") },
  { "Rule", "rule", N_ ("Asked by"), LANES_FIELD_OPTIONAL },
  { "Summary", "summary", N_ ("Request") },
  { "WidestScope", "widest_scope" },
  { "Created", "created", NULL, LANES_FIELD_TIME },
  { "Expires", "expires", NULL, LANES_FIELD_TIME },
  { NULL },
};

static const char *const prompts[] = {
  [LANES_SCOPE_ONCE] = N_ ("Allow this once? [y/N] "),
  [LANES_SCOPE_LANE] = N_ ("Allow this for as long as the lane lives? [y/N] "),
  [LANES_SCOPE_RUN] = N_ ("Allow this for every lane of the run? [y/N] "),
};

static gboolean
asks_for_help (LanesBusApproval *approval)
{
  return lanes_enum_from_nick (LANES_TYPE_CLASS, lanes_bus_approval_get_action_class (approval),
                               LANES_CLASS_REQUEST) == LANES_CLASS_HELP;
}

static void
add_approval_row (LanesTable *table, LanesBusApproval *approval)
{
  const char *url = lanes_bus_approval_get_url (approval);
  g_autofree char *about = lanes_text_line (
      url != NULL && *url != '\0' ? url : lanes_bus_approval_get_untrusted (approval),
      MAX_SUMMARY_CHARS);

  lanes_table_add (table, lanes_bus_approval_get_id (approval),
                   lanes_bus_approval_get_lane (approval),
                   lanes_bus_approval_get_action_class (approval),
                   lanes_bus_approval_get_summary (approval), about, NULL);
}

gboolean
lanes_command_approvals (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesTable) table = lanes_table_new ();
  guint count = 0;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error) ||
      !lanes_invocation_connect_if_running (invocation, error))
    return FALSE;

  if (invocation->client != NULL)
    count = g_list_model_get_n_items (lanes_client_get_approvals (invocation->client));
  if (!invocation->json && count == 0)
    lanes_print_note (_ ("Nothing is waiting for you."));
  else if (!invocation->json)
    lanes_table_add (table, _ ("ID"), _ ("LANE"), _ ("CLASS"), _ ("REQUEST"),
                     _ ("ADDRESS OR AGENT’S WORDS"), NULL);

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (LanesBusApproval) approval =
          g_list_model_get_item (lanes_client_get_approvals (invocation->client), i);

      if (invocation->json)
        lanes_fields_print_json (approval_fields, G_DBUS_PROXY (approval));
      else
        add_approval_row (table, approval);
    }
  lanes_table_print (table);
  return TRUE;
}

LANES_SUSPENDS static gboolean
confirm (LanesBusApproval *approval, LanesScope scope, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesTable) table = lanes_fields_to_table (approval_fields, G_DBUS_PROXY (approval));
  g_autofree char *card = lanes_table_format (table);
  g_autofree char *prompt = g_strdup_printf ("%s\n\n%s", card, _ (prompts[scope]));
  g_autoptr (GError) failure = NULL;

  if (lanes_terminal_confirm (prompt, cancellable, &failure))
    return TRUE;
  if (failure != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }

  return lanes_fail (error, LANES_ERROR_DENIED,
                     _ ("Not approved. The request is still waiting; “lanes deny %s” refuses it."),
                     lanes_bus_approval_get_id (approval));
}

static gboolean
is_waiting (LanesInvocation *invocation, LanesBusApproval *approval)
{
  return lanes_client_find_approval (invocation->client, invocation->args[0], NULL) == approval;
}

typedef struct
{
  LanesInvocation *invocation;
  LanesBusApproval *approval;
  GCancellable *reading;
} Prompt;

static void
on_approvals_changed (Prompt *prompt)
{
  if (!is_waiting (prompt->invocation, prompt->approval))
    g_cancellable_cancel (prompt->reading);
}

LANES_SUSPENDS static gboolean
confirm_while_waiting (LanesInvocation *invocation,
                       LanesBusApproval *approval,
                       LanesScope scope,
                       GError **error)
{
  GListModel *approvals = lanes_client_get_approvals (invocation->client);
  g_autoptr (GCancellable) reading =
      lanes_deadline_new (invocation->cancellable, LANES_NO_TIME_LIMIT);
  Prompt prompt = { invocation, approval, reading };
  gulong handler = g_signal_connect_swapped (approvals, "items-changed",
                                             G_CALLBACK (on_approvals_changed), &prompt);
  gboolean confirmed = confirm (approval, scope, reading, error);

  g_signal_handler_disconnect (approvals, handler);
  if (is_waiting (invocation, approval))
    return confirmed;

  g_clear_error (error);
  return lanes_fail (error, LANES_ERROR_FAILED,
                     _ ("The request is no longer waiting: it was withdrawn, has expired, or was "
                        "answered elsewhere."));
}

static gboolean
check_can_allow (LanesBusApproval *approval, LanesScope scope, GError **error)
{
  const char *widest = lanes_bus_approval_get_widest_scope (approval);

  if (asks_for_help (approval))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("This is a question. Reply with “lanes answer %s TEXT”."),
                       lanes_bus_approval_get_id (approval));
  if ((int) scope > lanes_enum_from_nick (LANES_TYPE_SCOPE, widest, LANES_SCOPE_ONCE))
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("The most that this request can be allowed for is “--for %s”."), widest);
  return TRUE;
}

gboolean
lanes_command_approve (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusApproval) approval = NULL;
  g_autofree char *scope_name = NULL;
  int scope = LANES_SCOPE_ONCE;
  guint revision;
  const GOptionEntry entries[] = {
    { "for", 0, 0, G_OPTION_ARG_STRING, &scope_name, N_ ("How far the approval reaches"),
      "once|lane|run" },
    G_OPTION_ENTRY_NULL,
  };

  if (!lanes_invocation_parse (invocation, entries, NULL, error) ||
      (scope_name != NULL && !lanes_enum_parse (LANES_TYPE_SCOPE, scope_name, &scope, error)))
    return FALSE;

  approval = lanes_invocation_dup_approval (invocation, invocation->args[0], error);
  if (approval == NULL || !check_can_allow (approval, scope, error))
    return FALSE;

  /* The yes is for the card that was shown, whatever it has become since. */
  revision = lanes_bus_approval_get_revision (approval);
  if (!confirm_while_waiting (invocation, approval, scope, error))
    return FALSE;

  lanes_bus_approval_call_allow (approval, revision, lanes_enum_to_nick (LANES_TYPE_SCOPE, scope),
                                 invocation->cancellable, LANES_AWAIT);
  return lanes_bus_approval_call_allow_finish (approval, lanes_await (), error);
}

gboolean
lanes_command_deny (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusApproval) approval = NULL;
  g_autofree char *note = NULL;
  const GOptionEntry entries[] = {
    { "note", 0, 0, G_OPTION_ARG_STRING, &note, N_ ("Tell the agent why"), N_ ("TEXT") },
    G_OPTION_ENTRY_NULL,
  };

  if (!lanes_invocation_parse (invocation, entries, NULL, error))
    return FALSE;

  approval = lanes_invocation_dup_approval (invocation, invocation->args[0], error);
  if (approval == NULL)
    return FALSE;

  lanes_bus_approval_call_deny (approval, note != NULL ? note : "", invocation->cancellable,
                                LANES_AWAIT);
  return lanes_bus_approval_call_deny_finish (approval, lanes_await (), error);
}

gboolean
lanes_command_answer (LanesInvocation *invocation, GError **error)
{
  g_autoptr (LanesBusApproval) approval = NULL;

  if (!lanes_invocation_parse (invocation, NULL, NULL, error))
    return FALSE;

  approval = lanes_invocation_dup_approval (invocation, invocation->args[0], error);
  if (approval == NULL)
    return FALSE;
  if (!asks_for_help (approval))
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("This request needs a yes or a no. Use “lanes approve” or “lanes deny”."));

  lanes_bus_approval_call_answer (approval, invocation->args[1], invocation->cancellable,
                                  LANES_AWAIT);
  return lanes_bus_approval_call_answer_finish (approval, lanes_await (), error);
}
