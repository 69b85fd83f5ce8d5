#include "config.h"

/* A lane from its admission to its end: starting it, keeping it connected, and stopping it. */
#include "lanes-lane-private.h"

#include <glib/gi18n.h>

#include "lanes-deadline.h"
#include "lanes-error.h"

#define MEASURE_INTERVAL_MS 2000
#define EXIT_GRACE_MS 30000
#define LAST_FRAME_MS 500
#define RECONNECT_INTERVAL_MS 250

static void
fail (LanesLane *self, const char *reason)
{
  lanes_lane_change (self, LANES_CHANGE_FAIL, reason, NULL);
}

static GCancellable *
new_start_deadline (LanesLane *self)
{
  return lanes_deadline_new (self->life, (gint64) self->parts.plan->start_seconds * 1000);
}

static void
on_proxy_connection (LanesLane *self, GIOStream *connection)
{
  lanes_proxy_serve (self->proxy, connection);
}

static void
on_restarted (LanesLane *self, LanesPart part)
{
  lanes_lane_report (self, part == LANES_PART_DISPLAY
                               ? _ ("The desktop crashed and was started again.")
                               : _ ("The browser closed and was started again."));
}

/* No screenshot shows it, so it is told in words to whoever has the lane. */
static void
on_dialog (LanesLane *self, const char *words)
{
  g_autofree char *text = g_strdup_printf (
      _ ("The page opened a dialog. Enter accepts it and Escape dismisses it. It says: “%s”"),
      words);

  lanes_lane_set_label (self, LANES_LABEL_ACTIVITY, text);
  if (self->status.state.control != LANES_CONTROL_HUMAN)
    lanes_lane_tell_agent (self, text);
}

static void
on_notice (LanesLane *self, const char *id, const char *text)
{
  if (g_str_equal (id, self->parts.id))
    lanes_lane_report (self, text);
}

static void
drop_link (LanesLane *self)
{
  g_autoptr (LanesLink) link = g_steal_pointer (&self->link);

  if (link == NULL)
    return;
  g_signal_handlers_disconnect_by_data (link, self);
  lanes_link_close (link);
  lanes_lane_emit_changed (self);
}

/* For keys that the VNC server's layout does not have. */
static LANES_SUSPENDS void
type_through_guest (GObject *lane, const char *text)
{
  LanesLane *self = LANES_LANE (lane);
  g_autoptr (LanesLink) link = self->link != NULL ? g_object_ref (self->link) : NULL;

  if (link != NULL)
    lanes_link_type (link, text, self->life, NULL);
}

static LANES_SUSPENDS gboolean
set_up (LanesLane *self, LanesLink *link, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) ports = lanes_gate_dup_host_ports (self->parts.gate);
  g_auto (GStrv) environment = lanes_gate_dup_environment (self->parts.gate);
  LanesDesktopSetup setup = {
    .kind = self->parts.options->kind,
    .width = self->parts.options->width,
    .height = self->parts.options->height,
    .ca_pem = lanes_authority_get_pem (self->parts.authority),
    .environment = (const char *const *) environment,
    .host_ports = (const guint16 *) ports->data,
    .n_host_ports = ports->len,
  };

  return lanes_link_set_up (link, &setup, cancellable, error);
}

