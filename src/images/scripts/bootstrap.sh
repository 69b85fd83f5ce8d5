# Bootstraps a minimal Debian into base.tar. The arguments are the release and its apt sources.
release=$1
shift

mmdebstrap --mode=root --variant=apt --verbose --skip=check/qemu \
  --aptopt='Acquire::Languages "none"' \
  --dpkgopt='force-unsafe-io' \
  --dpkgopt='path-exclude=/usr/share/man/*' \
  --dpkgopt='path-exclude=/usr/share/info/*' \
  --dpkgopt='path-exclude=/usr/share/locale/*' \
  --dpkgopt='path-exclude=/usr/share/doc/*' \
  --dpkgopt='path-include=/usr/share/doc/*/copyright' \
  --include=ca-certificates \
  --customize-hook='echo lane >"$1/etc/hostname" && : >"$1/etc/resolv.conf"' \
  "$release" root "$@"
tar --create --file=base.tar --directory=root --numeric-owner --exclude='./dev/*' .
