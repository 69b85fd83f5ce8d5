test('samples',
  executable('test-samples', 'test-samples.c',
    c_args: samples_arg,
    include_directories: [backend_folders, include_directories('../../src/screen')],
    dependencies: [test_dep, agents_dep, files_dep, hosts_dep, lane_dep, screen_dep],
  ),
  suite: 'contract',
  protocol: 'tap',
)
