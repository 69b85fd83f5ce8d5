test_guest_dep = declare_dependency(
  link_with: static_library('lanes-test-guest', 'lanes-test-guest.c', dependencies: [test_dep, link_dep]),
  include_directories: '.',
  dependencies: [test_dep, link_dep],
)

sample_program = executable('sample-program', 'sample-program.c', dependencies: dependency('gtk4'))

guest_tests = {
  'keymap': [test_dep, guest_dep],
  'resident': [test_guest_dep, dependency('gio-unix-2.0')],
  'desktop': [test_guest_dep, dependency('libsoup-3.0')],
}

foreach name, deps : guest_tests
  test('guest-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: deps),
    depends: [kit, sample_program],
    protocol: 'tap',
    suite: 'guest',
    timeout: 600,
  )
endforeach
