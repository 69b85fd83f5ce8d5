#include "config.h"

#include "lanes-settle.h"

#include "lanes-deadline.h"

#define QUIET_MS 100
#define MOVEMENT_LIMIT_MS 2000
#define NETWORK_LIMIT_MS 10000

LanesTraffic
lanes_traffic_measure (LanesLane *lane)
{
  return (LanesTraffic){
    .held = lanes_gate_count_held (lanes_lane_get_gate (lane)),
    .in_flight = lanes_proxy_count_in_flight (lanes_lane_get_proxy (lane)),
  };
}

gboolean
lanes_settle (LanesLane *lane, LanesTraffic before, GCancellable *cancellable, GError **error)
{
  g_autoptr (GCancellable) network = lanes_deadline_new (cancellable, NETWORK_LIMIT_MS);
  gboolean still = FALSE;

  for (;;)
    {
      LanesTraffic now = lanes_traffic_measure (lane);

      if (now.held > before.held)
        {
          if (!lanes_lane_wait_for_change (lane, cancellable, error))
            return FALSE;
          g_object_unref (network);
          network = lanes_deadline_new (cancellable, NETWORK_LIMIT_MS);
          still = FALSE;
        }
      else if (now.in_flight > before.in_flight && lanes_lane_wait_for_change (lane, network, NULL))
        still = FALSE;
      else if (still)
        return TRUE;
      else if (lanes_screen_wait_until_still (lanes_lane_get_screen (lane), QUIET_MS,
                                              MOVEMENT_LIMIT_MS, cancellable, error))
        still = TRUE;
      else
        return FALSE;
    }
}
