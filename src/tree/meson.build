tree_dep = declare_dependency(
  link_with: static_library('lanes-tree',
    'lanes-entry.c',
    'lanes-stage.c',
    'lanes-tree.c',
    dependencies: base_dep,
  ),
  include_directories: '.',
  dependencies: base_dep,
)
