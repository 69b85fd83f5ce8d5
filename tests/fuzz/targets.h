/* One target for each parser. A target runs in a fiber, and aborts if a property does not hold.
 *
 * seeds/NAME.txt has an input on each line, with %XX for any byte. What a fuzzer has found is added
 * there, and so becomes a test.
 */
#pragma once

#include "lanes-test.h"

typedef struct
{
  const char *name;
  void (*run) (GBytes *input);
} FuzzTarget;

/* Ends with a row whose name is NULL. */
extern const FuzzTarget fuzz_targets[];

/* The GBytes of @target's seeds. */
GPtrArray *fuzz_read_seeds (const FuzzTarget *target);

/* @input as far as its first NUL. */
char *fuzz_dup_text (GBytes *input);

LANES_SUSPENDS void fuzz_archives (GBytes *input);
LANES_SUSPENDS void fuzz_mcp (GBytes *input);
LANES_SUSPENDS void fuzz_proxy (GBytes *input);
LANES_SUSPENDS void fuzz_thumbnails (GBytes *input);
LANES_SUSPENDS void fuzz_wire (GBytes *input);
void fuzz_destinations (GBytes *input);
void fuzz_keys (GBytes *input);
void fuzz_policy (GBytes *input);
void fuzz_providers (GBytes *input);
void fuzz_tasks (GBytes *input);
