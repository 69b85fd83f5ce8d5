#include "lanes-cdp-filter.h"

typedef struct
{
  const char *name;
  const char *method;
  const char *params;
  LanesCdpVerdict verdict;
} Case;

static const Case cases[] = {
  { "scripts-run", "Runtime.evaluate", "{}", LANES_CDP_FORWARD },
  { "web-page-opens", "Page.navigate", "{\"url\": \"HTTPS://a.test/\"}", LANES_CDP_FORWARD },
  { "request-continues-unchanged", "Fetch.continueRequest", "{}", LANES_CDP_FORWARD },
  { "file-is-refused", "Page.navigate", "{\"url\": \"file:///etc/passwd\"}", LANES_CDP_REFUSE },
  { "padded-scheme-is-refused", "Page.navigate", "{\"url\": \" chrome://settings\"}",
    LANES_CDP_REFUSE },
  { "address-of-another-type-is-refused", "Target.createTarget", "{\"url\": [\"file:///\"]}",
    LANES_CDP_REFUSE },
  { "source-view-is-refused", "Target.createTarget", "{\"url\": \"view-source:http://a.test\"}",
    LANES_CDP_REFUSE },
  { "plain-context-opens", "Target.createBrowserContext", "{}", LANES_CDP_FORWARD },
  { "own-proxy-is-refused", "Target.createBrowserContext", "{\"proxyServer\": \"a.test:1\"}",
    LANES_CDP_REFUSE },
  { "nested-session-is-refused", "Target.attachToTarget", "{\"flatten\": false}",
    LANES_CDP_REFUSE },
  { "wrapped-command-is-refused", "Target.sendMessageToTarget", "{}", LANES_CDP_REFUSE },
  { "upload-by-path-is-refused", "DOM.setFileInputFiles", "{}", LANES_CDP_REFUSE },
  { "dragged-file-is-refused", "Input.dispatchDragEvent", "{\"data\": {\"files\": [\"/a\"]}}",
    LANES_CDP_REFUSE },
  { "certificates-stay-checked", "Security.setIgnoreCertificateErrors", "{\"ignore\": true}",
    LANES_CDP_REFUSE },
  { "unknown-domain-is-refused", "Extensions.loadUnpacked", "{}", LANES_CDP_REFUSE },
  { "malformed-name-is-refused", "DOM.setFileInputFiles\n", "{}", LANES_CDP_REFUSE },
  { "download-folder-stays", "Browser.setDownloadBehavior", "{}", LANES_CDP_PRETEND },
  { "closing-ends-only-the-client", "Browser.close", "{}", LANES_CDP_HANG_UP },
};

static void
test_case (gconstpointer data)
{
  const Case *row = data;
  g_autoptr (JsonObject) params = lanes_json_parse_object (row->params, -1, NULL);

  g_assert_nonnull (params);
  g_assert_cmpint (lanes_cdp_filter (row->method, params), ==, row->verdict);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/gate/cdp/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  return g_test_run ();
}
