#include "lanes-page-input.h"

#include "lanes-deadline.h"

#include <xkbcommon/xkbcommon.h>

/* An event that opens a dialog is not answered until that closes. */
#define ANSWER_LIMIT_MS 2000
#define DOUBLE_CLICK_TIME (400 * G_TIME_SPAN_MILLISECOND)
#define NOTCH_PIXELS 120
#define VIRTUAL_F1 112

enum
{
  ALT = 1,
  CONTROL = 2,
  META = 4,
  SHIFT = 8
};

typedef struct
{
  guint32 keysym;
  const char *name;
  int virtual_key;
  guint modifier;
} NamedKey;

/* clang-format off */
static const NamedKey named_keys[] = {
  { XKB_KEY_BackSpace, "Backspace", 8 },      { XKB_KEY_Tab, "Tab", 9 },
  { XKB_KEY_ISO_Left_Tab, "Tab", 9 },         { XKB_KEY_Escape, "Escape", 27 },
  { XKB_KEY_Return, "Enter", 13 },            { XKB_KEY_KP_Enter, "Enter", 13 },
  { XKB_KEY_Page_Up, "PageUp", 33 },          { XKB_KEY_Page_Down, "PageDown", 34 },
  { XKB_KEY_End, "End", 35 },                 { XKB_KEY_Home, "Home", 36 },
  { XKB_KEY_Left, "ArrowLeft", 37 },          { XKB_KEY_Up, "ArrowUp", 38 },
  { XKB_KEY_Right, "ArrowRight", 39 },        { XKB_KEY_Down, "ArrowDown", 40 },
  { XKB_KEY_Insert, "Insert", 45 },           { XKB_KEY_Delete, "Delete", 46 },
  { XKB_KEY_Shift_L, "Shift", 16, SHIFT },    { XKB_KEY_Shift_R, "Shift", 16, SHIFT },
  { XKB_KEY_Alt_L, "Alt", 18, ALT },          { XKB_KEY_Alt_R, "Alt", 18, ALT },
  { XKB_KEY_Super_L, "Meta", 91, META },      { XKB_KEY_Super_R, "Meta", 92, META },
  { XKB_KEY_Control_L, "Control", 17, CONTROL },
  { XKB_KEY_Control_R, "Control", 17, CONTROL },
};
/* clang-format on */

/* In the order of X's buttons. */
static const struct
{
  const char *name;
  int flag;
} mouse_buttons[] = { { "left", 1 }, { "middle", 4 }, { "right", 2 } };
static const struct
{
  int dx;
  int dy;
} notches[] = { { 0, -1 }, { 0, 1 }, { -1, 0 }, { 1, 0 } };

typedef struct
{
  char name[16];
  char code[16];
  char text[8];
  int virtual_key;
  guint modifier;
} Key;

/* FALSE for a key that a page has no name for. */
static gboolean
describe_key (guint32 keysym, Key *key)
{
  gunichar character = xkb_keysym_to_utf32 (keysym);

  *key = (Key){ 0 };
  for (const NamedKey *named = named_keys; named < named_keys + G_N_ELEMENTS (named_keys); named++)
    if (named->keysym == keysym)
      {
        g_strlcpy (key->name, named->name, sizeof key->name);
        g_snprintf (key->code, sizeof key->code, "%s%s", named->name,
                    named->modifier ? "Left" : "");
        key->text[0] = character == '\r' ? '\r' : '\0';
        key->virtual_key = named->virtual_key;
        key->modifier = named->modifier;
        return TRUE;
      }

  if (keysym >= XKB_KEY_F1 && keysym <= XKB_KEY_F24)
    {
      xkb_keysym_get_name (keysym, key->name, sizeof key->name);
      g_strlcpy (key->code, key->name, sizeof key->code);
      key->virtual_key = VIRTUAL_F1 + (int) (keysym - XKB_KEY_F1);
      return TRUE;
    }

  if (character < 0x80 && (character == ' ' || g_ascii_isalnum (character)))
    {
      key->virtual_key = (guchar) g_ascii_toupper (character);
      if (character == ' ')
        g_strlcpy (key->code, "Space", sizeof key->code);
      else
        g_snprintf (key->code, sizeof key->code, "%s%c",
                    g_ascii_isdigit (character) ? "Digit" : "Key", key->virtual_key);
    }
  g_unichar_to_utf8 (character, key->name);
  g_unichar_to_utf8 (character, key->text);
  return !g_unichar_iscntrl (character);
}

