#include "config.h"

#include "lanes-tabs.h"

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"

#include <glib/gi18n.h>

struct _LanesTabs
{
  GObject parent_instance;

  LanesDevtools *devtools;
  GPtrArray *targets; /* Target, oldest first */
  LanesRect viewport;
  LanesCondition changed;
};

typedef enum
{
  TARGET_TAB,
  TARGET_PAGE,
  TARGET_FRAME,
} TargetType;

typedef struct
{
  TargetType type;
  char *id;
  char *session;
  char *parent_session;
  gboolean is_leaving;
  char *dialog;
  JsonObject *world;
} Target;

static const char *const type_names[] = { "tab", "page", "iframe" };

G_DEFINE_FINAL_TYPE (LanesTabs, lanes_tabs, G_TYPE_OBJECT)

static void
target_clear (gpointer data)
{
  Target *target = data;

  g_free (target->id);
  g_free (target->session);
  g_free (target->parent_session);
  g_free (target->dialog);
  g_clear_pointer (&target->world, json_object_unref);
}

static void
target_unref (gpointer target)
{
  g_rc_box_release_full (target, target_clear);
}

static void
lanes_tabs_finalize (GObject *object)
{
  LanesTabs *self = LANES_TABS (object);

  g_object_unref (self->devtools);
  g_ptr_array_unref (self->targets);
  G_OBJECT_CLASS (lanes_tabs_parent_class)->finalize (object);
}

static void
lanes_tabs_class_init (LanesTabsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_tabs_finalize;
}

static void
lanes_tabs_init (LanesTabs *self)
{
  self->targets = g_ptr_array_new_with_free_func (target_unref);
}

static Target *
find_session (LanesTabs *self, const char *session)
{
  for (guint i = 0; i < self->targets->len; i++)
    if (g_strcmp0 (((Target *) self->targets->pdata[i])->session, session) == 0)
      return self->targets->pdata[i];
  return NULL;
}

static void
attach_to_children (LanesTabs *self, const char *session, TargetType type)
{
  lanes_devtools_send (self->devtools, session, "Target.setAutoAttach",
                       LANES_PARAMS ("{'autoAttach': <true>, 'waitForDebuggerOnStart': <false>, "
                                     "'flatten': <true>, 'filter': <[{'type': %s}]>}",
                                     type_names[type]));
}

static void
on_attached (LanesTabs *self, const char *method, const char *parent_session, JsonObject *params)
{
  JsonObject *info = lanes_json_get_object (params, "targetInfo");
  Target *parent = find_session (self, parent_session);
  TargetType type = parent ? MIN (parent->type + 1, TARGET_FRAME) : TARGET_TAB;
  Target *target;

  /* A subtype marks a page that is not shown, such as a prerendered one. */
  if ((parent_session && !parent) ||
      strcmp (lanes_json_get_string (info, "type", ""), type_names[type]) != 0 ||
      lanes_json_get_string (info, "subtype", NULL))
    return;

  target = g_rc_box_new0 (Target);
  target->type = type;
  target->id = g_strdup (lanes_json_get_string (info, "targetId", ""));
  target->session = g_strdup (lanes_json_get_string (params, "sessionId", ""));
  target->parent_session = g_strdup (parent_session);
  g_ptr_array_add (self->targets, target);

  attach_to_children (self, target->session, MIN (type + 1, TARGET_FRAME));
  if (type == TARGET_PAGE)
    lanes_devtools_send (self->devtools, target->session, "Page.enable", NULL);
  if (type == TARGET_PAGE && self->viewport.width > 0)
    lanes_devtools_send (
        self->devtools, target->session, "Emulation.setDeviceMetricsOverride",
        LANES_PARAMS (
            "{'width': <%i>, 'height': <%i>, 'deviceScaleFactor': <1>, 'mobile': <false>}",
            self->viewport.width, self->viewport.height));
  if (type != TARGET_TAB)
    {
      lanes_devtools_send (self->devtools, target->session, "Runtime.enable", NULL);
      lanes_devtools_send (self->devtools, target->session, "Log.enable", NULL);
    }
  lanes_condition_broadcast (&self->changed);
}

