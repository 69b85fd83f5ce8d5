# A sanitizer could not live in its cell.
executable('lanes-net',
  'lanes-cell.c',
  'lanes-net.c',
  dependencies: [dependency('glib-2.0'), dependency('libseccomp'), dependency('slirp', version: '>= 4.7')],
  kwargs: unsanitized,
  install: true,
  install_dir: pkglibexecdir,
)
