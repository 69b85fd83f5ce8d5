foreach name : ['budget', 'forecast', 'state']
  test('lane-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [test_dep, lane_dep]),
    suite: 'lane',
    protocol: 'tap',
    timeout: 120,
  )
endforeach
