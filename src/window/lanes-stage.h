/* The full screen of the lane "item": view-only, or framed and live while the person holds it. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_STAGE (lanes_stage_get_type ())
G_DECLARE_FINAL_TYPE (LanesStage, lanes_stage, LANES, STAGE, GtkBox)
