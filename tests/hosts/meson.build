test('hosts',
  executable('test-hosts', 'test-hosts.c',
    include_directories: '../../src/hosts/kubernetes',
    dependencies: [test_dep, hosts_dep],
  ),
  protocol: 'tap',
  suite: 'hosts',
)
