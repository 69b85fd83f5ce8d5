test('demo', executable('test-demo', 'test-demo.c', dependencies: [test_dep, client_dep]),
  suite: ['demo', 'image'],
  protocol: 'tap',
  timeout: 600,
)
