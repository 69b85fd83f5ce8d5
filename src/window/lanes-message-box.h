/* A line for the person to write to the agent of the lane "item". */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_MESSAGE_BOX (lanes_message_box_get_type ())
G_DECLARE_FINAL_TYPE (LanesMessageBox, lanes_message_box, LANES, MESSAGE_BOX, GtkBox)
