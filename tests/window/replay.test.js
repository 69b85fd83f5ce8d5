// Replay, export, preferences and the dialogs that choose files, in the real window.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Instance, page, scratchFolder, startServer, writeOldHistory } from '../e2e/harness/index.js';
import { Desktop } from './desktop.js';

const [BLUE, GREEN] = ['0000FF', '00FF00'];

const lanes = new Instance();
const folder = scratchFolder();
writeOldHistory(lanes, { long: 100_000 });
const site = await startServer(() => page(`<body bgcolor=#${BLUE}><script>onclick = () => (document.bgColor = '#${GREEN}')</script>`));
const [desktop, lane] = await Promise.all([Desktop.start(lanes), lanes.newLane(['--name', 'first', '--kind', 'browser', ...site.allow('site.test')])]);
await desktop.openWindow();

const waitForFrame = (color) => desktop.until(`a frame of ${color}`, async () => (await desktop.colorOf(await desktop.find('image', 'Recorded Screen'))) === color);

async function replay(name) {
  await desktop.key('ctrl+h');
  await desktop.waitForWindow('History');
  await desktop.find('label', /steps/);
  await desktop.type(name);
  await desktop.key('Return');
  await desktop.waitForWindow('Replay');
  await desktop.find('label', /^Step \d+ of/);
}

test('a replay follows a running lane, and shows a click before and after', async () => {
  await lane.act('navigate', { url: 'https://site.test/' });
  await replay('first');
  await desktop.until('a blue frame', async () => (await lane.act('screenshot')) && (await desktop.colorOf(await desktop.find('image', 'Recorded Screen'))) === BLUE);
  await lane.act('click', { x: 900, y: 500 });
  await desktop.find('button', 'After');
  await waitForFrame(BLUE);
  await desktop.key('alt+a');
  await waitForFrame(GREEN);
  await desktop.key('Home');
  await desktop.find('label', /^No frame here/);
  await desktop.closeTo('History', 'Lanes');
});

test('a file of tasks is previewed, and a new lane can start from another', async () => {
  writeFileSync(join(folder, 'tasks.txt'), 'Find <b>ferns</b>\ntwo\nthree\nfour\nfive\n');
  await desktop.key('ctrl+n');
  await desktop.click('combo box', 'Agent');
  await desktop.find('label', 'Anthropic');
  await desktop.key('Down', 'Return');
  await desktop.click('button', 'Choose…');
  await desktop.chooseFile('Choose a File of Tasks', join(folder, 'tasks.txt'));
  await desktop.find('label', /1\. Find <b>ferns<\/b>\n.*\n.*\nand 2 more$/);
  await desktop.waitForWindow('New Lane');
  await desktop.closeTo('Lanes');

  await desktop.key('ctrl+n');
  await desktop.tabTo('list item', 'More Options');
  await desktop.key('space');
  await desktop.tabTo('combo box', 'Start From');
  await desktop.key('space');
  await desktop.find('label', 'first');
  await desktop.key('Down', 'Return');
  await desktop.waitUntilGone('label', 'Wall');
  await desktop.click('button', 'Start');
  const fork = await desktop.until('the fork', async () => (await lanes.json(['list'])).find(({ name }) => name !== 'first'));
  assert.equal(fork.kind, 'browser');
  await lanes.ok(['rm', fork.name, 'first']);
  await desktop.waitForWindow('Lanes');
});

test('a lane that is gone is replayed and exported', async () => {
  await replay('first');
  await waitForFrame(GREEN);
  await desktop.choose('Export', /^Report/, 'r');
  await desktop.chooseFile('Export the History', join(folder, 'report.html'));
  await desktop.find('label', 'Saved as “report.html”.');
  assert.match(readFileSync(join(folder, 'report.html'), 'utf8'), /Clicked at 900, 500/);
  await desktop.waitForWindow('Replay');
  await desktop.closeTo('History', 'Lanes');
});

test('100,000 events are scrubbed by keyboard', async () => {
  await replay('long');
  await desktop.key('Next', 'Left');
  await desktop.find('label', /^Step 47499 of 50000/);
  await desktop.find('label', 'Event 94998');
  await desktop.key('Home');
  await desktop.find('label', 'Event 2');
  await desktop.closeTo('History', 'Lanes');
});

test('a limit that is refused stays in its form, and one that is right is set', async () => {
  await desktop.key('ctrl+comma');
  await desktop.click('button', 'History Limit: Change');
  await desktop.waitForWindow('History Limit');
  await desktop.replace('100');
  await desktop.key('Return');
  await desktop.find('label', /at least 16 MB/);
  await desktop.replace('500M');
  await desktop.key('Return');
  await desktop.find('label', /^500 MB, of which/);
  assert.equal((await lanes.json(['history', 'limit']))[0].limit_bytes, 500 * 2 ** 20);
  await desktop.waitForWindow('Preferences');
});

test('the policy editor checks as you type, and loses no text', async () => {
  const file = join(lanes.configFolder, 'policies/mine.json');
  const [broken, mended] = ['{"version": 1,   "alow": ["a.test"]}', '{"version": 1,   "allow": ["b.test"]}'];
  mkdirSync(join(lanes.configFolder, 'policies'), { recursive: true });
  writeFileSync(file, broken);
  await desktop.key('alt+p');
  await desktop.click('button', 'mine: Edit');
  await desktop.waitForWindow('Policy');
  await desktop.until('the fault', async () => (await desktop.widgets()).some(({ window, name }) => window === 'Policy' && /alow/.test(name)));
  await desktop.replace(mended);
  await desktop.click('text box', 'Try a URL');
  await desktop.type('https://b.test/');
  await desktop.find('label', /^Allowed · /);

  await desktop.key('Escape');
  await desktop.click('button', 'Keep Editing');
  await desktop.waitForWindow('Policy');
  writeFileSync(file, `${broken}\n`);
  await desktop.key('ctrl+s');
  await desktop.find('label', /^Another program has changed/);
  assert.equal(readFileSync(file, 'utf8'), `${broken}\n`);
  writeFileSync(file, broken);
  await desktop.key('ctrl+s');
  await desktop.waitForWindow('Preferences');
  assert.equal(readFileSync(file, 'utf8'), mended);

  await desktop.click('button', 'mine: Remove');
  await desktop.click('button', 'Remove');
  await desktop.waitUntilGone('label', 'mine');
  assert.ok(!existsSync(file));
  const [kept] = readdirSync(join(lanes.configFolder, 'policies'));
  assert.equal(readFileSync(join(lanes.configFolder, 'policies', kept), 'utf8'), mended);
});

test('warm lanes are set, and a host that cannot be one is refused in its form', async () => {
  await desktop.waitForWindow('Preferences');
  await desktop.key('alt+h');
  await desktop.click('button', 'Hosts: Add');
  await desktop.waitForWindow('Add a Host');
  await desktop.type('tower');
  await desktop.click('text box', 'Address');
  await desktop.type('no-scheme');
  await desktop.key('Return');
  await desktop.until('the refusal', async () => (await desktop.texts()).filter((text) => text.includes('ssh://')).length === 2);
  await desktop.closeTo('Preferences');

  await desktop.key('alt+l');
  await desktop.find('label', 'History');
  await desktop.click('button', 'Warm Lanes: Add');
  await desktop.waitForWindow('Keep Lanes Warm');
  await desktop.replace('1');
  await desktop.key('Return');
  await desktop.find('label', /^Ready: \d of 1/);
  await desktop.click('button', /^Container · Desktop.*: Remove$/);
  await desktop.find('label', 'None are kept warm');
});
