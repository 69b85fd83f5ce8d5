#include "config.h"

#include "lanes-lease.h"

#include "lanes-report.h"

typedef enum
{
  PACE_AT_ONCE, /* the daemon handles it before it reads the next call */
  PACE_AWAITED, /* later input must not overtake it, and a failure is worth a word */
} Pace;

typedef struct
{
  const char *method;
  GVariant *arguments;
  Pace pace;
} Input;

struct _LanesLease
{
  GObject parent_instance;

  GDBusProxy *lane;
  char *id;
  GQueue inputs;
  gboolean sending;
};

G_DEFINE_FINAL_TYPE (LanesLease, lanes_lease, G_TYPE_OBJECT)

LANES_SUSPENDS static void
send_one (LanesLease *self, const Input *input)
{
  if (input->pace == PACE_AT_ONCE)
    {
      g_dbus_proxy_call (self->lane, input->method, input->arguments, G_DBUS_CALL_FLAGS_NONE, -1,
                         NULL, NULL, NULL);
      return;
    }
  g_dbus_proxy_call (self->lane, input->method, input->arguments, G_DBUS_CALL_FLAGS_NONE, -1, NULL,
                     LANES_AWAIT);
  lanes_report_call (G_OBJECT (self->lane), lanes_await (), NULL);
}

LANES_SUSPENDS static void
send_all (LanesLease *self)
{
  while (!g_queue_is_empty (&self->inputs))
    {
      g_autofree Input *input = g_queue_pop_head (&self->inputs);

      send_one (self, input);
      g_variant_unref (input->arguments);
    }
  self->sending = FALSE;
}

static void
enqueue (LanesLease *self, const char *method, GVariant *arguments, Pace pace)
{
  Input input = { method, g_variant_ref_sink (arguments), pace };

  g_queue_push_tail (&self->inputs, g_memdup2 (&input, sizeof input));
  if (!self->sending)
    lanes_fiber_spawn_for (self, send_all);
  self->sending = TRUE;
}

LANES_SUSPENDS LanesLease *
lanes_lease_acquire (LanesBusLane *lane, GError **error)
{
  g_autoptr (LanesLease) self = g_object_new (LANES_TYPE_LEASE, NULL);

  self->lane = g_object_ref (G_DBUS_PROXY (lane));
  lanes_bus_lane_call_take_over (lane, NULL, LANES_AWAIT);
  if (!lanes_bus_lane_call_take_over_finish (lane, &self->id, lanes_await (), error))
    return NULL;
  return g_steal_pointer (&self);
}

LanesBusLane *
lanes_lease_get_lane (LanesLease *self)
{
  return LANES_BUS_LANE (self->lane);
}

void
lanes_lease_send_pointer (LanesLease *self, int x, int y, guint buttons)
{
  enqueue (self, "SendPointer", g_variant_new ("(siiu)", self->id, x, y, buttons), PACE_AT_ONCE);
}

void
lanes_lease_send_key (LanesLease *self, guint keysym, gboolean down)
{
  enqueue (self, "SendKey", g_variant_new ("(sub)", self->id, keysym, down), PACE_AT_ONCE);
}

void
lanes_lease_send_text (LanesLease *self, const char *text)
{
  enqueue (self, "SendText", g_variant_new ("(ss)", self->id, text), PACE_AWAITED);
}

void
lanes_lease_release_input (LanesLease *self)
{
  enqueue (self, "ReleaseInput", g_variant_new ("(s)", self->id), PACE_AT_ONCE);
}

void
lanes_lease_hand_back (LanesLease *self, const char *note)
{
  enqueue (self, "HandBack", g_variant_new ("(ss)", self->id, note), PACE_AWAITED);
}

static void
lanes_lease_finalize (GObject *object)
{
  LanesLease *self = LANES_LEASE (object);

  g_clear_object (&self->lane);
  g_clear_pointer (&self->id, g_free);

  G_OBJECT_CLASS (lanes_lease_parent_class)->finalize (object);
}

static void
lanes_lease_class_init (LanesLeaseClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_lease_finalize;
}

static void
lanes_lease_init (LanesLease *self)
{
}
