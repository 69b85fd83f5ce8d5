lanesd = executable('lanesd',
  'lanes-residence.c',
  'main.c',
  dependencies: doors_dep,
  install: true,
  install_dir: pkglibexecdir,
)
