#include "config.h"

#include "lanes-terms.h"

#include "lanes-text.h"
#include "lanes-units.h"

#define MAX_SIZE ((gint64) (1024 * 1024 * LANES_GB))
#define MAX_START_SECONDS 7200
#define MAX_CAVEATS 8
#define MAX_FINDINGS 32
#define MAX_IDS 10000
#define MAX_NAME_CHARS 40
#define MAX_TEXT_CHARS 400

static const char *const shared_options[] = {
  "tier", "kind", "memory", "cpus", "disk", "size", "boot", NULL,
};

guint64
lanes_terms_get_size (JsonObject *object, const char *name)
{
  gint64 size = lanes_json_get_int (object, name, 0);

  return CLAMP (size, 0, MAX_SIZE);
}

void
lanes_terms_put_options (JsonObject *object, const LanesOptions *options)
{
  g_autoptr (GVariant) pairs = g_variant_ref_sink (lanes_options_to_variant (options));
  JsonObject *values = lanes_json_add_object (object, "options");
  const char *name, *value;
  GVariantIter iter;

  g_variant_iter_init (&iter, pairs);
  while (g_variant_iter_next (&iter, "(&s&s)", &name, &value))
    if (g_strv_contains (shared_options, name))
      lanes_json_set_text (values, name, value);
}

LanesOptions *
lanes_terms_dup_options (JsonObject *object, GError **error)
{
  g_autoptr (LanesOptions) options = lanes_options_new ();

  for (const char *const *name = shared_options; *name != NULL; name++)
    {
      const char *value =
          lanes_json_get_string (lanes_json_get_object (object, "options"), *name, NULL);

      if (value != NULL && !lanes_options_set (options, *name, value, error))
        return NULL;
    }
  return g_steal_pointer (&options);
}

void
lanes_terms_put_plan (JsonObject *object, const LanesPlan *plan)
{
  json_object_set_int_member (object, "memory_limit", (gint64) plan->memory_limit);
  json_object_set_int_member (object, "memory_expected", (gint64) plan->memory_expected);
  json_object_set_int_member (object, "start_seconds", plan->start_seconds);
  json_object_set_boolean_member (object, "saves_memory", plan->saves_memory);
  if (plan->caveats != NULL)
    lanes_json_set_strings (object, "caveats", (const char *const *) plan->caveats);
}

LanesPlan *
lanes_terms_dup_plan (JsonObject *object)
{
  g_auto (GStrv) caveats = lanes_json_dup_strings (object, "caveats");
  gint64 seconds = lanes_json_get_int (object, "start_seconds", 0);
  LanesPlan *plan = g_new0 (LanesPlan, 1);

  plan->memory_limit = lanes_terms_get_size (object, "memory_limit");
  plan->memory_expected = lanes_terms_get_size (object, "memory_expected");
  plan->start_seconds = CLAMP (seconds, 1, MAX_START_SECONDS);
  plan->saves_memory = lanes_json_get_boolean (object, "saves_memory", FALSE);
  plan->has_guest = TRUE;
  plan->caveats = g_new0 (char *, MAX_CAVEATS + 1);
  for (gsize i = 0; i < MAX_CAVEATS && caveats[i] != NULL; i++)
    plan->caveats[i] = lanes_text_line (caveats[i], MAX_TEXT_CHARS);
  return plan;
}

void
lanes_terms_put_findings (JsonObject *object, GPtrArray *findings)
{
  JsonArray *array = lanes_json_add_array (object, "findings");

  for (guint i = 0; i < findings->len; i++)
    {
      const LanesFinding *finding = findings->pdata[i];
      JsonObject *row = lanes_json_append_object (array);

      lanes_json_set_text (row, "check", finding->check);
      lanes_json_set_text (row, "health", lanes_enum_to_nick (LANES_TYPE_HEALTH, finding->health));
      lanes_json_set_text (row, "summary", finding->summary);
      lanes_json_set_text (row, "fix", finding->fix);
    }
}

static char *
dup_line (JsonObject *object, const char *name, gsize max_chars)
{
  return lanes_text_line (lanes_json_get_string (object, name, NULL), max_chars);
}

void
lanes_terms_add_findings (JsonObject *object, GPtrArray *findings)
{
  JsonArray *array = lanes_json_get_array (object, "findings");

  for (guint i = 0; i < MIN (lanes_json_count (array), MAX_FINDINGS); i++)
    {
      JsonObject *row = lanes_json_object_at (array, i);
      g_autofree char *check = dup_line (row, "check", MAX_NAME_CHARS);
      g_autofree char *summary = dup_line (row, "summary", MAX_TEXT_CHARS);
      g_autofree char *fix = dup_line (row, "fix", MAX_TEXT_CHARS);

      lanes_findings_add (findings, check,
                          lanes_enum_from_nick (LANES_TYPE_HEALTH,
                                                lanes_json_get_string (row, "health", NULL),
                                                LANES_HEALTH_ERROR),
                          summary, *fix != '\0' ? fix : NULL);
    }
}

GStrv
lanes_terms_dup_ids (JsonObject *object, const char *name)
{
  g_auto (GStrv) words = lanes_json_dup_strings (object, name);
  g_autoptr (GStrvBuilder) ids = g_strv_builder_new ();

  for (gsize i = 0; i < MAX_IDS && words[i] != NULL; i++)
    if (lanes_backend_id_is_valid (words[i]))
      g_strv_builder_add (ids, words[i]);
  return g_strv_builder_end (ids);
}
