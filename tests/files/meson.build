foreach name : ['hazards', 'tree']
  test('files-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [test_dep, files_dep]),
    suite: 'files',
    protocol: 'tap',
    timeout: 120,
  )
endforeach
