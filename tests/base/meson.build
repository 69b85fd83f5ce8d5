foreach name : ['fiber', 'json', 'options', 'paths', 'rate', 'readiness', 'text']
  test('base-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [test_dep, base_dep]),
    suite: 'base',
    protocol: 'tap',
    timeout: 120,
  )
endforeach
