screen_test_deps = [test_dep, screen_dep, dependency('gdk-pixbuf-2.0')]

screen_tests = {
  'confinement': [confinement_dep],
  'fences': [],
  'keys': [],
  'motion': [],
  'picture': [],
  'bad-server': [],
  'qemu': [],
  'xvnc': [dependency('xcb')],
}

foreach name, dependencies : screen_tests
  test('screen-' + name,
    executable('test-' + name, 'test-' + name + '.c', 'pictures.c',
      dependencies: screen_test_deps + dependencies,
    ),
    depends: screen_program,
    suite: 'screen',
    protocol: 'tap',
    timeout: 240,
  )
endforeach
