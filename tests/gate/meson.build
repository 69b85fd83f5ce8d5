gate_fixture_dep = declare_dependency(
  link_with: static_library('gate-fixture', 'gate-fixture.c', dependencies: [gate_dep, test_dep]),
  include_directories: '.',
  dependencies: [gate_dep, test_dep],
)

foreach name : ['cdp-filter', 'destination', 'gate', 'policy', 'properties']
  test(name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: gate_fixture_dep),
    suite: 'gate',
    protocol: 'tap',
    timeout: 300,
  )
endforeach
