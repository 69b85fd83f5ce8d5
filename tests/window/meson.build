foreach name : ['grid-plan', 'scale']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: window_dep),
    suite: 'window',
    protocol: 'tap',
  )
endforeach
