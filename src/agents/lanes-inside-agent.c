/* inside:CMD runs a program in the lane. If it is a coding agent, it gets a placeholder for its
 * provider's key, and the gate puts the real one in on the way out. */

#include "config.h"

#include "lanes-agent.h"

#include "lanes-deadline.h"
#include "lanes-endpoint.h"
#include "lanes-error.h"
#include "lanes-lane-life.h"
#include "lanes-token.h"

#include <glib/gi18n.h>

#define COMMAND_ID_BYTES 16
#define REJOIN_MS 250

struct _LanesInsideAgent
{
  LanesAgent parent_instance;
  char *command;
  const LanesProvider *provider; /* NULL: the lane gets no key */
  char *key;
  char *site;
  char *base_url; /* as the lane reaches it, if it is not the provider's own */
};

G_DEFINE_FINAL_TYPE (LanesInsideAgent, lanes_inside_agent, LANES_TYPE_AGENT)

static gboolean
has_word (const char *text, const char *word)
{
  g_autofree char *pattern =
      word != NULL ? g_strdup_printf ("(?<![\\w.-])%s(?![\\w./])", word) : NULL;

  return pattern != NULL && g_regex_match_simple (pattern, text, 0, 0);
}

static gboolean
is_named (const LanesProvider *provider, const LanesAgentSetup *setup)
{
  g_autoptr (GUri) home = g_uri_parse (provider->base_url, G_URI_FLAGS_NONE, NULL);

  return has_word (setup->argument, provider->program) ||
         has_word (setup->argument, provider->key_variables[0]) ||
         (!provider->key_is_optional &&
          g_strv_contains ((const char *const *) setup->plan->options->allow,
                           g_uri_get_host (home)));
}

static gboolean
has_key_for_base_url (const LanesProvider *provider, const LanesAgentSetup *setup)
{
  return setup->plan->base_url != NULL &&
         g_environ_getenv (setup->environment, provider->key_variables[0]) != NULL;
}

/* A key that merely happens to be in the environment is not offered to every command. */
static gboolean
choose_provider (LanesInsideAgent *self,
                 const LanesAgentSetup *setup,
                 gboolean (*fits) (const LanesProvider *, const LanesAgentSetup *),
                 GError **error)
{
  for (const LanesProvider *const *provider = lanes_providers (); *provider != NULL; provider++)
    {
      if (!fits (*provider, setup))
        continue;
      if (self->provider != NULL)
        return lanes_fail (error, LANES_ERROR_INVALID,
                           _ ("The command could be meant for %1$s or for %2$s. Name only one of "
                              "these variables in it, or unset the other."),
                           self->provider->key_variables[0], (*provider)->key_variables[0]);
      self->provider = *provider;
    }
  return TRUE;
}

LANES_SUSPENDS static gboolean
locate_provider (LanesInsideAgent *self, const LanesAgentSetup *setup, GError **error)
{
  g_autoptr (GUri) uri =
      lanes_provider_locate (self->provider, setup->plan->base_url, setup->environment, error);
  g_autoptr (GUri) home = g_uri_parse (self->provider->base_url, G_URI_FLAGS_NONE, NULL);
  const char *host;

  if (uri == NULL ||
      (self->key = lanes_provider_need_key (self->provider, setup->environment, error)) == NULL)
    return FALSE;

  /* The host's loopback has one name in a lane. */
  host = g_strv_contains ((const char *[]){ "127.0.0.1", "::1", NULL }, g_uri_get_host (uri))
             ? "localhost"
             : g_uri_get_host (uri);
  self->site = g_strdup_printf (strchr (host, ':') != NULL ? "[%s]:%d" : "%s:%d", host,
                                g_uri_get_port (uri) > 0 ? g_uri_get_port (uri)
                                : g_str_equal (g_uri_get_scheme (uri), "https") ? 443
                                                                                : 80);
  if (!g_str_equal (host, g_uri_get_host (home)))
    self->base_url = g_uri_join (
        G_URI_FLAGS_ENCODED, g_uri_get_scheme (uri), NULL, host, g_uri_get_port (uri),
        g_str_equal (g_uri_get_path (uri), "/") ? "" : g_uri_get_path (uri), NULL, NULL);
  return TRUE;
}

