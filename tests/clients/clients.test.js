// The real Claude Code and Codex, each with a mock model and no network, on `lanes mcp`.
// Not part of CI: the programs are large, and the approval takes two minutes on purpose.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { Instance, LANES, Process, page, startServer } from '../e2e/harness/index.js';

const APPROVAL_MS = 120_000;
const DRIVE = fileURLToPath(new URL('drive.js', import.meta.url));

const lanes = new Instance();
const site = await startServer(() =>
  page(`<button style="position: fixed; inset: 0; width: 100%" onclick="fetch(location.pathname + '/clicked')">Go</button>`),
);

describe('real clients', { concurrency: true }, () => {
  for (const client of ['claude', 'codex'])
    it(`${client} looks, clicks and outlasts a slow approval`, async () => {
      const lane = await lanes.newLane(site.allow('site.test'));
      await lane.act('navigate', { url: `https://site.test/${client}` });

      const namespace = ['--net', '--map-current-user', '--keep-caps'];
      const run = new Process('unshare', [...namespace, process.execPath, DRIVE, client, LANES, lane.name], { env: lanes.env });
      const early = run.done.then(({ stderr }) => assert.fail(`${client} ended early: ${stderr}`));
      const approval = await Promise.race([lanes.waitForApproval((one) => one.lane === lane.name), early]);
      await Promise.race([setTimeout(APPROVAL_MS), early]);
      await lanes.approve(approval.id);

      const { status, stdout, stderr } = await run.done;
      assert.equal(status, 0, stderr);
      const shown = JSON.parse(stdout);
      assert.deepEqual(shown.map(({ image }) => image).slice(0, 2), [true, true]);
      assert.equal(shown.filter(({ pending }) => pending).length, 2);
      assert.ok(shown.at(-1).approved);
      assert.equal(site.requestsFor(`/${client}/clicked`).length, 1);
    });
});
