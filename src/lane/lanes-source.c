#include "config.h"

#include "lanes-source.h"

#include <glib/gi18n.h>

#include "lanes-checkpoint.h"
#include "lanes-error.h"
#include "lanes-lane-private.h"
#include "lanes-token.h"

#define KEY_BYTES 6

struct _LanesSource
{
  GObject parent_instance;
  char *key; /* no lane can have it as its name */
  LanesLane *lane;
  LanesSourceUse use;
  LanesSave *save;
  gint64 last_use; /* the lane's, when it was saved */
  LanesLock saving;
};

G_DEFINE_FINAL_TYPE (LanesSource, lanes_source, G_TYPE_OBJECT)

static GList *living;

static void
lanes_source_finalize (GObject *object)
{
  LanesSource *self = LANES_SOURCE (object);

  living = g_list_remove (living, self);
  g_free (self->key);
  g_object_unref (self->lane);
  g_clear_object (&self->save);
  G_OBJECT_CLASS (lanes_source_parent_class)->finalize (object);
}

static void
lanes_source_class_init (LanesSourceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_source_finalize;
}

static void
lanes_source_init (LanesSource *self)
{
  living = g_list_prepend (living, self);
}

LanesSource *
lanes_source_open (LanesFleet *fleet, const char *from, LanesSourceUse use, GError **error)
{
  g_autofree char *token = lanes_token_new (KEY_BYTES);
  LanesSource *self;
  LanesLane *lane;

  for (GList *item = living; item != NULL; item = item->next)
    if (g_str_equal (LANES_SOURCE (item->data)->key, from))
      return g_object_ref (item->data);
  if ((lane = lanes_fleet_find (fleet, from, error)) == NULL)
    return NULL;

  self = g_object_new (LANES_TYPE_SOURCE, NULL);
  self->key = g_strconcat (from, "@", token, NULL);
  self->lane = g_object_ref (lane);
  self->use = use;
  return self;
}

LanesLane *
lanes_source_get_lane (LanesSource *self)
{
  return self->lane;
}

static void
set_text (char **field, const char *text)
{
  g_free (*field);
  *field = g_strdup (text);
}

void
lanes_source_point_options (LanesSource *self, LanesOptions *options)
{
  set_text (&options->from, self->key);
}

static void
prepend_all (GStrv *list, GStrv first)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (GStrv item = first; *item != NULL; item++)
    if (!g_strv_contains ((const char *const *) *list, *item))
      g_strv_builder_add (builder, *item);
  g_strv_builder_addv (builder, (const char **) *list);
  g_strfreev (*list);
  *list = g_strv_builder_end (builder);
}

static gboolean
differs (const char *asked, const char *actual)
{
  return asked != NULL && g_strcmp0 (asked, actual) != 0;
}

/* The flag of an option in which @asked departs both from the default and from @lane, or NULL. */
static const char *
find_conflict (const LanesOptions *asked, LanesLane *lane)
{
  g_autoptr (LanesOptions) usual = lanes_options_new ();
  const LanesOptions *own = lane->parts.options;
  gboolean fixed_size = lane->parts.plan->saves_memory;
  const struct
  {
    const char *flag;
    gboolean conflicts;
  } rows[] = {
    { "tier", asked->tier != usual->tier && asked->tier != own->tier },
    { "kind", asked->kind != usual->kind && asked->kind != own->kind },
    { "image", differs (asked->image, lane->parts.plan->image) },
    { "share", differs (asked->share, own->share) },
    { "on", g_strcmp0 (asked->on, "any") != 0 && differs (asked->on, own->on) },
    { "size", (asked->width != usual->width || asked->height != usual->height) &&
                  (asked->width != own->width || asked->height != own->height) },
    { "memory", fixed_size && asked->memory != 0 && asked->memory != own->memory },
    { "cpus", fixed_size && asked->cpus != 0 && asked->cpus != own->cpus },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    if (rows[i].conflicts)
      return rows[i].flag;
  return NULL;
}

gboolean
lanes_source_complete_options (LanesSource *self, LanesOptions *options, GError **error)
{
  g_autoptr (LanesOptions) usual = lanes_options_new ();
  const LanesOptions *own = self->lane->parts.options;
  const char *conflict = find_conflict (options, self->lane);

  if (conflict != NULL)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("A fork has the same --%1$s as “%2$s”. Leave --%1$s out."), conflict,
                       own->name);

  set_text (&options->from, own->name);
  set_text (&options->image, self->lane->parts.plan->image);
  set_text (&options->share, own->share);
  set_text (&options->on, own->on);
  options->tier = own->tier;
  options->kind = own->kind;
  options->width = own->width;
  options->height = own->height;
  options->memory = options->memory ?: own->memory;
  options->cpus = options->cpus ?: own->cpus;
  options->disk = options->disk ?: own->disk;
  if (options->ask_timeout == usual->ask_timeout)
    options->ask_timeout = own->ask_timeout;

  /* Whoever names a policy means all of it, so what the lane was allowed is left behind. */
  if (options->policy == NULL)
    {
      set_text (&options->policy, own->policy);
      prepend_all (&options->allow, own->allow);
    }
  prepend_all (&options->map, own->map);
  prepend_all (&options->trust_ca, own->trust_ca);
  for (GStrv secret = own->secrets; *secret != NULL; secret++)
    {
      g_auto (GStrv) pair = g_strsplit (*secret, "=", 2);

      if (g_strv_length (pair) == 2)
        options->secrets = g_environ_setenv (options->secrets, pair[0], pair[1], FALSE);
    }
  return TRUE;
}

static gboolean
is_taken_over (LanesSource *self)
{
  return self->lane->status.state.control == LANES_CONTROL_HUMAN;
}

static gboolean
is_stale (LanesSource *self)
{
  return self->use != LANES_SOURCE_ONCE && self->last_use != self->lane->last_use &&
         !is_taken_over (self) &&
         (self->lane->status.state.phase == LANES_PHASE_RUNNING ||
          self->lane->status.state.phase == LANES_PHASE_PARKED);
}

static LANES_SUSPENDS void
renew (LanesSource *self, GCancellable *cancellable, GError **error)
{
  gint64 last_use = self->lane->last_use;
  guint takeovers = self->lane->status.takeovers;
  gboolean must_not_see = self->use == LANES_SOURCE_AGENTS;
  g_autoptr (LanesSave) save = NULL;

  if (!(must_not_see && is_taken_over (self)) &&
      (save = lanes_save_take (self->lane, cancellable, error)) == NULL)
    return;
  if (save == NULL || (must_not_see && takeovers != self->lane->status.takeovers))
    {
      lanes_fail (
          error, LANES_ERROR_FAILED,
          _ ("A person is using the lane that this one is to be a copy of. Try again later."));
      return;
    }

  g_set_object (&self->save, save);
  self->last_use = last_use;
}

LanesSave *
lanes_source_dup_save (LanesSource *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->saving, cancellable, error);

  if (lock == NULL)
    return NULL;
  if (self->save == NULL && lanes_lane_is_over (self->lane))
    g_set_object (&self->save, lanes_checkpoint_get_save (self->lane));

  /* If the lane cannot be saved again, its last save still serves. */
  if (self->save == NULL || is_stale (self))
    renew (self, cancellable, self->save == NULL ? error : NULL);
  return self->save != NULL ? g_object_ref (self->save) : NULL;
}
