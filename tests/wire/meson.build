test('wire',
  executable('test-wire', 'test-wire.c', dependencies: [test_dep, wire_dep]),
  protocol: 'tap',
  suite: 'wire',
  timeout: 240,
)

test('tether',
  executable('test-tether', 'test-tether.c', dependencies: [test_dep, wire_dep]),
  protocol: 'tap',
  suite: 'wire',
  timeout: 240,
)
