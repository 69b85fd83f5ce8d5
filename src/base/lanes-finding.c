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

GVariant *
lanes_findings_to_variant (GPtrArray *findings)
{
  GVariantBuilder builder = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(ssss)"));

  for (guint i = 0; i < findings->len; i++)
    {
      const LanesFinding *finding = findings->pdata[i];

      g_variant_builder_add (&builder, "(ssss)", finding->check,
                             lanes_enum_to_nick (LANES_TYPE_HEALTH, (int) finding->health),
                             finding->summary, finding->fix != NULL ? finding->fix : "");
    }

  return g_variant_builder_end (&builder);
}
