#include "lanes-machine.h"

#include "lanes-layout.h"
#include "lanes-units.h"

/* Every value is escaped. */
G_GNUC_PRINTF (2, 3)
static void
add (GString *xml, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list values;

  va_start (values, format);
  text = g_markup_vprintf_escaped (format, values);
  va_end (values);
  g_string_append (xml, text);
}

static void
add_virtio_address (GString *xml, const LanesMachine *self)
{
  if (self->board == LANES_BOARD_MICROVM)
    add (xml, "<address type='virtio-mmio'/>");
}

static void
add_boot (GString *xml, const LanesMachine *self)
{
  switch (self->board)
    {
    case LANES_BOARD_MICROVM:
      add (xml,
           "<os><type arch='x86_64' "
           "machine='microvm'>hvm</type><kernel>%s</kernel><initrd>%s</initrd>"
           "<cmdline>console=ttyS0 quiet panic=-1 reboot=t",
           self->boot->kernel, self->boot->initrd);
      if (self->tsc_khz != 0)
        add (xml, " tsc_early_khz=%u tsc=reliable no_timer_check", self->tsc_khz);
      if (self->is_shared)
        add (xml, " " LANES_GROUP_VARIABLE "=1");

      /* With memory above 4 GB, Linux would clear 64 MB of bounce buffers that virtio never uses.
       */
      add (xml, " swiotlb=noforce");
      add (xml, "</cmdline></os>");
      break;
    case LANES_BOARD_LINUX:
      add (xml, "<os><type arch='x86_64' machine='q35'>hvm</type><boot dev='hd'/><boot "
                "dev='cdrom'/></os>");
      break;
    case LANES_BOARD_WINDOWS:
      add (xml,
           "<os firmware='efi'><type arch='x86_64' machine='q35'>hvm</type>"
           "<firmware><feature enabled='yes' name='secure-boot'/><feature enabled='no' "
           "name='enrolled-keys'/></firmware>"
           "<nvram>%s/" LANES_MACHINE_NVRAM "</nvram><boot dev='hd'/><boot dev='cdrom'/></os>",
           self->folder);
      break;
    }
}

static void
add_processor (GString *xml, const LanesMachine *self)
{
  add (xml, "<features><acpi/><apic/>");

  /* SeaBIOS reaches disks through system management mode if it can, and emulated it may hang there.
   */
  if (self->board == LANES_BOARD_LINUX)
    add (xml, "<smm state='off'/>");
  if (!self->kvm)
    add (xml, "<tcg><tb-cache unit='MiB'>%d</tb-cache></tcg>", LANES_TRANSLATION_CACHE_MB);
  if (self->board == LANES_BOARD_WINDOWS && self->kvm)
    add (xml, "<hyperv><relaxed state='on'/><vapic state='on'/></hyperv>");
  if (self->board != LANES_BOARD_MICROVM)
    add (xml, "<vmport state='off'/>");
  add (xml, "</features><vcpu>%u</vcpu>", self->cpus);

  /* Emulating AVX is slower than doing without, so an emulated guest gets x86-64-v2. */
  if (self->kvm)
    add (xml, "<cpu mode='host-passthrough'><feature policy='disable' name='vmx'/><feature "
              "policy='disable' name='svm'/>");
  else
    add (xml, "<cpu check='none'><model>Nehalem</model><feature policy='require' name='rdrand'/>");
  add (xml, "<topology sockets='1' cores='%u' threads='1'/></cpu>", self->cpus);
}

static void
add_disks (GString *xml, const LanesMachine *self)
{
  /* The chain is spelled out to its end, so that no disk's header can name another file. */
  add (xml,
       "<disk type='file' device='disk'><driver name='qemu' type='qcow2' error_policy='enospace' "
       "discard='unmap'/>"
       "<source file='%s/" LANES_MACHINE_DISK "'/>"
       "<backingStore type='file'><format type='raw'/><source "
       "file='%s'/><backingStore/></backingStore>",
       self->folder, self->boot->disk);
  if (self->board == LANES_BOARD_WINDOWS)
    add (xml, "<target dev='sda' bus='sata'/>");
  else
    add (xml, "<target dev='vda' bus='virtio'/>");
  add_virtio_address (xml, self);
  add (xml, "</disk>");

  if (self->has_guest)
    {
      add (xml,
           "<disk type='file' device='disk'><driver name='qemu' type='raw'/>"
           "<source file='%s/" LANES_MACHINE_KIT "'/><target dev='vdb' bus='virtio'/><readonly/>",
           self->folder);
      add_virtio_address (xml, self);
      add (xml, "</disk>");
    }
  if (self->boot->cdrom != NULL)
    add (xml,
         "<disk type='file' device='cdrom'><driver name='qemu' type='raw'/>"
         "<source file='%s'/><target dev='sdb' bus='sata'/><readonly/></disk>",
         self->boot->cdrom);
}

