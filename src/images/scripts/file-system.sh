# Writes the container's files as an ext4 file system, at an offset in a disk.
container=$1 disk=$2 offset=$3 size=$4
root=$(sh podman.sh mount "$container")
mountpoint -q "$root"

# The disk is sparse. The journal is small because every lane writes a copy of it.
truncate --size=$((offset + size)) "$disk"
mke2fs -q -F -t ext4 -b 4096 -I 256 -i 32768 -m 0 -L lanes-root -J size=8 \
  -O sparse_super2,^resize_inode -E "offset=$offset,root_owner=0:0,num_backup_sb=0" \
  -d "$root" "$disk" $((size / 4096))

# Added to the disk and not to the folder, where a link of the image could lead out of it.
cat >additions <<'END'
mkdir /etc
mkdir /etc/lanes
rm /etc/lanes/environment
write environment /etc/lanes/environment
set_inode_field /etc/lanes/environment mode 0100644
set_inode_field / mode 040755
END
for folder in /etc /etc/lanes; do
  if debugfs -R "stat $folder" "$disk?offset=$offset" 2>/dev/null | grep -q '^Inode:'; then
    sed -i "\\|^mkdir $folder\$|d" additions
  fi
done
debugfs -w -f additions "$disk?offset=$offset" >/dev/null 2>&1
debugfs -R 'cat /etc/lanes/environment' "$disk?offset=$offset" 2>/dev/null | cmp - environment
