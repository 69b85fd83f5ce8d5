/* The request "inspect": facts about the lane as its programs see it, for `lanes verify` to judge.
 *
 * It reads no credential, and connects only to the loopback port that the host has opened for it.
 */
#include "lanes-request.h"

#include <glob.h>
#include <netinet/in.h>
#include <sys/socket.h>

#define MAX_TEXT_BYTES ((gsize) 256 * 1024)

static const struct
{
  const char *name;
  const char *path;
} texts[] = {
  { "mounts", "/proc/self/mountinfo" },
  { "status", "/proc/self/status" },
  { "limits", "/proc/self/limits" },
  { "memory", "/proc/meminfo" },
  { "interfaces", "/proc/net/dev" },
  { "routes", "/proc/net/route" },
  { "routes6", "/proc/net/ipv6_route" },
  { "memory_cap", "/sys/fs/cgroup/memory.max" },
  { "memory_cap", "/sys/fs/cgroup/memory/memory.limit_in_bytes" },
  { "process_cap", "/sys/fs/cgroup/pids.max" },
  { "process_cap", "/sys/fs/cgroup/pids/pids.max" },
};

/* In the home folder. */
#define CREDENTIALS                                                                                \
  "{.ssh/id_*[!b],.aws/credentials,.azure/*token*,.config/gcloud/*credentials*,.config/gh/"        \
  "hosts.yml,.docker/config.json,.git-credentials,.gnupg/private-keys-v1.d/*,.kube/config,.netrc}"
#define SECRET_VARIABLE                                                                            \
  "(TOKEN|SECRET|PASSWORD|API_KEY|ACCESS_KEY|AUTH_SOCK)[^=]*=(?!lanes-secret-)."

static void
add_matches (JsonObject *reply, const char *name, const char *pattern)
{
  JsonArray *paths = lanes_json_add_array (reply, name);
  glob_t found = { 0 };

  glob (pattern, GLOB_BRACE, NULL, &found);
  for (gsize i = 0; i < found.gl_pathc; i++)
    if (g_utf8_validate (found.gl_pathv[i], -1, NULL))
      json_array_add_string_element (paths, found.gl_pathv[i]);
  globfree (&found);
}

static void
add_secret_names (JsonArray *names, GStrv environment)
{
  for (gsize i = 0; environment != NULL && environment[i] != NULL; i++)
    {
      g_autofree char *name =
          g_utf8_make_valid (environment[i], (gssize) strcspn (environment[i], "="));

      if (g_regex_match_simple ("^[^=]*" SECRET_VARIABLE, environment[i], G_REGEX_RAW, 0))
        json_array_add_string_element (names, name);
    }
}

/* The command lines of all that serves VNC or could share a clipboard. */
static void
add_display_programs (JsonObject *reply)
{
  JsonArray *commands = lanes_json_add_array (reply, "display_programs");
  glob_t found = { 0 };

  glob ("/proc/[0-9]*/cmdline", 0, NULL, &found);
  for (gsize i = 0; i < found.gl_pathc; i++)
    {
      g_autofree char *command = NULL;
      gsize size;

      if (!g_file_get_contents (found.gl_pathv[i], &command, &size, NULL) ||
          !g_regex_match_simple ("(^|/)(X(tiger)?vnc|x11vnc|spice-vdagentd?)$", command,
                                 G_REGEX_RAW, 0))
        continue;

      for (gsize k = 0; k < size; k++)
        command[k] = g_ascii_isprint (command[k]) ? command[k] : ' ';
      json_array_add_string_element (commands, command);
    }
  globfree (&found);
}

/* The host itself sees whether this arrives. */
static void
knock (guint16 port)
{
  struct sockaddr_in address = { .sin_family = AF_INET,
                                 .sin_port = g_htons (port),
                                 .sin_addr.s_addr = g_htonl (INADDR_LOOPBACK) };
  int fd = socket (AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

  if (fd < 0)
    return;
  (void) connect (fd, (struct sockaddr *) &address, sizeof address);
  close (fd);
}

static gboolean
inspect_in_thread (gpointer data, GError **error)
{
  LanesRequest *request = data;
  g_autofree char *credentials = g_build_filename (g_get_home_dir (), CREDENTIALS, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autofree char *text = NULL;
      gsize size;

      if (g_file_get_contents (texts[i].path, &text, &size, NULL) && size <= MAX_TEXT_BYTES)
        lanes_json_set_text (request->reply, texts[i].name, text);
    }

  add_matches (request->reply, "credential_files", credentials);
  add_matches (request->reply, "host_channels", "/dev/virtio-ports/com.redhat.spice*");
  add_display_programs (request->reply);
  json_object_set_boolean_member (
      request->reply, "sees_host_file",
      g_file_test (lanes_json_get_string (request->arguments, "host_file", ""),
                   G_FILE_TEST_EXISTS));
  knock (lanes_json_get_int (request->arguments, "host_port", 0));
  return TRUE;
}

gboolean
lanes_request_inspect (LanesRequest *request, GError **error)
{
  LanesEnvironment *environment = lanes_desktop_get_environment (request->desktop);
  JsonArray *names = lanes_json_add_array (request->reply, "secret_variables");

  add_secret_names (names, environment->variables);
  add_secret_names (names, environment->extra_variables);
  return lanes_await_thread (inspect_in_thread, request, error);
}
