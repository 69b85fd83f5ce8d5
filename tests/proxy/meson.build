test('proxy',
  executable('test-proxy', 'test-proxy.c', 'proxy-fixture.c',
    dependencies: [gate_fixture_dep, proxy_dep],
  ),
  suite: 'proxy',
  protocol: 'tap',
  timeout: 300,
)
