xkbcommon_dep = dependency('xkbcommon')

# Its loops over pixels are written for the compiler to vectorize.
picture_lib = static_library('lanes-picture', 'lanes-picture.c', 'lanes-png.c',
  dependencies: [base_dep, pixels_dep, dependency('libisal'), dependency('libjpeg')],
  override_options: ['optimization=3'],
)

screen_lib = static_library('lanes-screen',
  'lanes-camera.c',
  'lanes-decoder.c',
  'lanes-frame-file.c',
  'lanes-fences.c',
  'lanes-framebuffer.c',
  'lanes-input.c',
  'lanes-keys.c',
  'lanes-motion.c',
  'lanes-screen-process.c',
  'lanes-screen.c',
  link_with: picture_lib,
  dependencies: [base_dep, pixels_dep, xkbcommon_dep],
)

screen_dep = declare_dependency(
  link_with: screen_lib,
  include_directories: '.',
  dependencies: [base_dep, pixels_dep, xkbcommon_dep],
)

confinement_dep = declare_dependency(
  sources: files('lanes-confinement.c'),
  dependencies: dependency('libseccomp'),
)

screen_program = executable('lanes-screen', 'main.c',
  dependencies: [confinement_dep, pixels_dep, dependency('gvnc-1.0'), xkbcommon_dep],
  install: true,
  install_dir: pkglibexecdir,
)
