foreach name : ['providers', 'retry', 'script']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: agents_dep),
    suite: 'agents',
    protocol: 'tap',
  )
endforeach
