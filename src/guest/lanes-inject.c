/* The request "inject": pointer and key events for an X server whose screen is not served from
 * here.
 *
 * Each of "events" has either "x", "y" and the mask of "buttons" that are down, or "keysym" and
 * "down". The sender sees to Shift.
 */
#include "lanes-request.h"

#include "lanes-x11.h"

#include <xcb/xtest.h>

#define N_BUTTONS 8

typedef struct
{
  const char *display;
  JsonArray *events;
} Injection;

static void
fake (LanesX11 *x11, guint8 type, guint8 detail, LanesPoint point)
{
  xcb_test_fake_input (x11->connection, type, detail, XCB_CURRENT_TIME, x11->root, (gint16) point.x,
                       (gint16) point.y, 0);
}

static void
move_pointer (LanesX11 *x11, JsonObject *event)
{
  static gint64 held;
  gint64 buttons = lanes_json_get_int (event, "buttons", 0);
  LanesPoint point = { (int) lanes_json_get_int (event, "x", 0),
                       (int) lanes_json_get_int (event, "y", 0) };

  fake (x11, XCB_MOTION_NOTIFY, FALSE, point);
  for (int i = 0; i < N_BUTTONS; i++)
    if ((buttons ^ held) >> i & 1)
      fake (x11, buttons >> i & 1 ? XCB_BUTTON_PRESS : XCB_BUTTON_RELEASE, i + 1, point);
  held = buttons;
}

static void
press_key (LanesX11 *x11, const xcb_get_keyboard_mapping_reply_t *mapping, JsonObject *event)
{
  const xcb_keysym_t *keysyms = xcb_get_keyboard_mapping_keysyms (mapping);
  gint64 keysym = lanes_json_get_int (event, "keysym", -1);
  int width = mapping->keysyms_per_keycode;

  for (int i = 0; i < xcb_get_keyboard_mapping_keysyms_length (mapping); i++)
    if (keysyms[i] == keysym && i % width < 2)
      {
        fake (x11, lanes_json_get_boolean (event, "down", FALSE) ? XCB_KEY_PRESS : XCB_KEY_RELEASE,
              xcb_get_setup (x11->connection)->min_keycode + i / width, (LanesPoint){ 0 });
        return;
      }
}

static gboolean
inject (gpointer data, GError **error)
{
  Injection *self = data;
  g_autoptr (LanesX11) x11 = lanes_x11_open (self->display, error);
  g_autofree xcb_get_keyboard_mapping_reply_t *mapping = x11 ? lanes_x11_read_keyboard (x11) : NULL;

  for (guint i = 0; mapping && self->events && i < json_array_get_length (self->events); i++)
    {
      JsonObject *event = json_array_get_object_element (self->events, i);

      if (json_object_has_member (event, "keysym"))
        press_key (x11, mapping, event);
      else
        move_pointer (x11, event);
    }
  if (x11)
    lanes_x11_sync (x11);
  return x11 != NULL;
}

gboolean
lanes_request_inject (LanesRequest *request, GError **error)
{
  LanesEnvironment *environment = lanes_desktop_get_environment (request->desktop);
  g_autofree char *display = g_strdup (lanes_environment_get (environment, "DISPLAY"));

  return lanes_await_thread (
      inject, &(Injection){ display, lanes_json_get_array (request->arguments, "events") }, error);
}