static void
add_port (GString *xml, const LanesMachine *self, const char *socket, const char *name)
{
  add (xml,
       "<channel type='unix'><source mode='bind' path='%s/%s'/><target type='virtio' "
       "name='%s'/></channel>",
       self->sockets, socket, name);
}

static void
add_ports (GString *xml, const LanesMachine *self)
{
  add (xml, "<controller type='virtio-serial' ports='3'>");
  add_virtio_address (xml, self);
  add (xml, "</controller>");
  add_port (xml, self, LANES_MACHINE_WIRE, LANES_PORT_WIRE);
  add_port (xml, self, LANES_MACHINE_CLOCK, LANES_PORT_CLOCK);
}

static void
add_memory_and_entropy (GString *xml, const LanesMachine *self)
{
  add (xml, "<memballoon model='virtio' freePageReporting='on'>");
  add_virtio_address (xml, self);
  add (xml, "</memballoon><rng model='virtio'><backend model='builtin'/>");
  add_virtio_address (xml, self);
  add (xml, "</rng>");
}

static void
add_screen (GString *xml, const LanesMachine *self)
{
  add (xml,
       "<video><model type='vga' vram='65536'><resolution x='%u' y='%u'/></model></video>"
       "<graphics type='vnc' sharePolicy='ignore'><listen type='socket' "
       "socket='%s/" LANES_MACHINE_SCREEN "'/></graphics>",
       self->width, self->height, self->sockets);
}

static void
add_devices (GString *xml, const LanesMachine *self)
{
  add (
      xml,
      "<devices><audio id='1' type='none'/><serial type='null'><log file='%s/" LANES_MACHINE_CONSOLE
      "'/></serial>",
      self->folder);
  add_disks (xml, self);
  if (self->has_guest)
    add_ports (xml, self);

  if (self->has_screen)
    add_screen (xml, self);

  if (self->board == LANES_BOARD_MICROVM)
    add (xml, "<controller type='usb' model='none'/>");
  else
    add (xml, "<controller type='usb' model='qemu-xhci'/><input type='tablet' bus='usb'/><panic "
              "model='isa'/>");

  if (self->board == LANES_BOARD_WINDOWS)
    add (xml, "<memballoon model='none'/><tpm model='tpm-crb'><backend type='emulator' "
              "version='2.0'/></tpm>");
  else
    add_memory_and_entropy (xml, self);
  add (xml, "</devices>");
}

/* Libvirt has no element for a card whose cable is a unix socket. */
static void
add_card (GString *xml, const LanesMachine *self)
{
  g_autoptr (GString) sockets = g_string_new (self->sockets);

  g_string_replace (sockets, ",", ",,", 0);
  add (xml,
       "<qemu:commandline><qemu:arg value='-netdev'/>"
       "<qemu:arg value='stream,id=card,server=on,addr.type=unix,addr.path=%s/" LANES_MACHINE_CARD
       "'/>"
       "<qemu:arg value='-device'/><qemu:arg "
       "value='%s,netdev=card,bus=pcie.0,addr=0x10,romfile='/></qemu:commandline>",
       sockets->str, self->board == LANES_BOARD_WINDOWS ? "e1000e" : "virtio-net-pci");
}

char *
lanes_machine_to_xml (const LanesMachine *self)
{
  GString *xml = g_string_new (NULL);

  add (xml,
       "<domain type='%s' "
       "xmlns:qemu='http://libvirt.org/schemas/domain/qemu/1.0'><name>%s</name><uuid>%s</uuid>"
       "<memory unit='MiB'>%" G_GUINT64_FORMAT
       "</memory><memoryBacking><nosharepages/></memoryBacking><clock offset='%s'/>",
       self->kvm ? "kvm" : "qemu", self->name, self->uuid, self->memory / LANES_MB,
       self->board == LANES_BOARD_WINDOWS ? "localtime" : "utc");

  /* A guest with the kit restarts only after a panic. Any other may be installing itself. */
  add (xml, "<on_reboot>%s</on_reboot><on_crash>destroy</on_crash>",
       self->has_guest ? "destroy" : "restart");

  /* Libvirt changes it at each restore, and a system that knows of it then reseeds by itself. */
  if (!self->has_guest)
    add (xml, "<genid/>");
  if (self->board != LANES_BOARD_MICROVM)
    add (xml, "<pm><suspend-to-mem enabled='no'/><suspend-to-disk enabled='no'/></pm>");

  add_boot (xml, self);
  add_processor (xml, self);
  add_devices (xml, self);
  if (!self->has_guest)
    add_card (xml, self);
  add (xml, "</domain>");
  return g_string_free (xml, FALSE);
}
