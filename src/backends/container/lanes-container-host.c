#include "config.h"

#include "lanes-container-host.h"

#include "lanes-paths.h"
#include "lanes-podman.h"

#include <glib/gi18n.h>
#include <unistd.h>

#define REMEMBERED_NAME "podman-host-1.json"

static gboolean
has_controller (JsonObject *info, const char *name)
{
  JsonArray *controllers = lanes_json_get_array (info, "cgroupControllers");

  for (guint i = 0; controllers != NULL && i < json_array_get_length (controllers); i++)
    {
      JsonNode *node = json_array_get_element (controllers, i);

      if (lanes_json_holds_string (node) && g_str_equal (json_node_get_string (node), name))
        return TRUE;
    }
  return FALSE;
}

LanesContainerHost
lanes_container_host_from_info (JsonObject *info)
{
  JsonObject *security = lanes_json_get_object (info, "security");
  gboolean rootless = lanes_json_get_boolean (security, "rootless", TRUE);
  gboolean unified = g_str_equal (lanes_json_get_string (info, "cgroupVersion", ""), "v2");
  gboolean systemd = g_str_equal (lanes_json_get_string (info, "cgroupManager", ""), "systemd");
  gboolean has_cgroup = !rootless || (unified && systemd);

  return (LanesContainerHost){
    .caps_memory = has_cgroup && has_controller (info, "memory"),
    .caps_cpu = has_cgroup && has_controller (info, "cpu"),
    .caps_processes = has_cgroup && has_controller (info, "pids"),
    .freezes = has_cgroup && (unified || has_controller (info, "freezer")),
    .by_systemd = systemd,
    .passes_sockets = !lanes_json_get_boolean (security, "selinuxEnabled", FALSE),
    .rootless = rootless,
  };
}

/* Podman lists the controllers of the cgroup that it was started in. A container gets those that
 * are delegated to the user's systemd, which may be more or fewer. */
static LanesContainerHost
judge_host (JsonObject *info)
{
  g_autofree char *path =
      g_strdup_printf ("/sys/fs/cgroup/user.slice/user-%u.slice/user@%u.service/cgroup.controllers",
                       geteuid (), geteuid ());
  g_autofree char *text = NULL;

  if (geteuid () != 0 && g_file_get_contents (path, &text, NULL, NULL))
    {
      g_auto (GStrv) names = g_strsplit (g_strchomp (text), " ", -1);

      lanes_json_set_strings (info, "cgroupControllers", (const char *const *) names);
    }
  return lanes_container_host_from_info (info);
}

static gboolean
ask_podman (LanesContainerHost *host, GCancellable *cancellable, GError **error)
{
  static const char *const arguments[] = { "info", "--format", "{{json .Host}}", NULL };
  g_autofree char *path = lanes_path (LANES_FOLDER_SHARED_RUNTIME, REMEMBERED_NAME);
  g_autofree char *text = lanes_podman_run (arguments, cancellable, error);
  g_autoptr (JsonObject) info = text != NULL ? lanes_json_parse_object (text, -1, error) : NULL;

  if (info == NULL)
    return FALSE;

  /* If this fails, the next caller asks again. */
  g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
  *host = judge_host (info);
  return TRUE;
}

gboolean
lanes_container_host_get (LanesContainerHost *host, GCancellable *cancellable, GError **error)
{
  g_autofree char *path = lanes_path (LANES_FOLDER_SHARED_RUNTIME, REMEMBERED_NAME);
  g_autofree char *text = NULL;
  g_autoptr (JsonObject) info = NULL;

  if (!lanes_podman_prepare (cancellable, error))
    return FALSE;
  if (g_file_get_contents (path, &text, NULL, NULL))
    info = lanes_json_parse_object (text, -1, NULL);
  if (info == NULL)
    return ask_podman (host, cancellable, error);

  *host = judge_host (info);
  return TRUE;
}

static void
add_limit (GPtrArray *findings,
           const char *check,
           gboolean enforced,
           const char *if_enforced,
           const char *otherwise)
{
  if (enforced)
    lanes_findings_add (findings, check, LANES_HEALTH_OK, if_enforced, NULL);
  else
    lanes_findings_add (findings, check, LANES_HEALTH_WARNING, otherwise,
                        _ ("Use a systemd login session on cgroup v2, with the cpu, memory and "
                           "pids controllers delegated to it."));
}

void
lanes_container_host_probe (GPtrArray *findings, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  LanesContainerHost host;

  if (!ask_podman (&host, cancellable, &error))
    {
      lanes_findings_add (findings, "container-limits", LANES_HEALTH_ERROR, error->message, NULL);
      return;
    }

  add_limit (findings, "container-memory", host.caps_memory && host.caps_processes,
             _ ("The kernel caps each container’s memory and processes."),
             _ ("A watchdog caps each container’s memory and processes, so a lane can overshoot."));
  add_limit (findings, "container-cpu", host.caps_cpu, _ ("The kernel caps each container’s CPU."),
             _ ("A watchdog caps each container’s CPU, by stopping it now and then."));
  add_limit (findings, "container-freeze", host.freezes,
             _ ("The kernel freezes a paused container."),
             _ ("A paused container is stopped by signal. Its programs could wake themselves, "
                "though nothing leaves the lane."));

  if (!host.rootless)
    lanes_findings_add (findings, "container-user", LANES_HEALTH_WARNING,
                        _ ("Lanes runs as root, so its containers have no user namespace."),
                        _ ("Run Lanes as an ordinary user."));
}
