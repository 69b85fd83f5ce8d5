#include "config.h"

#include "lanes-tool.h"

#include <glib/gi18n.h>

#include "lanes-text.h"

static const LanesParameter parameters[] = {
  { "url", LANES_VALUE_TEXT, LANES_REQUIRED, "An http or https address.", .max = 16384 },
  { NULL },
};

static const char *
get_url (LanesCall *call)
{
  return json_object_get_string_member (call->arguments, "url");
}

static gboolean
check (LanesCall *call, GError **error)
{
  g_autofree char *url = lanes_gate_normalize_url (get_url (call), error);

  lanes_json_set_text (call->arguments, "url", url);
  return url != NULL;
}

static char *
describe (LanesCall *call)
{
  return g_strdup_printf (_ ("Went to %s"), get_url (call));
}

static LANES_SUSPENDS gboolean
act (LanesCall *call, GError **error)
{
  g_autofree char *reached =
      lanes_link_navigate (call->link, get_url (call), call->cancellable, error);
  g_autofree char *shown = lanes_text_line (reached, 2000);

  if (reached != NULL)
    lanes_result_add_text (call->result, _ ("The browser is at %s"), shown);
  return reached != NULL;
}

const LanesTool lanes_tool_navigate = {
  .name = "navigate",
  .description = "Load an address in the browser's front tab. A site that the lane's policy does "
                 "not allow waits for a person's approval.",
  .parameters = parameters,
  .risk = LANES_RISK_BROWSES,
  .needs = LANES_NEEDS_GUEST,
  .check = check,
  .describe = describe,
  .act = act,
};