/* Children are younger than their parents, so one pass finds all that are left without one. */
static void
on_detached (LanesTabs *self, const char *method, const char *session, JsonObject *params)
{
  g_ptr_array_remove (self->targets,
                      find_session (self, lanes_json_get_string (params, "sessionId", "")));
  for (guint i = 0; i < self->targets->len;)
    {
      Target *target = self->targets->pdata[i];

      if (target->parent_session && !find_session (self, target->parent_session))
        g_ptr_array_remove_index (self->targets, i);
      else
        i++;
    }
}

/* Whether each event begins or ends a page's way to another document. */
static const struct
{
  const char *method;
  gboolean begins;
} navigation_events[] = {
  { "Page.frameRequestedNavigation", TRUE }, { "Page.frameStartedLoading", TRUE },
  { "Page.frameNavigated", FALSE },          { "Page.navigatedWithinDocument", FALSE },
  { "Page.frameStoppedLoading", FALSE },     { "Page.javascriptDialogOpening", FALSE },
};

static void
follow_navigation (LanesTabs *self, const char *method, const char *session, JsonObject *params)
{
  Target *page = find_session (self, session);
  const char *frame = lanes_json_get_string (lanes_json_get_object (params, "frame"), "id",
                                             lanes_json_get_string (params, "frameId", NULL));

  if (!page || (frame && !g_str_equal (frame, page->id)) ||
      !g_str_equal (lanes_json_get_string (params, "disposition", "currentTab"), "currentTab"))
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (navigation_events); i++)
    if (g_str_equal (method, navigation_events[i].method))
      {
        page->is_leaving = navigation_events[i].begins;
        lanes_condition_broadcast (&self->changed);
      }
}

gboolean
lanes_tabs_wait_for_arrival (LanesTabs *self, const char *session, GCancellable *cancellable)
{
  gboolean waited = FALSE;
  Target *page;

  while ((page = find_session (self, session)) && page->is_leaving)
    {
      waited = TRUE;

      /* A navigation can be dropped without a word, and must not hold up every later action. */
      if (!lanes_condition_wait (&self->changed, cancellable, NULL) &&
          (page = find_session (self, session)))
        page->is_leaving = FALSE;
    }

  return waited;
}

static void
on_dialog (LanesTabs *self, const char *method, const char *session, JsonObject *params)
{
  Target *page = find_session (self, session);

  if (!page)
    return;
  g_free (page->dialog);
  page->dialog = g_strdup (lanes_json_get_string (params, "message", NULL));
}

static void
on_context_created (LanesTabs *self, const char *method, const char *session, JsonObject *params)
{
  JsonObject *context = lanes_json_get_object (params, "context");
  JsonObject *facts = lanes_json_get_object (context, "auxData");
  Target *target = find_session (self, session);

  if (!target || !g_str_equal (lanes_json_get_string (context, "name", ""), LANES_WORLD_NAME) ||
      !g_str_equal (lanes_json_get_string (facts, "type", ""), "isolated") ||
      !g_str_equal (lanes_json_get_string (facts, "frameId", ""), target->id))
    return;
  g_clear_pointer (&target->world, json_object_unref);
  target->world = json_object_ref (context);
}

JsonObject *
lanes_tabs_get_last_world (LanesTabs *self, const char *session)
{
  Target *target = find_session (self, session);

  return target ? target->world : NULL;
}

