#!/bin/busybox sh
# The first program of a VM: mounts its disk and the kit's, and hands over to the kit. If it fails,
# the kernel panics and the host learns of that.
set -e
kit=/opt/lanes-kit

/bin/busybox mkdir -p /dev /proc /sys /root
/bin/busybox mount -t proc -o nosuid,nodev,noexec proc /proc
mount -t sysfs -o nosuid,nodev,noexec sysfs /sys
mount -t devtmpfs -o nosuid devtmpfs /dev

# A module refuses to load on a processor that lacks what it accelerates.
for module in /modules/*; do
  insmod "$module" 2>/dev/null || true
done

# patiently COMMAND...: repeats it until it succeeds, for up to two minutes.
patiently() {
  tries=0
  until "$@"; do
    [ $((tries += 1)) -lt 2400 ]
    sleep 0.05
  done
}

# link_input LINK NAME: links /dev/input/LINK to the device that the kernel calls NAME.
link_input() {
  for event in /sys/class/input/event*; do
    if grep -qs "$2" "$event/device/name"; then
      ln -s "${event##*/}" "/dev/input/$1"
      return
    fi
  done
  return 1
}

read -r root_device </root-device
patiently test -b "$root_device"
patiently test -b /dev/vdb
if [ -d /sys/module/usbhid ]; then
  patiently link_input keyboard 'AT .* keyboard'
  patiently link_input tablet 'USB Tablet'
fi

mount -t ext4 -o noatime,nosuid,nodev,noinit_itable "$root_device" /root
mkdir -p /root/dev /root/proc /root/sys "/root$kit"
mount -t ext4 -o ro,nosuid,nodev /dev/vdb "/root$kit"
for folder in dev sys proc; do
  /bin/busybox mount -o move "/$folder" "/root/$folder"
done
exec /bin/busybox switch_root /root "$kit/ld.so" --library-path "$kit" "$kit/lanes-init"
