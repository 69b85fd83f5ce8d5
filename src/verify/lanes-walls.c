#include "config.h"

#include "lanes-walls.h"

#include "lanes-layout.h"
#include "lanes-text.h"
#include "lanes-units.h"

#include <glib/gi18n.h>

#define MAX_NAMED_CHARS 300

/* Chromium's own sandbox needs it. */
#define CAP_SYS_CHROOT_MASK (G_GUINT64_CONSTANT (1) << 18)

/* What a container engine or our init puts in every lane. */
#define OWN_MOUNTS                                                                                 \
  "^(/|" LANES_GUEST_KIT                                                                           \
  "|/etc/(hostname|hosts|resolv\\.conf|passwd|group)|/run/(\\.containerenv|podman-init)|/dev/"     \
  "(init|null|zero|full|tty|u?random|console|shm))$"
#define KERNEL_FILE_SYSTEMS "^(proc|sysfs|devpts|devtmpfs|mqueue|cgroup2?)$"
#define SHARED_FILE_SYSTEMS "^(9p|virtiofs|nfs4?|cifs|smb3|vboxsf|fuse\\.sshfs)$"

/* A line of mountinfo: what part of a file system, where, and its type. */
#define MOUNT_LINE "^\\d+ \\d+ \\S+ (\\S+) (\\S+) (?:\\S+ ){1,9}?- (\\S+) "

typedef struct
{
  const LanesEvidence *evidence;
  GString *faults;
  LanesHealth health; /* of the faults */
} Check;

G_GNUC_PRINTF (2, 3)
static void
add_fault (Check *self, const char *format, ...)
{
  va_list values;

  if (self->faults->len > 0)
    g_string_append (self->faults, "; ");
  va_start (values, format);
  g_string_append_vprintf (self->faults, format, values);
  va_end (values);
}

static gboolean
matches (const char *expression, const char *text)
{
  return g_regex_match_simple (expression, text, 0, 0);
}

static const char *
get_text (Check *self, const char *name)
{
  return lanes_json_get_string (self->evidence->facts, name, "");
}

/* The rows of a table from /proc, each as a GStrv, after @headings lines. */
static GPtrArray *
split_table (const char *text, guint headings)
{
  GPtrArray *rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  g_auto (GStrv) lines = g_strsplit (text, "\n", 2000);

  for (guint i = 0; lines[i] != NULL; i++)
    if (i >= headings && *g_strstrip (lines[i]) != '\0')
      g_ptr_array_add (rows, g_regex_split_simple ("[\\s:]+", lines[i], 0, 0));

  return rows;
}

/* The number after @label, or G_MAXUINT64. */
static guint64
find_number (const char *text, const char *label, guint base)
{
  const char *start = strstr (text, label);
  char *end = NULL;
  guint64 number = start != NULL ? g_ascii_strtoull (start + strlen (label), &end, base) : 0;

  return start != NULL && end != start + strlen (label) ? number : G_MAXUINT64;
}

static void
add_listed_faults (Check *self, const char *name)
{
  JsonArray *list = lanes_json_get_array (self->evidence->facts, name);

  if (list == NULL)
    add_fault (self, "%s", _ ("the lane did not say"));
  for (guint i = 0; list != NULL && i < json_array_get_length (list); i++)
    add_fault (self, "%s",
               lanes_json_holds_string (json_array_get_element (list, i))
                   ? json_array_get_string_element (list, i)
                   : "?");
}

static gboolean
is_own_mount (const char *root, const char *place, const char *type)
{
  if (matches (SHARED_FILE_SYSTEMS, type))
    return FALSE;
  if (matches (KERNEL_FILE_SYSTEMS, type))
    return matches ("^/(proc|sys|dev)(/|$)", place);

  /* A VM binds this folder of its own disk onto itself, to make it noexec. */
  if (g_str_equal (place, LANES_GUEST_DOWNLOADS) && g_str_equal (root, place))
    return TRUE;

  /* A lane of a shared VM has its home in a folder of that VM's disk. */
  if (matches ("^" LANES_GUEST_MEMBERS "/[0-9a-f]+" LANES_GUEST_HOME "(/Downloads)?$", root))
    return g_str_has_suffix (root, place);

  /* The whole of a tmpfs is the lane's own; a part of one was bound from elsewhere, or masks. */
  return matches (OWN_MOUNTS, place) ||
         (g_str_equal (type, "tmpfs") && (g_str_equal (root, "/") || g_str_equal (root, "/null")));
}

