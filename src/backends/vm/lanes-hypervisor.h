/* The user's libvirt session, qemu:///session, from a fiber.
 *
 * Domains are named by UUID and never listed, so none is touched that Lanes did not make. The
 * daemon is started when it is needed, and again if it dies; its guests run on meanwhile.
 */
#pragma once

#include "lanes-fiber.h"

typedef enum
{
  LANES_DOMAIN_RUNNING,
  LANES_DOMAIN_PAUSED,
  LANES_DOMAIN_OUT_OF_DISK, /* paused by QEMU, which cannot write */
  LANES_DOMAIN_SAVED,       /* by libvirt itself, as it does at a logout or a shutdown */
  LANES_DOMAIN_POWERED_OFF,
  LANES_DOMAIN_CRASHED, /* the guest said that it panicked, or QEMU died */
  LANES_DOMAIN_STOPPED, /* by someone else, or while libvirt was not looking */
  LANES_DOMAIN_ABSENT,
} LanesDomainState;

/* Checks that libvirt and QEMU are installed, and starts nothing. The error names the fix. */
gboolean lanes_hypervisor_check (GError **error);

/* Checks for UEFI firmware and a software TPM. */
LANES_SUSPENDS gboolean lanes_hypervisor_check_uefi (GError **error);

gboolean lanes_hypervisor_has_selinux (void);

/* Goes up by one each time that the daemon has had to be reached anew. */
guint lanes_hypervisor_count_restarts (void);

/* Both make a domain that is paused. @path is a file that lanes_domain_save_memory() wrote. */
LANES_SUSPENDS gboolean lanes_domain_start (const char *xml, GError **error);
LANES_SUSPENDS gboolean lanes_domain_restore (const char *xml, const char *path, GError **error);

/* Starts a domain from where libvirt itself saved it, paused. */
LANES_SUSPENDS gboolean lanes_domain_revive (const char *uuid, GError **error);

/* The domain must be paused. It stays so, with all that it wrote in its disk's file. */
LANES_SUSPENDS gboolean lanes_domain_save_memory (const char *uuid,
                                                  const char *path,
                                                  GError **error);

/* Ends QEMU. The domain stays defined, with its TPM. */
LANES_SUSPENDS gboolean lanes_domain_stop (const char *uuid, GError **error);

LANES_SUSPENDS gboolean lanes_domain_set_paused (const char *uuid, gboolean paused, GError **error);
LANES_SUSPENDS gboolean lanes_domain_read_state (const char *uuid,
                                                 LanesDomainState *state,
                                                 GError **error);

/* QEMU's resident memory. */
LANES_SUSPENDS gboolean lanes_domain_read_memory (const char *uuid, guint64 *bytes, GError **error);

/* Stops the domain and removes it with the logs that libvirt keeps under its @name. */
LANES_SUSPENDS gboolean lanes_domain_remove (const char *uuid, const char *name, GError **error);
