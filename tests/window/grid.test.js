// The grid with many lanes, and what the window can do to a lane. No lane here has a screen.
import assert from 'node:assert/strict';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Store, busyboxArchive } from '../e2e/harness/images.js';
import { Instance, Lane, scratchFolder, startServer } from '../e2e/harness/index.js';
import { Desktop } from './desktop.js';

const SHELL = ['--kind', 'shell', '--image', 'busybox', '--memory', '64M'];

const lanes = new Instance(new Store().env);
const site = await startServer(() => 'hello');
const [desktop] = await Promise.all([Desktop.start(lanes), lanes.ok(['image', 'import', busyboxArchive()])]);
await lanes.ok(['budget', '1G']);
const solo = await lanes.newLane(['--name', 'solo', ...SHELL, ...site.map('one.test')]);
const pair = ['left', 'right'].map((name) => new Lane(lanes, name));
await desktop.openWindow();

/** @param {Lane} lane @param {object} wanted fields of `lanes show` */
const waitUntil = (lane, wanted) =>
  desktop.until(`${lane.name} to have ${JSON.stringify(wanted)}`, async () => {
    const shown = JSON.parse((await lanes.run(['show', lane.name, '--json'])).stdout || '{}');
    return Object.entries(wanted).every(([field, value]) => shown[field] === value);
  });

const tiles = async () => (await desktop.widgets()).filter(({ role }) => role === 'list item').map(({ name }) => name).filter(Boolean);

/** A run whose agents do nothing. @param {string[]} names @param {string[]} flags */
function startRun(names, flags) {
  const path = join(scratchFolder(), 'tasks.csv');
  writeFileSync(path, ['task,lane.name', ...names.map((name) => `Wait in ${name},${name}`)].join('\n'));
  return lanes.start(['run', '--tasks', path, '--agent', 'command:sleep 9999', '--keep', ...flags]);
}

/** @param {Lane} lane @param {string} url */
const fetchIn = async (lane, url) => (await lane.shell(`wget -qO- ${url}`)).stdout;

/** Holds processes still, so that however fast the machine, their work cannot end too soon.
 * @param {number[]} pids @param {() => Promise<void>} steps */
async function whileHeld(pids, steps) {
  for (const pid of pids) process.kill(pid, 'SIGSTOP');
  try {
    await steps();
  } finally {
    for (const pid of pids) process.kill(pid, 'SIGCONT');
  }
}

/** @param {string | RegExp} words of the work's bar */
async function stopWork(words) {
  await desktop.find('label', words);
  await desktop.click('button', 'Stop');
  await desktop.find('label', 'Stopped.');
}

test('Allow for This Lane and for This Run each ask once', async () => {
  const first = fetchIn(solo, 'http://one.test/');
  await desktop.click('button', 'Review solo');
  await desktop.find('button', /Allow for This Lane/);
  assert.ok(!(await desktop.texts()).some((text) => text.includes('This Run')));
  await desktop.click('button', /Allow for This Lane/);
  assert.deepEqual([await first, await fetchIn(solo, 'http://one.test/again')], ['hello', 'hello']);

  startRun(['left', 'right'], [...SHELL, ...site.map('two.test')]);
  for (const lane of pair) await waitUntil(lane, { phase: 'running' });
  const second = fetchIn(pair[0], 'http://two.test/');
  await desktop.click('button', 'Review left');
  await desktop.click('button', /Allow for This Run/);
  assert.deepEqual([await second, await fetchIn(pair[1], 'http://two.test/')], ['hello', 'hello']);
});

test('tiles say who drives them, and are grouped by run', async () => {
  await desktop.find('label', 'Your own agent or script');
  await desktop.find('label', (await pair[0].show()).agent);
  await desktop.key('ctrl+g');
  const headings = [await desktop.find('label', 'Not in a Run'), await desktop.find('label', /, started at \d\d:\d\d$/)];
  const [alone, left, right] = [await desktop.find('list item', 'solo'), await desktop.find('list item', 'left'), await desktop.find('list item', 'right')];
  const tops = [headings[0], alone, headings[1], left].map(({ box }) => box[1]);
  assert.deepEqual(tops, [...new Set(tops)].sort((a, b) => a - b));
  assert.equal(left.box[1], right.box[1]);
  await desktop.key('ctrl+g');
  await desktop.waitUntilGone('label', 'Not in a Run');
});

