#include "lanes-input.h"

#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-keys.h"

#include <xkbcommon/xkbcommon-keysyms.h>

/* QEMU feeds its keyboard one event in 10 ms, lets the pointer overtake, and drops what overflows.
 */
#define QEMU_INTERVAL_MS 11
#define MAX_QUEUED 8192
#define MAX_HELD_KEYS 32
#define MAX_INJECTED 256

typedef struct
{
  LanesOrder order;
  gboolean is_motion;
  gunichar character; /* if not 0, for the typist instead of an order */
} Event;

struct _LanesInput
{
  GObject parent_instance;

  LanesDecoder *decoder;
  const LanesTypist *typist;
  GWeakRef typist_owner;

  GQueue queue;
  gboolean draining;
  LanesCondition drained;

  /* As they will be once the queue is empty. */
  LanesPoint point;
  guint buttons;
  GArray *held_keys;
};

G_DEFINE_FINAL_TYPE (LanesInput, lanes_input, G_TYPE_OBJECT)

static LANES_SUSPENDS gboolean
deliver_character (LanesInput *self, gunichar character)
{
  g_autoptr (GObject) owner = g_weak_ref_get (&self->typist_owner);
  char text[8] = { 0 };

  if (!lanes_decoder_fence (self->decoder, NULL, NULL))
    return FALSE;

  g_unichar_to_utf8 (character, text);
  if (owner != NULL && self->typist != NULL)
    self->typist->type (owner, text);
  return TRUE;
}

static LANES_SUSPENDS gboolean
deliver_order (LanesInput *self, const LanesOrder *order)
{
  while (!lanes_decoder_try_input (self->decoder, order))
    if (!lanes_decoder_fence (self->decoder, NULL, NULL))
      return FALSE;

  return !lanes_decoder_is_qemu (self->decoder) || lanes_sleep (QEMU_INTERVAL_MS, NULL, NULL);
}

static GArray *
take_orders (LanesInput *self)
{
  GArray *orders = g_array_new (FALSE, FALSE, sizeof (LanesOrder));

  while (orders->len < MAX_INJECTED && self->queue.head != NULL &&
         ((Event *) self->queue.head->data)->character == 0)
    {
      g_autofree Event *event = g_queue_pop_head (&self->queue);

      g_array_append_val (orders, event->order);
    }
  return orders;
}

/* All at once, so that a double click stays one. */
static LANES_SUSPENDS gboolean
inject_orders (LanesInput *self, GObject *owner)
{
  /* QEMU looks at the screen more often after input, even after one that it drops. */
  static const LanesOrder nudge = { .type = LANES_ORDER_KEY, .keysym = XKB_KEY_Scroll_Lock };
  g_autoptr (GArray) orders = NULL;

  if (!lanes_decoder_fence (self->decoder, NULL, NULL))
    return FALSE;

  orders = take_orders (self);
  if (self->typist->inject (owner, (const LanesOrder *) orders->data, orders->len))
    return deliver_order (self, &nudge);

  for (guint i = 0; i < orders->len; i++)
    if (!deliver_order (self, &g_array_index (orders, LanesOrder, i)))
      return FALSE;
  return TRUE;
}

static LANES_SUSPENDS gboolean
deliver_next (LanesInput *self)
{
  g_autoptr (GObject) owner = g_weak_ref_get (&self->typist_owner);
  g_autofree Event *event = NULL;

  if (owner != NULL && self->typist != NULL && lanes_decoder_is_qemu (self->decoder) &&
      ((Event *) g_queue_peek_head (&self->queue))->character == 0)
    return inject_orders (self, owner);

  event = g_queue_pop_head (&self->queue);
  return event->character != 0 ? deliver_character (self, event->character)
                               : deliver_order (self, &event->order);
}

static void
drain (LanesInput *self)
{
  while (!g_queue_is_empty (&self->queue))
    if (!deliver_next (self))
      g_queue_clear_full (&self->queue, g_free);

  self->draining = FALSE;
  lanes_condition_broadcast (&self->drained);
}

static void
push (LanesInput *self, const Event *event)
{
  Event *last = g_queue_peek_tail (&self->queue);

  if (!self->draining && event->character == 0 && !lanes_decoder_is_qemu (self->decoder) &&
      lanes_decoder_try_input (self->decoder, &event->order))
    return;

  /* A pointer that is behind skips to where it should be. */
  if (last != NULL && last->is_motion && event->is_motion)
    *last = *event;
  else
    g_queue_push_tail (&self->queue, g_memdup2 (event, sizeof *event));

  if (!self->draining)
    lanes_fiber_spawn_for (self, drain);
  self->draining = TRUE;
}

/* Only new presses are ever dropped, so that nothing stays down. */
static gboolean
is_full (LanesInput *self)
{
  return self->queue.length >= MAX_QUEUED;
}

void
lanes_input_send_pointer (LanesInput *self, LanesPoint point, guint buttons)
{
  const LanesFramebuffer *frame = lanes_decoder_get_frame (self->decoder);
  gboolean is_motion;

  buttons &= is_full (self) ? self->buttons : G_MAXUINT8;
  is_motion = buttons == self->buttons;
  self->point =
      (LanesPoint){ CLAMP (point.x, 0, frame->width - 1), CLAMP (point.y, 0, frame->height - 1) };
  self->buttons = buttons;
  push (self, &(Event){ { .type = LANES_ORDER_POINTER, .point = self->point, .buttons = buttons },
                        is_motion });
}

