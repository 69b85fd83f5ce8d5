#include "config.h"

#include "lanes-guard.h"

#include "lanes-error.h"

#include <glib/gi18n.h>
#include <xkbcommon/xkbcommon-keysyms.h>

LANES_SUSPENDS static gboolean
find_control (LanesCall *call,
              LanesActivation activation,
              LanesPoint point,
              LanesControlInfo **control,
              GError **error)
{
  g_autoptr (GCancellable) turn = lanes_lane_wait_for_turn (call->lane, call->cancellable, error);
  g_autoptr (LanesLink) link =
      turn ? lanes_lane_dup_link (call->lane, call->cancellable, error) : NULL;

  if (!link || !lanes_screen_sync (lanes_lane_get_screen (call->lane), call->cancellable, error))
    return FALSE;

  *control = lanes_link_find_control (link, activation, point.x, point.y, call->cancellable);
  return !g_cancellable_set_error_if_cancelled (call->cancellable, error);
}

static LanesTarget
to_target (const LanesControlInfo *control)
{
  const int *bounds = control->bounds;

  return (LanesTarget){
    control->role,     control->label,       { bounds[0], bounds[1], bounds[2], bounds[3] },
    control->page_url, control->form_method, control->form_url,
    control->form_body
  };
}

gboolean
lanes_guard (LanesCall *call, LanesActivation activation, LanesPoint point, GError **error)
{
  LanesGate *gate = lanes_lane_get_gate (call->lane);
  gboolean approved = FALSE;

  if (!lanes_lane_get_plan (call->lane)->has_guest)
    return TRUE;

  for (;;)
    {
      g_autoptr (LanesControlInfo) control = NULL;
      LanesTarget target = { 0 };
      guint interruptions = lanes_lane_get_status (call->lane)->interruptions;
      gboolean asked = FALSE;

      if (!find_control (call, activation, point, &control, error))
        return FALSE;

      /* The input must not be queued during a pause. After one, as after a broken link, the answer
       * is missing or old. */
      if (lanes_lane_get_status (call->lane)->state.control != LANES_CONTROL_AGENT ||
          lanes_lane_get_status (call->lane)->interruptions != interruptions)
        continue;
      if (control)
        target = to_target (control);

      if (approved && lanes_gate_confirm_target (gate, control ? &target : NULL))
        return TRUE;
      if (control && !lanes_gate_check_target (gate, &target, &asked, call->cancellable, error))
        return FALSE;
      if (!asked)
        break;
      approved = TRUE;
    }

  /* Neither the person nor the agent chose what is there now, however harmless it looks. */
  if (approved)
    return lanes_fail (error, LANES_ERROR_FAILED,
                       _ ("The control changed while the person was asked, so it was not pressed. "
                          "Look at the screen again."));
  return TRUE;
}

gboolean
lanes_guard_key (LanesCall *call, guint32 keysym, GError **error)
{
  switch (keysym)
    {
    case XKB_KEY_Return:
    case XKB_KEY_KP_Enter:
    case XKB_KEY_ISO_Enter:
      return lanes_guard (call, LANES_ACTIVATION_ENTER, (LanesPoint){ 0 }, error);
    case XKB_KEY_space:
    case XKB_KEY_KP_Space:
      return lanes_guard (call, LANES_ACTIVATION_SPACE, (LanesPoint){ 0 }, error);
    default:
      return TRUE;
    }
}

/* The next key from @text on that may activate a control, or the end: a line break, or the first
 * space since the focus may have moved. */
static const char *
find_activating_key (const char *text, gboolean *focus_moved)
{
  for (; *text && *text != '\n' && *text != '\r' && !(*text == ' ' && *focus_moved); text++)
    *focus_moved |= *text == '\t';
  return text;
}

gboolean
lanes_guard_and_type (LanesCall *call, const char *text, GError **error)
{
  gboolean focus_moved = TRUE;
  const char *next = text;

  /* Without the guest, a text that cannot be typed is refused whole. */
  if (!lanes_lane_get_plan (call->lane)->has_guest)
    return lanes_lane_type (call->lane, text, call->cancellable, error);

  for (;;)
    {
      const char *key = find_activating_key (next, &focus_moved);
      g_autofree char *before = g_strndup (text, key - text);

      if (*before && !lanes_lane_type (call->lane, before, call->cancellable, error))
        return FALSE;
      if (*key == '\0')
        return TRUE;
      if (!lanes_guard_key (call, *key == ' ' ? XKB_KEY_space : XKB_KEY_Return, error))
        return FALSE;

      focus_moved = *key != ' ';
      text = key;
      next = key + (g_str_has_prefix (key, "\r\n") ? 2 : 1);
    }
}