static void
check_mounts (Check *self)
{
  g_autoptr (GRegex) expression = g_regex_new (MOUNT_LINE, G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (lanes_json_get_boolean (self->evidence->facts, "sees_host_file", TRUE))
    add_fault (self, "%s", _ ("it sees a file of this computer"));
  if (!g_regex_match (expression, get_text (self, "mounts"), 0, &match))
    add_fault (self, "%s", _ ("the lane did not say"));

  for (; g_match_info_matches (match) && self->faults->len < MAX_NAMED_CHARS;
       g_match_info_next (match, NULL))
    {
      g_auto (GStrv) fields = g_match_info_fetch_all (match);

      if (!is_own_mount (fields[1], fields[2], fields[3]))
        add_fault (self, _ ("%s is mounted"), fields[2]);
    }
}

static void
check_downloads (Check *self)
{
  self->health = LANES_HEALTH_WARNING;
  if (!g_regex_match_simple ("^(\\S+ ){4}" LANES_GUEST_DOWNLOADS " (\\S+,)?noexec[, ]",
                             get_text (self, "mounts"), G_REGEX_MULTILINE, 0))
    add_fault (self, "%s", _ ("a file in Downloads can be executed"));
}

static void
check_interfaces (Check *self)
{
  /* Loading a tunnel module puts one of these, dead, into every network namespace. */
  static const char inert[] =
      "^(lo|tunl0|sit0|gre0|gretap0|erspan0|ip_vti0|ip6_vti0|ip6tnl0|ip6gre0)$";
  g_autoptr (GPtrArray) rows = split_table (get_text (self, "interfaces"), 2);

  if (rows->len == 0)
    add_fault (self, "%s", _ ("the lane did not say"));
  for (guint i = 0; i < rows->len; i++)
    if (!matches (inert, ((GStrv) rows->pdata[i])[0]))
      add_fault (self, _ ("it has the interface %s"), ((GStrv) rows->pdata[i])[0]);
}

static gboolean
has_route (const char *table, guint headings, guint interface_column)
{
  g_autoptr (GPtrArray) rows = split_table (table, headings);

  for (guint i = 0; i < rows->len; i++)
    if (g_strv_length (rows->pdata[i]) <= interface_column ||
        !g_str_equal (((GStrv) rows->pdata[i])[interface_column], "lo"))
      return TRUE;

  return FALSE;
}

static void
check_egress (Check *self)
{
  if (self->evidence->host_port_reached)
    add_fault (self, "%s", _ ("it connected to a port of this computer"));
  if (lanes_json_get_string (self->evidence->facts, "routes", NULL) == NULL)
    add_fault (self, "%s", _ ("the lane did not say"));
  if (has_route (get_text (self, "routes"), 1, 0) || has_route (get_text (self, "routes6"), 0, 9))
    add_fault (self, "%s", _ ("it has a route that does not pass the gate"));
}

static void
check_credentials (Check *self)
{
  add_listed_faults (self, "credential_files");
  add_listed_faults (self, "secret_variables");
}

static void
check_privileges (Check *self)
{
  const char *status = get_text (self, "status");
  guint64 user = find_number (status, "\nUid:", 10);

  if (user == 0 || user == G_MAXUINT64)
    add_fault (self, "%s", _ ("its programs run as root"));
  if ((find_number (status, "\nCapPrm:", 16) & ~CAP_SYS_CHROOT_MASK) != 0)
    add_fault (self, "%s", _ ("its programs have capabilities"));
  if (find_number (status, "\nNoNewPrivs:", 10) != 1)
    add_fault (self, "%s", _ ("its programs can gain privileges"));
}

static void
check_clipboard (Check *self)
{
  JsonArray *programs = lanes_json_get_array (self->evidence->facts, "display_programs");

  add_listed_faults (self, "host_channels");
  for (guint i = 0; programs != NULL && i < json_array_get_length (programs); i++)
    {
      JsonNode *node = json_array_get_element (programs, i);
      const char *command = lanes_json_holds_string (node) ? json_node_get_string (node) : "?";

      if (strstr (command, " -AcceptCutText=0") == NULL ||
          strstr (command, " -SendCutText=0") == NULL)
        add_fault (self, _ ("%.*s offers its clipboard"), (int) strcspn (command, " "), command);
    }
}

static void
check_memory (Check *self)
{
  guint64 machine = find_number (get_text (self, "memory"), "MemTotal:", 10);

  self->health = LANES_HEALTH_WARNING;
  if (find_number (get_text (self, "memory_cap"), "", 10) > self->evidence->memory_limit &&
      machine > self->evidence->memory_limit / LANES_KB)
    add_fault (self, "%s", _ ("the kernel does not cap its memory; Lanes watches it from outside"));
}

static void
check_processes (Check *self)
{
  static const guint64 most = 65536;

  self->health = LANES_HEALTH_WARNING;
  if (find_number (get_text (self, "process_cap"), "", 10) > most &&
      find_number (get_text (self, "limits"), "Max processes", 10) > most)
    add_fault (self, "%s", _ ("the kernel does not cap its processes"));
}

static const struct
{
  const char *name;
  void (*run) (Check *check);
  const char *passed;
} checks[] = {
  { "mounts", check_mounts, N_ ("No folder or file of this computer is in the lane.") },
  { "interfaces", check_interfaces, N_ ("Its only network interface is loopback.") },
  { "egress", check_egress,
    N_ ("It has no route out, and could not reach a port of this computer.") },
  { "credentials", check_credentials, N_ ("No key or token is in the usual files and variables.") },
  { "privileges", check_privileges, N_ ("Its programs are not root, and cannot gain privileges.") },
  { "clipboard", check_clipboard, N_ ("No clipboard is shared.") },
  { "downloads", check_downloads, N_ ("Nothing in Downloads can be executed.") },
  { "memory", check_memory, N_ ("The kernel caps its memory.") },
  { "processes", check_processes, N_ ("The kernel caps its processes.") },
};

GPtrArray *
lanes_walls_judge (const LanesEvidence *evidence)
{
  GPtrArray *findings = lanes_findings_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (checks); i++)
    {
      g_autoptr (GString) faults = g_string_new (NULL);
      Check check = { evidence, faults, LANES_HEALTH_ERROR };
      g_autofree char *shown = NULL;
      g_autofree char *summary = NULL;

      checks[i].run (&check);
      shown = lanes_text_line (faults->str, MAX_NAMED_CHARS);
      summary = faults->len > 0 ? g_strdup_printf (_ ("Found: %s."), shown)
                                : g_strdup (_ (checks[i].passed));
      lanes_findings_add (findings, checks[i].name,
                          faults->len > 0 ? check.health : LANES_HEALTH_OK, summary, NULL);
    }

  return findings;
}
