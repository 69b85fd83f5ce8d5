test_dep = declare_dependency(
  link_with: static_library('lanes-test', 'lanes-test.c', dependencies: base_dep),
  include_directories: '.',
  dependencies: base_dep,
)
