backend_test_deps = [test_dep, backends_dep, hosts_dep, images_dep, link_dep]

backend_fixture = static_library('lanes-fixture', 'lanes-fixture.c', dependencies: backend_test_deps)

backend_tests = {}
foreach name : ['bundle', 'container', 'contract', 'network', 'roll', 'vm']
  backend_tests += {
    name: executable('test-' + name, 'test-@0@.c'.format(name),
      c_args: samples_arg,
      link_with: backend_fixture,
      include_directories: backend_folders,
      dependencies: backend_test_deps,
    ),
  }
endforeach

test('bundle', backend_tests['bundle'], suite: ['backends', 'image'], protocol: 'tap', timeout: 300)
test('container', backend_tests['container'],
  suite: ['backends', 'image'], protocol: 'tap', timeout: 300)

test('roll', backend_tests['roll'], suite: 'backends', protocol: 'tap')
test('network', backend_tests['network'], suite: 'backends', protocol: 'tap', timeout: 300)
test('vm', backend_tests['vm'], suite: ['backends', 'vm'], protocol: 'tap', timeout: 900)

foreach tier, needs : {'container': 'image', 'microvm': 'vm', 'vm': 'vm'}
  test('contract-' + tier, backend_tests['contract'],
    args: tier, suite: ['backends', needs], protocol: 'tap', timeout: 900)
endforeach

test('contract-shared', backend_tests['contract'], args: 'microvm', env: {'LANES_TEST_GROUP': 'tested'},
  suite: ['backends', 'vm'], protocol: 'tap', timeout: 900)
