# Creates the file has-display if the container in the argument has a VNC X server.
root=$(sh podman.sh mount "$1")
mountpoint -q "$root"

for server in "$root"/usr/bin/Xvnc "$root"/usr/bin/Xtigervnc "$root"/usr/local/bin/Xvnc; do
  if [ -L "$server" ] || [ -f "$server" ]; then
    : >has-display
  fi
done
