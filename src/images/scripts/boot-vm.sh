# Writes the start of a full VM's disk to /tmp: a partition table, and a partition with the boot
# loader and the kernel. The arguments are the disk, and the root file system's offset and size.
. /mnt/kernel.sh
disk=/tmp/$1
root_start=$(($2 / 512))
boot_start=2048

install_tools syslinux syslinux-common mtools dosfstools fdisk
make_kernel linux-image-amd64 /dev/vda2 \
  virtio_pci virtio_blk virtio_console virtio_balloon virtio_rng crc32c_generic ext4 \
  bochs xhci_pci usbhid hid_generic evdev pvpanic-mmio pvpanic-pci

cat >/tmp/syslinux.cfg <<'END'
DEFAULT lane
LABEL lane
  LINUX vmlinuz
  INITRD initrd
  APPEND console=ttyS0 quiet panic=-1 reboot=t vt.global_cursor_default=0
END
mkfs.vfat -n LANES-BOOT -h "$boot_start" -C /tmp/boot $(((root_start - boot_start) / 2))
mcopy -i /tmp/boot /tmp/vmlinuz /tmp/initrd /tmp/syslinux.cfg ::
syslinux --install /tmp/boot

truncate --size=$(($2 + $3)) "$disk"
printf 'start=%s, size=%s, type=e, bootable\nstart=%s, type=83\n' \
  "$boot_start" $((root_start - boot_start)) "$root_start" | sfdisk --quiet "$disk"
truncate --size="$2" "$disk"
dd if=/usr/lib/syslinux/mbr/mbr.bin of="$disk" conv=notrunc status=none
dd if=/tmp/boot of="$disk" bs=512 seek="$boot_start" conv=notrunc,sparse status=none
