# Applies a recipe, as root in a container of the image that it builds on. The arguments are the
# packages; the recipe's files are under /mnt/files and its commands in /mnt/setup.
export DEBIAN_FRONTEND=noninteractive

if [ $# -gt 0 ]; then
  if ! command -v apt-get >/dev/null; then
    echo "::fail no-apt"
    exit 1
  fi
  apt-get --quiet --error-on=any update
  apt-get --quiet --yes --no-install-recommends -o APT::Status-Fd=3 -o Dpkg::Use-Pty=0 \
    install "$@" 3>&1
  apt-get clean
  rm -rf /var/lib/apt/lists/*
fi

if ! grep -q '^[^:]*:[^:]*:1000:' /etc/passwd; then
  echo 'agent:x:1000:1000:Agent:/home/agent:/bin/bash' >>/etc/passwd
  echo 'agent:x:1000:' >>/etc/group
  mkdir -p /home/agent/Downloads
  [ ! -d /etc/skel ] || cp -R /etc/skel/. /home/agent
  chown -R 1000:1000 /home/agent
fi

if [ -d /mnt/files ]; then
  cp -R /mnt/files/. /
fi

for command in /mnt/setup/*; do
  [ -e "$command" ] || continue
  echo "::command ${command##*/}"
  sh -e "$command"
done

# Nothing in a lane may gain privileges.
find / -xdev -type f \( -perm -4000 -o -perm -2000 \) -exec chmod ug-s {} +
