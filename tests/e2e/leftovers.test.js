// After a SIGKILL, every container, domain, process and file is a listed lane's or gone.
import assert from 'node:assert/strict';
import { chmodSync, readdirSync } from 'node:fs';
import { test } from 'node:test';

import { Instance, TIER, actOverMcp, childrenOf, hasEnded, scratchFolder, startServer, waitFor } from './harness/index.js';

const temporary = scratchFolder();
const lanes = new Instance({ TMPDIR: temporary });
const site = await startServer();

/** @returns {string[]} the folders that the backends keep for lanes */
function laneFolders() {
  return readdirSync(`${lanes.stateFolder}/tiers/${TIER}`);
}

const machines = () => (TIER === 'container' ? lanes.containers() : lanes.domains());

async function assertAllIsListed() {
  // A connection keeps the daemon from leaving while we look at it.
  const client = await lanes.connectMcp();
  await waitFor('a machine, a folder and a screen for each running lane, and no more', async () => {
    const running = (await lanes.json(['list'])).filter(({ phase }) => phase === 'running').length;
    return [machines(), laneFolders(), childrenOf(lanes.daemonPid())].every(({ length }) => length === running);
  });
  await client.close();
  assert.deepEqual(readdirSync(temporary), []);
}

async function killDaemon() {
  const pid = lanes.daemonPid();
  const family = [pid, ...childrenOf(pid)];
  process.kill(pid, 'SIGKILL');
  await waitFor('the daemon and its children to end', () => family.every(hasEnded));
}

test('an MCP client that calls no tool gets no lane', async () => {
  const client = await lanes.connectMcp();
  assert.ok((await client.listTools()).tools.some(({ name }) => name === 'screenshot'));
  assert.deepEqual(await lanes.json(['list']), []);
  await client.close();
});

test('a killed MCP client leaves a listed lane and no question', async () => {
  const client = await lanes.connectMcp(['--tier', TIER]);
  const call = actOverMcp(client, 'ask_human', { question: 'Hello?' });
  await lanes.waitForApproval();
  process.kill(client.transport.pid, 'SIGKILL');

  await assert.rejects(call, /closed/i);
  await waitFor('the question to go', async () => (await lanes.approvals()).length === 0);
  assert.equal((await lanes.json(['list'])).length, 1);
  assert.equal(laneFolders().length, 1);
  await assertAllIsListed();
  await lanes.ok(['rm', '--all']);
  await assertAllIsListed();
});

test('when the daemon is killed its clients say so, and a held request is never sent', async () => {
  const lane = await lanes.newLane(site.map('held.test'));
  const mcp = lanes.start(['mcp', '--lane', lane.name]);
  mcp.child.stdin.write('{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n');
  await mcp.waitForOutput(/"id":1/);
  const call = lanes.start(['call', lane.name, 'navigate', '{"url": "https://held.test/"}']);
  await lanes.waitForApproval();
  await killDaemon();

  for (const { done } of [mcp, call]) {
    const { status, stderr } = await done;
    assert.deepEqual([status, stderr], [1, 'lanes: The daemon has stopped.\n']);
  }
  await assertAllIsListed();
  assert.equal(site.connections, 0);
  await lanes.ok(['rm', '--all']);
});

test('a daemon that is killed while a lane starts leaves nothing after the next shutdown', async () => {
  await lanes.newLane(['--no-wait']);
  await waitFor('its machine', () => machines().length > 0);
  await killDaemon();

  await lanes.ok(['shutdown']);
  assert.deepEqual([machines(), laneFolders()], [[], []]);
});

test('what cannot be removed is an error of rm and of shutdown, until a shutdown has removed it', async (t) => {
  const lane = await lanes.newLane(['--kind', 'shell']);
  const folder = `${lanes.stateFolder}/tiers/${TIER}`;
  chmodSync(folder, 0o500);
  t.after(() => chmodSync(folder, 0o700));

  for (const args of [['rm', lane.name], ['shutdown'], ['shutdown', '--all']]) {
    const { status, stderr } = await lanes.run(args);
    assert.deepEqual([status, /could not be removed.*Permission denied/.test(stderr)], [1, true], stderr);
  }
  await waitFor('the daemon to end', () => !lanes.daemonPid());

  chmodSync(folder, 0o700);
  await lanes.ok(['shutdown']);
  assert.deepEqual([machines(), laneFolders()], [[], []]);
});
