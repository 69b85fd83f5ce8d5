#include "config.h"

#include "lanes-hypervisor.h"

#include "lanes-condition.h"
#include "lanes-error.h"
#include "lanes-libvirt-daemon.h"
#include "lanes-text.h"
#include "lanes-units.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <libvirt-gobject/libvirt-gobject.h>
#include <libvirt/libvirt.h>
#include <libvirt/virterror.h>
#include <sys/utsname.h>

#define MAX_COMPLAINT 600

G_DEFINE_AUTOPTR_CLEANUP_FUNC (virConnect, virConnectClose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (virDomain, virDomainFree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (virDomainSnapshot, virDomainSnapshotFree)

/* One call to libvirt, all of which block. It is made on a worker thread. */
typedef struct _Call Call;
typedef gboolean (*CallFunc) (Call *call, GError **error);

struct _Call
{
  CallFunc func;
  const char *subject; /* a UUID, a URI or a domain's XML */
  const char *path;    /* of a file of memory */
  virConnect *connection;
  gboolean lost_connection;

  LanesDomainState state;
  guint64 bytes;
  gboolean has_uefi;
};

/* Not a GVirConnection, which follows every domain of the session and warns when a guest panics. */
static virConnect *shared_connection;
static guint restarts;

static gboolean
fail (GError **error)
{
  g_autofree char *text = lanes_text_line (virGetLastErrorMessage (), MAX_COMPLAINT);

  return lanes_fail (error, LANES_ERROR_FAILED, _ ("Libvirt failed: %s"), text);
}

static void
keep_quiet (void *data, virError *error)
{
}

static gboolean
open_connection (gpointer data, GError **error)
{
  Call *call = data;

  virSetErrorFunc (NULL, keep_quiet);
  call->connection = virConnectOpen (call->subject);
  return call->connection != NULL || fail (error);
}

static virConnect *
dup_connection (GError **error)
{
  static LanesLock connecting;
  g_autoptr (LanesLock) lock = lanes_lock_acquire (&connecting, NULL, NULL);

  if (shared_connection == NULL)
    {
      g_autofree char *uri = lanes_libvirt_daemon_ensure (error);
      Call call = { .subject = uri };

      if (uri == NULL || !lanes_await_thread (open_connection, &call, error))
        return NULL;
      shared_connection = call.connection;
    }
  virConnectRef (shared_connection);
  return shared_connection;
}

static gboolean
call_in_thread (gpointer data, GError **error)
{
  Call *call = data;
  gboolean done = call->func (call, error);
  unsigned long version;

  call->lost_connection = !done && virConnectGetLibVersion (call->connection, &version) < 0;
  return done;
}

static gboolean
call_once (Call *call, GError **error)
{
  g_autoptr (virConnect) connection = dup_connection (error);

  call->connection = connection;
  call->lost_connection = FALSE;
  if (connection != NULL && lanes_await_thread (call_in_thread, call, error))
    return TRUE;

  if (call->lost_connection && shared_connection == connection)
    {
      g_clear_pointer (&shared_connection, virConnectClose);
      restarts++;
    }
  return FALSE;
}

/* Every CallFunc can be repeated without harm. */
static gboolean
call_libvirt (Call *call, GError **error)
{
  g_autoptr (GError) first_error = NULL;

  if (call_once (call, &first_error))
    return TRUE;
  if (call->lost_connection)
    return call_once (call, error);
  g_propagate_error (error, g_steal_pointer (&first_error));
  return FALSE;
}

guint
lanes_hypervisor_count_restarts (void)
{
  return restarts;
}

gboolean
lanes_hypervisor_has_selinux (void)
{
  return g_file_test ("/sys/fs/selinux/enforce", G_FILE_TEST_EXISTS);
}

static gboolean
require_program (const char *program, const char *package, GError **error)
{
  g_autofree char *path = g_find_program_in_path (program);

  return path != NULL || lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                                     _ ("This VM needs the program %s. Install the package “%s”."),
                                     program, package);
}

gboolean
lanes_hypervisor_check (GError **error)
{
  g_autofree char *daemon = lanes_libvirt_daemon_find ();
  struct utsname host;

  if (uname (&host) < 0 || !g_str_equal (host.machine, "x86_64"))
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("VM lanes need an x86-64 computer. Use the container tier."));
  if (daemon == NULL)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("Libvirt is not installed. Install the package "
                          "“libvirt-daemon-driver-qemu” and its daemon."));
  return require_program ("qemu-system-x86_64", "qemu-system-x86", error) &&
         require_program ("qemu-img", "qemu-utils", error);
}

static gboolean
read_firmware (Call *call, GError **error)
{
  char *xml = virConnectGetDomainCapabilities (call->connection, NULL, "x86_64", "q35", "qemu", 0);

  if (xml == NULL)
    return fail (error);
  call->has_uefi = strstr (xml, "<value>efi</value>") != NULL;
  free (xml);
  return TRUE;
}

