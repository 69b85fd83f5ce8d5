#include "config.h"

#include "lanes-ending.h"

#include <glib/gi18n.h>

#include "lanes-lane-actions.h"
#include "lanes-lane-item.h"
#include "lanes-report.h"

#define UNDO_SECONDS 10

typedef struct
{
  LanesLaneItem *item;
  gboolean was_paused_by_us;
} Ending;

static void
ending_clear (gpointer data)
{
  Ending *ending = data;

  g_clear_object (&ending->item);
}

static void
undo (GArray *endings)
{
  for (guint i = 0; i < endings->len; i++)
    {
      Ending *ending = &g_array_index (endings, Ending, i);

      lanes_lane_item_set_ending (ending->item, FALSE);
      if (ending->was_paused_by_us)
        lanes_lane_actions_resume (ending->item);
    }
  g_array_set_size (endings, 0);
}

static void
on_removed (GObject *lane, GAsyncResult *result, gpointer data)
{
  g_autoptr (LanesLaneItem) item = data;

  lanes_report_call (lane, result, NULL);
  lanes_lane_item_set_ending (item, FALSE);
}

static void
finish (GArray *endings)
{
  for (guint i = 0; i < endings->len; i++)
    {
      LanesLaneItem *item = g_array_index (endings, Ending, i).item;

      lanes_bus_lane_call_remove (lanes_lane_item_get_lane (item), NULL, on_removed,
                                  g_object_ref (item));
    }
  g_array_set_size (endings, 0);
}

static char *
describe (GPtrArray *items)
{
  if (items->len == 1)
    return g_markup_printf_escaped (_ ("“%s” ended"), lanes_lane_item_get_name (items->pdata[0]));
  return g_strdup_printf (ngettext ("%u lane ended", "%u lanes ended", items->len), items->len);
}

AdwToast *
lanes_ending_begin (GPtrArray *items)
{
  g_autofree char *title = describe (items);
  AdwToast *toast = adw_toast_new (title);
  GArray *endings = g_array_new (FALSE, FALSE, sizeof (Ending));

  g_array_set_clear_func (endings, ending_clear);
  g_object_set_data_full (G_OBJECT (toast), "endings", endings, (GDestroyNotify) g_array_unref);
  for (guint i = 0; i < items->len; i++)
    {
      Ending ending = { g_object_ref (items->pdata[i]),
                        lanes_lane_item_can_pause (items->pdata[i]) &&
                            !lanes_lane_item_is_parked (items->pdata[i]) };

      if (ending.was_paused_by_us)
        lanes_lane_actions_pause (ending.item);
      lanes_lane_item_set_ending (ending.item, TRUE);
      g_array_append_val (endings, ending);
    }

  adw_toast_set_button_label (toast, _ ("_Undo"));
  adw_toast_set_timeout (toast, UNDO_SECONDS);
  adw_toast_set_priority (toast, ADW_TOAST_PRIORITY_HIGH);
  g_signal_connect_swapped (toast, "button-clicked", G_CALLBACK (undo), endings);
  g_signal_connect_swapped (toast, "dismissed", G_CALLBACK (finish), endings);
  return toast;
}
