#include "config.h"

#include "lanes-ssh-backend.h"

#include <glib/gi18n.h>

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-message.h"
#include "lanes-ssh-image.h"
#include "lanes-terms.h"
#include "lanes-text.h"
#include "lanes-units.h"

/* Each lane keeps two of the wire's channels. */
#define MAX_LANES 100

#define SENDING_SECONDS 3600
#define SENDING_TRIES 3
#define RETRY_MS 1000
#define SWEEP_AGAIN_SECONDS 60
#define NOTICE_INTERVAL_MS 500
#define MAX_TEXT_CHARS 400

struct _LanesSshBackend
{
  GObject parent_instance;

  LanesHost *host;
  LanesLine *line;
  LanesTier tier;
  LanesLock sending;
  guint sweep_timer;
};

static void lanes_ssh_backend_iface_init (LanesBackendInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (LanesSshBackend,
                               lanes_ssh_backend,
                               G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (LANES_TYPE_BACKEND,
                                                      lanes_ssh_backend_iface_init))

static LanesLine *
line_of (LanesBackend *backend)
{
  return LANES_SSH_BACKEND (backend)->line;
}

/* @id may be NULL. */
static JsonObject *
new_arguments (LanesBackend *backend, const char *id)
{
  JsonObject *arguments = json_object_new ();

  lanes_json_set_text (arguments, "tier",
                       lanes_enum_to_nick (LANES_TYPE_TIER, LANES_SSH_BACKEND (backend)->tier));
  lanes_json_set_text (arguments, "id", id);
  return arguments;
}

/* The image may be gone by the time that a lane wakes. */
static void
put_lane (JsonObject *arguments, const LanesOptions *options, const char *image_name)
{
  g_autoptr (LanesImage) image = lanes_image_load (image_name, NULL);

  lanes_terms_put_options (arguments, options);
  lanes_json_set_text (arguments, "image", image_name);
  lanes_json_set_text (arguments, "image_id", image != NULL ? image->id : NULL);
}

static LANES_SUSPENDS gboolean
launch (LanesBackend *backend,
        const char *request,
        JsonObject *arguments,
        const LanesOptions *options,
        const LanesPlan *lane_plan,
        GCancellable *cancellable,
        GError **error)
{
  put_lane (arguments, options, lane_plan->image);
  lanes_terms_put_plan (arguments, lane_plan);
  lanes_json_set_text (arguments, "authority", lane_plan->authority);
  return lanes_line_tell (line_of (backend), request, arguments, cancellable, error) ||
         lanes_host_explain (LANES_SSH_BACKEND (backend)->host, error);
}

static void
explain_silence (GCancellable *while_up, GCancellable *cancellable, GError **error)
{
  if (error == NULL || *error == NULL || !g_cancellable_is_cancelled (while_up) ||
      g_cancellable_is_cancelled (cancellable))
    return;
  g_clear_error (error);
  lanes_fail (error, LANES_ERROR_UNAVAILABLE,
              _ ("The host does not answer. Check that it is running."));
}

static void
probe (LanesBackend *backend, GPtrArray *findings, GCancellable *cancellable)
{
  LanesSshBackend *self = LANES_SSH_BACKEND (backend);
  g_autoptr (JsonObject) arguments = new_arguments (backend, NULL);
  g_autoptr (GCancellable) while_up = NULL;
  g_autoptr (JsonObject) reply = NULL;
  g_autoptr (GError) error = NULL;

  if (lanes_line_connect (self->line, cancellable, &error))
    {
      while_up = lanes_line_new_while_up (self->line, cancellable);
      reply = lanes_line_ask (self->line, "probe", arguments, while_up, &error);
      explain_silence (while_up, cancellable, &error);
    }
  if (reply != NULL && lanes_host_get_budget (self->host) == 0)
    lanes_host_set_budget (self->host, lanes_terms_get_size (reply, "memory") / 2, &error);

  if (error != NULL)
    lanes_findings_add (findings, "ssh", LANES_HEALTH_ERROR, error->message, NULL);
  lanes_terms_add_findings (reply, findings);
}

static LANES_SUSPENDS LanesPlan *
ask_for_plan (LanesSshBackend *self,
              const LanesOptions *options,
              const LanesImage *image,
              GCancellable *cancellable,
              GError **error)
{
  g_autoptr (JsonObject) arguments = new_arguments (LANES_BACKEND (self), NULL);
  g_autoptr (JsonObject) reply = NULL;
  gboolean is_there;
  LanesPlan *result;

  put_lane (arguments, options, image->name);
  if (!lanes_ssh_image_announce (LANES_SSH_LINE (self->line), image, self->tier, &is_there,
                                 cancellable, error) ||
      (reply = lanes_line_ask (self->line, "plan", arguments, cancellable, error)) == NULL)
    return NULL;

  result = lanes_terms_dup_plan (reply);
  result->image = g_strdup (image->name);
  result->host = g_strdup (lanes_host_get_name (self->host));
  result->start_seconds += is_there ? 0 : SENDING_SECONDS;
  return result;
}

static LanesPlan *
plan (LanesBackend *backend, const LanesOptions *options, GCancellable *cancellable, GError **error)
{
  LanesSshBackend *self = LANES_SSH_BACKEND (backend);
  g_autoptr (LanesImage) image = lanes_image_find (options->image, self->tier, error);
  g_autoptr (GCancellable) while_up = NULL;
  LanesPlan *result = NULL;

  if (image == NULL)
    return NULL;
  if (lanes_line_connect (self->line, cancellable, error))
    {
      while_up = lanes_line_new_while_up (self->line, cancellable);
      result = ask_for_plan (self, options, image, while_up, error);
      explain_silence (while_up, cancellable, error);
    }
  if (result == NULL)
    lanes_host_explain (self->host, error);
  return result;
}

static LANES_SUSPENDS gboolean
provide_image (LanesSshBackend *self,
               const char *id,
               const char *name,
               GCancellable *cancellable,
               GError **error)
{
  LanesSshLine *line = LANES_SSH_LINE (self->line);
  g_autoptr (LanesImage) image = lanes_image_find (name, self->tier, error);
  g_autoptr (LanesLock) lock = NULL;
  g_autofree char *outbox = NULL;
  g_autofree char *size = NULL;
  g_autofree char *text = NULL;
  gboolean is_there;

  if (image == NULL ||
      !lanes_ssh_image_announce (line, image, self->tier, &is_there, cancellable, error))
    return FALSE;
  if (is_there)
    return TRUE;

  size = lanes_size_format (image->size);
  text = g_strdup_printf (_ ("Sending the image “%s” (%s) to the host."), name, size);
  lanes_backend_emit_progress (LANES_BACKEND (self), id, text);

  if ((lock = lanes_lock_acquire (&self->sending, cancellable, error)) == NULL ||
      (outbox = lanes_host_dup_outbox (self->host, self->tier, error)) == NULL)
    return FALSE;

  /* Another lane may have sent it meanwhile. After a broken link, announcing waits for its return.
   */
  for (int left = SENDING_TRIES - 1; left >= 0; left--)
    {
      if (!lanes_ssh_image_announce (line, image, self->tier, &is_there, cancellable, error))
        return FALSE;
      if (is_there ||
          lanes_ssh_image_send (line, image, outbox, cancellable, left == 0 ? error : NULL))
        return TRUE;
    }
  return FALSE;
}

static LANES_SUSPENDS gboolean
make_room (LanesSshBackend *self,
           const char *id,
           const char *image,
           GCancellable *cancellable,
           GError **error)
{
  if (lanes_host_count_holdings (self->host, LANES_HOLDING_LANE) >= MAX_LANES)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("The host “%s” has %d lanes already. Remove some with “lanes rm”."),
                       lanes_host_get_name (self->host), MAX_LANES);
  return lanes_host_hold (self->host, LANES_HOLDING_LANE, self->tier, id, error) &&
         (image == NULL || provide_image (self, id, image, cancellable, error) ||
          lanes_host_explain (self->host, error));
}