static char *
lanes_inside_agent_set_up (LanesAgent *agent, const LanesAgentSetup *setup, GError **error)
{
  LanesInsideAgent *self = LANES_INSIDE_AGENT (agent);

  self->command = g_strdup (setup->argument);
  if (!choose_provider (self, setup, is_named, error) ||
      (self->provider == NULL && !choose_provider (self, setup, has_key_for_base_url, error)) ||
      (self->provider != NULL && !locate_provider (self, setup, error)))
    return NULL;
  return g_strdup (_ ("Command in the lane"));
}

static gboolean
lanes_inside_agent_equip (LanesAgent *agent, LanesLane *lane, GError **error)
{
  LanesInsideAgent *self = LANES_INSIDE_AGENT (agent);

  return self->provider == NULL ||
         lanes_gate_add_secret (lanes_lane_get_gate (lane), self->provider->key_variables[0],
                                self->key, self->site, self->provider->key_header, error);
}

static void
add_export (GString *script, const char *name, const char *value)
{
  g_autofree char *quoted = g_shell_quote (value);

  g_string_append_printf (script, "export %s=%s; ", name, quoted);
}

/* A command outlives a lost wire, and is joined again on the next. A guest that has started
 * afresh does not know it, and would run it a second time. */
LANES_SUSPENDS static LanesCommandResult *
run_to_its_end (LanesLane *lane, const char *script, GCancellable *cancellable, GError **error)
{
  g_autofree char *id = lanes_token_new (COMMAND_ID_BYTES);
  guint n_fresh_starts = lanes_lane_count_fresh_starts (lane);

  do
    {
      g_autoptr (LanesLink) link = lanes_lane_dup_link (lane, cancellable, error);
      g_autoptr (GError) cause = NULL;
      LanesCommandResult *result;

      if (link == NULL)
        return NULL;
      if (lanes_lane_count_fresh_starts (lane) != n_fresh_starts)
        {
          lanes_fail (error, LANES_ERROR_FAILED,
                      _ ("The lane was started again from its files. The programs "
                         "that ran in it, and what they had not saved, are gone."));
          return NULL;
        }

      result = lanes_link_run_with_id (link, id, script, FALSE, NULL, cancellable, &cause);
      if (cause == NULL)
        return result;
      if (cause->domain == LANES_ERROR)
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return NULL;
        }
    }
  while (lanes_sleep (REJOIN_MS, cancellable, error));
  return NULL;
}

static char *
lanes_inside_agent_work (LanesAgent *agent, LanesTask *task, GError **error)
{
  LanesInsideAgent *self = LANES_INSIDE_AGENT (agent);
  LanesLane *lane = lanes_task_get_lane (task);
  GCancellable *cancellable = lanes_task_get_cancellable (task);
  g_autofree char *summary = g_strdup_printf (_ ("Running “%s”"), self->command);
  g_autoptr (LanesLink) link = lanes_lane_dup_link (lane, cancellable, error);
  g_autoptr (GString) script = g_string_new (NULL);
  g_autoptr (LanesCommandResult) result = NULL;

  if (link == NULL || !lanes_journal_write (lanes_lane_get_journal (lane), LANES_EVENT_ACTION,
                                            summary, NULL, error))
    return NULL;

  add_export (script, "LANES_TASK", lanes_task_get_planned (task)->text);
  if (self->base_url != NULL)
    add_export (script, self->provider->base_url_variable, self->base_url);
  g_string_append (script, self->command);

  lanes_lane_mark_agent_ran_code (lane);
  lanes_lane_set_label (lane, LANES_LABEL_ACTIVITY, summary);
  result = run_to_its_end (lane, script->str, cancellable, error);
  return result != NULL ? lanes_agent_read_exit (result->exit_code, result->out, result->err, error)
                        : NULL;
}

static void
lanes_inside_agent_finalize (GObject *object)
{
  LanesInsideAgent *self = LANES_INSIDE_AGENT (object);

  g_free (self->command);
  g_free (self->key);
  g_free (self->site);
  g_free (self->base_url);
  G_OBJECT_CLASS (lanes_inside_agent_parent_class)->finalize (object);
}

static void
lanes_inside_agent_class_init (LanesInsideAgentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_inside_agent_finalize;
  LANES_AGENT_CLASS (klass)->set_up = lanes_inside_agent_set_up;
  LANES_AGENT_CLASS (klass)->equip = lanes_inside_agent_equip;
  LANES_AGENT_CLASS (klass)->work = lanes_inside_agent_work;
}

static void
lanes_inside_agent_init (LanesInsideAgent *self)
{
}
