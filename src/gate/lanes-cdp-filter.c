#include "lanes-cdp-filter.h"

typedef struct
{
  const char *pattern;
  LanesCdpVerdict verdict;
  gboolean (*only_if) (JsonObject *params);
} Rule;

static gboolean
has (JsonObject *params, const char *name)
{
  return params && json_object_has_member (params, name);
}

static gboolean
stays_on_the_web (JsonObject *params)
{
  static const char *const starts[] = { "http://", "https://", "data:" };
  const char *url = lanes_json_get_string (params, "url", has (params, "url") ? "?" : "");

  for (gsize i = 0; i < G_N_ELEMENTS (starts); i++)
    if (g_ascii_strncasecmp (url, starts[i], strlen (starts[i])) == 0)
      return TRUE;
  return *url == '\0' || g_str_equal (url, "about:blank");
}

/* Otherwise the session's commands would travel inside others, unseen. */
static gboolean
is_flat (JsonObject *params)
{
  return lanes_json_get_boolean (params, "flatten", FALSE);
}

static gboolean
is_plain_context (JsonObject *params)
{
  return !has (params, "proxyServer") && !has (params, "proxyBypassList") &&
         !has (params, "originsWithUniversalNetworkAccess");
}

static gboolean
drags_no_files (JsonObject *params)
{
  JsonObject *data = lanes_json_get_object (params, "data");
  JsonArray *files = lanes_json_get_array (data, "files");

  return !has (data, "files") || (files && json_array_get_length (files) == 0);
}

static gboolean
checks_certificates (JsonObject *params)
{
  return !lanes_json_get_boolean (params, "ignore", TRUE);
}

/* The first rule that matches decides. What none matches is refused. */
static const Rule rules[] = {
  { "Browser.close", LANES_CDP_HANG_UP },

  /* The client means a folder of its own machine. Downloads stay where nothing can be run. */
  { "Browser.setDownloadBehavior", LANES_CDP_PRETEND },
  { "Page.setDownloadBehavior", LANES_CDP_PRETEND },

  { "Page.navigate", LANES_CDP_FORWARD, stays_on_the_web },
  { "Target.createTarget", LANES_CDP_FORWARD, stays_on_the_web },
  { "Network.loadNetworkResource", LANES_CDP_FORWARD, stays_on_the_web },
  { "Network.continueInterceptedRequest", LANES_CDP_FORWARD, stays_on_the_web },
  { "Fetch.continueRequest", LANES_CDP_FORWARD, stays_on_the_web },
  { "Target.attachToTarget", LANES_CDP_FORWARD, is_flat },
  { "Target.setAutoAttach", LANES_CDP_FORWARD, is_flat },
  { "Target.createBrowserContext", LANES_CDP_FORWARD, is_plain_context },
  { "Input.dispatchDragEvent", LANES_CDP_FORWARD, drags_no_files },
  { "Security.setIgnoreCertificateErrors", LANES_CDP_FORWARD, checks_certificates },

  { "DOM.getFileInfo", LANES_CDP_REFUSE },
  { "DOM.setFileInputFiles", LANES_CDP_REFUSE },
  { "Page.handleFileChooser", LANES_CDP_REFUSE },
  { "Page.addCompilationCache", LANES_CDP_REFUSE },

  { "Browser.cancelDownload", LANES_CDP_FORWARD },
  { "Browser.getVersion", LANES_CDP_FORWARD },
  { "Browser.getWindow*", LANES_CDP_FORWARD },
  { "Browser.grantPermissions", LANES_CDP_FORWARD },
  { "Browser.resetPermissions", LANES_CDP_FORWARD },
  { "Browser.setContentsSize", LANES_CDP_FORWARD },
  { "Browser.setPermission", LANES_CDP_FORWARD },
  { "Browser.setWindowBounds", LANES_CDP_FORWARD },
  { "Security.disable", LANES_CDP_FORWARD },
  { "Security.enable", LANES_CDP_FORWARD },
  { "Target.activateTarget", LANES_CDP_FORWARD },
  { "Target.attachToBrowserTarget", LANES_CDP_FORWARD },
  { "Target.closeTarget", LANES_CDP_FORWARD },
  { "Target.detachFromTarget", LANES_CDP_FORWARD },
  { "Target.disposeBrowserContext", LANES_CDP_FORWARD },
  { "Target.getBrowserContexts", LANES_CDP_FORWARD },
  { "Target.getTarget*", LANES_CDP_FORWARD },
  { "Target.setDiscoverTargets", LANES_CDP_FORWARD },

  { "Accessibility.*", LANES_CDP_FORWARD },
  { "Animation.*", LANES_CDP_FORWARD },
  { "Audits.*", LANES_CDP_FORWARD },
  { "CSS.*", LANES_CDP_FORWARD },
  { "Console.*", LANES_CDP_FORWARD },
  { "DOM.*", LANES_CDP_FORWARD },
  { "DOMDebugger.*", LANES_CDP_FORWARD },
  { "DOMSnapshot.*", LANES_CDP_FORWARD },
  { "DOMStorage.*", LANES_CDP_FORWARD },
  { "Debugger.*", LANES_CDP_FORWARD },
  { "Emulation.*", LANES_CDP_FORWARD },
  { "Fetch.*", LANES_CDP_FORWARD },
  { "HeapProfiler.*", LANES_CDP_FORWARD },
  { "IO.*", LANES_CDP_FORWARD },
  { "Input.*", LANES_CDP_FORWARD },
  { "Inspector.*", LANES_CDP_FORWARD },
  { "Log.*", LANES_CDP_FORWARD },
  { "Network.*", LANES_CDP_FORWARD },
  { "Overlay.*", LANES_CDP_FORWARD },
  { "Page.*", LANES_CDP_FORWARD },
  { "Performance.*", LANES_CDP_FORWARD },
  { "Profiler.*", LANES_CDP_FORWARD },
  { "Runtime.*", LANES_CDP_FORWARD },
  { "Storage.*", LANES_CDP_FORWARD },
  { "WebMCP.*", LANES_CDP_FORWARD },
};

LanesCdpVerdict
lanes_cdp_filter (const char *method, JsonObject *params)
{
  if (!g_regex_match_simple ("^[A-Za-z]+\\.[A-Za-z0-9]+\\z", method, 0, 0))
    return LANES_CDP_REFUSE;

  for (const Rule *rule = rules; rule < rules + G_N_ELEMENTS (rules); rule++)
    if (g_pattern_match_simple (rule->pattern, method))
      return !rule->only_if || rule->only_if (params) ? rule->verdict : LANES_CDP_REFUSE;
  return LANES_CDP_REFUSE;
}
