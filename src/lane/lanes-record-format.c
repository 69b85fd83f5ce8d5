#include "config.h"

#include "lanes-record.h"

#include <glib/gi18n.h>

#include "lanes-error.h"

typedef enum
{
  FORM_TEXT,
  FORM_TEXTS,
  FORM_FLAG,
  FORM_UINT,
  FORM_UINT64,
  FORM_NICK,
} Form;

/* A member of the record, and the field of a struct that it stands for. One that a record lacks
 * leaves the field as it is, so a row may be added without a new version. */
typedef struct
{
  const char *name;
  Form form;
  goffset offset;
  GType (*get_type) (void);
} Member;

#define PLAN(field) G_STRUCT_OFFSET (LanesPlan, field)
#define LANE(field) G_STRUCT_OFFSET (LanesLane, field)

G_DEFINE_ENUM_TYPE (LanesKeeper,
                    lanes_keeper,
                    G_DEFINE_ENUM_VALUE (LANES_KEEPER_PERSON, "person"),
                    G_DEFINE_ENUM_VALUE (LANES_KEEPER_CLIENT, "client"),
                    G_DEFINE_ENUM_VALUE (LANES_KEEPER_TASK, "task"),
                    G_DEFINE_ENUM_VALUE (LANES_KEEPER_DAEMON, "daemon"))

static const Member plan_members[] = {
  { "image", FORM_TEXT, PLAN (image) },
  { "host", FORM_TEXT, PLAN (host) },
  { "memory_limit", FORM_UINT64, PLAN (memory_limit) },
  { "memory_expected", FORM_UINT64, PLAN (memory_expected) },
  { "start_seconds", FORM_UINT, PLAN (start_seconds) },
  { "has_guest", FORM_FLAG, PLAN (has_guest) },
  { "has_own_screen", FORM_FLAG, PLAN (has_own_screen) },
  { "saves_memory", FORM_FLAG, PLAN (saves_memory) },
  { "caveats", FORM_TEXTS, PLAN (caveats) },
  { NULL },
};

static const Member lane_members[] = {
  { "created", FORM_UINT64, LANE (created) },
  { "token", FORM_TEXT, LANE (token) },
  { "save", FORM_TEXT, LANE (parts.save) },
  { "phase", FORM_NICK, LANE (status.state.phase), lanes_phase_get_type },
  { "control", FORM_NICK, LANE (status.state.control), lanes_control_get_type },
  { "parking", FORM_NICK, LANE (status.parking), lanes_parking_get_type },
  { "parking_wish", FORM_NICK, LANE (parking_wish), lanes_parking_get_type },
  { "offers_cold_boot", FORM_FLAG, LANE (status.offers_cold_boot) },
  { "group_bytes", FORM_UINT64, LANE (group_bytes) },
  { "has_run", FORM_FLAG, LANE (has_run) },
  { "has_display", FORM_FLAG, LANE (has_display) },
  { "agent", FORM_TEXT, LANE (status.agent) },
  { "task", FORM_TEXT, LANE (status.task) },
  { "result", FORM_TEXT, LANE (status.result) },
  { "agent_ran_code", FORM_FLAG, LANE (status.agent_ran_code) },
  { "takeovers", FORM_UINT, LANE (status.takeovers) },
  { "awaits_hand_back", FORM_FLAG, LANE (status.awaits_hand_back) },
  { "keeper", FORM_NICK, LANE (ties.keeper), lanes_keeper_get_type },
  { "run", FORM_TEXT, LANE (ties.run) },
  { "run_is_attached", FORM_FLAG, LANE (ties.run_is_attached) },
  { "port", FORM_UINT, LANE (ties.port) },
  { NULL },
};

