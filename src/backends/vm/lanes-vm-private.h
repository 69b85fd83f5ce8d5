/* What the two files of LanesVm share. */
#pragma once

#include "lanes-condition.h"
#include "lanes-init-order.h"
#include "lanes-network.h"
#include "lanes-vm.h"

/* An emulated guest on a busy computer is this slow. */
#define LANES_ORDER_TIME_LIMIT 120000

struct _LanesVm
{
  GObject parent_instance;

  char *id;
  char *name;
  char *uuid;
  char *folder;
  char *sockets;
  LanesNetwork *network;

  LanesLock changing; /* held by whatever pauses, resumes, stops or saves the domain */
  gboolean frozen;
};

/* Gives @machine the VM's name, UUID and folders. */
void lanes_vm_identify (LanesVm *self, LanesMachine *machine);

gboolean lanes_vm_has_file (LanesVm *self, const char *name);
void lanes_vm_tell (LanesVm *self, const char *text);

/* Makes the folder of its sockets; ends its network helper and removes that folder. */
gboolean lanes_vm_create_sockets (LanesVm *self, GError **error);
LANES_SUSPENDS gboolean lanes_vm_unplug (LanesVm *self, GError **error);

/* Whether it has a QEMU, running or paused. */
LANES_SUSPENDS gboolean lanes_vm_check_active (LanesVm *self, gboolean *active, GError **error);

/* Makes the domain from the disks that are in the folder, paused. */
LANES_SUSPENDS gboolean lanes_vm_power_on (LanesVm *self,
                                           const LanesMachine *machine,
                                           GError **error);

/* Lets a domain that was just made run. */
LANES_SUSPENDS gboolean lanes_vm_let_run (LanesVm *self, GCancellable *cancellable, GError **error);

/* Pauses or resumes the domain. Once it runs, the memory of a park is out of date, and is gone. */
LANES_SUSPENDS gboolean lanes_vm_set_paused (LanesVm *self, gboolean paused, GError **error);

/* Does what @frozen says, for whoever holds @changing. */
LANES_SUSPENDS gboolean lanes_vm_apply_frozen (LanesVm *self,
                                               GCancellable *cancellable,
                                               GError **error);

/* As lanes_init_port_send(), for at most @time_limit milliseconds. */
LANES_SUSPENDS gboolean lanes_vm_order (LanesVm *self,
                                        const LanesInitOrder *orders,
                                        gsize n_orders,
                                        gint64 time_limit,
                                        GCancellable *cancellable,
                                        GError **error);
