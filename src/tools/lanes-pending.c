#include "config.h"

/* Calls that outlast a client's patience go on by themselves, and are collected by id. */
#include "lanes-session-private.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-token.h"

#define ID_BYTES 4
#define MAX_UNCOLLECTED 32

typedef struct
{
  char *id;
  char *tool;
  JsonObject *arguments;
  GCancellable *cancellable;
  LanesSession *session; /* while it runs */
  LanesResult *result;   /* from its end until it is collected */
  LanesCondition finished;
} Job;

static void
job_clear (Job *job)
{
  g_free (job->id);
  g_free (job->tool);
  g_clear_pointer (&job->arguments, json_object_unref);
  g_clear_pointer (&job->result, lanes_result_free);
  g_object_unref (job->cancellable);
}

static void
job_release (Job *job)
{
  g_rc_box_release_full (job, (GDestroyNotify) job_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Job, job_release)

GPtrArray *
lanes_pending_list_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) job_release);
}

static LANES_SUSPENDS void
run (gpointer data)
{
  Job *job = data;

  job->result = lanes_session_call (job->session, job->tool, job->arguments, job->cancellable);
  g_clear_object (&job->session);
  lanes_condition_broadcast (&job->finished);
}

static Job *
start (LanesSession *self, const char *tool, JsonObject *arguments)
{
  Job *job = g_rc_box_new0 (Job);

  job->id = lanes_token_new (ID_BYTES);
  job->tool = g_strdup (tool);
  job->arguments = arguments != NULL ? json_object_ref (arguments) : NULL;
  job->cancellable = lanes_deadline_new (self->closed, LANES_NO_TIME_LIMIT);
  job->session = g_object_ref (self);
  lanes_fiber_spawn (run, g_rc_box_acquire (job), (GDestroyNotify) job_release);
  return job;
}

static Job *
find (LanesSession *self, const char *id)
{
  for (guint i = 0; i < self->pending->len; i++)
    {
      Job *job = self->pending->pdata[i];

      if (g_strcmp0 (job->id, id) == 0)
        return g_rc_box_acquire (job);
    }
  return NULL;
}

static void
keep (LanesSession *self, Job *job)
{
  if (g_ptr_array_find (self->pending, job, NULL))
    return;

  for (guint i = 0; self->pending->len >= MAX_UNCOLLECTED && i < self->pending->len; i++)
    if (((Job *) self->pending->pdata[i])->result != NULL)
      g_ptr_array_remove_index (self->pending, i);
  g_ptr_array_add (self->pending, g_rc_box_acquire (job));
}

static LanesResult *
report_pending (LanesSession *self, Job *job)
{
  LanesResult *result = lanes_result_new ();
  g_autoptr (JsonObject) object = json_object_new ();
  g_autofree char *message = g_strdup_printf (_ ("%s The call goes on; do not repeat it. To get "
                                                 "its result, call “wait” with this pending id."),
                                              lanes_session_describe_wait (self));

  json_object_set_string_member (object, "pending", job->id);
  json_object_set_string_member (object, "message", message);
  result->outcome = LANES_OUTCOME_PENDING;
  g_ptr_array_add (result->texts, lanes_json_print_object (object));
  return result;
}

LanesResult *
lanes_session_call_within (LanesSession *self,
                           const char *tool,
                           JsonObject *arguments,
                           gint64 patience_ms,
                           GCancellable *cancellable)
{
  g_autoptr (LanesSession) kept = g_object_ref (self);
  g_autoptr (GCancellable) patience = lanes_deadline_new (cancellable, patience_ms);
  g_autoptr (Job) job = g_str_equal (tool, "wait")
                            ? find (kept, lanes_json_get_string (arguments, "pending", NULL))
                            : NULL;
  g_autoptr (GError) error = NULL;

  if (job == NULL)
    job = start (self, tool, arguments);
  if (job->session != NULL)
    lanes_condition_wait (&job->finished, patience, &error);

  if (job->session != NULL && lanes_deadline_has_expired (patience))
    {
      keep (self, job);
      return report_pending (self, job);
    }

  g_ptr_array_remove (self->pending, job);
  if (job->result != NULL)
    return g_steal_pointer (&job->result);

  g_cancellable_cancel (job->cancellable);
  if (error == NULL)
    lanes_fail (&error, LANES_ERROR_INVALID, _ ("Another call has collected that result."));
  return lanes_result_new_for_error (error);
}