/* Returns once the page has handled the event. @dialog_answer is 1, 0, or -1 for no answer. */
LANES_SUSPENDS static void
dispatch (LanesBrowser *browser,
          const char *method,
          GVariant *params,
          int dialog_answer,
          GCancellable *cancellable)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (params);
  g_autoptr (GCancellable) limit = lanes_deadline_new (cancellable, ANSWER_LIMIT_MS);
  g_autofree char *session = lanes_browser_find_front_page (browser, limit, NULL);
  LanesDevtools *devtools = lanes_browser_get_devtools (browser);
  g_autoptr (JsonObject) result = NULL;

  if (!session)
    return;
  if (!lanes_tabs_get_dialog (lanes_browser_get_tabs (browser), session))
    result = lanes_devtools_call (devtools, session, method, owned, limit, NULL);
  else if (dialog_answer >= 0)
    result = lanes_devtools_call (devtools, session, "Page.handleJavaScriptDialog",
                                  LANES_PARAMS ("{'accept': <%b>}", dialog_answer), limit, NULL);
}

void
lanes_page_input_press (LanesPageInput *self,
                        LanesBrowser *browser,
                        guint32 keysym,
                        gboolean down,
                        GCancellable *cancellable)
{
  int answer = -1;
  gboolean types;
  Key key;

  if (!describe_key (keysym, &key))
    return;

  if (down && (g_str_equal (key.name, "Enter") || g_str_equal (key.name, "Escape")))
    answer = g_str_equal (key.name, "Enter");

  self->modifiers = down ? self->modifiers | key.modifier : self->modifiers & ~key.modifier;
  types = down && *key.text && (self->modifiers & ~SHIFT) == 0;
  dispatch (browser, "Input.dispatchKeyEvent",
            LANES_PARAMS ("{'type': <%s>, 'modifiers': <%u>, 'key': <%s>, 'code': <%s>, 'text': "
                          "<%s>, 'windowsVirtualKeyCode': <%i>}",
                          !down   ? "keyUp"
                          : types ? "keyDown"
                                  : "rawKeyDown",
                          self->modifiers, key.name, key.code, types ? key.text : "",
                          key.virtual_key),
            answer, cancellable);
}

gboolean
lanes_page_input_type (LanesBrowser *browser,
                       const char *text,
                       GCancellable *cancellable,
                       GError **error)
{
  LanesPageInput self = { 0 };

  for (; *text; text = g_str_has_prefix (text, "\r\n") ? text + 2 : g_utf8_next_char (text))
    {
      guint32 keysym =
          *text == '\n' ? XKB_KEY_Return : xkb_utf32_to_keysym (g_utf8_get_char (text));

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      lanes_page_input_press (&self, browser, keysym, TRUE, NULL);
      lanes_page_input_press (&self, browser, keysym, FALSE, NULL);
    }
  return TRUE;
}

LANES_SUSPENDS static void
send_mouse (LanesPageInput *self,
            LanesBrowser *browser,
            const char *type,
            const char *button,
            int dx,
            int dy,
            GCancellable *cancellable)
{
  int flags = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (mouse_buttons); i++)
    if (self->buttons & (1u << i))
      {
        flags |= mouse_buttons[i].flag;
        button = button ?: mouse_buttons[i].name;
      }

  dispatch (browser, "Input.dispatchMouseEvent",
            LANES_PARAMS ("{'type': <%s>, 'x': <%i>, 'y': <%i>, 'modifiers': <%u>, 'button': <%s>, "
                          "'buttons': <%i>, 'clickCount': <%u>, 'deltaX': <%i>, 'deltaY': <%i>}",
                          type, self->x, self->y, self->modifiers, button ?: "none", flags,
                          self->n_clicks, dx * NOTCH_PIXELS, dy * NOTCH_PIXELS),
            -1, cancellable);
}

LANES_SUSPENDS static void
change_button (LanesPageInput *self, LanesBrowser *browser, gsize index, GCancellable *cancellable)
{
  gboolean down = (self->buttons & (1u << index)) != 0;

  if (index >= G_N_ELEMENTS (mouse_buttons))
    {
      index -= G_N_ELEMENTS (mouse_buttons);
      if (down)
        send_mouse (self, browser, "mouseWheel", NULL, notches[index].dx, notches[index].dy,
                    cancellable);
      return;
    }

  if (down)
    self->n_clicks =
        g_get_monotonic_time () - self->last_press < DOUBLE_CLICK_TIME ? self->n_clicks % 3 + 1 : 1;
  send_mouse (self, browser, down ? "mousePressed" : "mouseReleased", mouse_buttons[index].name, 0,
              0, cancellable);
  self->last_press = g_get_monotonic_time ();
}

void
lanes_page_input_move (LanesPageInput *self,
                       LanesBrowser *browser,
                       int x,
                       int y,
                       guint buttons,
                       GCancellable *cancellable)
{
  if (x != self->x || y != self->y)
    {
      self->x = x;
      self->y = y;
      self->n_clicks = 0;
      send_mouse (self, browser, "mouseMoved", NULL, 0, 0, cancellable);
    }

  for (gsize i = 0; i < G_N_ELEMENTS (mouse_buttons) + G_N_ELEMENTS (notches); i++)
    if ((buttons ^ self->buttons) & (1u << i))
      {
        self->buttons ^= 1u << i;
        change_button (self, browser, i, cancellable);
      }
}
