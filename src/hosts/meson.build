hosts_deps = [backends_dep, images_dep, wire_dep]

hosts_lib = static_library('lanes-hosts',
  'kubernetes/lanes-kubectl.c',
  'kubernetes/lanes-pod-backend.c',
  'kubernetes/lanes-pod-image.c',
  'kubernetes/lanes-pod-spec.c',
  'kubernetes/lanes-pod.c',
  'lanes-carrier.c',
  'lanes-host-address.c',
  'lanes-host.c',
  'lanes-hosts.c',
  'lanes-line.c',
  'lanes-terms.c',
  'ssh/lanes-parcel.c',
  'ssh/lanes-ssh-backend.c',
  'ssh/lanes-ssh-image.c',
  'ssh/lanes-ssh-line.c',
  include_directories: [include_directories('kubernetes', 'ssh'), backend_folders],
  dependencies: hosts_deps,
)

hosts_dep = declare_dependency(
  link_with: hosts_lib,
  include_directories: '.',
  dependencies: backends_dep,
)

executable('lanes-host',
  'outpost/lanes-errands.c',
  'outpost/lanes-sent-image.c',
  'outpost/main.c',
  include_directories: 'ssh',
  dependencies: [hosts_dep, hosts_deps],
  install: true,
  install_dir: pkglibexecdir,
)