static void
write_member (JsonObject *object, const Member *member, gconstpointer field)
{
  switch (member->form)
    {
    case FORM_TEXT:
      lanes_json_set_text (object, member->name, *(char *const *) field);
      break;
    case FORM_TEXTS:
      lanes_json_set_strings (object, member->name, *(const char *const *const *) field);
      break;
    case FORM_FLAG:
      json_object_set_boolean_member (object, member->name, *(const gboolean *) field);
      break;
    case FORM_UINT:
      json_object_set_int_member (object, member->name, *(const guint *) field);
      break;
    case FORM_UINT64:
      json_object_set_int_member (object, member->name, *(const gint64 *) field);
      break;
    case FORM_NICK:
      lanes_json_set_text (object, member->name,
                           lanes_enum_to_nick (member->get_type (), *(const int *) field));
      break;
    }
}

static void
read_member (JsonObject *object, const Member *member, gpointer field)
{
  switch (member->form)
    {
    case FORM_TEXT:
      g_free (*(char **) field);
      *(char **) field = g_strdup (lanes_json_get_string (object, member->name, ""));
      break;
    case FORM_TEXTS:
      *(GStrv *) field = lanes_json_dup_strings (object, member->name);
      break;
    case FORM_FLAG:
      *(gboolean *) field = lanes_json_get_boolean (object, member->name, FALSE);
      break;
    case FORM_UINT:
      *(guint *) field = (guint) lanes_json_get_int (object, member->name, 0);
      break;
    case FORM_UINT64:
      *(gint64 *) field = lanes_json_get_int (object, member->name, 0);
      break;
    case FORM_NICK:
      *(int *) field = lanes_enum_from_nick (
          member->get_type (), lanes_json_get_string (object, member->name, ""), *(int *) field);
      break;
    }
}

static void
write_members (JsonObject *object, const Member *members, gconstpointer from)
{
  for (const Member *member = members; member->name != NULL; member++)
    write_member (object, member, (const char *) from + member->offset);
}

static void
read_members (JsonObject *object, const Member *members, gpointer into)
{
  for (const Member *member = members; member->name != NULL; member++)
    if (json_object_has_member (object, member->name))
      read_member (object, member, (char *) into + member->offset);
}

JsonObject *
lanes_record_describe (LanesLane *lane)
{
  g_autoptr (GVariant) pairs = g_variant_ref_sink (lanes_options_to_variant (lane->parts.options));
  JsonObject *record = json_object_new ();
  JsonArray *options = lanes_json_add_array (record, "options");
  const char *name, *value;
  GVariantIter iter;

  for (g_variant_iter_init (&iter, pairs); g_variant_iter_next (&iter, "(&s&s)", &name, &value);)
    if (!g_str_equal (name, "secret"))
      {
        JsonObject *option = lanes_json_append_object (options);

        lanes_json_set_text (option, "name", name);
        lanes_json_set_text (option, "value", value);
      }
  write_members (lanes_json_add_object (record, "plan"), plan_members, lane->parts.plan);
  write_members (record, lane_members, lane);
  return record;
}

gboolean
lanes_record_read_parts (JsonObject *record, LanesLaneParts *parts, GError **error)
{
  JsonArray *options = lanes_json_get_array (record, "options");
  JsonObject *plan = lanes_json_get_object (record, "plan");

  parts->options = lanes_options_new ();
  for (guint i = 0; i < lanes_json_count (options); i++)
    if (!lanes_options_set (
            parts->options, lanes_json_get_string (lanes_json_object_at (options, i), "name", ""),
            lanes_json_get_string (lanes_json_object_at (options, i), "value", ""), error))
      return FALSE;
  if (parts->options->name == NULL || lanes_json_get_string (plan, "image", NULL) == NULL ||
      *lanes_json_get_string (record, "token", "") == '\0')
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("Its name, its image or its token is missing."));

  parts->plan = g_new0 (LanesPlan, 1);
  read_members (plan, plan_members, parts->plan);
  return TRUE;
}

void
lanes_record_read_state (JsonObject *record, LanesLane *lane)
{
  /* Doubt never gives the agent control. */
  lane->status.state.control = LANES_CONTROL_PAUSED;
  read_members (record, lane_members, lane);
}
