// A new user's first minutes, by keyboard alone: the demo, approve, deny, take over, hand back, replay.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Lane } from '../e2e/harness/index.js';

const UNWATCHED = ['find-gift', 'write-review', 'fill-basket'];

/** The window must be open and empty, and is left so. @param {import('./desktop.js').Session} desktop */
export function walkByKeyboard(desktop) {
  const { lanes } = desktop;
  const shopper = new Lane(lanes, 'compare-prices');
  const tracker = new Lane(lanes, 'track-order');

  test('by keyboard: the first run offers the demo', async () => {
    await desktop.press('Try the Demo');
    await desktop.until('five lanes', async () => (await lanes.json(['list'])).length === 5);

    // These three need no person, and a browser each.
    await lanes.ok(['rm', ...UNWATCHED]);
    await lanes.waitForApproval(({ lane }) => lane === shopper.name);
    await lanes.waitForApproval(({ lane }) => lane === tracker.name);
    await desktop.find('label', '2 Waiting');
  });

  test('by keyboard: the shortcut goes from one waiting lane to the next, oldest first', async () => {
    const titles = { [shopper.name]: 'Another Site', [tracker.name]: 'Request for Help' };
    const [first, second] = (await lanes.approvals()).map(({ lane }) => titles[lane]);
    for (const title of [first, second]) {
      await desktop.key('ctrl+j');
      await desktop.until(title, async () => (await desktop.widgets()).findLast(({ focused }) => focused)?.window === title);
    }
    if (second !== titles[shopper.name]) await desktop.key('ctrl+j');
  });

  test('by keyboard: approve, and the finished lane shows its answer', async () => {
    await desktop.press('Allow Once');
    await desktop.find('label', 'Done');
    assert.match((await shopper.show()).result, /^Yes: \$14/);
    await desktop.until('the answer on its tile', async () => (await desktop.texts()).some((text) => text.startsWith('Yes: $14')));
  });

  test('by keyboard: deny', async () => {
    const call = tracker.finish('shell', { command: 'curl -s http://bargain-plants.test/' });
    await desktop.find('button', 'Review…');
    await desktop.key('ctrl+j');
    await desktop.find('button', 'Answer');
    await desktop.key('ctrl+j');
    await desktop.find('button', 'Allow Once');
    await desktop.type('not there');
    await desktop.press('Deny');
    assert.match((await call).text, /not there/);
    await desktop.waitUntilGone('button', 'Allow Once');
  });

  test('by keyboard: take over, type, and hand back', async () => {
    await desktop.key('ctrl+j');
    await desktop.find('button', 'Answer');
    await desktop.key('alt+t');
    await desktop.find('label', /^Press Ctrl\+Alt/);

    // The window's own Ctrl+T is “Take Over”. Here it must open a tab in the lane's browser.
    await desktop.key('ctrl+t');
    await desktop.type('fern-and-pot.test/plant/cactus');
    await desktop.key('Return');
    await desktop.key('Control_L+Alt_L');
    await desktop.find('label', /^Click the screen/);
    await desktop.key('space');
    await desktop.waitUntilGone('button', 'Hand Back');
    await lanes.waitForApproval(({ untrusted }) => untrusted?.includes('still there'));
  });

  test('by keyboard: replay', async () => {
    await desktop.key('alt+x');
    await desktop.find('label', /^Step \d+ of/);
    await desktop.key('Home', 'Right');
    await desktop.find('label', /^Step 2 of/);
    await desktop.key('Escape');
    await desktop.waitUntilGone('label', /^Step \d+ of/);
    await desktop.key('alt+Left');
  });

  test('by keyboard: the demo is stopped and cleared away', async () => {
    await desktop.press('Stop the Run');
    await desktop.press('Dismiss the Run');
    await desktop.find('button', 'Try the Demo');
  });
}
