/* The microVM and full-VM tiers: QEMU under the user's libvirt session. They differ only in their
 * hardware, which is in lanes-machine.h. */
#pragma once

#include "lanes-backend.h"

#define LANES_TYPE_VM_BACKEND (lanes_vm_backend_get_type ())
G_DECLARE_FINAL_TYPE (LanesVmBackend, lanes_vm_backend, LANES, VM_BACKEND, GObject)

LanesBackend *lanes_vm_backend_new_micro (void);
LanesBackend *lanes_vm_backend_new_full (void);
