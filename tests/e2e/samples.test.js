// What a release stored opens whole in every later one, and what a later one stored is left alone.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { Instance, Store, scratchFolder } from './harness/index.js';

const SAMPLES = fileURLToPath(new URL('../contract/samples/1', import.meta.url));
const LATER_SAMPLES = join(SAMPLES, '../2');
const GROUP_SAMPLES = join(SAMPLES, '../3');
const SQLITE_USER_VERSION = 60;
const [RUN] = readdirSync(join(SAMPLES, 'state/runs'));

function upgraded(samples = SAMPLES) {
  const lanes = new Instance();
  for (const [from, to] of [['config', lanes.configFolder], ['state', lanes.stateFolder]]) {
    mkdirSync(to, { recursive: true, mode: 0o700 });
    cpSync(join(samples, from), to, { recursive: true });
  }
  return lanes;
}

/** A sample lacks the link by which a command knows that there are lanes to start one for. */
const startDaemon = (own) => own.run(['budget']);

function withSampleImage() {
  const store = new Store();
  cpSync(join(SAMPLES, 'data/images'), store.catalogue, { recursive: true });
  return { store, lanes: new Instance(store.env) };
}

const lanes = upgraded();

async function assertHistoryIsWhole(lanes, samples) {
  const stored = readFileSync(join(samples, 'events.jsonl'), 'utf8').trim().split('\n').map((line) => JSON.parse(line));
  const read = [];
  for (const name of new Set(stored.map((event) => event.lane))) read.push(...(await lanes.json(['log', name])));
  assert.equal(read.length, stored.length);
  stored.forEach((event, at) => assert.deepEqual(read[at], { ...read[at], ...event }));
}

test('a history has every event with every field', () => assertHistoryIsWhole(lanes, SAMPLES));

test('a parked lane is there with its policy and checkpoint, and a history with its limit', async () => {
  const own = upgraded(LATER_SAMPLES);
  assert.equal((await own.json(['history', 'limit']))[0].limit_bytes, 300 * 2 ** 20);
  const [lane] = await own.json(['show', 'kept']);
  assert.deepEqual([lane.phase, lane.parking, lane.policy, lane.agent_ran_code], ['parked', 'files', 'locked', true]);
  assert.equal(lane.checkpoint.slice(0, 10), '2026-12-25');
  await assertHistoryIsWhole(own, LATER_SAMPLES);
});

test('a parked lane is there in its group', async () => {
  const own = upgraded(GROUP_SAMPLES);
  await startDaemon(own);
  const [lane] = await own.json(['show', 'ann']);
  assert.deepEqual([lane.phase, lane.parking, lane.tier], ['parked', 'saved', 'microvm']);
  assert.match(JSON.stringify(lane), /group “team”/);
});

test('settings keep the budget', async () => {
  assert.equal((await lanes.json(['budget']))[0].budget_bytes, 6 * 2 ** 30);
});

test('a policy decides as it did', async () => {
  const verdict = async (...request) => (await lanes.json(['policy', 'check', 'shop', ...request]))[0].verdict;
  assert.equal(await verdict('https://api.docs.test/'), 'allow');
  assert.equal(await verdict('https://ads.docs.test/'), 'deny');
  assert.equal(await verdict('https://other.test/'), 'ask');
  assert.equal(await verdict('https://shop.test/item', '--method', 'DELETE'), 'deny');
  assert.equal(await verdict('https://shop.test/finish', '--method', 'POST', '--data', 'step=last'), 'ask');
  assert.equal(await verdict('https://shop.test/finish', '--method', 'POST', '--data', 'step=first'), 'allow');
});

test('a run goes on with the task that was not done', async () => {
  const out = scratchFolder();
  await lanes.ok(['run', '--continue', RUN, '--out', out], { env: { MENDED: 'yes' } });
  const results = readFileSync(join(out, 'results.jsonl'), 'utf8').trim().split('\n').map((line) => JSON.parse(line));
  assert.deepEqual(results.map(({ lane, answer }) => [lane, answer]), [['good', 'Did true'], ['bad', 'Did mended']]);
});

test('an image is listed, and a recipe is read to its end', async () => {
  const { lanes: own } = withSampleImage();
  const [image] = await own.json(['image', 'list']);
  assert.deepEqual([image.name, image.tiers, image.problem], ['sample-vm', ['vm'], undefined]);
  assert.match((await own.run(['image', 'build', join(SAMPLES, 'recipe.json')])).stderr, /no image.*absent-base/i);
});

const raiseVersion = (bytes) => Buffer.from(bytes.toString().replace(/("version": ?)1/, '$1999'));

function raiseSqliteVersion(bytes) {
  bytes.writeUInt32BE(999, SQLITE_USER_VERSION);
  return bytes;
}

async function assertRefusedUntouched(own, path, args, raise = raiseVersion) {
  const newer = raise(readFileSync(path));
  writeFileSync(path, newer);
  await startDaemon(own);
  const { status, stdout, stderr } = await own.run(args);
  assert.match(stderr + stdout, /newer|upgrade/i);
  if (args[1] !== 'list') assert.notEqual(status, 0);
  await own.ok(['shutdown']);
  assert.deepEqual(readFileSync(path), newer);
}

for (const [format, samples, folder, file, args, raise] of [
  ['history', SAMPLES, 'stateFolder', 'history.db', ['budget'], raiseSqliteVersion],
  ['settings', SAMPLES, 'configFolder', 'settings.json', ['budget', '1G']],
  ['policy', SAMPLES, 'configFolder', 'policies/shop.json', ['new', '--policy', 'shop']],
  ['run', SAMPLES, 'stateFolder', `runs/${RUN}/plan.json`, ['run', '--continue', RUN]],
  ['checkpoint', LATER_SAMPLES, 'stateFolder', 'checkpoints/aeb72682dc02', ['rollback', 'kept']],
  ['trail', GROUP_SAMPLES, 'stateFolder', 'runs/baea65/trail-1.jsonl', ['run', '--continue', 'baea65']],
])
  test(`a newer ${format} is refused untouched`, async () => {
    const own = upgraded(samples);
    await assertRefusedUntouched(own, join(own[folder], file), args, raise);
  });

test('a newer image or recipe is refused untouched', async () => {
  const { store, lanes: own } = withSampleImage();
  const recipe = join(scratchFolder(), 'recipe.json');
  cpSync(join(SAMPLES, 'recipe.json'), recipe);
  await assertRefusedUntouched(own, join(store.catalogue, 'sample-vm.json'), ['image', 'list']);
  await assertRefusedUntouched(own, recipe, ['image', 'build', recipe]);
});