static gboolean
start (LanesBackend *backend,
       const char *id,
       const LanesOptions *options,
       const LanesPlan *lane_plan,
       GCancellable *cancellable,
       GError **error)
{
  g_autoptr (JsonObject) arguments = new_arguments (backend, id);

  return make_room (LANES_SSH_BACKEND (backend), id, lane_plan->image, cancellable, error) &&
         launch (backend, "start", arguments, options, lane_plan, cancellable, error);
}

static gboolean
start_from (LanesBackend *backend,
            const char *id,
            const char *save,
            const LanesOptions *options,
            const LanesPlan *lane_plan,
            GCancellable *cancellable,
            GError **error)
{
  g_autoptr (JsonObject) arguments = new_arguments (backend, id);

  lanes_json_set_text (arguments, "save", save);
  return make_room (LANES_SSH_BACKEND (backend), id, NULL, cancellable, error) &&
         launch (backend, "start-from", arguments, options, lane_plan, cancellable, error);
}

static gboolean
wake (LanesBackend *backend,
      const char *id,
      const LanesOptions *options,
      const LanesPlan *lane_plan,
      LanesKeep keep,
      GCancellable *cancellable,
      GError **error)
{
  g_autoptr (JsonObject) arguments = new_arguments (backend, id);

  json_object_set_boolean_member (arguments, "keep_memory", keep == LANES_KEEP_MEMORY);
  return launch (backend, "wake", arguments, options, lane_plan, cancellable, error);
}