gboolean
lanes_hypervisor_check_uefi (GError **error)
{
  Call call = { .func = read_firmware };

  if (!call_libvirt (&call, error))
    return FALSE;
  if (!call.has_uefi)
    return lanes_fail (
        error, LANES_ERROR_UNAVAILABLE,
        _ ("This VM needs UEFI firmware, and there is none. Install the package “ovmf”."));
  return require_program ("swtpm", "swtpm", error) &&
         require_program ("swtpm_setup", "swtpm-tools", error);
}

static GVirDomain *
wrap (virDomain *handle)
{
  return g_object_new (GVIR_TYPE_DOMAIN, "handle", handle, NULL);
}

static gboolean
start (Call *call, GError **error)
{
  g_autoptr (virDomain) handle = virDomainDefineXML (call->connection, call->subject);
  g_autoptr (GObject) domain = handle != NULL ? G_OBJECT (wrap (handle)) : NULL;

  if (handle == NULL)
    return fail (error);
  if (virDomainIsActive (handle) == 1)
    return TRUE;

  /* At a logout, a session's daemon may have saved the domain by itself. That memory does not fit a
   * disk that has changed since, and a boot must be a boot. */
  if (call->path == NULL)
    return gvir_domain_start (GVIR_DOMAIN (domain),
                              GVIR_DOMAIN_START_PAUSED | GVIR_DOMAIN_START_FORCE_BOOT, error);
  return virDomainRestoreFlags (call->connection, call->path, NULL, VIR_DOMAIN_SAVE_PAUSED) == 0 ||
         fail (error);
}

