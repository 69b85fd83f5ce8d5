// `lanes demo` from an installed Lanes, which LANES_COMMAND names. build-aux/test-install runs this.
import assert from 'node:assert/strict';
import { readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';

import { Instance, LANES, waitFor } from '../e2e/harness/index.js';
import { Desktop } from './desktop.js';

const lanes = new Instance();
await lanes.ok(['image', 'build', '--if-needed'], { timeout: 1_800_000 });
const desktop = await Desktop.start(lanes);

test('the demo opens the window, and its agent works until it needs the person or is done', async () => {
  const { DISPLAY, DBUS_SESSION_BUS_ADDRESS, GSETTINGS_BACKEND } = desktop.env;
  const env = { DISPLAY, DBUS_SESSION_BUS_ADDRESS, GSETTINGS_BACKEND, GSK_RENDERER: 'cairo', ADW_DISABLE_PORTAL: '1' };
  desktop.window = lanes.start(['demo', '--lanes', '1'], { env });
  await desktop.until('the window', async () => (await desktop.windowsNamed('Lanes')).length);

  await waitFor('the agent', async () => {
    const [lane] = await lanes.json(['list']);
    assert.notEqual(lane.phase, 'failed', lane.reason);
    return lane.outcome === 'done' || (await lanes.approvals()).length > 0;
  });
  for (const program of ['lanesd', 'lanes-window']) {
    const { pid } = lanes.processes().find(({ name }) => name === program);
    assert.equal(readlinkSync(`/proc/${pid}/exe`), `${dirname(dirname(LANES))}/libexec/lanes/${program}`);
  }
});
