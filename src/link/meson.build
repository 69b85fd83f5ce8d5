link_enums = gnome.mkenums_simple('lanes-link-types', sources: 'lanes-link.h')

link_deps = [pixels_dep, tree_dep, wire_dep]

link_lib = static_library('link',
  'lanes-link.c',
  'lanes-link-command.c',
  'lanes-link-files.c',
  'lanes-link-look.c',
  'lanes-link-thumbnail.c',
  link_enums,
  dependencies: link_deps,
)

link_dep = declare_dependency(link_with: link_lib, include_directories: '.', dependencies: link_deps)
