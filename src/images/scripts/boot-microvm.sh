# Writes the microVM's vmlinux and initrd to /tmp.
. /mnt/kernel.sh

install_tools lz4 zstd
make_kernel linux-image-cloud-amd64 /dev/vda \
  virtio_mmio virtio_blk virtio_console virtio_balloon virtio_rng ext4 pvpanic-mmio

# field OFFSET SIZE: a number in the header of the x86 boot protocol.
field() {
  od --address-radix=n --skip-bytes="$1" --read-bytes="$2" --format="u$2" /tmp/vmlinuz | tr -d ' '
}

# An emulator would spend seconds of every start on decompressing the kernel. The last four bytes
# of the payload are its size.
start=$((($(field 0x1f1 1) + 1) * 512 + $(field 0x248 4)))
tail --bytes=+$((start + 1)) /tmp/vmlinuz | head --bytes=$(($(field 0x24c 4) - 4)) >/tmp/payload
for tool in xz lz4 zstd; do
  if "$tool" -dc </tmp/payload >/tmp/vmlinux 2>/dev/null; then
    exit
  fi
done
echo "The kernel is compressed in an unknown way."
exit 1
