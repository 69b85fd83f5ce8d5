/* The request "type": exact text, as key presses, into whatever program has the focus.
 *
 * A program looks a key up when it handles the event, not when the key was pressed. So the keymap
 * changes only once the program has caught up.
 */
#include "config.h"

#include "lanes-request.h"

#include "lanes-condition.h"
#include "lanes-error.h"
#include "lanes-keymap.h"
#include "lanes-page-input.h"
#include "lanes-x11.h"

#include <glib/gi18n.h>
#include <xcb/xtest.h>

#define KEYSYM_SHIFT 0xffe1
#define KEYSYM_CAPS_LOCK 0xffe5

/* For one answer of the program. */
#define MAX_WAITS 9

typedef struct
{
  const char *display;
  const char *text;
  GCancellable *cancellable;

  LanesX11 *x11;
  LanesKeymap keymap;
  const xcb_keysym_t *own; /* the whole map, from the first keycode, @width keysyms to a key */
  guint first_keycode;
  guint width;
  LanesKeymap borrowed;
  gboolean has_borrowed;
  gboolean is_behind; /* the program, so that it may have read a key by the wrong map */
} Typing;

static xcb_get_keyboard_mapping_reply_t *
read_keymap (Typing *self)
{
  const xcb_setup_t *setup = xcb_get_setup (self->x11->connection);
  guint n_keys = setup->max_keycode - setup->min_keycode + 1;
  xcb_get_keyboard_mapping_reply_t *reply = lanes_x11_read_keyboard (self->x11);

  if (!reply)
    return NULL;

  self->own = xcb_get_keyboard_mapping_keysyms (reply);
  self->first_keycode = setup->min_keycode;
  self->width = reply->keysyms_per_keycode;
  for (gsize i = 0; i < n_keys; i++)
    for (gsize level = 0; level < MIN (self->width, 2); level++)
      self->keymap.keysyms[self->first_keycode + i][level] = self->own[i * self->width + level];
  return reply;
}

static void
send_key (Typing *self, guint8 keycode, gboolean down)
{
  xcb_test_fake_input (self->x11->connection, down ? XCB_KEY_PRESS : XCB_KEY_RELEASE, keycode,
                       XCB_CURRENT_TIME, XCB_NONE, 0, 0, 0);
}

static void
tap (Typing *self, guint8 keycode)
{
  send_key (self, keycode, TRUE);
  send_key (self, keycode, FALSE);
}

static gboolean
is_caps_locked (Typing *self)
{
  xcb_connection_t *connection = self->x11->connection;
  g_autofree xcb_query_pointer_reply_t *reply =
      xcb_query_pointer_reply (connection, xcb_query_pointer (connection, self->x11->root), NULL);

  return reply && (reply->mask & XCB_MOD_MASK_LOCK);
}

/* A slow program misses nothing for as long as the map has not changed. */
static void
wait_for_program (Typing *self)
{
  for (int waits = 1; !self->is_behind && !lanes_x11_wait_for_focused_program (self->x11, NULL) &&
                      self->has_borrowed;
       waits++)
    self->is_behind = waits == MAX_WAITS || g_cancellable_is_cancelled (self->cancellable);
}

/* Every change makes every program reload the map, so all the keys change in one request. */
static void
remap (Typing *self, const LanesKeymap *borrowed)
{
  g_autofree xcb_keysym_t *keysyms = NULL;
  gsize first = LANES_N_KEYCODES;
  gsize count = 0;

  for (gsize key = 0; key < LANES_N_KEYCODES; key++)
    if (memcmp (self->borrowed.keysyms[key], borrowed->keysyms[key],
                sizeof borrowed->keysyms[key]) != 0)
      {
        first = MIN (first, key);
        count = key - first + 1;
      }
  if (count == 0)
    return;

  keysyms = g_memdup2 (self->own + (first - self->first_keycode) * self->width,
                       sizeof (xcb_keysym_t) * count * self->width);
  for (gsize i = 0; i < count * self->width; i++)
    {
      const guint32 *pair = borrowed->keysyms[first + i / self->width];

      if (pair[0] != 0)
        keysyms[i] = i % self->width < 4 ? pair[i % self->width % 2] : XCB_NO_SYMBOL;
    }

  xcb_change_keyboard_mapping (self->x11->connection, count, first, self->width, keysyms);
  self->borrowed = *borrowed;
  self->has_borrowed = TRUE;

  /* A program may hear of the change on another connection than the one its keys come by, or act on
   * it only later. Two answers, one after the other, show that its main loop has gone round. */
  wait_for_program (self);
  wait_for_program (self);
}

