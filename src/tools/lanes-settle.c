#include "config.h"

#include "lanes-settle.h"

#include "lanes-deadline.h"

#include <glib/gi18n.h>

#define QUIET_MS 80
#define MOVEMENT_LIMIT_MS 2000
#define NETWORK_LIMIT_MS 10000
#define GUEST_LIMIT_MS 10000

/* Without a guest to ask, only a longer quiet shows that a program is done. */
#define UNAIDED_QUIET_MS 300

/* How long input usually takes to be handled once it has arrived. */
#define INPUT_LEAD_MS 12

/* Each answer may lead to another request. A page that polls would go on for ever. */
#define MAX_ROUNDS 5

typedef struct
{
  LanesCall *call;
  LanesTraffic before;
  GCancellable *network; /* the time that servers get */
  gboolean saw_traffic;
  gboolean moving;
  gboolean busy; /* the program with the focus, when the guest gave up waiting */
} Settling;

LanesTraffic
lanes_traffic_measure (LanesLane *lane)
{
  return (LanesTraffic){
    .held = lanes_gate_count_held (lanes_lane_get_gate (lane)),
    .in_flight = lanes_proxy_count_in_flight (lanes_lane_get_proxy (lane)),
  };
}

static gboolean
is_far (LanesLane *lane)
{
  return lanes_lane_get_plan (lane)->host != NULL;
}

static gboolean
has_guest (LanesLane *lane)
{
  return lanes_lane_get_plan (lane)->has_guest;
}

/* A guest that fails or stalls here only makes the picture early. */
static LANES_SUSPENDS gboolean
catch_up (LanesLane *lane, gboolean *busy, GCancellable *cancellable, GError **error)
{
  g_autoptr (GCancellable) deadline = lanes_lane_new_deadline (lane, cancellable, GUEST_LIMIT_MS);
  g_autoptr (LanesLink) link = has_guest (lane) ? lanes_lane_dup_link (lane, deadline, NULL) : NULL;
  g_autoptr (JsonObject) reply =
      link != NULL ? lanes_link_ask (link, "catch-up", NULL, deadline, NULL) : NULL;

  *busy = lanes_json_get_boolean (reply, "busy", FALSE);
  return reply != NULL || !g_cancellable_set_error_if_cancelled (cancellable, error);
}

/* To a far lane, the question follows the input without waiting for word that it has been handled.
 * That saves a round trip, unless it turns out to have come too early. */
static LANES_SUSPENDS gboolean
catch_up_from_afar (LanesLane *lane, gboolean *busy, GCancellable *cancellable, GError **error)
{
  LanesScreen *screen = lanes_lane_get_screen (lane);
  gint64 asked_at;

  if (!lanes_sleep (INPUT_LEAD_MS, cancellable, error))
    return FALSE;
  asked_at = g_get_monotonic_time ();
  return catch_up (lane, busy, cancellable, error) &&
         lanes_screen_sync (screen, cancellable, error) &&
         (lanes_screen_had_input_by (screen, asked_at) ||
          catch_up (lane, busy, cancellable, error));
}

gboolean
lanes_settle_input (LanesLane *lane, GCancellable *cancellable, GError **error)
{
  LanesScreen *screen = lanes_lane_get_screen (lane);
  gboolean busy;

  if (is_far (lane))
    return catch_up_from_afar (lane, &busy, cancellable, error);
  if (!lanes_screen_sync (screen, cancellable, error))
    return FALSE;
  if (has_guest (lane))
    return catch_up (lane, &busy, cancellable, error);
  return lanes_screen_wait_until_still (screen, QUIET_MS, UNAIDED_QUIET_MS, NULL, cancellable,
                                        error);
}

static gboolean
is_held (Settling *self)
{
  return lanes_traffic_measure (self->call->lane).held > self->before.held;
}

static gboolean
is_loading (Settling *self)
{
  return lanes_traffic_measure (self->call->lane).in_flight > self->before.in_flight;
}

static LANES_SUSPENDS gboolean
wait_for_answers (Settling *self, GError **error)
{
  LanesCall *call = self->call;

  for (;;)
    if (is_held (self))
      {
        if (!lanes_lane_wait_for_change (call->lane, call->cancellable, error))
          return FALSE;
        g_object_unref (self->network);
        self->network = lanes_lane_new_deadline (call->lane, call->cancellable, NETWORK_LIMIT_MS);
      }
    else if (!is_loading (self) || !lanes_lane_wait_for_change (call->lane, self->network, NULL))
      return TRUE;
}

static LANES_SUSPENDS gboolean
run_rounds (Settling *self, GError **error)
{
  LanesCall *call = self->call;

  /* A far lane's lead has been part of the wait since the input. */
  guint quiet_ms = has_guest (call->lane) ? QUIET_MS - (is_far (call->lane) ? INPUT_LEAD_MS : 0)
                                          : UNAIDED_QUIET_MS;

  if (!is_far (call->lane) &&
      !lanes_screen_sync (lanes_lane_get_screen (call->lane), call->cancellable, error))
    return FALSE;

  for (guint round = 1;; round++)
    {
      gboolean is_last = round >= MAX_ROUNDS || g_cancellable_is_cancelled (self->network);

      if (!wait_for_answers (self, error))
        return FALSE;

      self->saw_traffic = FALSE;
      lanes_screen_expect_change (lanes_lane_get_screen (call->lane));
      if (!(is_far (call->lane) ? catch_up_from_afar : catch_up) (call->lane, &self->busy,
                                                                  call->cancellable, error))
        return FALSE;
      if (self->saw_traffic && !is_last)
        continue;

      if (!lanes_screen_wait_until_still (lanes_lane_get_screen (call->lane), quiet_ms,
                                          MOVEMENT_LIMIT_MS, &self->moving, call->cancellable,
                                          error))
        return FALSE;
      if (!is_held (self) && (!self->saw_traffic || self->moving || is_last))
        return TRUE;
    }
}

static void
on_traffic (Settling *self)
{
  self->saw_traffic = TRUE;
}

gboolean
lanes_settle (LanesCall *call, LanesTraffic before, GError **error)
{
  LanesProxy *proxy = lanes_lane_get_proxy (call->lane);
  Settling self = { call, before,
                    lanes_lane_new_deadline (call->lane, call->cancellable, NETWORK_LIMIT_MS) };
  gulong handler = g_signal_connect_swapped (proxy, "changed", G_CALLBACK (on_traffic), &self);
  gboolean settled = run_rounds (&self, error);

  if (settled && is_loading (&self) && lanes_deadline_has_expired (self.network))
    lanes_result_add_text (call->result, "%s",
                           _ ("A server has not answered yet, so the page may change."));
  else if (settled && self.busy)
    lanes_result_add_text (
        call->result, "%s",
        _ ("The program is still busy, and may miss input. Look again before you act."));
  else if (settled && self.moving)
    lanes_result_add_text (call->result, "%s", _ ("The screen is still changing."));

  g_signal_handler_disconnect (proxy, handler);
  g_object_unref (self.network);
  return settled;
}
