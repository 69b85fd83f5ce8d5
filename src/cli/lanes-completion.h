/* `lanes --complete WORD…`, on which the shells' completions rest.
 *
 * It prints what the last word could become, one a line, with a tab and a description where there
 * is one. It runs no command and starts no daemon.
 */
#pragma once

#include "lanes-invocation.h"

extern const LanesCommand lanes_completion;
