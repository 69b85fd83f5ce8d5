#include "lanes-test-guest.h"
#include "lanes-units.h"
#include "lanes-verify.h"
#include "lanes-walls.h"

#define MOUNTS                                                                                     \
  "1 0 0:1 / / rw - overlay overlay rw\\n2 1 0:2 / /proc rw shared:1 - proc proc rw\\n3 1 8:1 "    \
  "/s/hostname /etc/hostname rw - ext4 /dev/sda rw\\n"
#define DOWNLOADS "4 1 0:3 / /home/agent/Downloads rw,noexec - tmpfs tmpfs rw\\n"
#define STATUS(user, capabilities, no_new)                                                         \
  "\"\\nUid:\\t" user "\\nCapPrm:\\t" capabilities "\\nNoNewPrivs:\\t" no_new "\""

static const char sound_facts[] =
    "{\"mounts\": \"" MOUNTS DOWNLOADS
    "\", \"sees_host_file\": false, \"interfaces\": \"a\\nb\\n  lo: 0 0\","
    " \"routes\": \"Iface\\n\", \"routes6\": \"0 0 0 0 0 0 0 0 0 lo\", \"credential_files\": [], "
    "\"secret_variables\": [],"
    " \"status\": " STATUS (
        "1000",
        "0",
        "1") ", \"host_channels\": [],"
             " \"display_programs\": [\"Xvnc -AcceptCutText=0 -SendCutText=0\"], \"memory_cap\": "
             "\"1073741824\", \"process_cap\": \"4096\"}";

/* The names of the checks that did not pass. */
static char *
list_failed (GPtrArray *findings)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < findings->len; i++)
    if (((LanesFinding *) findings->pdata[i])->health != LANES_HEALTH_OK)
      g_string_append_printf (names, "%s%s", names->len > 0 ? " " : "",
                              ((LanesFinding *) findings->pdata[i])->check);

  return g_string_free (names, FALSE);
}

static void
test_each_fault (void)
{
  static const char *const cases[][3] = {
    { "nothing", "0", "" },
    { "mounts",
      "\"" MOUNTS
      "4 1 8:1 /home/agent/Downloads /home/agent/Downloads rw,noexec - ext4 /dev/vda rw\"",
      "" },
    { "mounts",
      "\"" MOUNTS "4 1 8:1 /home/me/Downloads /home/agent/Downloads rw,noexec - ext4 /dev/sda rw\"",
      "mounts" },
    { "sees_host_file", "true", "mounts" },
    { "mounts", "\"" MOUNTS DOWNLOADS "5 1 8:1 /home/me /work rw - ext4 /dev/sda rw\"", "mounts" },
    { "mounts", "\"" MOUNTS DOWNLOADS "5 1 0:9 /engine.sock /run/engine.sock rw - tmpfs tmpfs rw\"",
      "mounts" },
    { "mounts", "\"" MOUNTS DOWNLOADS "5 1 0:9 / /opt/lanes-kit rw - 9p share rw\"", "mounts" },
    { "mounts", "\"" MOUNTS "\"", "downloads" },
    { "interfaces", "\"a\\nb\\n lo: 0\\n eth0: 0\"", "interfaces" },
    { "routes", "\"Iface\\ntap0 00000000\"", "egress" },
    { "routes6", "\"0 0 0 0 0 0 0 0 0 tap0\"", "egress" },
    { "credential_files", "[\"/home/agent/.netrc\"]", "credentials" },
    { "secret_variables", "[\"FORGE_TOKEN\"]", "credentials" },
    { "status", STATUS ("0", "0", "1"), "privileges" },
    { "status", STATUS ("1000", "200000", "1"), "privileges" },
    { "status", STATUS ("1000", "0", "0"), "privileges" },
    { "display_programs", "[\"Xvnc -SendCutText=0\"]", "clipboard" },
    { "host_channels", "[\"/dev/virtio-ports/com.redhat.spice.0\"]", "clipboard" },
    { "memory_cap", "\"max\"", "memory" },
    { "process_cap", "\"max\"", "processes" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (JsonObject) facts = lanes_json_parse_object (sound_facts, -1, NULL);
      g_autoptr (GPtrArray) findings = NULL;
      g_autofree char *failed = NULL;

      json_object_set_member (facts, cases[i][0], lanes_json_parse (cases[i][1], -1, NULL));
      findings = lanes_walls_judge (&(LanesEvidence){ facts, FALSE, LANES_GB });
      failed = list_failed (findings);
      g_assert_cmpstr (failed, ==, cases[i][2]);
    }
}

static void
test_silence_fails (void)
{
  g_autoptr (JsonObject) facts = json_object_new ();
  g_autoptr (GPtrArray) findings = lanes_walls_judge (&(LanesEvidence){ facts, FALSE, LANES_GB });

  for (guint i = 0; i < findings->len; i++)
    g_assert_cmpint (((LanesFinding *) findings->pdata[i])->health, !=, LANES_HEALTH_OK);
}

static void
expect_found (GPtrArray *findings, const char *check, const char *words)
{
  for (guint i = 0; i < findings->len; i++)
    {
      const LanesFinding *finding = findings->pdata[i];

      if (g_str_equal (finding->check, check) && finding->health == LANES_HEALTH_ERROR &&
          strstr (finding->summary, words) != NULL)
        return;
    }

  g_test_fail_printf ("“%s” did not find “%s”", check, words);
}

/* The real guest, in a scratch home but in no container. */
static void
test_guest_without_walls (void)
{
  g_autoptr (LanesTestGuest) guest = lanes_test_guest_start (NULL);
  g_autoptr (GPtrArray) findings = NULL;
  g_autoptr (GError) error = NULL;

  lanes_test_guest_attach (guest);
  lanes_test_guest_set_up (guest, LANES_KIND_SHELL);
  lanes_test_guest_assert_prints (guest, "touch .netrc", "");

  findings = lanes_verify (guest->link, LANES_MB, NULL, &error);
  g_assert_no_error (error);

  /* Under root the guest runs as nobody, who may not look into our folders. */
  if (getuid () != 0)
    expect_found (findings, "mounts", "sees a file of this computer");
  expect_found (findings, "egress", "connected to a port of this computer");
  expect_found (findings, "credentials", ".netrc");
}

int
main (int argc, char **argv)
{
  lanes_test_init (&argc, &argv);
  lanes_test_add ("/verify/walls/each-fault-fails-its-check", test_each_fault);
  lanes_test_add ("/verify/walls/silence-passes-nothing", test_silence_fails);
  lanes_test_add ("/verify/walls/guest-without-walls-fails", test_guest_without_walls);
  return lanes_test_run ();
}
