#include "config.h"

#include "lanes-agent.h"

#include "lanes-error.h"
#include "lanes-provider.h"
#include "lanes-text.h"

#include <glib/gi18n.h>

#define MAX_NAME_CHARS 60
#define MAX_COMPLAINT_BYTES 1000

typedef struct
{
  char *label;
} LanesAgentPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (LanesAgent, lanes_agent, G_TYPE_OBJECT)

/* Besides these, each provider is a kind of model agent. */
static const struct
{
  const char *name;
  GType (*get_type) (void);
} kinds[] = {
  { "script", lanes_script_agent_get_type },
  { "command", lanes_command_agent_get_type },
  { "inside", lanes_inside_agent_get_type },
};

static void
lanes_agent_finalize (GObject *object)
{
  LanesAgentPrivate *priv = lanes_agent_get_instance_private (LANES_AGENT (object));

  g_free (priv->label);
  G_OBJECT_CLASS (lanes_agent_parent_class)->finalize (object);
}

static void
lanes_agent_class_init (LanesAgentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_agent_finalize;
}

static void
lanes_agent_init (LanesAgent *self)
{
}

static GType
find_type (const char *kind)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_str_equal (kinds[i].name, kind))
      return kinds[i].get_type ();
  return lanes_provider_find (kind) != NULL ? lanes_model_agent_get_type () : G_TYPE_INVALID;
}

LanesAgent *
lanes_agent_new (const char *name,
                 const LanesRunPlan *plan,
                 GStrv environment,
                 const LanesPortOpener *opener,
                 GError **error)
{
  g_autofree char *kind = g_strndup (name, strcspn (name, ":"));
  const char *colon = name + strlen (kind);
  LanesAgentSetup setup = { kind, *colon == ':' ? colon + 1 : "", plan, environment, opener };
  GType type = find_type (kind);
  g_autoptr (LanesAgent) self = NULL;
  LanesAgentPrivate *priv;

  if (type == G_TYPE_INVALID || *setup.argument == '\0')
    {
      g_autofree char *shown = lanes_text_line (name, MAX_NAME_CHARS);

      lanes_fail (error, LANES_ERROR_INVALID,
                  _ ("“%s” is not an agent. Use anthropic:MODEL, openai:MODEL, gemini:MODEL, "
                     "compatible:MODEL, script:FILE, command:CMD or inside:CMD."),
                  shown);
      return NULL;
    }

  self = g_object_new (type, NULL);
  priv = lanes_agent_get_instance_private (self);
  priv->label = LANES_AGENT_GET_CLASS (self)->set_up (self, &setup, error);
  return priv->label != NULL ? g_steal_pointer (&self) : NULL;
}

const char *
lanes_agent_get_label (LanesAgent *self)
{
  LanesAgentPrivate *priv = lanes_agent_get_instance_private (self);

  return priv->label;
}

LanesHearing
lanes_agent_get_hearing (LanesAgent *self)
{
  return LANES_AGENT_GET_CLASS (self)->hearing;
}

gboolean
lanes_agent_can_resume (LanesAgent *self)
{
  return LANES_AGENT_GET_CLASS (self)->can_resume;
}

gboolean
lanes_agent_equip (LanesAgent *self, LanesLane *lane, GError **error)
{
  LanesAgentClass *klass = LANES_AGENT_GET_CLASS (self);

  return klass->equip == NULL || klass->equip (self, lane, error);
}

char *
lanes_agent_work (LanesAgent *self, LanesTask *task, GError **error)
{
  return LANES_AGENT_GET_CLASS (self)->work (self, task, error);
}

gboolean
lanes_agent_fail_with_result (const LanesResult *result, GError **error)
{
  g_autofree char *text = lanes_result_dup_text (result);
  LanesError code = LANES_ERROR_FAILED;

  if (result->outcome == LANES_OUTCOME_DENIED)
    code = LANES_ERROR_DENIED;
  else if (result->outcome == LANES_OUTCOME_UNAVAILABLE)
    code = LANES_ERROR_UNAVAILABLE;
  else if (result->outcome == LANES_OUTCOME_TIMED_OUT)
    code = LANES_ERROR_TIMED_OUT;
  return lanes_fail (error, code, "%s", text);
}

/* A program says what matters last. */
static char *
dup_end (const char *text, gsize max_bytes)
{
  gsize length = strlen (text);
  const char *start =
      length > max_bytes ? g_utf8_find_next_char (text + length - max_bytes, NULL) : text;

  return g_strchomp (g_strconcat (start > text ? "…" : "", start, NULL));
}

char *
lanes_agent_read_exit (int exit_code, const char *out, const char *err, GError **error)
{
  g_autofree char *complaint = NULL;

  if (exit_code == 0)
    return dup_end (out, LANES_MAX_ANSWER_CHARS);

  complaint = dup_end (*err != '\0' ? err : out, MAX_COMPLAINT_BYTES);
  lanes_fail (error, LANES_ERROR_FAILED, _ ("The command ended with status %d. %s"), exit_code,
              complaint);
  return NULL;
}