static gboolean
park (LanesBackend *backend,
      const char *id,
      LanesKeep keep,
      GCancellable *cancellable,
      GError **error)
{
  g_autoptr (JsonObject) arguments = new_arguments (backend, id);

  json_object_set_boolean_member (arguments, "keep_memory", keep == LANES_KEEP_MEMORY);
  return lanes_line_connect (line_of (backend), cancellable, error) &&
         lanes_line_tell (line_of (backend), "park", arguments, cancellable, error);
}

static gboolean
save_lane (LanesBackend *backend,
           const char *id,
           const char *save,
           GCancellable *cancellable,
           GError **error)
{
  LanesSshBackend *self = LANES_SSH_BACKEND (backend);
  g_autoptr (JsonObject) arguments = new_arguments (backend, id);

  lanes_json_set_text (arguments, "save", save);
  return lanes_line_connect (self->line, cancellable, error) &&
         lanes_host_hold (self->host, LANES_HOLDING_SAVE, self->tier, save, error) &&
         lanes_line_tell (self->line, "save", arguments, cancellable, error);
}

static GIOStream *
open_wire (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) arguments = new_arguments (backend, id);

  return lanes_line_open (line_of (backend), "open-wire", arguments, cancellable, error);
}

static gboolean
set_frozen (LanesBackend *backend,
            const char *id,
            gboolean frozen,
            GCancellable *cancellable,
            GError **error)
{
  g_autoptr (JsonObject) arguments = new_arguments (backend, id);

  json_object_set_boolean_member (arguments, "frozen", frozen);
  return lanes_line_tell (line_of (backend), "set-frozen", arguments, cancellable, error);
}

static gboolean
set_memory_limit (LanesBackend *backend,
                  const char *id,
                  guint64 bytes,
                  GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (JsonObject) arguments = new_arguments (backend, id);

  json_object_set_int_member (arguments, "bytes", (gint64) bytes);
  return lanes_line_tell (line_of (backend), "set-memory-limit", arguments, cancellable, error);
}

static LANES_SUSPENDS gboolean
read_size (LanesBackend *backend,
           const char *request,
           const char *id,
           guint64 *bytes,
           GCancellable *cancellable,
           GError **error)
{
  g_autoptr (JsonObject) arguments = new_arguments (backend, id);

  return lanes_line_ask_size (line_of (backend), request, arguments, bytes, cancellable, error);
}

static gboolean
read_memory (LanesBackend *backend,
             const char *id,
             guint64 *bytes,
             GCancellable *cancellable,
             GError **error)
{
  return read_size (backend, "read-memory", id, bytes, cancellable, error);
}

static gboolean
read_disk (LanesBackend *backend,
           const char *id,
           guint64 *bytes,
           GCancellable *cancellable,
           GError **error)
{
  return read_size (backend, "read-disk", id, bytes, cancellable, error);
}

/* Only the host can say that a lane has stopped. A lost session says nothing of it. */
static char *
wait_for_exit (LanesBackend *backend, const char *id, GCancellable *cancellable)
{
  g_autoptr (JsonObject) arguments = new_arguments (backend, id);
  g_autoptr (JsonObject) reply = NULL;

  while ((reply = lanes_line_ask (line_of (backend), "wait-for-exit", arguments, cancellable,
                                  NULL)) == NULL)
    if (!lanes_sleep (RETRY_MS, cancellable, NULL))
      return NULL;
  return lanes_text_line (lanes_json_get_string (reply, "reason", NULL), MAX_TEXT_CHARS);
}

