base_deps = [
  dependency('gio-2.0', version: '>= 2.74'),
  dependency('gio-unix-2.0'),
  dependency('json-glib-1.0', version: '>= 1.6'),
]

model_types = gnome.mkenums_simple('lanes-model-types', sources: 'lanes-model.h')

base_lib = static_library('lanes-base',
  'lanes-condition.c',
  'lanes-deadline.c',
  'lanes-error.c',
  'lanes-fiber.c',
  'lanes-finding.c',
  'lanes-heap.c',
  'lanes-json-parse.c',
  'lanes-json-print.c',
  'lanes-json.c',
  'lanes-model.c',
  'lanes-options.c',
  'lanes-paths.c',
  'lanes-portable.c',
  'lanes-process.c',
  'lanes-rate.c',
  'lanes-readiness.c',
  'lanes-replace.c',
  'lanes-stream.c',
  'lanes-subtree.c',
  'lanes-text.c',
  'lanes-token.c',
  'lanes-units.c',
  model_types,
  dependencies: base_deps,
)

base_dep = declare_dependency(
  sources: model_types[1],
  link_with: base_lib,
  include_directories: '.',
  dependencies: base_deps,
)
