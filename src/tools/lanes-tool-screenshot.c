#include "config.h"

/* The screenshot tool, and the mapping between a client's picture and the screen. */
#include "lanes-session-private.h"

#include <glib/gi18n.h>

#include "lanes-error.h"

static const char *const formats[] = { "png", "jpeg", NULL };

static const LanesParameter parameters[] = {
  { "region", LANES_VALUE_INTEGERS, LANES_OPTIONAL,
    "[x, y, width, height] to look at closely. It does not change the coordinates of later calls.",
    4, 4 },
  { "max_width", LANES_VALUE_INTEGER, LANES_OPTIONAL, "Scale the picture down to this width.", 16,
    16384 },
  { "format", LANES_VALUE_CHOICE, LANES_OPTIONAL, "Default png.", .choices = formats },
  { NULL },
};

/* Rounds to the nearest. */
static gint64
scale (gint64 value, guint to, guint from)
{
  return (value * to + from / 2) / from;
}

typedef struct
{
  guint width;
  guint height;
  guint screen_width;
  guint screen_height;
} Scale;

static Scale
get_scale (LanesCall *call)
{
  LanesScreen *screen = lanes_lane_get_screen (call->lane);
  guint width = lanes_screen_get_width (screen);
  guint height = lanes_screen_get_height (screen);

  if (call->session->view.width == 0)
    return (Scale){ width, height, width, height };
  return (Scale){ call->session->view.width, call->session->view.height, width, height };
}

gboolean
lanes_call_locate (LanesCall *call, gint64 x, gint64 y, LanesPoint *point, GError **error)
{
  Scale view = get_scale (call);

  if (x < 0 || y < 0 || x >= view.width || y >= view.height)
    return lanes_fail (error, LANES_ERROR_INVALID,
                       _ ("The point (%d, %d) is outside the picture, which is %u × %u."), (int) x,
                       (int) y, view.width, view.height);

  point->x = (int) MIN (scale (x, view.screen_width, view.width), view.screen_width - 1);
  point->y = (int) MIN (scale (y, view.screen_height, view.height), view.screen_height - 1);
  return TRUE;
}

static gboolean
locate_region (LanesCall *call, JsonArray *numbers, LanesRect *region, GError **error)
{
  Scale view = get_scale (call);
  gint64 x = json_array_get_int_element (numbers, 0);
  gint64 y = json_array_get_int_element (numbers, 1);
  gint64 right = x + json_array_get_int_element (numbers, 2);
  gint64 bottom = y + json_array_get_int_element (numbers, 3);
  LanesPoint corner = { 0 };

  if (right <= x || bottom <= y || right > view.width || bottom > view.height)
    return lanes_fail (
        error, LANES_ERROR_INVALID,
        _ ("The region must be [x, y, width, height] inside the picture, which is %u × %u."),
        view.width, view.height);
  if (!lanes_call_locate (call, x, y, &corner, error))
    return FALSE;

  *region =
      (LanesRect){ corner.x, corner.y,
                   (int) MAX (1, scale (right, view.screen_width, view.width) - corner.x),
                   (int) MAX (1, scale (bottom, view.screen_height, view.height) - corner.y) };
  return TRUE;
}

/* @region may be NULL. */
static LANES_SUSPENDS gboolean
capture (LanesCall *call,
         const LanesRect *region,
         guint max_width,
         LanesPictureFormat format,
         GError **error)
{
  LanesScreen *screen = lanes_lane_get_screen (call->lane);
  guint full_width = region != NULL ? (guint) region->width : lanes_screen_get_width (screen);
  guint full_height = region != NULL ? (guint) region->height : lanes_screen_get_height (screen);
  guint width = MIN (full_width, max_width);
  guint height = (guint) MAX (1, scale (full_height, width, full_width));
  GBytes *picture =
      lanes_screen_capture (screen, region, width, height, format, call->cancellable, error);

  if (picture == NULL)
    return FALSE;
  g_bytes_unref (call->result->picture);
  call->result->picture = picture;
  call->result->format = format;

  if (region == NULL && !g_cancellable_is_cancelled (call->cancellable))
    call->session->view = (LanesView){ width, height, max_width, format };
  return TRUE;
}

gboolean
lanes_call_show_screen (LanesCall *call, GError **error)
{
  LanesView view = call->session->view;

  return capture (call, NULL, view.width != 0 ? view.max_width : G_MAXUINT, view.format, error);
}

static char *
describe (LanesCall *call)
{
  return g_strdup (_ ("Looked at the screen"));
}

static LANES_SUSPENDS gboolean
act (LanesCall *call, GError **error)
{
  JsonArray *numbers = lanes_json_get_array (call->arguments, "region");
  gboolean jpeg = g_str_equal (lanes_json_get_string (call->arguments, "format", "png"), "jpeg");
  guint max_width = (guint) lanes_json_get_int (call->arguments, "max_width", G_MAXUINT);
  LanesRect region;

  return (numbers == NULL || locate_region (call, numbers, &region, error)) &&
         capture (call, numbers != NULL ? &region : NULL, max_width,
                  jpeg ? LANES_PICTURE_JPEG : LANES_PICTURE_PNG, error);
}

const LanesTool lanes_tool_screenshot = {
  .name = "screenshot",
  .description = "Take a picture of the screen. The coordinates of every other tool are pixels of "
                 "the last full screenshot that you were given.",
  .parameters = parameters,
  .risk = LANES_RISK_LOOKS,
  .needs = LANES_NEEDS_SCREEN,
  .describe = describe,
  .act = act,
};
