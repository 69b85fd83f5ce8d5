#include "config.h"

#include "lanes-shared-vm.h"

#include "lanes-backends.h"
#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"

#include <glib/gi18n.h>

#define RETRY_INTERVAL_MS 250
#define KEEPER_PATIENCE_MS 180000

struct _LanesSharedVm
{
  GObject parent_instance;

  LanesBackend *backend;
  LanesRoll *roll;
  LanesPlan *unstarted; /* its plan, until it has been started */
  LanesLink *link;
  GCancellable *stint; /* while it is watched; fires when it stops, parks or goes */
  GCancellable *life;  /* fires when its last lane leaves */
  char *obituary;

  LanesLock changing;
  LanesLock connecting;
};

G_DEFINE_FINAL_TYPE (LanesSharedVm, lanes_shared_vm, G_TYPE_OBJECT)

static void
lanes_shared_vm_finalize (GObject *object)
{
  LanesSharedVm *self = LANES_SHARED_VM (object);

  lanes_roll_free (self->roll);
  g_clear_pointer (&self->unstarted, lanes_plan_free);
  g_clear_object (&self->link);
  g_clear_object (&self->stint);
  g_object_unref (self->life);
  g_free (self->obituary);
  G_OBJECT_CLASS (lanes_shared_vm_parent_class)->finalize (object);
}

static void
lanes_shared_vm_class_init (LanesSharedVmClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_shared_vm_finalize;
}

static void
lanes_shared_vm_init (LanesSharedVm *self)
{
  self->backend = lanes_backend_for_tier (LANES_TIER_MICROVM);
  self->life = g_cancellable_new ();
}

LanesSharedVm *
lanes_shared_vm_new (LanesRoll *roll, const LanesPlan *plan)
{
  LanesSharedVm *self = g_object_new (LANES_TYPE_SHARED_VM, NULL);

  self->roll = roll;
  self->unstarted = plan != NULL ? lanes_plan_copy (plan) : NULL;
  return self;
}

LanesRoll *
lanes_shared_vm_get_roll (LanesSharedVm *self)
{
  return self->roll;
}

gboolean
lanes_shared_vm_is_closing (LanesSharedVm *self)
{
  return g_cancellable_is_cancelled (self->life);
}

const char *
lanes_shared_vm_get_obituary (LanesSharedVm *self)
{
  return self->obituary;
}

/* The keeper */

static void
drop_link (LanesSharedVm *self)
{
  g_autoptr (LanesLink) link = g_steal_pointer (&self->link);

  if (link == NULL)
    return;
  g_signal_handlers_disconnect_by_data (link, self);
  lanes_link_close (link);
}

static void
end_stint (LanesSharedVm *self)
{
  g_autoptr (GCancellable) stint = g_steal_pointer (&self->stint);

  g_cancellable_cancel (stint);
  drop_link (self);
}

LANES_SUSPENDS static void
watch (LanesSharedVm *self)
{
  g_autoptr (GCancellable) stint = self->stint != NULL ? g_object_ref (self->stint) : NULL;
  g_autofree char *obituary =
      stint != NULL ? lanes_backend_wait_for_exit (self->backend, self->roll->id, stint) : NULL;

  if (obituary == NULL || stint != self->stint)
    return;
  self->obituary = g_steal_pointer (&obituary);
  end_stint (self);
}

LANES_SUSPENDS static gboolean
send_roll (LanesSharedVm *self, LanesLink *link, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) arguments = json_object_new ();
  g_autoptr (JsonObject) reply = NULL;
  JsonArray *ids = lanes_json_add_array (arguments, "ids");

  for (guint i = 0; i < self->roll->entries->len; i++)
    json_array_add_string_element (ids, lanes_roll_at (self->roll, i)->id);
  reply = lanes_link_ask (link, "keep-only", arguments, cancellable, error);
  return reply != NULL;
}

LANES_SUSPENDS static void
try_to_connect (LanesSharedVm *self, GCancellable *cancellable)
{
  g_autoptr (GIOStream) wire =
      lanes_backend_open_wire (self->backend, self->roll->id, cancellable, NULL);
  g_autoptr (LanesLink) link = wire != NULL ? lanes_link_open (wire, cancellable, NULL) : NULL;

  if (link == NULL)
    return;
  self->link = g_object_ref (link);
  g_signal_connect_object (link, "closed", G_CALLBACK (drop_link), self, G_CONNECT_SWAPPED);

  /* What could not be removed is tried again when the next lane leaves. */
  send_roll (self, link, cancellable, NULL);
}

