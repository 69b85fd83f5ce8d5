# Puts home.tar in place of the home folder of the container in the argument.
root=$(sh podman.sh mount "$1")
mountpoint -q "$root"

# A link in the image would lead out of it.
if [ -L "$root/home" ]; then
  echo "The image's /home is a link."
  exit 1
fi
rm -rf "$root/home/agent"
mkdir -p "$root/home/agent"
chown 1000:1000 "$root/home/agent"

# The archive is hostile, so podman unpacks it, in a chroot.
sh podman.sh cp - "$1:/home/agent" <home.tar
chown -hR 1000:1000 "$root/home/agent"
