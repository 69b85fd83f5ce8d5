/* The hardware of a VM lane, and its description for libvirt. Pure. */
#pragma once

#include "lanes-boot.h"

typedef enum
{
  LANES_BOARD_MICROVM, /* no firmware, no PCI, no screen */
  LANES_BOARD_LINUX,   /* q35 with a BIOS and virtio */
  LANES_BOARD_WINDOWS, /* q35 with UEFI, a TPM, and devices that need no extra drivers */
} LanesBoard;

/* Names in a machine's two folders. */
#define LANES_MACHINE_DISK "disk.qcow2"
#define LANES_MACHINE_KIT "kit.img"
#define LANES_MACHINE_NVRAM "nvram.fd"
#define LANES_MACHINE_CONSOLE "console.log"
#define LANES_MACHINE_WIRE "wire"
#define LANES_MACHINE_CLOCK "clock"
#define LANES_MACHINE_SCREEN "vnc"
#define LANES_MACHINE_CARD "card"

/* What the emulator may keep of translated code. Its default is a GB. */
#define LANES_TRANSLATION_CACHE_MB 128

/* Borrows all that it points to. */
typedef struct
{
  const char *name;
  const char *uuid;
  const char *folder;  /* its disks */
  const char *sockets; /* a folder with a short path */
  const LanesBoot *boot;
  LanesBoard board;
  gboolean kvm;
  guint tsc_khz;      /* for an emulated microVM */
  gboolean is_shared; /* it runs the keeper of a group of lanes */
  gboolean has_guest; /* then it has a wire, and otherwise a network card */
  gboolean has_screen;
  guint64 memory;
  guint cpus;
  guint width;
  guint height;
} LanesMachine;

char *lanes_machine_to_xml (const LanesMachine *self);
