/* The rate of the processor's time-stamp counter, which an emulated guest shares.
 *
 * An emulated microVM has to be told it. Its kernel has only the PIT to measure against, which
 * fails on a busy host, and then it waits for ever for a timer tick.
 */
#pragma once

#include "lanes-fiber.h"

LANES_SUSPENDS guint lanes_tsc_measure_khz (void);