static LANES_SUSPENDS gboolean
connect_guest (LanesLane *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GCancellable) closed = g_cancellable_new ();
  g_autoptr (GIOStream) wire =
      lanes_backend_open_wire (self->parts.backend, self->parts.id, cancellable, error);
  g_autoptr (LanesLink) link = wire != NULL ? lanes_link_open (wire, cancellable, error) : NULL;

  if (link == NULL)
    return FALSE;

  g_signal_connect_object (link, "proxy-connection", G_CALLBACK (on_proxy_connection), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (link, "closed", G_CALLBACK (g_cancellable_cancel), closed,
                           G_CONNECT_SWAPPED);
  self->setup_is_stale = FALSE;

  /* The reply can be read even if the wire ended right after it. */
  if (!set_up (self, link, cancellable, error) ||
      g_cancellable_set_error_if_cancelled (closed, error))
    {
      lanes_link_close (link);
      return FALSE;
    }

  g_signal_connect_object (link, "restarted", G_CALLBACK (on_restarted), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (link, "dialog", G_CALLBACK (on_dialog), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (link, "closed", G_CALLBACK (drop_link), self, G_CONNECT_SWAPPED);
  self->has_display |= lanes_link_has_display (link);
  self->link = g_steal_pointer (&link);
  return TRUE;
}

static LANES_SUSPENDS GIOStream *
open_vnc (LanesLane *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (LanesLink) link = NULL;

  if (self->parts.plan->has_own_screen)
    return lanes_backend_open_screen (self->parts.backend, self->parts.id, cancellable, error);
  link = g_object_ref (self->link);
  return lanes_link_open_vnc (link, cancellable, error);
}

static LANES_SUSPENDS gboolean
connect_screen (LanesLane *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GIOStream) vnc = open_vnc (self, cancellable, error);

  return vnc != NULL && lanes_screen_connect (self->screen, vnc, cancellable, error);
}

static gboolean
lacks_guest (LanesLane *self)
{
  return self->parts.plan->has_guest && self->link == NULL;
}

static gboolean
lacks_screen (LanesLane *self)
{
  return self->has_display && !lanes_screen_is_connected (self->screen);
}

static LANES_SUSPENDS gboolean
connect_all (LanesLane *self, GCancellable *cancellable, GError **error)
{
  return (!lacks_guest (self) || connect_guest (self, cancellable, error)) &&
         (!lacks_screen (self) || connect_screen (self, cancellable, error));
}

static LANES_SUSPENDS void
watch_for_exit (LanesLane *self)
{
  g_autofree char *reason =
      lanes_backend_wait_for_exit (self->parts.backend, self->parts.id, self->life);

  if (reason != NULL)
    fail (self, reason);
}

/* A lane without the guest program reaches its proxy through a network card. If the card is gone
 * because the VM is, watch_for_exit() has the better reason, so it gets time to give it. */
static LANES_SUSPENDS void
serve_network (LanesLane *self)
{
  g_autoptr (GError) error = NULL;
  GIOStream *connection;

  while ((connection = lanes_backend_accept (self->parts.backend, self->parts.id, self->life,
                                             &error)) != NULL)
    {
      lanes_proxy_serve (self->proxy, connection);
      g_object_unref (connection);
    }
  if (lanes_sleep (EXIT_GRACE_MS, self->life, NULL))
    fail (self, error->message);
}

static LANES_SUSPENDS void
measure (LanesLane *self)
{
  guint64 bytes;

  if (!lanes_backend_read_memory (self->parts.backend, self->parts.id, &bytes, self->life, NULL) ||
      lanes_lane_is_over (self))
    return;
  self->status.memory_used = bytes;
  lanes_lane_emit_changed (self);
}

static LANES_SUSPENDS void
keep_measuring (LanesLane *self)
{
  while (lanes_sleep (MEASURE_INTERVAL_MS, self->life, NULL))
    measure (self);
}

static LANES_SUSPENDS gboolean
start (LanesLane *self, GError **error)
{
  g_autoptr (GCancellable) deadline = new_start_deadline (self);
  const char *too_slow =
      _ ("The lane did not start in time. Run “lanes doctor”, or start fewer lanes at once.");

  self->has_display = self->parts.plan->has_own_screen;
  if (!lanes_backend_start (self->parts.backend, self->parts.id, self->parts.options,
                            self->parts.plan, deadline, error))
    return lanes_deadline_explain (deadline, error, too_slow);

  lanes_fiber_spawn_for (self, watch_for_exit);
  lanes_fiber_spawn_for (self, keep_measuring);
  if (!self->parts.plan->has_guest)
    lanes_fiber_spawn_for (self, serve_network);
  if (!connect_all (self, deadline, error))
    return lanes_deadline_explain (deadline, error, too_slow);

  measure (self);
  return lanes_lane_change (self, LANES_CHANGE_READY, NULL, error);
}

/* One attempt. A lane whose connections keep dropping must not keep the daemon busy. */
static LANES_SUSPENDS void
reconnect (LanesLane *self, GCancellable *deadline)
{
  g_autoptr (GError) error = NULL;

  if (lanes_sleep (RECONNECT_INTERVAL_MS, deadline, &error) && connect_all (self, deadline, &error))
    lanes_lane_emit_changed (self);
  else if (lanes_deadline_has_expired (deadline))
    fail (self, _ ("The connection to the lane was lost and did not come back."));
  else
    g_debug ("Reconnecting to %s: %s", lanes_lane_get_name (self), error->message);
}

static LANES_SUSPENDS void
set_frozen (LanesLane *self, gboolean frozen)
{
  g_autoptr (GError) error = NULL;

  if (!lanes_backend_set_frozen (self->parts.backend, self->parts.id, frozen, self->life, &error) &&
      !lanes_lane_is_over (self))
    lanes_lane_report (self, error->message);

  self->frozen = frozen;
  self->stands_still = frozen && error == NULL;
  lanes_lane_update_screen (self);
  lanes_lane_emit_changed (self);
}

static LANES_SUSPENDS void
refresh_setup (LanesLane *self)
{
  g_autoptr (GCancellable) deadline = new_start_deadline (self);
  g_autoptr (LanesLink) link = g_object_ref (self->link);
  g_autoptr (GError) error = NULL;

  self->setup_is_stale = FALSE;
  if (!set_up (self, link, deadline, &error) && !lanes_lane_is_over (self))
    lanes_lane_report (self, error->message);
}

/* Makes the lane match its state, one step at a time, until it is over. */
static LANES_SUSPENDS void
look_after (LanesLane *self)
{
  g_autoptr (GCancellable) outage = NULL;

  while (!lanes_lane_is_over (self))
    {
      gboolean paused = self->status.state.control == LANES_CONTROL_PAUSED;
      gboolean cut_off = !paused && (lacks_guest (self) || lacks_screen (self));

      if (!cut_off)
        g_clear_object (&outage);
      else if (outage == NULL)
        outage = new_start_deadline (self);

      if (self->frozen != paused)
        set_frozen (self, paused);
      else if (cut_off)
        reconnect (self, outage);
      else if (!paused && self->setup_is_stale && self->link != NULL)
        refresh_setup (self);
      else
        lanes_lane_wait_for_change (self, NULL, NULL);
    }
}

static LANES_SUSPENDS void
stop (LanesLane *self)
{
  g_autoptr (GCancellable) moment = lanes_deadline_new (NULL, LAST_FRAME_MS);
  g_autoptr (GError) error = NULL;

  if (!self->frozen && lanes_screen_is_connected (self->screen))
    lanes_screen_refresh (self->screen, moment, NULL);
  lanes_screen_disconnect (self->screen);
  drop_link (self);
  if (!lanes_backend_destroy (self->parts.backend, self->parts.id, NULL, &error))
    lanes_lane_report (self, error->message);

  self->status.memory_used = 0;
  self->holds_memory = FALSE;
  lanes_lane_emit_changed (self);
}

static LANES_SUSPENDS void
live (LanesLane *self)
{
  g_autoptr (GError) error = NULL;

  if (start (self, &error))
    look_after (self);
  else
    fail (self, error->message);
  stop (self);
}

static void
on_ports_changed (LanesLane *self)
{
  self->setup_is_stale = TRUE;
  lanes_lane_emit_changed (self);
}

void
lanes_lane_admit (LanesLane *self)
{
  g_signal_connect_object (self->parts.backend, "notice", G_CALLBACK (on_notice), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->parts.gate, "ports-changed", G_CALLBACK (on_ports_changed), self,
                           G_CONNECT_SWAPPED);

  if (self->parts.plan->has_guest)
    lanes_screen_set_typist (self->screen, type_through_guest, G_OBJECT (self));

  self->holds_memory = TRUE;
  lanes_lane_change (self, LANES_CHANGE_ADMIT, NULL, NULL);
  lanes_fiber_spawn_for (self, live);
}
