/* Where things are inside a lane, on every tier. */
#pragma once

#define LANES_GUEST_UID 1000
#define LANES_GUEST_USER "1000:1000"
#define LANES_GUEST_HOME "/home/agent"
#define LANES_GUEST_DOWNLOADS LANES_GUEST_HOME "/Downloads"
#define LANES_GUEST_HOSTNAME "lane"
#define LANES_GUEST_HOSTS "127.0.0.1 localhost " LANES_GUEST_HOSTNAME "\n::1 localhost\n"
#define LANES_GUEST_KIT "/opt/lanes-kit"

/* The guest's own files, and the one of them that holds the browser's cookies and tabs. */
#define LANES_GUEST_FOLDER "/tmp/lanes-guest"
#define LANES_BROWSER_STATE "browser-state.json"

/* In a shared VM: a folder for each lane, and the word on the kernel's command line. */
#define LANES_GUEST_MEMBERS "/var/lib/lanes-members"
#define LANES_GROUP_VARIABLE "lanes_group"

/* The names of a VM's virtio ports. */
#define LANES_PORT_WIRE "io.github.agentlanes.wire"
#define LANES_PORT_CLOCK "io.github.agentlanes.clock"

/* The start of an argument vector that runs one of the kit's programs. */
#define LANES_KIT_COMMAND(program)                                                                 \
  (LANES_GUEST_KIT "/ld.so"), "--library-path", LANES_GUEST_KIT, (LANES_GUEST_KIT "/" program)