static LANES_SUSPENDS gboolean
remove_there (LanesSshBackend *self,
              LanesHolding holding,
              const char *id,
              GCancellable *cancellable)
{
  g_autoptr (JsonObject) arguments = new_arguments (LANES_BACKEND (self), id);
  g_autoptr (GCancellable) while_up = lanes_line_new_while_up (self->line, cancellable);

  return lanes_line_tell (self->line, holding == LANES_HOLDING_LANE ? "destroy" : "drop-save",
                          arguments, while_up, NULL);
}

static LANES_SUSPENDS void sweep (LanesSshBackend *self);

static gboolean
on_sweep_due (gpointer data)
{
  LanesSshBackend *self = data;

  self->sweep_timer = 0;
  if (lanes_line_get_state (self->line) == LANES_LINE_UP)
    lanes_fiber_spawn_for (self, sweep);
  return G_SOURCE_REMOVE;
}

/* What cannot be removed now is swept away later, or when the host is back. */
static void
leave_for_later (LanesSshBackend *self)
{
  lanes_host_set_has_leftovers (self->host, TRUE);
  if (self->sweep_timer == 0)
    self->sweep_timer = g_timeout_add_seconds (SWEEP_AGAIN_SECONDS, on_sweep_due, self);
}

static LANES_SUSPENDS gboolean
let_go (LanesBackend *backend, LanesHolding holding, const char *id, GCancellable *cancellable)
{
  LanesSshBackend *self = LANES_SSH_BACKEND (backend);

  if (lanes_host_holds (self->host, holding, self->tier, id) &&
      !remove_there (self, holding, id, cancellable))
    leave_for_later (self);
  lanes_host_release (self->host, holding, self->tier, id);
  return TRUE;
}

static gboolean
destroy (LanesBackend *backend, const char *id, GCancellable *cancellable, GError **error)
{
  return let_go (backend, LANES_HOLDING_LANE, id, cancellable);
}

static gboolean
drop_save (LanesBackend *backend, const char *save, GCancellable *cancellable, GError **error)
{
  return let_go (backend, LANES_HOLDING_SAVE, save, cancellable);
}

static GStrv
list (LanesBackend *backend, GCancellable *cancellable, GError **error)
{
  LanesSshBackend *self = LANES_SSH_BACKEND (backend);

  return lanes_host_list_holdings (self->host, LANES_HOLDING_LANE, self->tier);
}

static GStrv
list_saves (LanesBackend *backend, GCancellable *cancellable, GError **error)
{
  LanesSshBackend *self = LANES_SSH_BACKEND (backend);

  return lanes_host_list_holdings (self->host, LANES_HOLDING_SAVE, self->tier);
}

static gboolean
can_reach (LanesBackend *backend, const char *id)
{
  return lanes_line_get_state (line_of (backend)) != LANES_LINE_DOWN;
}

static void
lanes_ssh_backend_iface_init (LanesBackendInterface *iface)
{
  iface->probe = probe;
  iface->plan = plan;
  iface->start = start;
  iface->open_wire = open_wire;
  iface->set_frozen = set_frozen;
  iface->read_memory = read_memory;
  iface->wait_for_exit = wait_for_exit;
  iface->destroy = destroy;
  iface->list = list;
  iface->park = park;
  iface->wake = wake;
  iface->save = save_lane;
  iface->start_from = start_from;
  iface->drop_save = drop_save;
  iface->set_memory_limit = set_memory_limit;
  iface->read_disk = read_disk;
  iface->list_saves = list_saves;
  iface->can_reach = can_reach;
}

static LANES_SUSPENDS void
sweep_away (LanesSshBackend *self, LanesHolding holding, GStrv ids)
{
  for (; *ids != NULL; ids++)
    if (!lanes_host_holds (self->host, holding, self->tier, *ids) &&
        !remove_there (self, holding, *ids, NULL))
      leave_for_later (self);
}

