/* The decisions about hosts and pods, without a connection. */
#include "lanes-host-address.h"
#include "lanes-pod-spec.h"
#include "lanes-terms.h"
#include "lanes-test.h"
#include "lanes-units.h"

static const LanesPodOrder order = {
  .tenant = "from-1",
  .id = "abc",
  .image = "registry.test/lanes:1",
  .runtime_class = "gvisor",
  .memory_request = 100,
  .memory_limit = 200,
  .disk = 300,
  .cpus = 2,
  .expire_seconds = 60,
};

/* With ' for ". */
static JsonObject *
parse (const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');
  JsonObject *object = lanes_json_parse_object (json, -1, NULL);

  g_assert_nonnull (object);
  return object;
}

static void
test_addresses (void)
{
  static const char *const good[] = {
    "ssh://work",
    "ssh://me@work.example.com:2222/",
    "ssh://[::1]:65535",
    "kubernetes://kind-kind/lanes",
    "kubernetes://arn:aws:eks:eu-west-1:1:cluster/big/lanes",
  };
  static const char *const bad[] = {
    "",
    "work",
    "ssh://",
    "ssh://-oProxyCommand=x",
    "ssh://-me@work",
    "ssh://me:secret@work",
    "ssh://work:0",
    "ssh://work:65536",
    "ssh://work/folder",
    "ssh://work\n",
    "ssh://$(id)",
    "kubernetes://context",
    "kubernetes:///lanes",
    "kubernetes://--kubeconfig=x/lanes",
    "kubernetes://context/Lanes",
  };
  g_autofree char *context = lanes_host_url_dup_context (good[4]);
  LanesHostKind kind;

  for (gsize i = 0; i < G_N_ELEMENTS (good); i++)
    {
      g_assert_true (lanes_host_parse_url (good[i], &kind, NULL));
      g_assert_cmpint (kind, ==, i < 3 ? LANES_HOST_SSH : LANES_HOST_KUBERNETES);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++)
    if (lanes_host_parse_url (bad[i], &kind, NULL))
      g_test_fail_printf ("“%s” was taken", bad[i]);

  g_assert_cmpstr (context, ==, "arn:aws:eks:eu-west-1:1:cluster/big");
  g_assert_cmpstr (lanes_host_url_get_namespace (good[4]), ==, "lanes");
}

static gboolean
is_registry (const char *value)
{
  return lanes_host_check_setting (LANES_HOST_KUBERNETES, "registry", value, NULL);
}

static void
test_registries (void)
{
  g_assert_true (is_registry ("registry.test/me/lanes"));
  g_assert_true (is_registry ("localhost:5000/lanes"));

  /* Podman would take the first for a folder of this computer. */
  g_assert_false (is_registry ("dir:/tmp/lanes"));
  g_assert_false (is_registry ("me/lanes"));
  g_assert_false (is_registry ("registry.test/lanes:latest"));
  g_assert_false (is_registry ("--creds=x.test/lanes"));
}

static void
test_secrets_stay (void)
{
  g_autoptr (LanesOptions) options = lanes_options_new ();
  g_autoptr (JsonObject) terms = json_object_new ();
  g_autofree char *text = NULL;

  g_assert_true (lanes_options_set (options, "secret", "KEY=hunter2", NULL));
  g_assert_true (lanes_options_set (options, "allow", "bank.test", NULL));
  g_assert_true (lanes_options_set (options, "memory", "1G", NULL));
  lanes_terms_put_options (terms, options);
  text = lanes_json_print_object (terms);
  g_assert_null (strstr (text, "hunter2"));
  g_assert_null (strstr (text, "bank.test"));
  g_assert_nonnull (strstr (text, "1073741824"));
}

static void
test_hostile_answers (void)
{
  g_autoptr (JsonObject) answer =
      parse ("{'memory_limit': 9000000000000000000, 'memory_expected': -5, 'start_seconds': -1,"
             " 'caveats': ['\\u001b[2J', '', '', '', '', '', '', '', '', ''], 'has_guest': false,"
             " 'lanes': ['../..', 'abc', 7], 'findings': [{'health': 'fine'}, 7]}");
  g_autoptr (LanesPlan) plan = lanes_terms_dup_plan (answer);
  g_auto (GStrv) ids = lanes_terms_dup_ids (answer, "lanes");
  g_autoptr (GPtrArray) findings = lanes_findings_new ();

  g_assert_cmpuint (plan->memory_limit, ==, 1024 * 1024 * LANES_GB);
  g_assert_cmpuint (plan->memory_expected, ==, 0);
  g_assert_cmpuint (plan->start_seconds, ==, 1);
  g_assert_true (plan->has_guest);
  g_assert_cmpuint (g_strv_length (plan->caveats), ==, 8);
  g_assert_cmpstr (plan->caveats[0], ==, "�[2J");
  g_assert_cmpstrv (ids, ((const char *[]){ "abc", NULL }));

  lanes_terms_add_findings (answer, findings);
  g_assert_false (lanes_findings_check (findings, NULL));
}

