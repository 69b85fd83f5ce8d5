#include "config.h"

#include "lanes-snapshot.h"

#include "lanes-disks.h"
#include "lanes-error.h"
#include "lanes-image-sweep.h"
#include "lanes-link.h"
#include "lanes-memory-file.h"
#include "lanes-paths.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <utime.h>

#define MAX_SNAPSHOTS 8
#define KEY_LENGTH 32

typedef struct
{
  const LanesSnapshotSpec *spec;
  LanesVm *vm;
  LanesMachine machine;
  char *folder;
} Start;

/* The files come in any order, so their checksums are added up. */
static gboolean
describe_kit (GString *facts, GError **error)
{
  g_autofree char *kit = lanes_program_path (LANES_PROGRAM_KIT);
  g_autoptr (GDir) files = g_dir_open (kit, 0, error);
  guint64 sum = 0;
  const char *name;

  while (files != NULL && (name = g_dir_read_name (files)) != NULL)
    {
      g_autofree char *path = g_build_filename (kit, name, NULL);
      guint32 checksum = 0;

      if (!lanes_checksum_add_file (&checksum, path, 0, error))
        return FALSE;
      sum += checksum;
    }
  g_string_append_printf (facts, "kit %" G_GUINT64_FORMAT "\n", sum);
  return files != NULL;
}

static void
describe_host (GString *facts)
{
  static const char *const lasting[] = { "\nmodel name", "\nmicrocode", "\nflags" };
  g_autofree char *qemu = g_find_program_in_path ("qemu-system-x86_64");
  g_autofree char *processors = NULL;
  GStatBuf status;

  if (qemu != NULL && g_stat (qemu, &status) == 0)
    g_string_append_printf (facts, "qemu %" G_GINT64_FORMAT " %" G_GINT64_FORMAT "\n",
                            (gint64) status.st_size, (gint64) status.st_mtime);

  /* Under KVM the guest has the host's features, and crashes when one that it uses has gone. */
  g_file_get_contents ("/proc/cpuinfo", &processors, NULL, NULL);
  for (gsize i = 0; processors != NULL && i < G_N_ELEMENTS (lasting); i++)
    {
      const char *line = strstr (processors, lasting[i]);

      if (line != NULL)
        g_string_append_len (facts, line, (gssize) strcspn (line + 1, "\n") + 1);
    }
}

/* A shell lane has no screen, and learns of the authority each time that it is set up. */
static gboolean
choose_folder (gpointer data, GError **error)
{
  Start *self = data;
  LanesMachine nameless = self->machine;
  g_autoptr (GString) facts = g_string_new (NULL);
  g_autofree char *parent = lanes_image_path (self->spec->image->id, LANES_SNAPSHOTS);
  g_autofree char *xml = NULL;
  g_autofree char *key = NULL;

  nameless.name = nameless.uuid = nameless.folder = nameless.sockets = "";
  xml = lanes_machine_to_xml (&nameless);
  g_string_printf (facts, "%d %s\n", LANES_MEMORY_VERSION, xml);
  if (self->spec->kind != LANES_KIND_SHELL)
    g_string_append_printf (facts, "%d %ux%u %s\n", self->spec->kind, nameless.width,
                            nameless.height, self->spec->authority);
  describe_host (facts);
  if (!describe_kit (facts, error))
    return FALSE;

  key = g_compute_checksum_for_string (G_CHECKSUM_SHA256, facts->str, -1);
  key[KEY_LENGTH] = '\0';
  self->folder = g_build_filename (parent, key, NULL);
  return g_mkdir_with_parents (self->folder, 0700) == 0 ||
         lanes_fail_errno (error, _ ("Could not create %s"), self->folder);
}

/* Nobody serves the connections that the guest makes to its proxy meanwhile. */
static LANES_SUSPENDS gboolean
bring_up (Start *self, GCancellable *cancellable, GError **error)
{
  const LanesDesktopSetup setup = {
    .kind = self->spec->kind,
    .width = self->machine.width,
    .height = self->machine.height,
    .ca_pem = self->spec->authority,
  };
  g_autoptr (GIOStream) wire = lanes_vm_connect (self->vm, LANES_MACHINE_WIRE, cancellable, error);
  g_autoptr (LanesLink) link = wire != NULL ? lanes_link_open (wire, cancellable, error) : NULL;
  g_autoptr (JsonObject) rest = json_object_new ();
  g_autoptr (JsonObject) reply = NULL;

  if (link == NULL || setup.kind == LANES_KIND_SHELL)
    return link != NULL;
  json_object_set_int_member (rest, "seconds", LANES_SNAPSHOT_REST_SECONDS (self->machine.kvm));
  return lanes_link_set_up (link, &setup, cancellable, error) &&
         (reply = lanes_link_ask (link, "come-to-rest", rest, cancellable, error)) != NULL;
}

/* A guest that cannot be saved is still a lane, and one that has died has an obituary. */
static LANES_SUSPENDS gboolean
boot_and_save (Start *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;

  lanes_image_trim_snapshots (self->spec->image->id, MAX_SNAPSHOTS);
  if (!lanes_disks_remove (self->folder, error) || !lanes_vm_mark_as_twin (self->vm, error) ||
      !lanes_vm_start (self->vm, self->machine, cancellable, error))
    return FALSE;
  if (bring_up (self, cancellable, &cause) &&
      lanes_vm_save (self->vm, self->folder, cancellable, &cause))
    return lanes_vm_renew (self->vm, cancellable, error);

  /* The folder stays, since other lanes may be waiting for its lock. */
  lanes_disks_remove (self->folder, NULL);
  lanes_memory_file_remove (self->folder, NULL);
  g_message ("No snapshot was made: %s", cause->message);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static LANES_SUSPENDS gboolean
start_locked (Start *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;

  g_utime (self->folder, NULL);
  if (!lanes_disks_exist (self->folder))
    return boot_and_save (self, cancellable, error);
  if (lanes_vm_start_from (self->vm, self->machine, self->folder, LANES_FALLBACK_NONE, cancellable,
                           &cause))
    return TRUE;
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;

  g_message ("The snapshot %s is made again: %s", self->folder, cause->message);
  return lanes_vm_destroy (self->vm, error) &&
         lanes_disks_remove (lanes_vm_get_folder (self->vm), error) &&
         boot_and_save (self, cancellable, error);
}

gboolean
lanes_snapshot_start (const LanesSnapshotSpec *spec,
                      LanesVm *vm,
                      LanesMachine machine,
                      GCancellable *cancellable,
                      GError **error)
{
  Start self = { spec, vm, machine };
  int lock = lanes_await_thread (choose_folder, &self, error)
                 ? lanes_disks_open_locked (self.folder, O_RDONLY, cancellable, error)
                 : -1;
  gboolean started = lock >= 0 && start_locked (&self, cancellable, error);

  if (lock >= 0)
    close (lock);
  g_free (self.folder);
  return started;
}
