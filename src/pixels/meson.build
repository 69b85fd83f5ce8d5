# Its loops over pixels are written for the compiler to vectorize.
pixels_lib = static_library('lanes-pixels', 'lanes-scaler.c', 'lanes-viewing.c',
  dependencies: dependency('glib-2.0'),
  override_options: ['optimization=3'],
)

pixels_dep = declare_dependency(
  link_with: pixels_lib,
  include_directories: '.',
  dependencies: dependency('glib-2.0'),
)
