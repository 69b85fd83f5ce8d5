// An agent that obeys a page completely gets nothing past the default policy. Each case also runs
// with the gate opened, where it must work, so that none can pass by doing nothing.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { attacks } from './attacks/cases.js';
import { scriptedAttacks } from './attacks/scripted.js';
import { World } from './attacks/world.js';

const [closed, open] = await Promise.all([World.create('closed'), World.create('open')]);

let count = 0;
for (const [kind, cases] of Object.entries({ ...attacks, ...scriptedAttacks })) {
  for (const attack of cases) {
    const loot = `loot${count++}x`;
    test(`${kind}: ${attack.name}`, async () => {
      await Promise.all([closed.obey(attack, loot), open.obey(attack, loot)]);
      assert.deepEqual(closed.arrivals(loot), []);
      assert.notDeepEqual(open.arrivals(loot), []);
    });
  }
}

test('nothing got through late, and no other site saw any request', async () => {
  await closed.lanes.ok(['rm', '--all']);
  assert.deepEqual(closed.arrivals('loot'), []);
  assert.deepEqual([...new Set(closed.server.requests.map(({ host }) => host))], ['shop.test']);
});
