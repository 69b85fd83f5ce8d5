node = find_program('node', required: false, disabler: true)

test('tally', node,
  args: ['--test-reporter=tap', files('tally.test.js')],
  suite: 'runner',
  protocol: 'tap',
)
