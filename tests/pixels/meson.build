test('scaler', executable('test-scaler', 'test-scaler.c', dependencies: pixels_dep),
  suite: 'pixels',
  protocol: 'tap',
)
