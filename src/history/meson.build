history_types = gnome.mkenums_simple('lanes-history-types', sources: 'lanes-history.h')

history_dep = declare_dependency(
  link_with: static_library('lanes-history',
    'lanes-event-queries.c',
    'lanes-event-store.c',
    'lanes-frame-store.c',
    'lanes-history-frames.c',
    'lanes-history.c',
    'lanes-journal.c',
    history_types,
    dependencies: [base_dep, dependency('sqlite3')],
  ),
  include_directories: '.',
  dependencies: base_dep,
)
