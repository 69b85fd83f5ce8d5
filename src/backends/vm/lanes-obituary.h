/* Why a VM stopped, from libvirt's state and the guest's last words on its console. */
#pragma once

#include "lanes-hypervisor.h"

/* A sentence for the person. @console is hostile. */
char *lanes_obituary_compose (LanesDomainState state, const char *console);

/* The same, with the console log in @folder. NULL if cancelled. */
LANES_SUSPENDS char *
lanes_obituary_write (LanesDomainState state, const char *folder, GCancellable *cancellable);
