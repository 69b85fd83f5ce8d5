#include "config.h"

#include "lanes-save.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-lane-folder.h"
#include "lanes-lane-private.h"
#include "lanes-paths.h"
#include "lanes-token.h"

#define ID_BYTES 6
#define START_KEY "lanes-start-save"

/* Another host may be out of reach. What is left there is swept up later. */
#define DROP_PATIENCE_MS 30000

typedef struct
{
  LanesBackend *backend;
  char *id;
} Address;

struct _LanesSave
{
  GObject parent_instance;
  Address address;
};

G_DEFINE_FINAL_TYPE (LanesSave, lanes_save, G_TYPE_OBJECT)

static GList *living;
static guint n_dropping;
static LanesCondition dropped;

static char *
dup_copies_path (const char *id)
{
  g_autofree char *folder = lanes_path (LANES_FOLDER_STATE, "saves");

  return g_build_filename (folder, "copies", id, NULL);
}

static char *
dup_lane_copies_path (LanesLane *lane)
{
  return lanes_lane_folder_path (lane->parts.options->tier, lane->parts.id, LANES_COPIES_RECORD);
}

/* A record is replaced whole and never changed, so a second name for it is a copy. */
static gboolean
copy_record (const char *from, const char *to, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (to);

  g_unlink (to);
  return !g_file_test (from, G_FILE_TEST_EXISTS) ||
         (g_mkdir_with_parents (folder, 0700) == 0 && link (from, to) == 0) ||
         lanes_fail_errno (error, _ ("Could not create %s"), to);
}

static LANES_SUSPENDS void
drop (gpointer data)
{
  Address *address = data;
  g_autoptr (GCancellable) patience = lanes_deadline_new (NULL, DROP_PATIENCE_MS);
  g_autofree char *copies = dup_copies_path (address->id);
  g_autoptr (GError) error = NULL;

  g_unlink (copies);
  if (!lanes_backend_drop_save (address->backend, address->id, patience, &error))
    g_message ("Could not remove the save %s: %s", address->id, error->message);
  g_object_unref (address->backend);
  g_free (address->id);

  n_dropping--;
  lanes_condition_broadcast (&dropped);
}

static void
lanes_save_finalize (GObject *object)
{
  LanesSave *self = LANES_SAVE (object);

  living = g_list_remove (living, self);
  n_dropping++;
  lanes_fiber_spawn (drop, g_memdup2 (&self->address, sizeof self->address), g_free);
  G_OBJECT_CLASS (lanes_save_parent_class)->finalize (object);
}

static void
lanes_save_class_init (LanesSaveClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_save_finalize;
}

static void
lanes_save_init (LanesSave *self)
{
  living = g_list_prepend (living, self);
}

LanesSave *
lanes_save_open (LanesBackend *backend, const char *id)
{
  LanesSave *self;

  for (GList *item = living; item != NULL; item = item->next)
    if (g_str_equal (lanes_save_get_id (item->data), id))
      return g_object_ref (item->data);

  self = g_object_new (LANES_TYPE_SAVE, NULL);
  self->address = (Address){ g_object_ref (backend), g_strdup (id) };
  return self;
}

const char *
lanes_save_get_id (LanesSave *self)
{
  return self->address.id;
}

static gboolean
check_has_body (LanesLane *lane, GError **error)
{
  if (lanes_lane_is_over (lane))
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The lane “%s” has ended, so there is nothing to copy."),
                       lanes_lane_get_name (lane));
  if (lane->status.state.phase != LANES_PHASE_RUNNING && lane->status.parking == LANES_PARKING_NONE)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The lane “%s” is not running yet. Try again once it has started."),
                       lanes_lane_get_name (lane));
  return TRUE;
}

LanesSave *
lanes_save_take (LanesLane *lane, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesLock) body = lanes_lock_acquire (&lane->body_lock, cancellable, error);
  g_autoptr (GCancellable) wanted = lanes_deadline_new (cancellable, LANES_NO_TIME_LIMIT);
  g_autofree char *id = lanes_token_new (ID_BYTES);
  g_autofree char *record = dup_lane_copies_path (lane);
  g_autofree char *copy = dup_copies_path (id);
  g_autoptr (LanesSave) self = NULL;

  if (body == NULL || !check_has_body (lane, error))
    return NULL;

  self = lanes_save_open (lane->parts.backend, id);
  lanes_deadline_follow (wanted, lane->life);
  if (copy_record (record, copy, error) &&
      lanes_backend_save (lane->parts.backend, lane->parts.id, id, wanted, error))
    return g_steal_pointer (&self);

  if (lanes_lane_is_over (lane))
    {
      g_clear_error (error);
      check_has_body (lane, error);
    }
  return NULL;
}

static void
let_go_once_started (LanesLane *lane)
{
  if (lane->parts.save != NULL && (lane->is_tended || !lanes_lane_is_over (lane)))
    return;
  g_signal_handlers_disconnect_by_func (lane, let_go_once_started, NULL);
  g_object_set_data (G_OBJECT (lane), START_KEY, NULL);
}

void
lanes_save_keep_for_start (LanesLane *lane)
{
  if (lane->parts.save == NULL)
    return;
  g_object_set_data_full (G_OBJECT (lane), START_KEY,
                          lanes_save_open (lane->parts.backend, lane->parts.save), g_object_unref);
  g_signal_connect (lane, "changed", G_CALLBACK (let_go_once_started), NULL);
}

gboolean
lanes_save_restore_copies (const char *id, LanesLane *lane, GError **error)
{
  g_autofree char *copy = dup_copies_path (id);
  g_autofree char *record = dup_lane_copies_path (lane);

  return copy_record (copy, record, error);
}

void
lanes_saves_sweep (LanesBackend *backend)
{
  g_auto (GStrv) ids = lanes_backend_list_saves (backend, NULL, NULL);

  for (gsize i = 0; ids != NULL && ids[i] != NULL; i++)
    g_object_unref (lanes_save_open (backend, ids[i]));
}

void
lanes_saves_settle (void)
{
  while (n_dropping > 0)
    lanes_condition_wait (&dropped, NULL, NULL);
}
