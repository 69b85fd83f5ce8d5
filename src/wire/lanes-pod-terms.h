/* What the daemon and the programs in a pod agree on. */
#pragma once

/* Set in a pod, where no program may make the namespaces that Chromium's sandbox is built of. */
#define LANES_POD_VARIABLE "LANES_IN_POD"

/* The exit code of a pod to which nobody was connected for too long. */
#define LANES_POD_EXIT_EXPIRED 75
