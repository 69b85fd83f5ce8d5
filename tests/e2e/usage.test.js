// What `lanes` does by itself: none of this needs a daemon, and none of it may start one.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';

import { Instance, LANES, Process } from './harness/index.js';

const lanes = new Instance();

test('--version names the program and its version', async () => {
  assert.match(await lanes.ok(['--version']), /^lanes \d+\.\d+\.\d+$/);
});

test('every command in the help has help of its own', async () => {
  const rows = (await lanes.ok(['--help'])).matchAll(/^ {2}([a-z-]+(?: [a-z-]+)?) /gm);
  const commands = [...rows].map((row) => row[1]);
  assert.ok(commands.includes('new') && commands.includes('shutdown'));
  for (const command of commands) {
    const help = await lanes.ok([...command.split(' '), '--help']);
    assert.ok(help.includes(`lanes ${command} [OPTION…]`), help);
    assert.equal(await lanes.ok(['help', ...command.split(' ')]), help);
  }
});

/** @type {[string[], RegExp][]} */
const mistakes = [
  [['lisst'], /Did you mean list\?/],
  [['--json', 'list'], /A command comes before its options/],
  [['new', '--teir', 'vm'], /--teir.*lanes new --help/],
  [['new', '--tier', 'box'], /--tier.*container, microvm, vm/],
  [['new', '--memory', 'lots'], /--memory/],
  [['new', '--memory'], /--memory/],
  [['new', '--size', '0x0'], /--size/],
  [['new', '--name', '../up'], /name/],
  [['new', 'extra'], /“extra” is one argument too many/],
  [['show'], /lanes show LANE/],
  [['show', 'nobody'], /no lane named “nobody”/],
  [['log', 'nobody'], /no lane named “nobody”/],
  [['rm'], /--all/],
  [['pause', '--all', 'one'], /--all/],
  [['call', 'one', 'click', '{x: 1}'], /one JSON object/],
  [['call', 'one', 'click', '[]'], /one JSON object/],
  [['mcp', '--lane', 'one', '--allow', 'example.com'], /--lane takes no others/],
  [['mcp', '--lane', 'nobody'], /no lane named “nobody”/],
  [['approve', 'abc', '--for', 'ever'], /once, lane, run/],
  [['deny', 'abc'], /lanes approvals/],
  [['budget', 'plenty'], /plenty/],
];
for (const [args, message] of mistakes) {
  test(`“lanes ${args.join(' ')}” is one clear message and exit code 2`, async () => {
    const { status, stdout, stderr } = await lanes.run(args);
    assert.deepEqual({ status, stdout }, { status: 2, stdout: '' });
    assert.match(stderr, /^lanes: [^\n]+\n$/);
    assert.match(stderr, message);
  });
}

test('a message does not pass control characters on to the terminal', async () => {
  for (const args of [['\x1b[2J'], ['show', '\x1b[2J'], ['new', '--\x1b[2J'], ['budget', '\x1b[2J']])
    assert.match((await lanes.run(args)).stderr, /^[^\x1b]+\[2J[^\x1b]+$/);
});

test('an argument that is not UTF-8 is refused', async () => {
  const script = String.raw`exec "$0" show "$(printf 'a\377')"`;
  const { status, stderr } = await new Process('sh', ['-c', script, LANES], { env: lanes.env }).done;
  assert.equal(status, 2);
  assert.match(stderr, /Argument 2 is not valid UTF-8/);
});

test('arguments past the limit are refused', async () => {
  const { status, stderr } = await lanes.run(['call', 'one', 'type', '-'], { input: Buffer.alloc(33 << 20, ' ') });
  assert.equal(status, 2);
  assert.match(stderr, /larger than 32/);
});

test('an instance name cannot be a path', async () => {
  const { status, stderr } = await lanes.run(['list'], { env: { LANES_INSTANCE: '../other' } });
  assert.equal(status, 2);
  assert.match(stderr, /LANES_INSTANCE/);
});

test('with no daemon there is nothing to report, and none is started', async () => {
  assert.deepEqual(await lanes.json(['list']), []);
  assert.deepEqual(await lanes.approvals(), []);
  await lanes.ok(['rm', '--all']);
  await lanes.ok(['shutdown']);
  assert.deepEqual(lanes.processes(), []);
  assert.ok(!existsSync(lanes.stateFolder));
});
