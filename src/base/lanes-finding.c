#include "config.h"

#include "lanes-finding.h"

#include "lanes-error.h"

static void
finding_free (LanesFinding *self)
{
  g_free (self->check);
  g_free (self->summary);
  g_free (self->fix);
  g_free (self);
}

GPtrArray *
lanes_findings_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) finding_free);
}

void
lanes_findings_add (GPtrArray *findings,
                    const char *check,
                    LanesHealth health,
                    const char *summary,
                    const char *fix)
{
  LanesFinding *finding = g_new (LanesFinding, 1);

  *finding = (LanesFinding){ g_strdup (check), health, g_strdup (summary), g_strdup (fix) };
  g_ptr_array_add (findings, finding);
}

gboolean
lanes_findings_check (GPtrArray *findings, GError **error)
{
  for (guint i = 0; i < findings->len; i++)
    {
      const LanesFinding *finding = findings->pdata[i];

      if (finding->health == LANES_HEALTH_ERROR)
        {
          g_autofree char *message = g_strjoin (" ", finding->summary, finding->fix, NULL);

          return lanes_fail (error, LANES_ERROR_UNAVAILABLE, "%s", message);
        }
    }
  return TRUE;
}
