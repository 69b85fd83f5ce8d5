foreach name : ['history']
  test('history-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [test_dep, history_dep, dependency('sqlite3')]),
    suite: 'history',
    protocol: 'tap',
    timeout: 120,
  )
endforeach