test('several lanes are paused, parked and woken together', async () => {
  await desktop.click('button', 'Select Lanes');
  for (const { name } of pair) await desktop.click('button', `Open ${name}`);
  await desktop.find('label', '2 selected');
  for (const [verb, wanted] of [['Pause', { control: 'paused' }], ['Park', { phase: 'parked' }], ['Resume', { phase: 'running', control: 'agent' }]]) {
    await desktop.click('button', `${verb} Selected Lanes`);
    for (const lane of pair) await waitUntil(lane, wanted);
    await waitUntil(solo, { phase: 'running', control: 'agent' });
  }
  await desktop.key('Escape');
  await desktop.waitUntilGone('label', '2 selected');

  await desktop.tabTo('button', 'Results', true);
  await desktop.key('ctrl+a');
  await desktop.find('label', '3 selected');
  await desktop.key('Escape');
  await desktop.waitUntilGone('label', '3 selected');
});

test('Resume All wakes no parked lane, and the filter shows lanes by their state', async () => {
  await lanes.ok(['park', 'left']);
  await desktop.key('ctrl+p');
  for (const lane of [solo, ...pair]) await waitUntil(lane, { control: 'paused' });

  await desktop.key('ctrl+f');
  for (const names of ['solo,right', 'left']) {
    await desktop.click('combo box', /^(Show Only|All|Paused)$/);
    await desktop.find('label', 'Failed');
    await desktop.key('Home', 'Down', 'Down', 'Down', ...(names === 'left' ? ['Down'] : []), 'Return');
    await desktop.until(`only ${names}`, async () => String(await tiles()) === names);
  }
  await desktop.click('button', 'Search');

  await desktop.click('button', 'Resume All');
  for (const lane of [solo, ...pair]) await waitUntil(lane, { control: 'agent' });
  assert.equal((await pair[0].show()).phase, 'parked');
  await desktop.click('button', 'Wake left');
  await waitUntil(pair[0], { phase: 'running' });
});

test('a lane is parked to its files only after a warning, and wakes from its tile', async () => {
  await solo.shell('echo kept >note');
  await desktop.choose('More for solo', 'Park Its Files Only…', 'l');
  await desktop.click('button', 'Park');
  await waitUntil(solo, { phase: 'parked', parking: 'files' });
  await desktop.click('button', 'Wake solo');
  await waitUntil(solo, { phase: 'running' });
});

test('a message reaches the agent, whose task can be stopped and retried', async () => {
  await desktop.click('button', 'Open left');
  await desktop.click('text box', /Message/);
  await desktop.type('Mind the gap');
  await desktop.key('Return');
  await desktop.until('the message', async () => (await pair[0].call('list_files')).text.includes('Mind the gap'));

  await desktop.choose('Lane Menu', 'Stop the Agent', 's');
  await waitUntil(pair[0], { outcome: 'stopped' });
  await desktop.choose('Lane Menu', 'Retry the Task', 'r');
  await waitUntil(pair[0], { outcome: 'running', phase: 'running' });
  await desktop.find('button', 'Open left');
});

test('a tool can be called, and the connection variables that are copied work', async () => {
  await desktop.choose('More for solo', 'Call a Tool…', 'o');
  await desktop.click('button', 'Call');
  await desktop.find('label', /"stdout":"[^"]*note/);
  await desktop.key('Escape');

  await desktop.choose('More for solo', 'Connection Variables', 'v');
  await desktop.click('button', 'Copy');
  await desktop.find('label', 'Copied to the clipboard');
  const script = `${await desktop.run('xclip', '-o', '-selection', 'clipboard')}
    curl -s --noproxy '*' -H "Authorization: Bearer $LANES_TOKEN" --json '{"path": "note"}' "$LANES_URL/v1/tools/read_file"`;
  assert.match(await desktop.run('sh', '-c', script), /kept/);
});

test('a lane that ran out of memory is given more from its tile', async () => {
  const { limit_bytes: before } = await solo.show();
  await solo.call('shell', { command: 'x=xxxxxxxx; while :; do x=$x$x; done' });
  await desktop.click('button', /^Give It \d/);
  await desktop.until('a higher cap', async () => (await solo.show()).limit_bytes > before);
});

