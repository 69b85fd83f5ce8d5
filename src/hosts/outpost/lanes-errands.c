#include "config.h"

#include "lanes-errands.h"

#include <glib/gi18n.h>

#include "lanes-backends.h"
#include "lanes-condition.h"
#include "lanes-error.h"
#include "lanes-message.h"
#include "lanes-sent-image.h"
#include "lanes-stream.h"
#include "lanes-terms.h"

#define N_TIERS (LANES_TIER_MICROVM + 1)
#define MAX_UNSENT_NOTICES 100

/* A request about one lane, or one save. */
typedef struct
{
  LanesBackend *backend;
  const char *id;
  LanesOptions *options; /* these two for a request that starts it */
  LanesPlan *plan;
} Subject;

/* A tier's notices wait here for a daemon. */
typedef struct
{
  GQueue unsent;
  LanesCondition changed;
  GIOStream *listener;
} Mailbox;

static Mailbox mailboxes[N_TIERS];

/* The ids that are being started. A start that the daemon has given up may still be running when it
 * asks for the lane to be destroyed. */
static GHashTable *starting;
static LanesCondition start_ended;

static void
subject_clear (Subject *subject)
{
  if (subject->plan != NULL && g_hash_table_remove (starting, subject->id))
    lanes_condition_broadcast (&start_ended);
  g_clear_pointer (&subject->options, lanes_options_free);
  g_clear_pointer (&subject->plan, lanes_plan_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Subject, subject_clear)

static LanesTier
get_tier (LanesErrand *errand)
{
  return g_str_equal (lanes_json_get_string (errand->arguments, "tier", ""), "microvm")
             ? LANES_TIER_MICROVM
             : LANES_TIER_CONTAINER;
}

static LanesBackend *
get_backend (LanesErrand *errand)
{
  return lanes_backend_for_tier (get_tier (errand));
}

static const char *
get_id (LanesErrand *errand, const char *name, GError **error)
{
  const char *id = lanes_json_get_string (errand->arguments, name, NULL);

  if (lanes_backend_id_is_valid (id))
    return id;
  lanes_fail (error, LANES_ERROR_INVALID, _ ("That is not the id of a lane or a save."));
  return NULL;
}

static gboolean
find_subject (LanesErrand *errand, Subject *subject, GError **error)
{
  subject->backend = get_backend (errand);
  subject->id = get_id (errand, "id", error);
  return subject->id != NULL;
}

static LanesOptions *
dup_options (LanesErrand *errand, GError **error)
{
  LanesOptions *options = lanes_terms_dup_options (errand->arguments, error);

  if (options != NULL)
    options->image = lanes_sent_image_dup_name (errand->arguments);
  return options;
}

static gboolean
begin_start (LanesErrand *errand, Subject *subject, GError **error)
{
  if (!find_subject (errand, subject, error) ||
      (subject->options = dup_options (errand, error)) == NULL)
    return FALSE;

  subject->plan = lanes_terms_dup_plan (errand->arguments);
  subject->plan->image = g_strdup (subject->options->image);
  subject->plan->authority =
      g_strdup (lanes_json_get_string (errand->arguments, "authority", NULL));
  g_hash_table_add (starting, g_strdup (subject->id));
  return TRUE;
}

static LanesKeep
get_keep (LanesErrand *errand)
{
  return lanes_json_get_boolean (errand->arguments, "keep_memory", FALSE) ? LANES_KEEP_MEMORY
                                                                          : LANES_KEEP_FILES;
}

/* Otherwise systemd ends the account's containers with its last login. */
static gboolean
outlives_logins (void)
{
  g_autofree char *mark = g_build_filename ("/var/lib/systemd/linger", g_get_user_name (), NULL);

  return geteuid () == 0 || !g_file_test ("/run/systemd/system", G_FILE_TEST_IS_DIR) ||
         g_file_test (mark, G_FILE_TEST_EXISTS);
}

static gboolean
probe (LanesErrand *errand, GError **error)
{
  g_autoptr (GPtrArray) findings = lanes_findings_new ();

  lanes_backend_probe (get_backend (errand), findings, errand->cancellable);

  /* Images come from the daemon. */
  for (guint i = findings->len; i-- > 0;)
    if (g_str_equal (((LanesFinding *) findings->pdata[i])->check, "image"))
      g_ptr_array_remove_index (findings, i);
  if (get_tier (errand) == LANES_TIER_CONTAINER && !outlives_logins ())
    lanes_findings_add (findings, "linger", LANES_HEALTH_WARNING,
                        _ ("Lanes there end with the account’s last login, so they would not "
                           "outlive a broken link."),
                        _ ("Run “loginctl enable-linger” there."));

  lanes_terms_put_findings (errand->reply, findings);
  json_object_set_int_member (errand->reply, "memory",
                              (gint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE));
  return TRUE;
}

static gboolean
plan (LanesErrand *errand, GError **error)
{
  g_autoptr (LanesOptions) options = dup_options (errand, error);
  g_autoptr (LanesPlan) result =
      options != NULL
          ? lanes_backend_plan (get_backend (errand), options, errand->cancellable, error)
          : NULL;

  if (result == NULL)
    return FALSE;
  lanes_terms_put_plan (errand->reply, result);
  if (!outlives_logins ())
    json_array_add_string_element (lanes_json_get_array (errand->reply, "caveats")
                                       ?: lanes_json_add_array (errand->reply, "caveats"),
                                   _ ("May not outlive a broken link"));
  return TRUE;
}

static gboolean
start (LanesErrand *errand, GError **error)
{
  g_auto (Subject) lane = { 0 };

  return begin_start (errand, &lane, error) &&
         lanes_backend_start (lane.backend, lane.id, lane.options, lane.plan, errand->cancellable,
                              error);
}

static gboolean
start_from (LanesErrand *errand, GError **error)
{
  g_auto (Subject) lane = { 0 };
  const char *save = get_id (errand, "save", error);

  /* A rollback's request to destroy the lane is lost if the link is down. */
  return save != NULL && begin_start (errand, &lane, error) &&
         lanes_backend_destroy (lane.backend, lane.id, NULL, error) &&
         lanes_backend_start_from (lane.backend, lane.id, save, lane.options, lane.plan,
                                   errand->cancellable, error);
}

static gboolean
wake (LanesErrand *errand, GError **error)
{
  g_auto (Subject) lane = { 0 };

  return begin_start (errand, &lane, error) &&
         lanes_backend_wake (lane.backend, lane.id, lane.options, lane.plan, get_keep (errand),
                             errand->cancellable, error);
}

static gboolean
park (LanesErrand *errand, GError **error)
{
  Subject lane;

  return find_subject (errand, &lane, error) &&
         lanes_backend_park (lane.backend, lane.id, get_keep (errand), errand->cancellable, error);
}

static gboolean
save_lane (LanesErrand *errand, GError **error)
{
  const char *save = get_id (errand, "save", error);
  Subject lane;

  return save != NULL && find_subject (errand, &lane, error) &&
         lanes_backend_save (lane.backend, lane.id, save, errand->cancellable, error);
}

static gboolean
open_wire (LanesErrand *errand, GError **error)
{
  Subject lane;

  if (find_subject (errand, &lane, error))
    errand->stream = lanes_backend_open_wire (lane.backend, lane.id, errand->cancellable, error);
  return errand->stream != NULL;
}

static gboolean
set_frozen (LanesErrand *errand, GError **error)
{
  Subject lane;

  return find_subject (errand, &lane, error) &&
         lanes_backend_set_frozen (lane.backend, lane.id,
                                   lanes_json_get_boolean (errand->arguments, "frozen", TRUE),
                                   errand->cancellable, error);
}

static gboolean
set_memory_limit (LanesErrand *errand, GError **error)
{
  Subject lane;

  return find_subject (errand, &lane, error) &&
         lanes_backend_set_memory_limit (lane.backend, lane.id,
                                         lanes_terms_get_size (errand->arguments, "bytes"),
                                         errand->cancellable, error);
}

static LANES_SUSPENDS gboolean
read_size (LanesErrand *errand, __typeof__ (lanes_backend_read_disk) *reader, GError **error)
{
  Subject lane;
  guint64 bytes;

  if (!find_subject (errand, &lane, error) ||
      !reader (lane.backend, lane.id, &bytes, errand->cancellable, error))
    return FALSE;
  json_object_set_int_member (errand->reply, "bytes", (gint64) bytes);
  return TRUE;
}

static gboolean
read_memory (LanesErrand *errand, GError **error)
{
  return read_size (errand, lanes_backend_read_memory, error);
}

static gboolean
read_disk (LanesErrand *errand, GError **error)
{
  return read_size (errand, lanes_backend_read_disk, error);
}

static gboolean
wait_for_exit (LanesErrand *errand, GError **error)
{
  g_autofree char *reason = NULL;
  Subject lane;

  if (!find_subject (errand, &lane, error))
    return FALSE;
  reason = lanes_backend_wait_for_exit (lane.backend, lane.id, errand->cancellable);
  lanes_json_set_text (errand->reply, "reason", reason);
  return !g_cancellable_set_error_if_cancelled (errand->cancellable, error);
}

static gboolean
destroy (LanesErrand *errand, GError **error)
{
  Subject lane;

  if (!find_subject (errand, &lane, error))
    return FALSE;
  while (g_hash_table_contains (starting, lane.id))
    lanes_condition_wait (&start_ended, NULL, NULL);
  return lanes_backend_destroy (lane.backend, lane.id, NULL, error);
}

static gboolean
drop_save (LanesErrand *errand, GError **error)
{
  Subject save;

  return find_subject (errand, &save, error) &&
         lanes_backend_drop_save (save.backend, save.id, NULL, error);
}

static gboolean
list (LanesErrand *errand, GError **error)
{
  g_auto (GStrv) lanes = lanes_backend_list (get_backend (errand), NULL, error);
  g_auto (GStrv) saves =
      lanes != NULL ? lanes_backend_list_saves (get_backend (errand), NULL, error) : NULL;

  if (saves == NULL)
    return FALSE;
  lanes_json_set_strings (errand->reply, "lanes", (const char *const *) lanes);
  lanes_json_set_strings (errand->reply, "saves", (const char *const *) saves);
  return TRUE;
}

static void
on_notice (LanesBackend *backend, const char *id, const char *text, Mailbox *mailbox)
{
  JsonObject *notice;

  if (mailbox->unsent.length >= MAX_UNSENT_NOTICES)
    return;
  notice = json_object_new ();
  lanes_json_set_text (notice, "id", id);
  lanes_json_set_text (notice, "text", text);
  g_queue_push_tail (&mailbox->unsent, notice);
  lanes_condition_broadcast (&mailbox->changed);
}

/* Its notice has only just been queued, unless the queue is full. */
static void
on_breach (LanesBackend *backend, const char *id, LanesBreach breach, Mailbox *mailbox)
{
  JsonObject *notice = g_queue_peek_tail (&mailbox->unsent);

  if (g_str_equal (lanes_json_get_string (notice, "id", ""), id))
    json_object_set_int_member (notice, "breach", breach);
}

static LANES_SUSPENDS void
deliver_notices (gpointer data)
{
  Mailbox *mailbox = data;

  for (;;)
    {
      g_autoptr (GIOStream) listener = NULL;

      while (mailbox->listener == NULL || mailbox->unsent.length == 0)
        lanes_condition_wait (&mailbox->changed, NULL, NULL);

      listener = g_object_ref (mailbox->listener);
      if (lanes_message_write (listener, g_queue_peek_head (&mailbox->unsent), NULL, NULL))
        json_object_unref (g_queue_pop_head (&mailbox->unsent));
      else if (listener == mailbox->listener)
        g_clear_object (&mailbox->listener);
    }
}

static gboolean
listen_to_notices (LanesErrand *errand, GError **error)
{
  Mailbox *mailbox = &mailboxes[get_tier (errand)];
  int fd;

  g_clear_object (&mailbox->listener);
  if ((errand->stream = lanes_stream_new_pair (&fd, error)) == NULL ||
      (mailbox->listener = lanes_stream_new_for_socket (fd, error)) == NULL)
    return FALSE;
  lanes_condition_broadcast (&mailbox->changed);
  return TRUE;
}

const LanesErrandHandler lanes_errands[] = {
  { "announce-image", lanes_sent_image_announce },
  { "destroy", destroy },
  { "drop-save", drop_save },
  { "list", list },
  { "notices", listen_to_notices },
  { "open-wire", open_wire },
  { "park", park },
  { "plan", plan },
  { "probe", probe },
  { "read-disk", read_disk },
  { "read-memory", read_memory },
  { "save", save_lane },
  { "set-frozen", set_frozen },
  { "set-memory-limit", set_memory_limit },
  { "start", start },
  { "start-from", start_from },
  { "wait-for-exit", wait_for_exit },
  { "wake", wake },
  { NULL },
};

void
lanes_errands_begin (void)
{
  starting = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (LanesTier tier = 0; tier < N_TIERS; tier++)
    {
      LanesBackend *backend = lanes_backend_for_tier (tier);
      g_auto (GStrv) ids = lanes_backend_list (backend, NULL, NULL);
      guint64 bytes;

      g_signal_connect (backend, "notice", G_CALLBACK (on_notice), &mailboxes[tier]);
      g_signal_connect (backend, "breach", G_CALLBACK (on_breach), &mailboxes[tier]);
      lanes_fiber_spawn (deliver_notices, &mailboxes[tier], NULL);
      for (gsize i = 0; ids != NULL && ids[i] != NULL; i++)
        lanes_backend_read_memory (backend, ids[i], &bytes, NULL, NULL);
    }
}

gboolean
lanes_errands_have_lanes (void)
{
  for (LanesTier tier = 0; tier < N_TIERS; tier++)
    {
      g_auto (GStrv) ids = lanes_backend_list (lanes_backend_for_tier (tier), NULL, NULL);

      if (ids == NULL || ids[0] != NULL)
        return TRUE;
    }
  return FALSE;
}