static void
test_pod (void)
{
  static const char *const parts[] = {
    "\"automountServiceAccountToken\":false",
    "\"runAsNonRoot\":true",
    "\"seccompProfile\":{\"type\":\"RuntimeDefault\"}",
    "\"allowPrivilegeEscalation\":false",
    "\"capabilities\":{\"drop\":[\"ALL\"]}",
    "\"requests\":{\"memory\":\"100\"",
    "\"limits\":{\"memory\":\"200\"",
    "\"runtimeClassName\":\"gvisor\"",
    "\"keep\",\"60\"]",
  };
  g_autoptr (JsonObject) pod = lanes_pod_spec_new (&order);
  g_autofree char *text = lanes_json_print_object (pod);

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (strstr (text, parts[i]) == NULL)
      g_test_fail_printf ("%s lacks %s", text, parts[i]);
  g_assert_null (strstr (text, "volume"));
}

static void
test_openings (void)
{
  static const struct
  {
    const char *spec;
    gboolean opens;
  } cases[] = {
    { "'podSelector': {}", FALSE },
    { "'podSelector': {}, 'egress': [{}]", TRUE },
    { "'ingress': [{'from': []}]", TRUE },
    { "'podSelector': {'matchLabels': {'app': 'web'}}, 'egress': [{}]", FALSE },
    { "'podSelector': {'matchLabels': {'" LANES_LANE_LABEL "': 'abc'}}, 'egress': [{}]", TRUE },
#define EXPRESSION(text) "'egress': [{}], 'podSelector': {'matchExpressions': [{" text "}]}"
    { EXPRESSION ("'key': 'app', 'operator': 'In', 'values': ['web']"), FALSE },
    { EXPRESSION ("'key': 'app', 'operator': 'NotIn', 'values': ['web']"), TRUE },
    { EXPRESSION ("'key': 'app', 'operator': 'Exists'"), FALSE },
    { EXPRESSION ("'key': 'app', 'operator': 'DoesNotExist'"), TRUE },
    { EXPRESSION ("'key': '" LANES_LANE_LABEL "', 'operator': 'DoesNotExist'"), FALSE },
    { EXPRESSION ("'key': '" LANES_LANE_LABEL "', 'operator': 'Unheard-of'"), TRUE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text =
          g_strdup_printf ("{'items': [{'metadata': {'name': 'p'}, 'spec': {%s}}]}", cases[i].spec);
      g_autoptr (JsonObject) list = parse (text);
      g_autoptr (JsonObject) pod = lanes_pod_spec_new (&order);
      g_autofree char *name = lanes_pod_find_opening (list, pod);

      g_test_message ("%s", cases[i].spec);
      g_assert_cmpstr (name, ==, cases[i].opens ? "p" : NULL);
    }
}

static void
test_additions (void)
{
  static const char *const cases[][2] = {
    { "'containers': [{}], 'volumes': [], 'hostNetwork': false", NULL },
    { "'containers': [{}, {}]", "containers" },
    { "'containers': [{}], 'initContainers': [{}]", "initContainers" },
    { "'containers': [{}], 'volumes': [{'projected': {}}]", "volumes" },
    { "'containers': [{}], 'hostNetwork': true", "hostNetwork" },
    { "", "containers" },
  };
  g_autoptr (JsonObject) own = lanes_pod_spec_new (&order);

  g_assert_null (lanes_pod_find_addition (own));
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = g_strdup_printf ("{'spec': {%s}}", cases[i][0]);
      g_autoptr (JsonObject) pod = parse (text);

      g_assert_cmpstr (lanes_pod_find_addition (pod), ==, cases[i][1]);
    }
}

static void
test_states (void)
{
#define STATE(text) "{'status': {'containerStatuses': [{'state': {" text "}}]}}"
  static const struct
  {
    const char *pod;
    LanesPodState state;
    const char *words;
  } cases[] = {
    { "{}", LANES_POD_OVER, "removed" },
    { "{'status': {'phase': 'Failed', 'reason': 'Evicted'}}", LANES_POD_OVER, "(Evicted)" },
    { STATE ("'terminated': {'reason': 'OOMKilled', 'exitCode': 137}"), LANES_POD_OVER,
      "--memory" },
    { STATE ("'terminated': {'exitCode': 75}"), LANES_POD_OVER, "expired" },
    { STATE ("'waiting': {'reason': 'ImagePullBackOff'}"), LANES_POD_UNPULLABLE, "--pull-secret" },
    { STATE ("'waiting': {'message': 'a\\nb'}"), LANES_POD_PENDING, "yet (a" },
    { "{'status': {'conditions': [{'type': 'PodScheduled', 'status': 'False', 'message': "
      "'full'}]}}",
      LANES_POD_PENDING, "take the pod (full)" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (JsonObject) pod = parse (cases[i].pod);
      g_autofree char *why = NULL;

      g_test_message ("%s", cases[i].pod);
      g_assert_cmpint (lanes_pod_read_state (pod, &why), ==, cases[i].state);
      g_assert_nonnull (strstr (why, cases[i].words));
      g_assert_null (strchr (why, '\n'));
    }
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/hosts/address/is-never-an-option-or-a-command", test_addresses);
  lanes_test_add ("/hosts/address/registry-is-never-a-path", test_registries);
  lanes_test_add ("/hosts/terms/secrets-and-destinations-stay-here", test_secrets_stay);
  lanes_test_add ("/hosts/terms/answers-are-bounded", test_hostile_answers);
  lanes_test_add ("/hosts/pod/is-restricted", test_pod);
  lanes_test_add ("/hosts/pod/other-policies-may-open-it", test_openings);
  lanes_test_add ("/hosts/pod/additions-are-found", test_additions);
  lanes_test_add ("/hosts/pod/state-is-explained", test_states);
  return lanes_test_run ();
}
