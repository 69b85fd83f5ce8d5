/* The actions on a lane that need a word with the person first. Each returns at once. */
#pragma once

#include "lanes-lane-item.h"

void lanes_prompt_checkpoint (LanesLaneItem *item);
void lanes_prompt_cold_boot (LanesLaneItem *item);
void lanes_prompt_fork (LanesLaneItem *item);
void lanes_prompt_give_memory (LanesLaneItem *item);
void lanes_prompt_park_files (LanesLaneItem *item);
void lanes_prompt_roll_back (LanesLaneItem *item);
void lanes_prompt_save_image (LanesLaneItem *item);
void lanes_prompt_variables (LanesLaneItem *item);
