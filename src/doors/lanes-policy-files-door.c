#include "config.h"

/* The text of policies, for the window's editor. Files are touched on a worker thread. */
#include "lanes-interfaces.h"

#include "lanes-decision.h"
#include "lanes-policy-file.h"

typedef struct
{
  const char *name;
  const char *text;
  const char *old_text;
  char *found_text;
  char *path;
  LanesPolicy *policy;
} Job;

static void
job_clear (Job *job)
{
  g_free (job->found_text);
  g_free (job->path);
  g_clear_pointer (&job->policy, lanes_policy_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

static gboolean
read_in_thread (gpointer data, GError **error)
{
  Job *job = data;

  job->found_text = lanes_policy_read_text (job->name, &job->path, error);
  return job->found_text != NULL;
}

static LANES_SUSPENDS void
read_text (LanesBusPolicyFiles *bus,
           GDBusMethodInvocation *invocation,
           const char *name,
           GError **error,
           LanesOwnerDoor *door)
{
  g_auto (Job) job = { name };

  if (lanes_await_thread (read_in_thread, &job, error))
    lanes_bus_policy_files_complete_read (bus, invocation, job.found_text, job.path ?: "");
}

static gboolean
load_in_thread (gpointer data, GError **error)
{
  Job *job = data;

  job->policy = lanes_policy_load_draft (job->name, job->text, error);
  return job->policy != NULL;
}

static LANES_SUSPENDS void
try_text (LanesBusPolicyFiles *bus,
          GDBusMethodInvocation *invocation,
          const char *name,
          const char *text,
          const char *method,
          const char *url,
          GError **error,
          LanesOwnerDoor *door)
{
  g_auto (Job) job = { name, text };
  g_autoptr (LanesRequest) request = NULL;
  g_autofree char *rule = NULL;
  LanesDecision decision;

  if (!lanes_await_thread (load_in_thread, &job, error))
    return;
  if (*url == '\0')
    lanes_bus_policy_files_complete_try (bus, invocation, "", "");
  else if ((request = lanes_imagine_request (method, url, "", error)) != NULL)
    {
      decision = lanes_decide (job.policy, request,
                               (LanesStanding){ .holds_private = job.policy->secrets->len > 0 });
      rule = lanes_decision_explain (&decision, job.policy);
      lanes_bus_policy_files_complete_try (bus, invocation, lanes_verdict_names[decision.verdict],
                                           rule);
    }
}

static gboolean
write_in_thread (gpointer data, GError **error)
{
  Job *job = data;

  return lanes_policy_write_text (job->name, job->old_text, job->text, error);
}

static LANES_SUSPENDS void
write_text (LanesBusPolicyFiles *bus,
            GDBusMethodInvocation *invocation,
            const char *name,
            const char *old_text,
            const char *text,
            GError **error,
            LanesOwnerDoor *door)
{
  if (lanes_await_thread (write_in_thread, &(Job){ name, text, old_text }, error))
    lanes_bus_policy_files_complete_write (bus, invocation);
}

static gboolean
remove_in_thread (gpointer data, GError **error)
{
  Job *job = data;

  job->path = lanes_policy_remove (job->name, error);
  return job->path != NULL;
}

static LANES_SUSPENDS void
remove_file (LanesBusPolicyFiles *bus,
             GDBusMethodInvocation *invocation,
             const char *name,
             GError **error,
             LanesOwnerDoor *door)
{
  g_auto (Job) job = { name };

  if (lanes_await_thread (remove_in_thread, &job, error))
    lanes_bus_policy_files_complete_remove (bus, invocation, job.path);
}

static const LanesBusMethod methods[] = {
  { "handle-read", G_CALLBACK (read_text) },
  { "handle-try", G_CALLBACK (try_text) },
  { "handle-write", G_CALLBACK (write_text) },
  { "handle-remove", G_CALLBACK (remove_file) },
};

void
lanes_policy_files_door_export (LanesOwnerDoor *door, LanesBusObjectSkeleton *root)
{
  g_autoptr (LanesBusPolicyFiles) bus = lanes_bus_policy_files_skeleton_new ();

  lanes_bus_serve (G_DBUS_INTERFACE_SKELETON (bus), methods, G_N_ELEMENTS (methods),
                   G_OBJECT (door));
  lanes_bus_object_skeleton_set_policy_files (root, bus);
}
