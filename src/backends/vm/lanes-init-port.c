#include "config.h"

#include "lanes-init-port.h"

#include "lanes-deadline.h"
#include "lanes-error.h"
#include "lanes-stream.h"

#include <glib/gi18n.h>

#define RESEND_INTERVAL 500

static LANES_SUSPENDS gboolean
read_answer (GIOStream *port, gint8 *answer, GCancellable *cancellable, GError **error)
{
  return lanes_stream_read_exactly (g_io_stream_get_input_stream (port), answer, 1, cancellable,
                                    error);
}

/* A port that the guest has not opened yet loses what is sent, and a slow guest ends up with the
 * newest time. */
static LANES_SUSPENDS gboolean
send_time (GIOStream *port, gint8 *answer, GCancellable *cancellable, GError **error)
{
  for (;;)
    {
      g_autoptr (GCancellable) moment = lanes_deadline_new (cancellable, RESEND_INTERVAL);
      gint64 now = g_get_real_time ();

      if (!lanes_stream_write (g_io_stream_get_output_stream (port), &now, sizeof now, cancellable,
                               error))
        return FALSE;
      if (read_answer (port, answer, moment, error))
        return TRUE;
      if (!lanes_deadline_has_expired (moment))
        return FALSE;
      g_clear_error (error);
    }
}

static LANES_SUSPENDS gboolean
send_order (GIOStream *port, const LanesInitOrder *order, GCancellable *cancellable, GError **error)
{
  gint8 answer = 0;

  if (!lanes_stream_write (g_io_stream_get_output_stream (port), order, sizeof *order, cancellable,
                           error))
    return FALSE;
  while (answer != order->verb && answer != LANES_INIT_FAILED)
    if (!read_answer (port, &answer, cancellable, error))
      return FALSE;
  return answer == order->verb || lanes_fail (error, LANES_ERROR_FAILED, _ ("The guest refused."));
}

gboolean
lanes_init_port_send (GIOStream *port,
                      const LanesInitOrder *orders,
                      gsize n_orders,
                      GCancellable *cancellable,
                      GError **error)
{
  gint8 answer;

  if (!send_time (port, &answer, cancellable, error))
    return FALSE;
  if (n_orders > 0 && answer == 0)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE, _ ("An older Lanes started the guest."));
  for (gsize i = 0; i < n_orders; i++)
    if (!send_order (port, &orders[i], cancellable, error))
      return FALSE;
  return TRUE;
}
