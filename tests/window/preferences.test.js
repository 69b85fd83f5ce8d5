// What Preferences sets up, and the grid then shows: keys, images and another machine.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, Lane, Store, busyboxArchive, scratchFolder } from '../e2e/harness/index.js';
import { startKeyring } from '../e2e/harness/keyring.js';
import { SshHost } from '../e2e/harness/ssh-host.js';
import { Desktop } from './desktop.js';

const [here, there] = [new Store(), new Store()];
const host = await SshHost.start(there.env);
const lanes = new Instance({ ...here.env, DBUS_SESSION_BUS_ADDRESS: await startKeyring() });
const desktop = await Desktop.start(lanes);
await lanes.ok(['budget', '1G']);
await desktop.openWindow();

/** @param {string} noun @returns {Promise<string[]>} */
const listed = async (noun) => (await lanes.json([noun, 'list'])).map(({ name }) => name).sort();

/** Opens a form of Preferences, and types into its fields.
 * @param {string} button @param {string} title @param {Record<string, string>} fields */
async function fillIn(button, title, fields) {
  await desktop.click('button', button);
  await desktop.waitForWindow(title);
  for (const [name, text] of Object.entries(fields)) {
    await desktop.click('label', name);
    await desktop.type(text);
  }
  await desktop.key('Return');
}

test('this computer is checked', async () => {
  await desktop.choose('Main Menu', 'Check This Computer', 't');
  const { summary } = (await lanes.run(['doctor', '--json'])).stdout.trim().split('\n').map((line) => JSON.parse(line)).find(({ check }) => check === 'podman');
  await desktop.find('label', summary);
  await desktop.closeTo('Lanes');
});

test('a key goes to the keyring, is never shown, and can be removed', async () => {
  await desktop.key('ctrl+comma');
  await desktop.waitForWindow('Preferences');
  await desktop.key('alt+k');
  await fillIn('Anthropic: Add a Key', 'ANTHROPIC_API_KEY', { Value: 'not-a-real-key' });
  await desktop.find('label', 'Its key is in the keyring');
  assert.deepEqual(await listed('secret'), ['ANTHROPIC_API_KEY']);
  assert.doesNotMatch((await desktop.texts()).join(), /not-a-real-key/);

  await desktop.click('button', 'Anthropic: Remove');
  await desktop.click('button', 'Remove');
  await desktop.find('button', 'Anthropic: Add a Key');
  assert.deepEqual(await listed('secret'), []);
});

test('an image is imported, another is built on it, and a slow build is stopped', async () => {
  const recipe = (/** @type {string} */ command) => {
    const path = join(scratchFolder(), 'recipe.json');
    writeFileSync(path, JSON.stringify({ version: 1, from: 'busybox', setup: [command] }));
    return path;
  };
  await desktop.waitForWindow('Preferences');
  await desktop.key('alt+i');
  await fillIn('Images: Import…', 'Import an Image', { Name: 'busybox', Source: busyboxArchive() });
  await desktop.find('button', 'busybox: Remove');
  await fillIn('Images: Build…', 'Build an Image', { Name: 'marked', 'Or a recipe file': recipe('echo built >/mark') });
  await desktop.find('button', 'marked: Remove');

  await fillIn('Images: Build…', 'Build an Image', { Name: 'slow', 'Or a recipe file': recipe('sleep 9999') });
  await desktop.find('label', /^Making the image “slow”/);
  await desktop.click('button', 'Stop');
  await desktop.waitUntilGone('label', /^Making the image “slow”/);
  await desktop.closeTo('Preferences');
  assert.deepEqual(await listed('image'), ['busybox', 'marked']);
});

test('a host is added and checked, and a tile says that its lane is there, and when it is cut off', async () => {
  await desktop.key('alt+h');
  await fillIn('Hosts: Add', 'Add a Host', { Name: 'far', Address: host.url, 'SSH config, if not yours': host.config });
  await desktop.click('button', 'far: Check');
  await desktop.find('label', /^(Lanes can run there|It works, but note the warnings)\.$/);
  await desktop.closeTo('Preferences', 'Lanes');

  await desktop.key('ctrl+n');
  await desktop.tabTo('list item', 'More Options');
  await desktop.key('space');
  for (const [row, choice] of [['Host', 'far'], ['Kind', 'Shell Only']]) {
    await desktop.tabTo('combo box', row);
    await desktop.key('space');
    await desktop.find('label', choice);
    await desktop.key('End', 'Return');
  }
  await desktop.tabTo('combo box', 'A MicroVM Starts');
  await desktop.key('Tab');
  await desktop.type('marked');
  await desktop.find('label', /^It reserves/);
  await desktop.click('button', 'Start');
  await desktop.find('label', 'On far');
  const lane = new Lane(lanes, (await lanes.json(['list']))[0].name);
  await lane.waitForPhase('running');
  assert.equal((await lane.shell('cat /mark')).stdout, 'built\n');

  await host.link.cut();
  await desktop.find('label', 'Disconnected');
  await host.link.mend();
  await desktop.waitUntilGone('label', 'Disconnected');
  assert.equal((await lane.shell('cat /mark')).stdout, 'built\n');
});
