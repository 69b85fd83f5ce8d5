#include "config.h"

#include "lanes-tool.h"

#include <glib/gi18n.h>

#include "lanes-guard.h"
#include "lanes-text.h"

static const LanesParameter parameters[] = {
  { "text", LANES_VALUE_TEXT, LANES_REQUIRED, "Any Unicode text. A newline presses Enter.",
    .max = 65536 },
  { NULL },
};

static const char *
get_text (LanesCall *call)
{
  return json_object_get_string_member (call->arguments, "text");
}

static char *
describe (LanesCall *call)
{
  g_autofree char *shown = lanes_text_line (get_text (call), 60);

  return g_strdup_printf (_ ("Typed “%s”"), shown);
}

static LANES_SUSPENDS gboolean
act (LanesCall *call, GError **error)
{
  return lanes_guard_and_type (call, get_text (call), error);
}

const LanesTool lanes_tool_type = {
  .name = "type",
  .description = "Type text, exactly as given, into whatever has the focus.",
  .parameters = parameters,
  .risk = LANES_RISK_INPUT,
  .needs = LANES_NEEDS_SCREEN,
  .describe = describe,
  .act = act,
};
