node = find_program('node', required: false, disabler: true)

foreach name : ['packages', 'tally']
  test(name, node,
    args: ['--test-reporter=tap', files(name + '.test.js')],
    suite: 'runner',
    protocol: 'tap',
  )
endforeach
