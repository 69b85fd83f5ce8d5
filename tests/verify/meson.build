test('verify-walls',
  executable('test-walls', 'test-walls.c', dependencies: [test_guest_dep, verify_dep]),
  depends: kit,
  suite: 'verify',
  protocol: 'tap',
  timeout: 240,
)
