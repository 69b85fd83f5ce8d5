files_dep = declare_dependency(
  link_with: static_library('lanes-files',
    'lanes-file-change.c',
    'lanes-copies.c',
    'lanes-copy-in.c',
    'lanes-hazards.c',
    'lanes-review-patches.c',
    'lanes-review.c',
    dependencies: link_dep,
  ),
  include_directories: '.',
  dependencies: link_dep,
)
