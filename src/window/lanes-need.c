#include "config.h"

#include "lanes-need.h"

#include <glib/gi18n.h>

#include "lanes-model.h"
#include "lanes-text.h"

#define MAX_SUMMARY 300
#define MAX_HOST 253

struct _LanesNeed
{
  LanesFacts parent_instance;

  LanesNeedKind kind;
  LanesBusApproval *approval;
  char *id;
  gint64 since;
};

G_DEFINE_FINAL_TYPE (LanesNeed, lanes_need, LANES_TYPE_FACTS)

enum
{
  LANE_NAME,
  TITLE,
  CAPTION,
  SUMMARY,
  HOST,
  ICON,
  IS_APPROVAL,
  IS_HELP,
  IS_TROUBLE
};

static const LanesFact facts[] = {
  [LANE_NAME] = { "lane-name", G_TYPE_STRING },
  [TITLE] = { "title", G_TYPE_STRING },
  [CAPTION] = { "caption", G_TYPE_STRING },
  [SUMMARY] = { "summary", G_TYPE_STRING },
  [HOST] = { "host", G_TYPE_STRING },
  [ICON] = { "icon", G_TYPE_STRING },
  [IS_APPROVAL] = { "is-approval", G_TYPE_BOOLEAN },
  [IS_HELP] = { "is-help", G_TYPE_BOOLEAN },
  [IS_TROUBLE] = { "is-trouble", G_TYPE_BOOLEAN },
};

static const char *const class_titles[] = {
  [LANES_CLASS_DESTINATION] = N_ ("Another Site"),
  [LANES_CLASS_WRITE] = N_ ("Change on a Site"),
  [LANES_CLASS_PURCHASE] = N_ ("Purchase"),
  [LANES_CLASS_PAYMENT] = N_ ("Payment"),
  [LANES_CLASS_SEND] = N_ ("Outgoing Message"),
  [LANES_CLASS_DELETE] = N_ ("Deletion"),
  [LANES_CLASS_UPLOAD] = N_ ("Upload"),
  [LANES_CLASS_RUN_DOWNLOAD] = N_ ("Downloaded Program"),
  [LANES_CLASS_SHELL] = N_ ("Command"),
  [LANES_CLASS_REQUEST] = N_ ("Agent’s Request"),
  [LANES_CLASS_HELP] = N_ ("Request for Help"),
};

static const char *const kind_icons[] = {
  [LANES_NEED_APPROVAL] = "dialog-warning-symbolic",
  [LANES_NEED_HELP] = "dialog-question-symbolic",
  [LANES_NEED_STUCK] = "view-refresh-symbolic",
  [LANES_NEED_FAILURE] = "dialog-error-symbolic",
};

static char *
format_wait (gint64 microseconds)
{
  int seconds = MAX (0, microseconds / G_USEC_PER_SEC);

  if (seconds < 3600)
    return g_strdup_printf ("%d:%02d", seconds / 60, seconds % 60);
  return g_strdup_printf ("%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

void
lanes_need_tick (LanesNeed *self)
{
  g_autofree char *wait = format_wait (g_get_real_time () - self->since);

  lanes_facts_take_text (LANES_FACTS (self), CAPTION,
                         g_strdup_printf ("%s · %s", lanes_need_get_title (self), wait));
}

static void
describe (LanesNeed *self, const char *lane_name, const char *title, const char *summary)
{
  LanesFacts *shown = LANES_FACTS (self);
  g_autofree char *line = g_strdelimit (g_strdup (summary), "\n\t", ' ');

  lanes_facts_set_text (shown, LANE_NAME, lane_name);
  lanes_facts_set_text (shown, TITLE, title);
  lanes_facts_take_text (shown, SUMMARY, lanes_text_line (line, MAX_SUMMARY));
  lanes_facts_set_text (shown, ICON, kind_icons[self->kind]);
  lanes_facts_set_flag (shown, IS_APPROVAL, self->kind == LANES_NEED_APPROVAL);
  lanes_facts_set_flag (shown, IS_HELP, self->kind == LANES_NEED_HELP);
  lanes_facts_set_flag (shown, IS_TROUBLE, self->approval == NULL);
  lanes_need_tick (self);
}

static void
on_approval_changed (LanesNeed *self)
{
  LanesBusApproval *approval = self->approval;
  g_autofree char *quoted =
      g_strdup_printf (_ ("The agent asks: “%s”"), lanes_bus_approval_get_untrusted (approval));
  LanesClass action_class = lanes_enum_from_nick (
      LANES_TYPE_CLASS, lanes_bus_approval_get_action_class (approval), LANES_CLASS_REQUEST);

  self->kind = action_class == LANES_CLASS_HELP ? LANES_NEED_HELP : LANES_NEED_APPROVAL;
  lanes_facts_take_text (LANES_FACTS (self), HOST,
                         lanes_text_line (lanes_bus_approval_get_host (approval), MAX_HOST));
  describe (self, lanes_bus_approval_get_lane (approval), _ (class_titles[action_class]),
            self->kind == LANES_NEED_HELP ? quoted : lanes_bus_approval_get_summary (approval));
}

LanesNeed *
lanes_need_new_for_approval (LanesBusApproval *approval)
{
  LanesNeed *self = g_object_new (LANES_TYPE_NEED, NULL);

  self->approval = g_object_ref (approval);
  self->id = lanes_bus_approval_dup_id (approval);
  self->since = lanes_bus_approval_get_created (approval);
  g_signal_connect_object (approval, "g-properties-changed", G_CALLBACK (on_approval_changed), self,
                           G_CONNECT_SWAPPED);
  on_approval_changed (self);
  return self;
}

LanesNeed *
lanes_need_new_for_trouble (const char *lane_name, LanesNeedKind kind, const char *summary)
{
  LanesNeed *self = g_object_new (LANES_TYPE_NEED, NULL);

  self->kind = kind;
  self->id = g_strconcat ("lane/", lane_name, NULL);
  self->since = g_get_real_time ();
  describe (self, lane_name, kind == LANES_NEED_STUCK ? _ ("Stuck") : _ ("Failed"), summary);
  return self;
}

int
lanes_need_compare (gconstpointer a, gconstpointer b, gpointer unused)
{
  const LanesNeed *first = a, *second = b;

  return (first->since > second->since) - (first->since < second->since);
}

const char *
lanes_need_get_id (LanesNeed *self)
{
  return self->id;
}

LanesNeedKind
lanes_need_get_kind (LanesNeed *self)
{
  return self->kind;
}

const char *
lanes_need_get_lane_name (LanesNeed *self)
{
  return lanes_facts_get_text (LANES_FACTS (self), LANE_NAME);
}

const char *
lanes_need_get_title (LanesNeed *self)
{
  return lanes_facts_get_text (LANES_FACTS (self), TITLE);
}

const char *
lanes_need_get_summary (LanesNeed *self)
{
  return lanes_facts_get_text (LANES_FACTS (self), SUMMARY);
}

LanesBusApproval *
lanes_need_get_approval (LanesNeed *self)
{
  return self->approval;
}

static void
lanes_need_finalize (GObject *object)
{
  LanesNeed *self = LANES_NEED (object);

  g_clear_object (&self->approval);
  g_clear_pointer (&self->id, g_free);

  G_OBJECT_CLASS (lanes_need_parent_class)->finalize (object);
}

static void
lanes_need_class_init (LanesNeedClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_need_finalize;
  lanes_facts_class_install (LANES_FACTS_CLASS (klass), facts, G_N_ELEMENTS (facts));
}

static void
lanes_need_init (LanesNeed *self)
{
}
