// Ten lanes work under an open window, and neither it nor the daemon grows.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { Door } from '../bench/harness/door.js';
import { Instance, page, startServer } from '../e2e/harness/index.js';
import { Flatness } from './flatness.js';
import { Dice, IS_LONG, SEED, sizeOf } from './settings.js';

const SECONDS = sizeOf(16, 1800);
const DESKTOPS = IS_LONG ? 2 : 1;
const LANES = 10;
const LONGEST_PAUSE_MS = IS_LONG ? 6000 : 2000;

const lanes = new Instance();
const site = await startServer(({ path }) => page(`<h1>${path}</h1><input autofocus>`));

/** @type {Record<string, ((number: number) => [string, object])[]>} */
const CALLS = {
  shell: [
    (number) => ['shell', { command: `seq ${number}` }],
    (number) => ['shell', { command: `curl -s https://site.test/${number}` }],
    (number) => ['shell', { command: `curl -s https://denied.test/${number}; true` }],
    (number) => ['write_file', { path: 'note.txt', content: 'x'.repeat(number) }],
    () => ['list_files', { path: '.' }],
  ],
  desktop: [
    (number) => ['navigate', { url: `https://site.test/${number}` }],
    (number) => ['click', { x: 300 + (number % 500), y: 500 }],
    (number) => ['type', { text: String(number) }],
    () => ['screenshot', {}],
    () => ['read_screen', {}],
  ],
};

await lanes.ok(['budget', '4G']);
const workers = [];
for (let index = 0; index < LANES; index++) {
  const kind = index < DESKTOPS ? 'desktop' : 'shell';
  const lane = await lanes.newLane(['--kind', kind, '--policy', 'locked', ...site.allow('site.test')]);
  const door = await Door.open(lane);
  await door.call(...CALLS[kind][0](1));
  workers.push({ kind, door, dice: new Dice(SEED * LANES + index) });
}
const flatness = await Flatness.watch(lanes);

test(`${LANES} lanes work for ${SECONDS} s (seed ${SEED})`, async (t) => {
  const end = Date.now() + SECONDS * 1000;
  const sampling = setInterval(() => flatness.sample(), 200).unref();
  let calls = 0;

  await Promise.all(
    workers.map(async ({ kind, door, dice }) => {
      for (; Date.now() < end; calls++) {
        await door.call(...dice.pick(CALLS[kind])(dice.below(1000)));
        await sleep(dice.below(LONGEST_PAUSE_MS));
      }
    }),
  );
  clearInterval(sampling);

  t.diagnostic(`${calls} calls, ${site.requests.length} requests`);
  flatness.judge(t);
  assert.deepEqual((await lanes.json(['list'])).map(({ phase }) => phase), Array(LANES).fill('running'));
});
