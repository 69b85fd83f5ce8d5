// A lane on an SSH host beside one here: round trips, bytes on the link, and memory on this side.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { SshHost } from '../e2e/harness/ssh-host.js';
import { Door, Instance, alternate, benchmark, cpuSeconds, descendants, needImage, page } from './harness/index.js';
import { proportionalBytes, report, startServer, timed } from './harness/index.js';

const ROUND_TRIPS_MS = [50, 400];
const CLICKS = 15;
// After this, a screen has fallen silent and measures its link afresh.
const PAUSE_MS = 6000;
const IDLE_SECONDS = 20;
const MORE_LANES = 3;

const TEXT = Array.from({ length: 3000 }, (_, index) => ((index * 2654435761) % 1e7).toString(36)).join(' ');
const BUTTON = `<button style="width:300px;height:200px;font-size:60px" onclick="this.textContent = ++window.n">0</button>
  <script>n = 0</script><p>${TEXT}`;

needImage('container');
const host = await SshHost.start();
const lanes = new Instance();
const site = await startServer(({ query }) => page(query.has('skip') ? TEXT.slice(Number(query.get('skip'))) : BUTTON));
await host.addTo(lanes, 'far');

/** @param {string[]} flags */
async function openDoor(flags) {
  const door = await Door.open(await lanes.newLane([...flags, ...site.allow('bench.test')]));
  await door.call('navigate', { url: 'https://bench.test/' });
  return door;
}

/** @param {() => unknown} work @returns {Promise<number>} the kilobytes that crossed the link meanwhile */
async function carried(work) {
  const before = await host.link.count();
  await work();
  const after = await host.link.count();
  return (after.out + after.back - before.out - before.back) / 1000;
}

const far = await openDoor(['--on', 'far']);

// Over a long link, the noise of a busy machine is a small part of a round trip.
benchmark('round trips of a click', async () => {
  const near = await openDoor([]);
  let clicks = 0;

  /** @param {Door} door */
  const click = (door) => () => timed(async () => assert.ok((await door.call('click', { x: 150, y: 220 })).content.at(-1).data));

  for (const milliseconds of ROUND_TRIPS_MS) {
    await host.link.setRoundTrip(milliseconds);
    await sleep(PAUSE_MS);
    const samples = await alternate(CLICKS, { near: click(near), far: click(far) }, { warmUp: 1 });
    clicks += CLICKS + 1;
    assert.match((await far.call('read_screen')).content[0].text, new RegExp(`button.*\\b${clicks}\\b`));

    report({ name: `Click and screenshot, ${milliseconds} ms away`, unit: 'ms', lanes: samples.far, baseline: { name: 'here', samples: samples.near } });
    report({
      name: `Round trips that it adds, ${milliseconds} ms away`,
      unit: 'round trips',
      lanes: samples.far.map((time, index) => (time - samples.near[index]) / milliseconds),
      target: { atMost: 2 },
    });
  }
  await lanes.ok(['rm', ...(await lanes.json(['list'])).slice(1).map(({ name }) => name)]);
});

benchmark('bytes on the link', async () => {
  await host.link.setRoundTrip(50);
  await sleep(PAUSE_MS);
  const idle = await carried(() => sleep(IDLE_SECONDS * 1000));
  report({ name: 'An idle lane', unit: 'kB/s', lanes: idle / IDLE_SECONDS, target: { atMost: 1 }, note: 'both ways, with SSH’s overhead' });

  /** @param {string} tool @param {object} args with the stream that goes on for two seconds after input */
  const cost = (tool, args) => carried(() => far.call(tool, args).then(() => sleep(2500)));
  const samples = await alternate(4, {
    click: () => cost('click', { x: 150, y: 220 }),
    page: (round) => cost('navigate', { url: `https://bench.test/?skip=${round * 1000 + 7}` }),
  });
  report({ name: 'A click and its screenshot', unit: 'kB', lanes: samples.click });
  report({ name: 'A new page full of text', unit: 'kB', lanes: samples.page });
});

benchmark('cost on this computer', async () => {
  await host.link.setRoundTrip(0);
  const ours = () => descendants([lanes.daemonPid()]);
  const before = proportionalBytes(ours());
  for (let count = 0; count < MORE_LANES; count++) await (await openDoor(['--on', 'far'])).call('screenshot');
  report({ name: 'Memory here for each further remote lane', unit: 'MB', lanes: (proportionalBytes(ours()) - before) / MORE_LANES / 2 ** 20 });

  const began = cpuSeconds(ours());
  const idle = await carried(() => sleep(IDLE_SECONDS * 1000));
  report({ name: 'CPU here for each idle remote lane', unit: 'ms/s', lanes: ((cpuSeconds(ours()) - began) * 1000) / IDLE_SECONDS / (MORE_LANES + 1) });
  report({ name: `Each of ${MORE_LANES + 1} idle lanes`, unit: 'kB/s', lanes: idle / IDLE_SECONDS / (MORE_LANES + 1), target: { atMost: 1 } });
});
