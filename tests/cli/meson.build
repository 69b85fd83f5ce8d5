test('output', executable('test-output', 'test-output.c', dependencies: [cli_dep, test_dep]),
  suite: 'cli',
  protocol: 'tap',
)
