#include "config.h"

#include "lanes-kubectl.h"

#include <glib/gi18n.h>
#include <sys/mman.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-host-address.h"
#include "lanes-stream.h"
#include "lanes-units.h"

#define MAX_OUTPUT (8 * LANES_MB)
#define MAX_VALUES 500000
#define TIME_LIMIT_MS 90000

#define BAD_CREDENTIALS                                                                                \
  N_ ("The cluster refused your credentials (%s). Log in to it again, so that “kubectl get pods” " \
      "works.")

/* What kubectl says, the most telling first. The advice follows its words. */
static const struct
{
  const char *words;
  LanesRefusal refusal;
  const char *advice;
} refusals[] = {
  { "exceeded quota", LANES_REFUSAL_QUOTA, N_ ("The namespace’s quota is used up (%s).") },
  { "context was not found", LANES_REFUSAL_OTHER,
    N_ ("Your kubeconfig has no such context (%s). See “kubectl config get-contexts”.") },
  { "\" does not exist", LANES_REFUSAL_OTHER,
    N_ ("Your kubeconfig has no such context (%s). See “kubectl config get-contexts”.") },
  { "provide credentials", LANES_REFUSAL_NO_ANSWER, BAD_CREDENTIALS },
  { "(Unauthorized)", LANES_REFUSAL_NO_ANSWER, BAD_CREDENTIALS },
  { "x509:", LANES_REFUSAL_NO_ANSWER,
    N_ ("The cluster’s certificate is not the one in your kubeconfig (%s). Get a new kubeconfig "
        "from its administrator.") },
  { " cannot ", LANES_REFUSAL_OTHER,
    N_ ("You lack a permission (%s). Ask for a role in that namespace that can create, get, list "
        "and delete pods and networkpolicies, and create pods/exec.") },
  { "namespaces \"", LANES_REFUSAL_OTHER,
    N_ ("There is no such namespace (%s). Make it with “kubectl create namespace”.") },
  { "Error from server", LANES_REFUSAL_OTHER, N_ ("The cluster refused (%s).") },
  { "", LANES_REFUSAL_NO_ANSWER,
    N_ ("There is no connection (%s). Check that “kubectl get pods” works.") },
};

gboolean
lanes_kubectl_check (GError **error)
{
  g_autofree char *path = g_find_program_in_path ("kubectl");

  return path != NULL ||
         lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                     _ ("This computer has no kubectl. Install the package “kubectl” or "
                        "“kubernetes-client” here."));
}

LanesCarrier *
lanes_kubectl_spawn (LanesHost *host,
                     const char *const *arguments,
                     int input_fd,
                     int output_fd,
                     GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *context = lanes_host_url_dup_context (lanes_host_get_url (host));
  const char *kubeconfig = lanes_host_get_setting (host, "kubeconfig");
  g_auto (GStrv) argv = NULL;

  /* The daemon's own is that of whichever command started it. */
  if (kubeconfig != NULL)
    g_subprocess_launcher_setenv (launcher, "KUBECONFIG", kubeconfig, TRUE);
  else
    g_subprocess_launcher_unsetenv (launcher, "KUBECONFIG");

  g_strv_builder_add_many (builder, "kubectl", "--context", context, "--namespace",
                           lanes_host_url_get_namespace (lanes_host_get_url (host)), NULL);
  g_strv_builder_addv (builder, (const char **) arguments);
  argv = g_strv_builder_end (builder);
  return lanes_carrier_spawn (launcher, (const char *const *) argv, input_fd, output_fd, error);
}

LanesRefusal
lanes_kubectl_explain (LanesHost *host, LanesCarrier *carrier, GError **error)
{
  g_autofree char *complaint = lanes_carrier_dup_complaint (carrier);
  g_autoptr (GString) message = NULL;
  gsize i = 0;

  while (!lanes_carrier_said (carrier, refusals[i].words))
    i++;

  message = g_string_new (_ (refusals[i].advice));
  g_string_replace (message, "%s", complaint, 1);
  lanes_host_report (host, refusals[i].refusal == LANES_REFUSAL_NO_ANSWER ? message->str : NULL);
  lanes_fail (error, LANES_ERROR_UNAVAILABLE, "%s", message->str);
  return refusals[i].refusal;
}

static int
open_input (JsonObject *input)
{
  g_autofree char *text = input != NULL ? lanes_json_print_object (input) : NULL;
  int fd = text != NULL ? memfd_create ("lanes-manifest", MFD_CLOEXEC) : -1;

  /* If this fails, kubectl says that it was given nothing. */
  if (fd >= 0 && pwrite (fd, text, strlen (text), 0) < 0)
    g_debug ("Could not write a manifest: %s", g_strerror (errno));
  return fd;
}

/* Whether it ended, in time and within the limit. */
static LANES_SUSPENDS gboolean
read_output (GIOStream *stream, GString *output, GCancellable *cancellable)
{
  char buffer[4096];
  gssize count;

  do
    count = lanes_stream_read (g_io_stream_get_input_stream (stream), buffer, sizeof buffer,
                               cancellable, NULL);
  while (count > 0 && g_string_append_len (output, buffer, count)->len <= MAX_OUTPUT);
  return count == 0;
}

static JsonObject *
parse_output (const GString *output, GError **error)
{
  g_autoptr (JsonNode) root = NULL;

  if (output->str[0] != '{')
    return json_object_new ();
  root = lanes_json_parse_bounded (output->str, (gssize) output->len, MAX_VALUES, error);
  return root != NULL ? json_node_dup_object (root) : NULL;
}

JsonObject *
lanes_kubectl_run (LanesHost *host,
                   const char *const *arguments,
                   JsonObject *input,
                   LanesRefusal *refusal,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (GCancellable) deadline = lanes_deadline_new (cancellable, TIME_LIMIT_MS);
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (LanesCarrier) carrier = NULL;
  g_autoptr (GIOStream) stream = NULL;
  LanesRefusal unused;
  int fd, status;

  refusal = refusal ?: &unused;
  *refusal = LANES_REFUSAL_OTHER;
  if (g_cancellable_set_error_if_cancelled (cancellable, error) || !lanes_kubectl_check (error) ||
      (stream = lanes_stream_new_pair (&fd, error)) == NULL ||
      (carrier = lanes_kubectl_spawn (host, arguments, open_input (input), fd, error)) == NULL)
    return NULL;

  if (!read_output (stream, output, deadline))
    g_cancellable_cancel (deadline);
  status = lanes_carrier_wait (carrier, deadline);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (output->len > MAX_OUTPUT)
    lanes_fail (error, LANES_ERROR_FAILED, _ ("The cluster’s answer is too long."));
  else if (status != 0)
    *refusal = lanes_kubectl_explain (host, carrier, error);
  else
    {
      lanes_host_report (host, NULL);
      return parse_output (output, error);
    }
  return NULL;
}
