/* One change in a file review. It opens to show the difference.
 *
 * A change that could run on the host, or that would replace the person's own, starts unchosen.
 */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_CHANGE_ROW (lanes_change_row_get_type ())
G_DECLARE_FINAL_TYPE (LanesChangeRow, lanes_change_row, LANES, CHANGE_ROW, AdwExpanderRow)

/* @change is an a{sv} of the daemon's review. */
GtkWidget *lanes_change_row_new (GVariant *change);

/* NULL unless the change is chosen. */
const char *lanes_change_row_get_chosen_token (LanesChangeRow *self);
