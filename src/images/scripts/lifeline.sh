# Runs a script as the first process of a PID namespace, until it ends or standard input closes.
# Either way the kernel then ends everything that the script started.
. ./proxies.sh
PATH=$PATH:/usr/sbin:/usr/bin:/sbin:/bin
umask 022

exec 3<&0
/bin/sh -e "$@" </dev/null 3<&- &
script=$!
{ read -r _ <&3; kill -KILL "$script"; } &
wait "$script"
