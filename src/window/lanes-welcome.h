/* What an empty window offers: the demo, a new lane, and a way to connect an agent. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_WELCOME (lanes_welcome_get_type ())
G_DECLARE_FINAL_TYPE (LanesWelcome, lanes_welcome, LANES, WELCOME, AdwBin)
