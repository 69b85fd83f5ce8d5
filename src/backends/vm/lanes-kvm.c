#include "config.h"

#include "lanes-kvm.h"

#include "lanes-boot.h"
#include "lanes-condition.h"
#include "lanes-deadline.h"
#include "lanes-paths.h"
#include "lanes-process.h"

#include <glib/gi18n.h>

/* Under KVM the trial takes less than a second. */
#define TRIAL_TIME_LIMIT 10000

#define MEMO_NAME "lanes-kvm-1"
#define MEMO_WORKS "works"
#define MEMO_FAILS "fails"

static gboolean
can_open_device (void)
{
  return access ("/dev/kvm", R_OK | W_OK) == 0;
}

/* With no disk, a kernel that gets to the end of its boot says that it has no root, and resets. */
static gboolean
boot (const char *kernel, GCancellable *cancellable)
{
  const char *const argv[] = { "qemu-system-x86_64",
                               "-accel",
                               "kvm",
                               "-cpu",
                               "host",
                               "-machine",
                               "microvm",
                               "-m",
                               "256",
                               "-nodefaults",
                               "-no-user-config",
                               "-no-reboot",
                               "-display",
                               "none",
                               "-serial",
                               "stdio",
                               "-sandbox",
                               "on",
                               "-kernel",
                               kernel,
                               "-append",
                               "console=ttyS0 quiet panic=-1 reboot=t",
                               NULL };
  g_autoptr (GCancellable) deadline = lanes_deadline_new (cancellable, TRIAL_TIME_LIMIT);
  g_autofree char *console = lanes_process_run (NULL, argv, deadline, NULL);

  return console != NULL && strstr (console, "Unable to mount root") != NULL;
}

gboolean
lanes_kvm_try (gboolean *works, GCancellable *cancellable, GError **error)
{
  static LanesLock trying;
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&trying, cancellable, error);
  g_autofree char *path = lanes_path (LANES_FOLDER_SHARED_RUNTIME, MEMO_NAME);
  g_autofree char *memo = NULL;
  g_autofree char *kernel = NULL;

  *works = FALSE;
  if (lock == NULL || !can_open_device ())
    return lock != NULL;
  if (g_file_get_contents (path, &memo, NULL, NULL))
    {
      *works = g_str_equal (memo, MEMO_WORKS);
      return TRUE;
    }

  kernel = lanes_boot_prepare_kernel (cancellable, error);
  if (kernel == NULL)
    return FALSE;
  *works = boot (kernel, cancellable);
  return !g_cancellable_set_error_if_cancelled (cancellable, error) &&
         lanes_folder_ensure (LANES_FOLDER_SHARED_RUNTIME, error) &&
         g_file_set_contents (path, *works ? MEMO_WORKS : MEMO_FAILS, -1, error);
}

void
lanes_kvm_probe (GPtrArray *findings, GCancellable *cancellable)
{
  g_autofree char *path = lanes_path (LANES_FOLDER_SHARED_RUNTIME, MEMO_NAME);
  g_autofree char *kernel = lanes_boot_find_kernel ();
  g_autofree char *fix = NULL;
  g_autoptr (GError) error = NULL;
  gboolean works;

  if (!can_open_device ())
    lanes_findings_add (
        findings, "kvm", LANES_HEALTH_WARNING,
        _ ("KVM is not open to you, so VMs are emulated: slower, and a weaker wall."),
        _ ("Turn virtualization on in the computer’s firmware, and add your account to the group "
           "“kvm”."));
  else if (kernel == NULL)
    lanes_findings_add (findings, "kvm", LANES_HEALTH_OK,
                        _ ("KVM is there, and will be tried when the first VM lane starts."), NULL);
  else if (!lanes_kvm_try (&works, cancellable, &error))
    lanes_findings_add (findings, "kvm", LANES_HEALTH_WARNING, error->message, NULL);
  else if (works)
    lanes_findings_add (findings, "kvm", LANES_HEALTH_OK, _ ("A kernel boots under KVM."), NULL);
  else
    {
      fix = g_strdup_printf (_ ("If this computer is itself a VM, give it nested virtualization. "
                                "Remove %s to try again."),
                             path);
      lanes_findings_add (
          findings, "kvm", LANES_HEALTH_WARNING,
          _ ("A kernel did not boot under KVM, so VMs are emulated: slower, and a weaker wall."),
          fix);
    }
}