/* Tries until the keeper answers or the VM is found to have stopped. */
LANES_SUSPENDS static LanesLink *
dup_link (LanesSharedVm *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->connecting, cancellable, error);
  g_autoptr (GCancellable) attempt = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);

  if (lock == NULL)
    return NULL;
  if (self->stint == NULL && self->obituary == NULL && lanes_roll_count_awake (self->roll) > 0)
    {
      self->stint = lanes_deadline_new (self->life, LANES_NO_TIME_LIMIT);
      lanes_fiber_spawn_for (self, watch);
    }

  if (self->stint != NULL)
    {
      lanes_deadline_follow (attempt, self->stint);
      for (gint64 pause = 0; self->link == NULL && lanes_sleep (pause, attempt, NULL);
           pause = RETRY_INTERVAL_MS)
        try_to_connect (self, attempt);
    }

  if (self->link != NULL)
    return g_object_ref (self->link);
  if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    lanes_fail (error, LANES_ERROR_FAILED, "%s",
                self->obituary ?: _ ("The group’s VM is not running."));
  return NULL;
}

GIOStream *
lanes_shared_vm_ask (LanesSharedVm *self,
                     const char *id,
                     const char *name,
                     JsonObject *arguments,
                     JsonObject **reply,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (JsonObject) request =
      arguments != NULL ? json_object_ref (arguments) : json_object_new ();
  g_autoptr (LanesLink) link = dup_link (self, cancellable, error);

  lanes_json_set_text (request, "id", id);
  return link != NULL ? lanes_link_open_channel (link, name, request, reply, cancellable, error)
                      : NULL;
}

static gboolean
explain_silence (GCancellable *patience, GError **error)
{
  return lanes_deadline_explain (patience, error, _ ("The group’s VM does not answer."));
}

LANES_SUSPENDS static gboolean
freeze (LanesSharedVm *self,
        const char *id,
        gboolean frozen,
        GCancellable *cancellable,
        GError **error)
{
  g_autoptr (GCancellable) patience = lanes_deadline_new (cancellable, KEEPER_PATIENCE_MS);
  g_autoptr (JsonObject) arguments = json_object_new ();
  g_autoptr (GIOStream) channel = NULL;

  json_object_set_boolean_member (arguments, "frozen", frozen);
  channel = lanes_shared_vm_ask (self, id, "freeze", arguments, NULL, patience, error);
  return channel != NULL || explain_silence (patience, error);
}

/* The VM */

static void
set_parked (LanesSharedVm *self, const char *id, gboolean parked)
{
  LanesRollEntry *entry = lanes_roll_find (self->roll, id);

  if (entry != NULL)
    entry->parked = parked;
}

/* Waking a VM that runs does nothing. Its memory is given up only if it cannot be had. */
LANES_SUSPENDS static gboolean
wake (LanesSharedVm *self, gboolean may_boot, GError **error)
{
  const LanesPlan plan = { .image = self->roll->options->image,
                           .has_guest = TRUE,
                           .saves_memory = TRUE };

  if (lanes_backend_wake (self->backend, self->roll->id, self->roll->options, &plan,
                          LANES_KEEP_MEMORY, self->life, may_boot ? NULL : error))
    return TRUE;
  if (!may_boot)
    return FALSE;

  /* No lane has programs after a boot until it is woken. */
  end_stint (self);
  for (guint i = 0; i < self->roll->entries->len; i++)
    lanes_roll_at (self->roll, i)->parked = TRUE;
  return lanes_backend_wake (self->backend, self->roll->id, self->roll->options, &plan,
                             LANES_KEEP_FILES, self->life, error);
}

/* Others may be waiting for the same VM, so only the leaving of the last cancels this. */
LANES_SUSPENDS static gboolean
bring_up (LanesSharedVm *self, gboolean may_boot, GError **error)
{
  g_autoptr (LanesPlan) plan = g_steal_pointer (&self->unstarted);

  if (plan != NULL)
    return lanes_backend_start (self->backend, self->roll->id, self->roll->options, plan,
                                self->life, error);
  if (self->link == NULL && !wake (self, may_boot, error))
    return FALSE;
  g_clear_pointer (&self->obituary, g_free);
  return TRUE;
}

