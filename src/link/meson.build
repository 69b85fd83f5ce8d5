link_enums = gnome.mkenums_simple('lanes-link-types', sources: 'lanes-link.h')

link_lib = static_library('link',
  'lanes-link.c',
  'lanes-link-command.c',
  'lanes-link-files.c',
  'lanes-link-look.c',
  link_enums,
  dependencies: [wire_dep, tree_dep],
)

link_dep = declare_dependency(link_with: link_lib, include_directories: '.', dependencies: [wire_dep, tree_dep])
