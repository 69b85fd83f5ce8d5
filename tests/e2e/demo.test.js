// `lanes demo` as a command. tests/demo plays the demo itself to its end.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Instance, waitFor } from './harness/index.js';

const lanes = new Instance();

test('without a display that works, it says so and leaves nothing', async () => {
  for (const env of [{}, { WAYLAND_DISPLAY: 'no-such-display' }]) {
    const { status, stderr } = await lanes.run(['demo', '--lanes', '1'], { env });
    assert.equal(status, 4);
    assert.match(stderr, /^lanes: There is no display/m);
    assert.deepEqual(await lanes.json(['list']), []);
  }
});

test('a number of lanes that it cannot have is refused', async () => {
  for (const count of ['0', '101', 'many']) assert.equal((await lanes.run(['demo', '--no-window', '--lanes', count])).status, 2);
});

test('Ctrl-C takes the lanes away and gives the budget back', async () => {
  await lanes.ok(['budget', '16G']);
  const demo = lanes.start(['demo', '--no-window']);
  await waitFor('five lanes', async () => (await lanes.json(['list'])).length === 5);
  demo.kill('SIGINT');
  assert.equal((await demo.done).signal, 'SIGINT');
  assert.deepEqual(await lanes.json(['list']), []);
  assert.equal((await lanes.json(['budget']))[0].budget_bytes, 16 * 2 ** 30);
});
