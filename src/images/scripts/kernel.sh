# Shared by the two boot scripts, which run in a throwaway container of a Debian image.
export DEBIAN_FRONTEND=noninteractive

# install_tools PACKAGE...
install_tools() {
  apt-get --quiet --error-on=any update >/dev/null
  apt-get --quiet --yes --no-install-recommends install kmod cpio xz-utils "$@"
}

# unpack PACKAGE...: into /tmp/unpacked, which is far quicker than installing a kernel.
unpack() {
  (
    mkdir -p /tmp/packages /tmp/unpacked
    cd /tmp/packages
    apt-get --quiet -o APT::Sandbox::User=root download "$@"
    for package in *.deb; do
      dpkg-deb --extract "$package" /tmp/unpacked
      rm "$package"
    done
  )
}

# make_kernel METAPACKAGE ROOT_DEVICE MODULE...: writes /tmp/vmlinuz and /tmp/initrd.
make_kernel() {
  package=$(apt-cache depends "$1" | awk '$1 == "Depends:" && $2 ~ /^linux-image-/ { print $2 }')
  version=${package#linux-image-}
  root_device=$2
  shift 2

  unpack "$package" busybox-static
  [ -d /tmp/unpacked/lib/modules ] || ln -s usr/lib /tmp/unpacked/lib
  depmod --basedir /tmp/unpacked "$version"
  cp "/tmp/unpacked/boot/vmlinuz-$version" /tmp/vmlinuz

  mkdir -p /tmp/early/bin /tmp/early/modules
  cp "$(find /tmp/unpacked -type f -path '*/bin/busybox')" /tmp/early/bin/
  install -m 755 /mnt/init.sh /tmp/early/init
  echo "$root_device" >/tmp/early/root-device

  # In the order in which they must be loaded.
  modprobe --dirname /tmp/unpacked --set-version "$version" --show-depends --all "$@" >/tmp/needed
  awk '$1 == "insmod" && !seen[$2]++ { printf "%03d %s\n", NR, $2 }' /tmp/needed |
    while read -r number module; do
      xz --decompress --force --stdout "$module" >"/tmp/early/modules/$number.ko"
    done
  (cd /tmp/early && find . | cpio --quiet --create --format=newc) >/tmp/initrd
}
