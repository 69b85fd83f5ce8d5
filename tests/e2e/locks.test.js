// A lane that was killed starts from its disk, and so does a fork of it, as if nothing had happened.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { Instance, Lane, page, signalEach, startServer, waitFor } from './harness/index.js';

const WHERE_BUBBLES_SHOW = { region: [800, 120, 480, 200], format: 'png' };

const site = await startServer(() => page('<body bgcolor="#336699">'));
const lanes = new Instance();
await lanes.ok(['budget', '6G']);
const lane = await lanes.newLane(site.allow('site.test'));

/** A bubble would stay until it is answered. @param {Lane} one */
async function waitForBarePage(one) {
  await one.act('navigate', { url: 'http://site.test/', screenshot: false });
  await waitFor('nothing but the page', async () => {
    const { image } = await one.act('screenshot', WHERE_BUBBLES_SHOW);
    return execFileSync('identify', ['-format', '%k %[hex:p{0,0}]', '-'], { input: image, encoding: 'utf8' }) === '1 336699';
  });
}

/** @param {Lane} one */
async function assertClean(one) {
  await waitForBarePage(one);
  assert.equal((await one.shell('echo $DISPLAY; cat note')).stdout, ':0\nkept\n');
  assert.deepEqual((await one.log()).filter(({ summary }) => /browser closed|desktop crashed/.test(summary)), []);
}

test('a killed lane starts from its disk without a lock error or a bubble', async () => {
  await waitForBarePage(lane);
  await lane.shell('echo kept >note; sync -f note');
  await lanes.stopDaemon();
  signalEach(lanes.laneProcesses(/lanes-guest\0serve|qemu-system/).map(({ pid }) => pid), 'SIGKILL');
  await waitFor('the lane to end', () => lanes.laneProcesses(/./).length === 0);

  await lane.waitForPhase('parked');
  await lanes.ok(['resume', lane.name]);
  await assertClean(lane);
});

test('so does a fork', async () => {
  await assertClean(new Lane(lanes, await lanes.ok(['fork', lane.name])));
});