static void
type_batch (Typing *self, const LanesBatch *batch)
{
  guint8 shift = lanes_keymap_find_key (&self->keymap, KEYSYM_SHIFT);

  remap (self, &batch->borrowed);
  for (guint i = 0; i < batch->n_strokes; i++)
    {
      if (batch->strokes[i].shifted)
        send_key (self, shift, TRUE);
      tap (self, batch->strokes[i].keycode);
      if (batch->strokes[i].shifted)
        send_key (self, shift, FALSE);
    }
  wait_for_program (self);
}

static gboolean
type_batches (Typing *self, GError **error)
{
  const char *text = self->text;
  LanesBatch batch;

  while (*text)
    {
      if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
        return FALSE;

      text = lanes_keymap_plan (&self->keymap, text, &batch);
      if (batch.n_strokes == 0)
        return lanes_fail (error, LANES_ERROR_FAILED,
                           _ ("The lane’s keyboard layout has no Latin keys to type with."));
      type_batch (self, &batch);
      if (self->is_behind)
        return lanes_fail (error, LANES_ERROR_TIMED_OUT,
                           _ ("The program did not keep up with the keys, so the text may be "
                              "wrong. Look at it before you type again."));
    }
  return TRUE;
}

static gboolean
type_on_thread (gpointer data, GError **error)
{
  static const LanesKeymap nothing_borrowed;
  Typing *self = data;
  g_autoptr (LanesX11) x11 = self->x11 = lanes_x11_open (self->display, error);
  g_autofree xcb_get_keyboard_mapping_reply_t *mapping = x11 ? read_keymap (self) : NULL;
  gboolean was_locked;
  gboolean typed;

  if (!x11)
    return FALSE;

  was_locked = is_caps_locked (self);
  if (was_locked)
    tap (self, lanes_keymap_find_key (&self->keymap, KEYSYM_CAPS_LOCK));

  typed = type_batches (self, error);

  remap (self, &nothing_borrowed);
  if (was_locked)
    tap (self, lanes_keymap_find_key (&self->keymap, KEYSYM_CAPS_LOCK));

  if (!lanes_x11_sync (x11) && typed)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The lane’s X server ended while the text was typed."));
  return typed;
}

gboolean
lanes_request_type (LanesRequest *request, GError **error)
{
  static LanesLock keyboard;
  g_autoptr (LanesLock) held = NULL;
  g_autoptr (LanesBrowser) browser = NULL;
  g_autofree char *display = NULL;
  g_autofree Typing *typing = g_new0 (Typing, 1);

  typing->text = lanes_json_get_string (request->arguments, "text", "");
  typing->cancellable = request->cancellable;
  if (!lanes_keymap_check_text (typing->text, error) ||
      !(held = lanes_lock_acquire (&keyboard, request->cancellable, error)))
    return FALSE;

  if (lanes_desktop_is_headless (request->desktop))
    {
      browser = lanes_desktop_ref_browser (request->desktop, request->cancellable, error);
      return browser && lanes_page_input_type (browser, typing->text, request->cancellable, error);
    }

  typing->display = display =
      lanes_desktop_dup_display (request->desktop, request->cancellable, error);
  return display && lanes_await_thread (type_on_thread, typing, error);
}
