backend_folders = include_directories('container', 'vm')

backends_lib = static_library('lanes-backends',
  'container/lanes-census.c',
  'container/lanes-cgroup.c',
  'container/lanes-container-backend.c',
  'container/lanes-container-host.c',
  'container/lanes-container.c',
  'container/lanes-kit-archive.c',
  'container/lanes-watchdog.c',
  'lanes-backend.c',
  'lanes-backends.c',
  'lanes-counters.c',
  'lanes-lane-folder.c',
  'vm/lanes-disks.c',
  'vm/lanes-hypervisor.c',
  'vm/lanes-kvm.c',
  'vm/lanes-libvirt-daemon.c',
  'vm/lanes-machine.c',
  'vm/lanes-network.c',
  'vm/lanes-obituary.c',
  'vm/lanes-tsc.c',
  'vm/lanes-vm-backend.c',
  'vm/lanes-vm.c',
  include_directories: backend_folders,
  dependencies: [
    base_dep,
    images_dep,
    dependency('libarchive'),
    dependency('libvirt'),
    dependency('libvirt-gobject-1.0'),
  ],
)

backends_dep = declare_dependency(
  link_with: backends_lib,
  include_directories: '.',
  dependencies: base_dep,
)
