guest_deps = [
  pixels_dep,
  tree_dep,
  wire_dep,
  dependency('gio-unix-2.0'),
  dependency('libpng'),
  dependency('xcb'),
  dependency('xcb-damage'),
  dependency('xcb-shm'),
  dependency('xcb-xtest'),
  dependency('xkbcommon'),
]

guest_resources = gnome.compile_resources('lanes-guest-resources', 'guest.gresource.xml',
  c_name: 'lanes_guest',
)

guest_lib = static_library('guest',
  'lanes-browser-state.c',
  'lanes-browser.c',
  'lanes-catch-up.c',
  'lanes-cdp.c',
  'lanes-child.c',
  'lanes-clone.c',
  'lanes-command.c',
  'lanes-console.c',
  'lanes-desktop.c',
  'lanes-devtools.c',
  'lanes-environment.c',
  'lanes-files.c',
  'lanes-grabber.c',
  'lanes-home.c',
  'lanes-inject.c',
  'lanes-inspect.c',
  'lanes-keymap.c',
  'lanes-look.c',
  'lanes-navigate.c',
  'lanes-outline.c',
  'lanes-page-input.c',
  'lanes-page.c',
  'lanes-ports.c',
  'lanes-request.c',
  'lanes-resident.c',
  'lanes-rfb.c',
  'lanes-screencast.c',
  'lanes-socket.c',
  'lanes-surface.c',
  'lanes-tabs.c',
  'lanes-thumbnail.c',
  'lanes-trees.c',
  'lanes-typing.c',
  'lanes-widgets.c',
  'lanes-x11.c',
  'lanes-zrle.c',
  dependencies: guest_deps,
)

guest_dep = declare_dependency(link_with: guest_lib, include_directories: '.', dependencies: guest_deps)

kit_programs = [executable('lanes-guest', 'main.c', guest_resources, dependencies: guest_dep)]

kit_programs += executable('lanes-init', 'init/lanes-init.c', 'init/lanes-orders.c', 'init/lanes-system.c',
  dependencies: base_dep.partial_dependency(compile_args: true, includes: true, link_args: true),
)

kit_programs += executable('lanes-pod', 'pod/lanes-pod.c', guest_resources, dependencies: guest_dep)

group_includes = include_directories('init')

kit_programs += executable('lanes-enclose', 'group/lanes-enclose.c', 'init/lanes-system.c',
  include_directories: group_includes,
  dependencies: base_dep.partial_dependency(compile_args: true, includes: true, link_args: true),
)

kit_programs += executable('lanes-keeper',
  'group/lanes-keeper.c',
  'group/lanes-member.c',
  'init/lanes-system.c',
  include_directories: group_includes,
  dependencies: [wire_dep, dependency('gio-unix-2.0')],
)

kit = custom_target('kit',
  input: kit_programs,
  output: 'kit',
  command: [find_program('make-kit'), '@OUTPUT@', '@INPUT@'],
  build_by_default: true,
  install: true,
  install_dir: pkglibexecdir,
)
