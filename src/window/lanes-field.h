/* A "title" above a "text" that may be hostile, and is never markup. Hidden while it has none. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_FIELD (lanes_field_get_type ())
G_DECLARE_FINAL_TYPE (LanesField, lanes_field, LANES, FIELD, GtkBox)

void lanes_field_set_text (LanesField *self, const char *text);
