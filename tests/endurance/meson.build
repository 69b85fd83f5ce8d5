shared_module('mishaps', 'mishaps.c', kwargs: unsanitized)

# The short slices of what build-aux/endure runs.
foreach name : ['faults', 'churn', 'soak']
  test(name, find_program('env'),
    args: ['node', '--test-reporter=tap', files(name + '.test.js')],
    env: {'LANES_BUILD_DIR': meson.project_build_root()},
    suite: ['endurance', 'image'],
    protocol: 'tap',
    timeout: 600,
  )
endforeach
