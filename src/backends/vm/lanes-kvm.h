/* Whether KVM works here. That /dev/kvm opens does not show it, above all inside another VM. */
#pragma once

#include "lanes-fiber.h"
#include "lanes-finding.h"

/* Boots a kernel to find out, and remembers the answer until the computer restarts. */
LANES_SUSPENDS gboolean lanes_kvm_try (gboolean *works, GCancellable *cancellable, GError **error);

LANES_SUSPENDS void lanes_kvm_probe (GPtrArray *findings, GCancellable *cancellable);