test('a lane is checkpointed, rolled back and forked', async () => {
  await desktop.choose('More for solo', 'Make a Checkpoint', 'c');
  await desktop.find('label', 'Made a checkpoint');
  await solo.shell('echo spoiled >note');
  await desktop.choose('More for solo', 'Roll Back…', 'b');
  await desktop.click('button', 'Roll Back');
  await desktop.find('label', 'Rolled back');

  await desktop.choose('More for solo', 'Fork…', 'k');
  await desktop.click('button', 'Fork');
  await desktop.find('label', 'Made 1 fork');
  const fork = new Lane(lanes, (await lanes.json(['list'])).at(-1).name);
  assert.equal((await fork.shell('cat note')).stdout, 'kept\n');
  await fork.remove();
});

test('a fork shows that it is under way, and can be stopped', async () => {
  await desktop.choose('More for solo', 'Fork…', 'k');
  await whileHeld([lanes.daemonPid()], async () => {
    await desktop.click('button', 'Fork');
    await stopWork('Forking “solo”…');
  });
  assert.equal((await solo.shell('cat note')).stdout, 'kept\n');
  assert.deepEqual((await lanes.json(['list'])).filter((lane) => lane.forked_from), []);
});

test('a copy into a lane shows its progress, can be stopped, and overwrites only when told to', async () => {
  const file = join(scratchFolder(), 'note');
  const openForm = async () => {
    await desktop.click('button', 'Copy a File In…');
    await desktop.chooseFile('Choose What to Copy', file);
    await desktop.waitForWindow('Copy into the Lane');
  };
  await desktop.click('button', 'Open solo');
  await desktop.click('tab', 'Files');

  writeFileSync(file, 'mine\n');
  await openForm();
  await desktop.click('button', 'Copy');
  await desktop.find('label', /--overwrite/);
  assert.equal((await solo.shell('cat note')).stdout, 'kept\n');
  await desktop.click('label', 'Overwrite');
  await desktop.click('button', 'Copy');
  await desktop.find('label', 'Copied 1 file.');

  truncateSync(file, 2 ** 29);
  await openForm();
  await desktop.click('label', 'Overwrite');
  await whileHeld(lanes.laneProcesses(/lanes-guest/).map(({ pid }) => pid), async () => {
    await desktop.click('button', 'Copy');
    await stopWork(/^Copying: .* of 512 MB$/);
  });
  await desktop.closeTo('Lanes');
  await desktop.click('button', 'Back');
  assert.equal((await solo.shell('cat note')).stdout, 'mine\n');
});

test('a lane is saved as an image, and a build shows progress and can be cancelled', async () => {
  const images = async () => (await lanes.json(['image', 'list'])).map(({ name }) => name).sort();
  await desktop.choose('More for solo', 'Save as Image…', 'i');
  await desktop.find('label', /keeps this lane’s files and logins/);
  await desktop.key('Return');
  await desktop.find('label', 'Saved the image “solo”');

  const build = lanes.start(['image', 'build', 'slow', '--from', 'busybox', '--run', 'sleep 9999']);
  await desktop.find('label', /^Making the image “slow”/);
  await desktop.click('button', 'Stop');
  assert.notEqual((await build.done).status, 0);
  assert.deepEqual(await images(), ['busybox', 'solo']);
});

test('of a hundred lanes only those in sight have a tile, and all can be found and ended', async () => {
  const names = Array.from({ length: 97 }, (_, index) => `queued-${index + 1}`);
  const { committed_bytes: committed } = (await lanes.json(['budget']))[0];
  await lanes.ok(['budget', String(Math.max(committed, 2 ** 28))]);
  for (const name of names) await lanes.ok(['new', '--no-wait', '--name', name, ...SHELL.slice(0, -1), '250M']);
  await desktop.find('list item', 'queued-12');
  assert.ok((await tiles()).length < 40);

  await desktop.pointAt(await desktop.find('list item', 'queued-1'));
  await desktop.xdotool('click', '--repeat', 60, '--delay', 1, 5);
  await desktop.click('button', 'Move queued-97 to the Front');
  await waitUntil(new Lane(lanes, 'queued-97'), { queue_position: 1 });
  assert.ok(!(await tiles()).includes('queued-12'));

  await desktop.key('ctrl+f');
  await desktop.find('search box', 'Search Lanes');
  await desktop.type('queued-4');
  await desktop.until('eleven matches', async () => (await tiles()).length === 11);
  await desktop.click('button', 'Select Lanes');
  await desktop.click('button', 'Select All');
  await desktop.click('button', 'End Selected Lanes');
  await desktop.find('label', 'No Lanes Found');
  await desktop.until('them to go', async () => (await lanes.json(['list'])).length === 89);
});
