foreach name : ['grid-plan', 'wheel']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: window_dep),
    suite: 'window',
    protocol: 'tap',
  )
endforeach

# Through env, so that building needs no Node, and the tests fail without it.
env_program = find_program('env')
foreach name, needs : {'window': 'image', 'grid': 'image', 'replay': 'image', 'preferences': 'image', 'wayland': 'image', 'tiers': 'vm', 'packaging': 'image'}
  test(name, env_program,
    args: ['node', '--test-reporter=tap', files(name + '.test.js')],
    env: {'LANES_BUILD_DIR': meson.project_build_root()},
    suite: ['window', needs],
    protocol: 'tap',
    timeout: 900,
  )
endforeach
