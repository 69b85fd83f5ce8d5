// One window with a lane of every tier.
import assert from 'node:assert/strict';
import { readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, page, startServer } from '../e2e/harness/index.js';
import { Desktop } from './desktop.js';

const BOOT_PATIENCE = 900_000;
const COLORS = { container: 'FF0000', microvm: '00FF00', vm: '0000FF' };

/** @param {string} color @returns {string} a field that fills the screen */
const form = (color) =>
  page(`<form action="/typed"><input name="text" style="position: fixed; inset: 0; width: 100%; height: 100%; background: #${color}"
    onclick="fetch('/clicked/${color}')"></form>`);

const lanes = new Instance().shareSnapshot();
const site = await startServer(({ query }) => (query.has('color') ? form(query.get('color')) : page('')));
const desktop = await Desktop.start(lanes);
await lanes.ok(['budget', '6G']);
await desktop.openWindow();

/** @param {string} tier @param {string} color */
async function startLane(tier, color) {
  const size = tier === 'microvm' ? [] : ['--size', '800x600'];
  const flags = ['--name', tier, '--tier', tier, ...size, ...site.allow('form.test')];
  const lane = await lanes.newLane(flags, { timeout: BOOT_PATIENCE });
  await lane.act('navigate', { url: `http://form.test/?color=${color}`, screenshot: false });
}

test('a tile names the group whose microVM it shares', async () => {
  const lane = await lanes.newLane(['--share', 'crew', '--kind', 'shell'], { timeout: BOOT_PATIENCE });
  await desktop.find('label', 'In group crew');
  await lane.remove();
});

test('a tile offers to start a microVM from its files when its saved memory is damaged', async () => {
  const lane = await lanes.newLane(['--name', 'sleeper', '--tier', 'microvm', '--kind', 'shell', '--boot', 'cold'], { timeout: BOOT_PATIENCE });
  await lane.shell('echo kept >note');
  await lanes.ok(['park', lane.name]);
  const tier = join(lanes.stateFolder, 'tiers/microvm');
  const memory = join(tier, readdirSync(tier, { recursive: true }).find((path) => path.endsWith('/memory')));
  writeFileSync(`${memory}.new`, 'Not a save.');
  renameSync(`${memory}.new`, memory);

  await desktop.click('button', 'Wake sleeper');
  await desktop.click('button', 'Start from Its Files…');
  await desktop.click('button', 'Start');
  await lane.waitForPhase('running');
  assert.equal((await lane.shell('cat note')).stdout, 'kept\n');
  await lane.remove();
});

test('one window shows all three tiers live', async () => {
  await Promise.all(Object.entries(COLORS).map(([tier, color]) => startLane(tier, color)));
  for (const [tier, color] of Object.entries(COLORS)) {
    const tile = await desktop.find('button', `Open ${tier}`);
    await desktop.until(`the screen of ${tier}`, async () => (await desktop.colorOf(tile)) === color);
  }
});

for (const [tier, color] of Object.entries(COLORS))
  test(`the person takes over the ${tier} lane and types into it`, async () => {
    await desktop.click('button', `Take Over ${tier}`);
    await desktop.find('button', 'Hand Back');
    await desktop.click('image', 'Live Screen');
    await site.waitForRequest(`/clicked/${color}`);
    await desktop.xdotool('type', `Hi <${tier}>`);
    await desktop.xdotool('key', 'Return');
    await desktop.until('the text', () => site.requestsFor('/typed').length);
    assert.equal(site.requestsFor('/typed')[0].query.get('text'), `Hi <${tier}>`);
    site.requests.length = 0;
    await desktop.click('button', 'Hand Back');
    await desktop.click('button', 'Back');
  });
