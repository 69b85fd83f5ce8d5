# Benchmarks compile their own copy. This one keeps it free of warnings.
executable('probe', 'baseline/probe.c',
  dependencies: [dependency('libpng'), dependency('xcb'), dependency('xcb-shm'), dependency('xcb-xtest')],
)