static void
push_key (LanesInput *self, guint32 keysym, gboolean down)
{
  push (self, &(Event){ { .type = LANES_ORDER_KEY, .keysym = keysym, .down = down } });
}

static guint32
get_held_key (LanesInput *self, guint index)
{
  return g_array_index (self->held_keys, guint32, index);
}

static gboolean
holds_any (LanesInput *self, gboolean (*matches) (guint32 keysym))
{
  for (guint i = 0; i < self->held_keys->len; i++)
    if (matches (get_held_key (self, i)))
      return TRUE;

  return FALSE;
}

static void
push_held_shifts (LanesInput *self, gboolean down)
{
  for (guint i = 0; i < self->held_keys->len; i++)
    if (lanes_key_is_shift (get_held_key (self, i)))
      push_key (self, get_held_key (self, i), down);
}

/* The lane's keyboard is a US one, whatever the sender's is. QEMU leaves Shift to its client. */
static void
press_on_us_layout (LanesInput *self, guint32 keysym)
{
  LanesShift wanted = lanes_key_get_shift (keysym);
  gboolean add_shift = wanted == LANES_SHIFT_DOWN && !holds_any (self, lanes_key_is_shift);

  if (add_shift)
    push_key (self, XKB_KEY_Shift_L, TRUE);
  if (wanted == LANES_SHIFT_UP)
    push_held_shifts (self, FALSE);

  push_key (self, keysym, TRUE);

  if (wanted == LANES_SHIFT_UP)
    push_held_shifts (self, TRUE);
  if (add_shift)
    push_key (self, XKB_KEY_Shift_L, FALSE);
}

void
lanes_input_send_key (LanesInput *self, guint32 keysym, gboolean down)
{
  gunichar character = lanes_key_get_foreign_character (keysym);
  guint index = 0;

  while (index < self->held_keys->len && get_held_key (self, index) != keysym)
    index++;

  if (!down && index < self->held_keys->len)
    {
      g_array_remove_index (self->held_keys, index);
      push_key (self, keysym, FALSE);
    }

  /* AltGr has done its work on the sender's side, in choosing the keysym. */
  if (!down || is_full (self) || index == MAX_HELD_KEYS || keysym == XKB_KEY_ISO_Level3_Shift)
    return;

  /* A VNC server gives each such character a spare keycode, and soon has none left. */
  if (character != 0 && self->typist != NULL && !holds_any (self, lanes_key_is_shortcut_modifier))
    {
      push_held_shifts (self, FALSE);
      push (self, &(Event){ .character = character });
      push_held_shifts (self, TRUE);
      return;
    }

  press_on_us_layout (self, keysym);
  if (index == self->held_keys->len)
    g_array_append_val (self->held_keys, keysym);
}

void
lanes_input_release_all (LanesInput *self)
{
  if (self->buttons != 0)
    lanes_input_send_pointer (self, self->point, 0);
  while (self->held_keys->len > 0)
    lanes_input_send_key (self, get_held_key (self, self->held_keys->len - 1), FALSE);
}

void
lanes_input_abandon (LanesInput *self)
{
  gboolean dropped_pointer = FALSE;

  for (guint left = self->queue.length; left > 0; left--)
    {
      Event *event = g_queue_pop_head (&self->queue);

      dropped_pointer |= event->character == 0 && event->order.type == LANES_ORDER_POINTER;
      if (event->character == 0 && event->order.type == LANES_ORDER_KEY && !event->order.down)
        g_queue_push_tail (&self->queue, event);
      else
        g_free (event);
    }

  /* One of them may have been the release of a button that is down. */
  if (dropped_pointer)
    lanes_input_send_pointer (self, self->point, 0);
  lanes_input_release_all (self);
}

gboolean
lanes_input_flush (LanesInput *self, GCancellable *cancellable, GError **error)
{
  while (self->draining)
    if (!lanes_condition_wait (&self->drained, cancellable, error))
      return FALSE;

  return TRUE;
}

gboolean
lanes_input_sync (LanesInput *self, GCancellable *cancellable, GError **error)
{
  return lanes_input_flush (self, cancellable, error) &&
         lanes_decoder_fence (self->decoder, cancellable, error);
}

void
lanes_input_set_typist (LanesInput *self, const LanesTypist *typist, GObject *owner)
{
  self->typist = typist;
  g_weak_ref_set (&self->typist_owner, owner);
}

LanesInput *
lanes_input_new (LanesDecoder *decoder)
{
  LanesInput *self = g_object_new (LANES_TYPE_INPUT, NULL);

  self->decoder = g_object_ref (decoder);
  return self;
}

static void
lanes_input_finalize (GObject *object)
{
  LanesInput *self = LANES_INPUT (object);

  g_object_unref (self->decoder);
  g_weak_ref_clear (&self->typist_owner);
  g_array_unref (self->held_keys);

  G_OBJECT_CLASS (lanes_input_parent_class)->finalize (object);
}

static void
lanes_input_class_init (LanesInputClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lanes_input_finalize;
}

static void
lanes_input_init (LanesInput *self)
{
  self->held_keys = g_array_new (FALSE, FALSE, sizeof (guint32));
}
