tasks_dep = declare_dependency(
  link_with: static_library('lanes-tasks',
    'lanes-csv.c',
    'lanes-encoding.c',
    'lanes-run-plan.c',
    'lanes-sheet.c',
    'lanes-task-file.c',
    dependencies: base_dep,
  ),
  include_directories: '.',
  dependencies: base_dep,
)
