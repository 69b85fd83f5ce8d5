import assert from 'node:assert/strict';
import { test } from 'node:test';

import { tally } from './tally.js';

/** @type {[string, string, boolean, number[]][]} name, output, exit status was 0, counts */
const runs = [
  ['cases are counted one by one', '1..3\nok 1 /a\nok 2 /b # SKIP why\nnot ok 3 /c', false, [1, 1, 1]],
  ['a crash after a pass is a failure', '1..2\nok 1 /a\nBail out! assertion', false, [1, 1, 0]],
  ['a crash at exit is a failure', '1..1\nok 1 /a', false, [1, 1, 0]],
  ['stopping short of the plan is a failure', '1..2\nok 1 /a', true, [1, 1, 0]],
  ['running no case is a failure', '1..0', true, [0, 1, 0]],
  ['suites are not cases', '    ok 1\n    ok 2\nok 1\n1..1\n# pass 2\n# fail 0', true, [2, 0, 0]],
  ['a cancelled case has failed', '1..2\n# pass 1\n# fail 0\n# cancelled 1', true, [1, 1, 0]],
];
for (const [name, output, succeeded, [passed, failed, skipped]] of runs)
  test(name, () => assert.deepEqual(tally({ output, succeeded, tap: true }), { passed, failed, skipped }));

test('a program that speaks no TAP is one case', () => {
  assert.deepEqual(tally({ output: '', succeeded: true, tap: false }), { passed: 1, failed: 0, skipped: 0 });
  assert.deepEqual(tally({ output: '', succeeded: false, tap: false }), { passed: 0, failed: 1, skipped: 0 });
});
