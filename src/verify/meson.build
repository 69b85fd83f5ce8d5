verify_dep = declare_dependency(
  link_with: static_library('lanes-verify', 'lanes-verify.c', 'lanes-walls.c', dependencies: link_dep),
  include_directories: '.',
  dependencies: link_dep,
)