LanesTabs *
lanes_tabs_new (LanesDevtools *devtools, const LanesRect *viewport)
{
  LanesTabs *self = g_object_new (LANES_TYPE_TABS, NULL);

  self->devtools = g_object_ref (devtools);
  if (viewport)
    self->viewport = *viewport;
  g_signal_connect_object (devtools, "event::Target.attachedToTarget", G_CALLBACK (on_attached),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (devtools, "event::Target.detachedFromTarget", G_CALLBACK (on_detached),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (devtools, "event::Page.javascriptDialogOpening", G_CALLBACK (on_dialog),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (devtools, "event::Page.javascriptDialogClosed", G_CALLBACK (on_dialog),
                           self, G_CONNECT_SWAPPED);
  g_signal_connect_object (devtools, "event::Runtime.executionContextCreated",
                           G_CALLBACK (on_context_created), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (devtools, "event", G_CALLBACK (follow_navigation), self,
                           G_CONNECT_SWAPPED);
  attach_to_children (self, NULL, TARGET_TAB);
  return self;
}

LanesDevtools *
lanes_tabs_get_devtools (LanesTabs *self)
{
  return self->devtools;
}

/* How well @page fits @window. Only the browser is asked, since a page may be busy or blocked. */
LANES_SUSPENDS static guint
score_page (LanesTabs *self, Target *page, const LanesToplevel *window, GCancellable *cancellable)
{
  g_autoptr (JsonObject) tab = lanes_devtools_call (
      self->devtools, page->parent_session, "Target.getTargetInfo", NULL, cancellable, NULL);
  JsonObject *info = lanes_json_get_object (tab, "targetInfo");
  g_autoptr (JsonObject) place = NULL;
  JsonObject *bounds;
  guint score = 0;

  if (lanes_json_get_boolean (lanes_json_get_object (info, "embedderData"), "tabActive", FALSE))
    score += 4;
  if (!window)
    return score;

  place = lanes_devtools_call (self->devtools, page->session, "Browser.getWindowForTarget", NULL,
                               cancellable, NULL);
  bounds = lanes_json_get_object (place, "bounds");
  if (lanes_json_get_int (bounds, "left", -1) == window->box.x &&
      lanes_json_get_int (bounds, "top", -1) == window->box.y &&
      lanes_json_get_int (bounds, "width", -1) == window->box.width)
    score += 2;
  if (g_str_has_prefix (window->title, lanes_json_get_string (info, "title", "\n")))
    score += 1;
  return score;
}

static GPtrArray *
list_pages (LanesTabs *self)
{
  GPtrArray *pages = g_ptr_array_new_with_free_func (target_unref);

  for (guint i = 0; i < self->targets->len; i++)
    if (((Target *) self->targets->pdata[i])->type == TARGET_PAGE)
      g_ptr_array_add (pages, g_rc_box_acquire (self->targets->pdata[i]));
  return pages;
}

GStrv
lanes_tabs_list_pages (LanesTabs *self)
{
  g_autoptr (GStrvBuilder) sessions = g_strv_builder_new ();
  g_autoptr (GPtrArray) pages = list_pages (self);

  for (guint i = 0; i < pages->len; i++)
    g_strv_builder_add (sessions, ((Target *) pages->pdata[i])->session);
  return g_strv_builder_end (sessions);
}

void
lanes_tabs_run_everywhere (LanesTabs *self, const char *script)
{
  for (guint i = 0; i < self->targets->len; i++)
    {
      const Target *target = self->targets->pdata[i];

      if (target->type != TARGET_TAB)
        lanes_devtools_send (self->devtools, target->session, "Runtime.evaluate",
                             LANES_PARAMS ("{'expression': <%s>, 'silent': <true>}", script));
    }
}

char *
lanes_tabs_find_page (LanesTabs *self,
                      const LanesToplevel *window,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (GCancellable) alive = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);
  g_autoptr (GPtrArray) pages = NULL;
  Target *best;
  guint best_score = 0;

  lanes_deadline_follow (alive, lanes_devtools_get_closed (self->devtools));
  while ((pages = list_pages (self))->len == 0)
    {
      g_clear_pointer (&pages, g_ptr_array_unref);
      if (!lanes_condition_wait (&self->changed, alive, NULL))
        {
          lanes_fail (error, LANES_ERROR_FAILED, _ ("The browser has no open tab. Try again."));
          return NULL;
        }
    }

  best = pages->pdata[0];
  for (guint i = 0; pages->len > 1 && i < pages->len; i++)
    {
      guint score = score_page (self, pages->pdata[i], window, cancellable);

      if (score >= best_score)
        {
          best = pages->pdata[i];
          best_score = score;
        }
    }
  return g_strdup (best->session);
}

const char *
lanes_tabs_get_session (LanesTabs *self, const char *frame_id)
{
  for (guint i = 0; i < self->targets->len; i++)
    if (g_str_equal (((Target *) self->targets->pdata[i])->id, frame_id))
      return ((Target *) self->targets->pdata[i])->session;
  return NULL;
}

const char *
lanes_tabs_get_frame_id (LanesTabs *self, const char *session)
{
  Target *target = find_session (self, session);

  return target ? target->id : "";
}

const char *
lanes_tabs_get_dialog (LanesTabs *self, const char *session)
{
  Target *target = find_session (self, session);

  return target ? target->dialog : NULL;
}
