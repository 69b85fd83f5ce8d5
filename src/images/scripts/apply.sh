# Applies a recipe, in a container of the image that it builds on. The arguments are its packages.
# Its other parts are numbered files under /mnt.
export DEBIAN_FRONTEND=noninteractive
cd /

if [ $# -gt 0 ]; then
  if ! command -v apt-get >/dev/null; then
    echo "The image has no apt-get. Install packages with a set-up command instead."
    exit 1
  fi
  apt-get --quiet --error-on=any update >/dev/null
  apt-get --quiet --yes --no-install-recommends -o APT::Status-Fd=3 -o Dpkg::Use-Pty=0 \
    install "$@" 3>&1
  apt-get clean
  rm -rf /var/lib/apt/lists/*
fi

if ! grep -qs '^[^:]*:[^:]*:1000:' /etc/passwd; then
  echo "agent:x:1000:1000:Agent:/home/agent:$(command -v bash || echo /bin/sh)" >>/etc/passwd
  echo 'agent:x:1000:' >>/etc/group
fi
if [ ! -d /home/agent ]; then
  mkdir -p /home/agent/Downloads
  [ ! -d /etc/skel ] || cp -R /etc/skel/. /home/agent
fi

for contents in /mnt/contents/*; do
  [ -e "$contents" ] || continue
  path=$(cat "/mnt/paths/${contents##*/}")
  mkdir -p "${path%/*}/"
  cat "$contents" >"$path"
  chmod "$(cat "/mnt/modes/${contents##*/}")" "$path"
done

for command in /mnt/setup/*; do
  [ -e "$command" ] || continue
  echo "lanes-command:${command##*/}"
  /bin/sh -e "$command"
done

find /home/agent ! -user 1000 -exec chown -h 1000:1000 {} +

# Nothing in a lane may gain privileges.
find / -xdev -type f \( -perm -4000 -o -perm -2000 \) -exec chmod ug-s {} +