static LANES_SUSPENDS void
sweep (LanesSshBackend *self)
{
  g_autoptr (JsonObject) arguments = new_arguments (LANES_BACKEND (self), NULL);
  g_autoptr (GCancellable) while_up = lanes_line_new_while_up (self->line, NULL);
  g_autoptr (JsonObject) reply = lanes_line_ask (self->line, "list", arguments, while_up, NULL);
  g_auto (GStrv) lanes = lanes_terms_dup_ids (reply, "lanes");
  g_auto (GStrv) saves = lanes_terms_dup_ids (reply, "saves");

  if (reply != NULL)
    lanes_host_set_has_leftovers (self->host, FALSE);
  sweep_away (self, LANES_HOLDING_LANE, lanes);
  sweep_away (self, LANES_HOLDING_SAVE, saves);
}

/* Each reaches the history and the person, so a host must not be able to flood them. */
static LANES_SUSPENDS void
pass_notices_on (LanesSshBackend *self)
{
  g_autoptr (JsonObject) arguments = new_arguments (LANES_BACKEND (self), NULL);
  g_autoptr (GIOStream) channel = lanes_line_open (self->line, "notices", arguments, NULL, NULL);
  JsonObject *notice;

  while (channel != NULL && (notice = lanes_message_read (channel, NULL, NULL)) != NULL)
    {
      const char *id = lanes_json_get_string (notice, "id", NULL);
      g_autofree char *text =
          lanes_text_line (lanes_json_get_string (notice, "text", NULL), MAX_TEXT_CHARS);
      gint64 breach = lanes_json_get_int (notice, "breach", LANES_BREACH_OTHER);

      if (lanes_backend_id_is_valid (id) &&
          (breach == LANES_BREACH_MEMORY || breach == LANES_BREACH_DISK))
        lanes_backend_emit_breach (LANES_BACKEND (self), id, text, (LanesBreach) breach);
      else if (lanes_backend_id_is_valid (id))
        lanes_backend_emit_notice (LANES_BACKEND (self), id, text);
      json_object_unref (notice);
      lanes_sleep (NOTICE_INTERVAL_MS, NULL, NULL);
    }
}

static void
on_opened (LanesSshBackend *self)
{
  lanes_fiber_spawn_for (self, pass_notices_on);
}

static void
on_line_changed (LanesSshBackend *self)
{
  lanes_host_report (self->host, lanes_line_get_problem (self->line));
  lanes_backend_emit_reach_changed (LANES_BACKEND (self));
  if (lanes_line_get_state (self->line) == LANES_LINE_UP)
    lanes_fiber_spawn_for (self, sweep);
}

static void
lanes_ssh_backend_dispose (GObject *object)
{
  lanes_line_close (LANES_SSH_BACKEND (object)->line);
  G_OBJECT_CLASS (lanes_ssh_backend_parent_class)->dispose (object);
}

static void
lanes_ssh_backend_finalize (GObject *object)
{
  LanesSshBackend *self = LANES_SSH_BACKEND (object);

  g_clear_handle_id (&self->sweep_timer, g_source_remove);
  g_object_unref (self->line);
  g_object_unref (self->host);
  G_OBJECT_CLASS (lanes_ssh_backend_parent_class)->finalize (object);
}

static void
lanes_ssh_backend_class_init (LanesSshBackendClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = lanes_ssh_backend_dispose;
  G_OBJECT_CLASS (klass)->finalize = lanes_ssh_backend_finalize;
}

static void
lanes_ssh_backend_init (LanesSshBackend *self)
{
}

void
lanes_ssh_backends_new (LanesHost *host, LanesBackend **backends, guint n_tiers)
{
  g_autoptr (LanesLine) line = LANES_LINE (lanes_ssh_line_new (host));

  for (LanesTier tier = 0; tier < n_tiers; tier++)
    {
      LanesSshBackend *self = g_object_new (LANES_TYPE_SSH_BACKEND, NULL);

      self->host = g_object_ref (host);
      self->line = g_object_ref (line);
      self->tier = tier;
      g_signal_connect_object (line, "opened", G_CALLBACK (on_opened), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (line, "changed", G_CALLBACK (on_line_changed), self,
                               G_CONNECT_SWAPPED);
      backends[tier] = LANES_BACKEND (self);
    }
}
