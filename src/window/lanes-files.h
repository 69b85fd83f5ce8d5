/* The folders that were copied into the lane "item", and the way in and out for more. */
#pragma once

#include <adwaita.h>

#define LANES_TYPE_FILES (lanes_files_get_type ())
G_DECLARE_FINAL_TYPE (LanesFiles, lanes_files, LANES, FILES, AdwBin)