/* Once none of its lanes is awake. */
LANES_SUSPENDS static gboolean
put_away (LanesSharedVm *self, GCancellable *cancellable, GError **error)
{
  end_stint (self);
  return lanes_backend_park (self->backend, self->roll->id, LANES_KEEP_MEMORY, cancellable, error);
}

gboolean
lanes_shared_vm_start (LanesSharedVm *self,
                       const char *id,
                       JsonObject *arguments,
                       LanesKeep keep,
                       gboolean *resumed,
                       GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->changing, cancellable, error);
  g_autoptr (JsonObject) reply = NULL;
  g_autoptr (GIOStream) channel = NULL;
  gboolean was_parked = lanes_roll_find (self->roll, id)->parked;
  gboolean holds_parked = lanes_roll_count_awake (self->roll) < self->roll->entries->len;

  if (lock == NULL || g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !bring_up (self, keep == LANES_KEEP_FILES || !holds_parked, error))
    return FALSE;

  set_parked (self, id, FALSE);
  json_object_set_boolean_member (arguments, "afresh", keep == LANES_KEEP_FILES);
  if (lanes_roll_store (self->roll, error))
    channel = lanes_shared_vm_ask (self, id, "start", arguments, &reply, cancellable, error);
  *resumed = lanes_json_get_boolean (reply, "resumed", FALSE);
  if (channel != NULL || !was_parked)
    return channel != NULL;

  set_parked (self, id, TRUE);
  if (lanes_roll_count_awake (self->roll) == 0)
    put_away (self, self->life, NULL);
  lanes_roll_store (self->roll, NULL);
  return FALSE;
}

/* Thawing the VM, which need not be frozen, also sets its clock. */
gboolean
lanes_shared_vm_set_frozen (LanesSharedVm *self,
                            const char *id,
                            gboolean frozen,
                            GCancellable *cancellable,
                            GError **error)
{
  const LanesRollEntry *entry = lanes_roll_find (self->roll, id);

  if (entry != NULL && entry->parked)
    return TRUE;
  return (frozen ||
          lanes_backend_set_frozen (self->backend, self->roll->id, FALSE, cancellable, error)) &&
         freeze (self, id, frozen, cancellable, error);
}

gboolean
lanes_shared_vm_park (LanesSharedVm *self,
                      const char *id,
                      GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&self->changing, cancellable, error);

  if (lock == NULL || !freeze (self, id, TRUE, cancellable, error))
    return FALSE;

  set_parked (self, id, TRUE);
  if (lanes_roll_count_awake (self->roll) > 0 || put_away (self, cancellable, error))
    {
      /* If this is lost, the lane only seems to have stopped, and its memory is still found. */
      lanes_roll_store (self->roll, NULL);
      return TRUE;
    }
  set_parked (self, id, FALSE);
  freeze (self, id, FALSE, NULL, NULL);
  return FALSE;
}

/* Without a link there is nobody to tell now; the next link begins with the roll. */
LANES_SUSPENDS static gboolean
evict (LanesSharedVm *self, GError **error)
{
  g_autoptr (GCancellable) patience = lanes_deadline_new (self->life, KEEPER_PATIENCE_MS);
  g_autoptr (LanesLink) link = self->link != NULL ? g_object_ref (self->link) : NULL;

  return link == NULL || send_roll (self, link, patience, error) ||
         explain_silence (patience, error);
}

gboolean
lanes_shared_vm_remove (LanesSharedVm *self, const char *id, GError **error)
{
  g_autoptr (LanesLock) lock = NULL;
  g_autoptr (GError) cause = NULL;
  gboolean was_running = lanes_roll_count_awake (self->roll) > 0;

  lanes_roll_remove (self->roll, id);
  if (self->roll->entries->len == 0)
    g_cancellable_cancel (self->life);

  lock = lanes_lock_acquire (&self->changing, NULL, NULL);
  if (lanes_shared_vm_is_closing (self))
    {
      end_stint (self);
      return lanes_backend_destroy (self->backend, self->roll->id, NULL, error);
    }

  if (lanes_roll_store (self->roll, &cause))
    evict (self, &cause);
  if (was_running && self->obituary == NULL && lanes_roll_count_awake (self->roll) == 0)
    put_away (self, self->life, cause == NULL ? &cause : NULL);
  if (cause == NULL || lanes_shared_vm_is_closing (self))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}