static LANES_SUSPENDS gboolean
start_domain (const char *xml, const char *path, GError **error)
{
  Call call = { .func = start, .subject = xml, .path = path };
  g_autoptr (GError) cause = NULL;

  /* When any domain stops, a session's daemon takes its label off the kernel that they all share.
   */
  if ((lanes_hypervisor_has_selinux () && call_libvirt (&call, NULL)) ||
      call_libvirt (&call, &cause))
    return TRUE;

  /* Libvirt 11.3 raises the hard limit for QEMU, and gives up if it may not. */
  if (strstr (cause->message, "core file size") != NULL)
    return lanes_fail (error, LANES_ERROR_UNAVAILABLE,
                       _ ("Libvirt may not raise the limit on core dumps. Add “max_core = 0” to "
                          "~/.config/libvirt/qemu.conf, and restart its daemon."));
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

gboolean
lanes_domain_start (const char *xml, GError **error)
{
  return start_domain (xml, NULL, error);
}

gboolean
lanes_domain_restore (const char *xml, const char *path, GError **error)
{
  return start_domain (xml, path, error);
}

static gboolean
revive (Call *call, GError **error)
{
  g_autoptr (virDomain) handle = virDomainLookupByUUIDString (call->connection, call->subject);

  return (handle != NULL && (virDomainIsActive (handle) == 1 ||
                             virDomainCreateWithFlags (handle, VIR_DOMAIN_START_PAUSED) == 0)) ||
         fail (error);
}

gboolean
lanes_domain_revive (const char *uuid, GError **error)
{
  return call_libvirt (&(Call){ .func = revive, .subject = uuid }, error);
}

/* Unlike virDomainSave(), a snapshot leaves QEMU running, and the lane's wire open. */
static gboolean
save_memory (Call *call, GError **error)
{
  g_autoptr (virDomain) handle = virDomainLookupByUUIDString (call->connection, call->subject);
  g_autoptr (virDomainSnapshot) snapshot = NULL;
  g_autofree char *description = NULL;
  g_autofree char *xml = NULL;

  if (handle == NULL || (description = virDomainGetXMLDesc (handle, 0)) == NULL)
    return fail (error);

  /* A disk that is not named would get an overlay, unless it is read-only. */
  xml = g_markup_printf_escaped (
      "<domainsnapshot><memory snapshot='external' file='%s'/><disks><disk name='%s' "
      "snapshot='no'/></disks></domainsnapshot>",
      call->path, strstr (description, "<target dev='vda'") != NULL ? "vda" : "sda");
  snapshot = virDomainSnapshotCreateXML (handle, xml, VIR_DOMAIN_SNAPSHOT_CREATE_NO_METADATA);
  return snapshot != NULL || fail (error);
}

gboolean
lanes_domain_save_memory (const char *uuid, const char *path, GError **error)
{
  return call_libvirt (&(Call){ .func = save_memory, .subject = uuid, .path = path }, error);
}

static LanesDomainState
classify (int state, int reason)
{
  switch (state)
    {
    case VIR_DOMAIN_PAUSED:
      return reason == VIR_DOMAIN_PAUSED_IOERROR ? LANES_DOMAIN_OUT_OF_DISK : LANES_DOMAIN_PAUSED;
    case VIR_DOMAIN_CRASHED:
      return LANES_DOMAIN_CRASHED;
    case VIR_DOMAIN_SHUTOFF:
      if (reason == VIR_DOMAIN_SHUTOFF_SHUTDOWN)
        return LANES_DOMAIN_POWERED_OFF;
      return reason == VIR_DOMAIN_SHUTOFF_CRASHED ? LANES_DOMAIN_CRASHED : LANES_DOMAIN_STOPPED;
    default:
      return LANES_DOMAIN_RUNNING;
    }
}

static gboolean
read_state (Call *call, GError **error)
{
  g_autoptr (virDomain) handle = virDomainLookupByUUIDString (call->connection, call->subject);
  int state;
  int reason;

  call->state = LANES_DOMAIN_ABSENT;
  if (handle == NULL || virDomainGetState (handle, &state, &reason, 0) < 0)
    return virGetLastErrorCode () == VIR_ERR_NO_DOMAIN || fail (error);
  call->state = classify (state, reason);
  if (call->state == LANES_DOMAIN_STOPPED && virDomainHasManagedSaveImage (handle, 0) == 1)
    call->state = LANES_DOMAIN_SAVED;
  return TRUE;
}

gboolean
lanes_domain_read_state (const char *uuid, LanesDomainState *state, GError **error)
{
  Call call = { .func = read_state, .subject = uuid };

  if (!call_libvirt (&call, error))
    return FALSE;
  *state = call.state;
  return TRUE;
}

static gboolean
change_state (Call *call, GError **error)
{
  g_autoptr (virDomain) handle = virDomainLookupByUUIDString (call->connection, call->subject);
  g_autoptr (GObject) domain = handle != NULL ? G_OBJECT (wrap (handle)) : NULL;
  int state;

  if (handle == NULL || virDomainGetState (handle, &state, NULL, 0) < 0)
    return fail (error);
  if (call->state == LANES_DOMAIN_PAUSED)
    return gvir_domain_suspend (GVIR_DOMAIN (domain), error);
  return state == VIR_DOMAIN_RUNNING || gvir_domain_resume (GVIR_DOMAIN (domain), error);
}

gboolean
lanes_domain_set_paused (const char *uuid, gboolean paused, GError **error)
{
  return call_libvirt (&(Call){ .func = change_state,
                                .subject = uuid,
                                .state = paused ? LANES_DOMAIN_PAUSED : LANES_DOMAIN_RUNNING },
                       error);
}

static gboolean
read_memory (Call *call, GError **error)
{
  g_autoptr (virDomain) handle = virDomainLookupByUUIDString (call->connection, call->subject);
  virDomainMemoryStatStruct stats[VIR_DOMAIN_MEMORY_STAT_NR];
  int n_stats = handle != NULL ? virDomainMemoryStats (handle, stats, G_N_ELEMENTS (stats), 0) : -1;

  /* The other figures are the guest's word. */
  for (int i = 0; i < n_stats; i++)
    if (stats[i].tag == VIR_DOMAIN_MEMORY_STAT_RSS)
      {
        call->bytes = stats[i].val * LANES_KB;
        return TRUE;
      }
  return fail (error);
}

gboolean
lanes_domain_read_memory (const char *uuid, guint64 *bytes, GError **error)
{
  Call call = { .func = read_memory, .subject = uuid };

  if (!call_libvirt (&call, error))
    return FALSE;
  *bytes = call.bytes;
  return TRUE;
}

static gboolean
stop (Call *call, GError **error)
{
  g_autoptr (virDomain) handle = virDomainLookupByUUIDString (call->connection, call->subject);
  g_autoptr (GObject) domain = handle != NULL ? G_OBJECT (wrap (handle)) : NULL;
  g_autoptr (GError) refusal = NULL;

  if (handle == NULL)
    return virGetLastErrorCode () == VIR_ERR_NO_DOMAIN || fail (error);
  if (gvir_domain_stop (GVIR_DOMAIN (domain), 0, &refusal) || virDomainIsActive (handle) == 0)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&refusal));
  return FALSE;
}

gboolean
lanes_domain_stop (const char *uuid, GError **error)
{
  return call_libvirt (&(Call){ .func = stop, .subject = uuid }, error);
}

static gboolean
undefine (Call *call, GError **error)
{
  g_autoptr (virDomain) handle = virDomainLookupByUUIDString (call->connection, call->subject);
  g_autoptr (GObject) domain = handle != NULL ? G_OBJECT (wrap (handle)) : NULL;

  if (handle == NULL)
    return virGetLastErrorCode () == VIR_ERR_NO_DOMAIN || fail (error);
  return gvir_domain_delete (GVIR_DOMAIN (domain),
                             GVIR_DOMAIN_DELETE_SAVED_STATE | GVIR_DOMAIN_DELETE_REMOVE_NVRAM,
                             error);
}

gboolean
lanes_domain_remove (const char *uuid, const char *name, GError **error)
{
  static const char *const endings[] = { ".log", "-swtpm.log" };
  const char *cache = g_getenv ("XDG_CACHE_HOME");

  if (!lanes_domain_stop (uuid, error) ||
      !call_libvirt (&(Call){ .func = undefine, .subject = uuid }, error))
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    {
      g_autofree char *log = g_strconcat (cache != NULL ? cache : g_get_user_cache_dir (),
                                          "/libvirt/qemu/log/", name, endings[i], NULL);

      g_unlink (log);
    }
  return TRUE;
}
