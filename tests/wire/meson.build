test('wire',
  executable('test-wire', 'test-wire.c', dependencies: [test_dep, wire_dep]),
  protocol: 'tap',
  suite: 'wire',
  timeout: 240,
)
