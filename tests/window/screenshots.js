// Photographs every page and dialog. build-aux/screenshots runs this, and says how to use it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { Instance, Lane, scratchFolder } from '../e2e/harness/index.js';
import { startKeyring } from '../e2e/harness/keyring.js';
import { SshHost } from '../e2e/harness/ssh-host.js';
import { Desktop } from './desktop.js';

const SIZES = [[1920, 1080], [360, 720]];
const SCHEMES = { light: 'default', dark: 'prefer-dark' };
const ANIMATION_MS = 700;
const SHOWN = 'track-order';

const [folder, ...patterns] = process.argv.slice(2);
const config = scratchFolder();
const project = join(scratchFolder(), 'garden');
const lanes = new Instance({ XDG_CONFIG_HOME: config, DBUS_SESSION_BUS_ADDRESS: await startKeyring() });
const host = await SshHost.start();
const desktop = await Desktop.start(lanes, '1920x1080');
mkdirSync(folder, { recursive: true });
mkdirSync(join(config, 'glib-2.0/settings'), { recursive: true });
await lanes.ok(['budget', '3G']);
await lanes.ok(['secret', 'set', 'FORGE_TOKEN'], { input: 'not-a-real-token' });
await desktop.openWindow({ GSETTINGS_BACKEND: 'keyfile' });
const [windowId] = await desktop.windowsNamed('Lanes');

/**
 * @typedef {() => Promise<unknown>} Step
 * @typedef {[name: string, enter?: Step, leave?: Step]} Scene
 */

/** @param {string[]} chords @returns {Step} */
const keys = (...chords) => () => desktop.key(...chords);
/** @param {string | RegExp} name @param {string} [role] @returns {Step} */
const click = (name, role = 'button') => () => desktop.click(role, name);
/** @param {string} role @param {string | RegExp} name @returns {Step} */
const see = (role, name) => () => desktop.find(role, name);
/** @param {Step[]} steps @returns {Step} */
const inTurn = (...steps) => async () => {
  for (const step of steps) await step();
};
/** @param {string} item @param {string} key @param {string} button that the dialog has @returns {Step} */
const laneMenu = (item, key, button) => inTurn(() => desktop.choose('Lane Menu', item, key), see('button', button));
const escape = keys('Escape');
/** A tile's button, found by search, since a narrow window shows few. @param {string} verb @param {string} lane @returns {Step} */
const onTile = (verb, lane) => inTurn(keys('ctrl+f'), see('search box', 'Search Lanes'), () => desktop.type(lane), () => desktop.waitUntilGone('button', 'Open notes'), click(`${verb} ${lane}`));
const endSearch = inTurn(keys('ctrl+f'), escape);

/** Opens the side panel if the window is narrow. @returns {Promise<void>} */
async function showPanels() {
  const [{ box: [, , width] }, ...widgets] = await desktop.widgets();
  if (!widgets.some(({ name, box }) => name === 'Sites' && box[0] < width)) await desktop.click('button', 'Timeline and Details');
}

/** @param {string} title @returns {Step} */
const window = (title) => () => desktop.waitForWindow(title);
/** @param {string[]} titles @returns {Step} */
const closeTo = (...titles) => () => desktop.closeTo(...titles);
/** @param {string} key @returns {Step} */
const preferences = (key) => inTurn(keys('ctrl+comma'), window('Preferences'), keys(key), () => desktop.waitUntilGone('label', 'Reading…'));
/** A form of Preferences. The first page is longer than a narrow window, so there Tab finds it.
 * @param {string} name @param {string} key @param {string} button @param {string} title @returns {Scene} */
const form = (name, key, button, title) => [`form-${name}`, inTurn(preferences(key), key === 'alt+l' ? () => desktop.press(button) : click(button), window(title)), closeTo('Preferences', 'Lanes')];
/** @param {string} tab @returns {Step} */
const panel = (tab) => inTurn(showPanels, click(tab, 'tab'));

/** Gives the lane files to review, once. @returns {Promise<void>} */
async function changeFiles() {
  if (!mkdirSync(project, { recursive: true })) return;
  writeFileSync(join(project, 'plants.txt'), 'Fern\nCactus\n');
  await lanes.ok(['copy-in', SHOWN, project]);
  await new Lane(lanes, SHOWN).shell('cd garden && echo Monstera >>plants.txt && echo "all:" >Makefile');
}

/** @type {Record<number, Scene[]>} by the number of lanes */
const SCENES = {
  0: [
    ['welcome'],
    ['new', inTurn(keys('ctrl+n'), see('button', 'Start')), escape],
    ['new-agent', inTurn(keys('ctrl+n'), click('Agent', 'combo box'), see('label', 'Anthropic'), keys('Down', 'Return'), see('text box', 'Tasks')), escape],
    ['new-more', inTurn(keys('ctrl+n'), () => desktop.tabTo('list item', 'More Options'), keys('space'), () => desktop.tabTo('combo box', 'A MicroVM Starts'), keys('Tab', 'Tab', 'Tab', 'Tab')), escape],
    ['connect', inTurn(click('Connect an Agent'), see('label', 'Codex')), escape],
    ['shortcuts', inTurn(keys('ctrl+question'), see('label', 'The Grid')), escape],
    ['main-menu', inTurn(click('Main Menu'), see('menu item', 'About Lanes')), escape],
    ['about', inTurn(() => desktop.choose('Main Menu', 'About Lanes', 'a'), see('label', 'The Lanes Project')), escape],
    ['computer', inTurn(() => desktop.choose('Main Menu', 'Check This Computer', 't'), see('label', /^Podman/)), escape],
    ['budget', inTurn(click('Memory Budget'), see('button', 'Set Budget')), escape],
    ...['limits', 'images', 'keys', 'policies', 'hosts'].map((page) => [`preferences-${page}`, preferences(`alt+${page[0]}`), escape]),
    form('limit', 'alt+l', 'History Limit: Change', 'History Limit'),
    form('warm', 'alt+l', 'Warm Lanes: Add', 'Keep Lanes Warm'),
    form('clean', 'alt+l', 'Disk: Clean Up…', 'Clean Up?'),
    form('build', 'alt+i', 'Images: Build…', 'Build an Image'),
    form('import', 'alt+i', 'Images: Import…', 'Import an Image'),
    form('secret', 'alt+k', 'Secrets: Add', 'New Secret'),
    form('remove', 'alt+k', 'FORGE_TOKEN: Remove', 'Remove “FORGE_TOKEN”?'),
    form('policy', 'alt+p', 'code: Edit a Copy', 'Policy'),
    form('host', 'alt+h', 'Hosts: Add', 'Add a Host'),
  ],
  1: [['grid'], ['quit', inTurn(keys('ctrl+q'), see('button', 'Keep Running')), escape]],
  6: [
    ['grid'],
    ['approval', inTurn(onTile('Review', 'compare-prices'), see('button', 'Allow Once')), inTurn(escape, click('Search'))],
    ['help', inTurn(onTile('Review', SHOWN), see('button', 'Answer')), inTurn(escape, click('Search'))],
    ['results', inTurn(click('Results'), see('button', 'Save Results…')), escape],
    ['history', inTurn(keys('ctrl+h'), window('History')), escape],
    ['selection', inTurn(keys('ctrl+a'), see('label', '6 selected')), escape],
    ['lane', inTurn(onTile('Open', SHOWN), see('button', 'Back'))],
    ['lane-menu', inTurn(click('Lane Menu'), see('menu item', 'End Lane')), escape],
    ['lane-fork', laneMenu('Fork…', 'k', 'Fork'), escape],
    ['lane-park', laneMenu('Park Its Files Only…', 'l', 'Park'), escape],
    ['lane-memory', laneMenu('Give It More Memory…', 'm', 'Give'), escape],
    ['lane-variables', laneMenu('Connection Variables', 'v', 'Copy'), escape],
    ['lane-image', laneMenu('Save as Image…', 'i', 'Save'), escape],
    ['lane-call', laneMenu('Call a Tool…', 'o', 'Call'), escape],
    ['lane-verify', inTurn(() => desktop.choose('Lane Menu', 'Test the Walls', 't'), see('label', /way out/)), escape],
    ['lane-replay', inTurn(() => desktop.choose('Lane Menu', 'Replay and Export…', 'x'), see('label', /^Step \d+ of/), keys('Home', 'Right', 'Right', 'Right', 'Right'), see('label', /^Step 5 of/)), escape],
    ['lane-takeover', inTurn(keys('ctrl+t'), see('button', 'Hand Back')), () => lanes.ok(['pause', SHOWN]).then(() => lanes.ok(['resume', SHOWN]))],
    ...['Sites', 'Details', 'Timeline'].map((tab) => [`lane-${tab.toLowerCase()}`, panel(tab)]),
    ['lane-files', inTurn(changeFiles, panel('Files'))],
    ['lane-review', inTurn(changeFiles, panel('Files'), click('Review Changes', 'label'), see('label', 'plants.txt')), escape],
    ['lane-copy', inTurn(changeFiles, panel('Files'), click('Copy a File In…'), () => desktop.chooseFile('Choose What to Copy', join(project, 'plants.txt')), window('Copy into the Lane')), escape],
  ],
  40: [
    ['grid'],
    ['grouped', inTurn(keys('ctrl+g'), see('label', 'Not in a Run')), keys('ctrl+g')],
    ['search', inTurn(keys('ctrl+f'), see('search box', 'Search Lanes'), () => desktop.type('shell')), escape],
    ['no-match', inTurn(keys('ctrl+f'), see('search box', 'Search Lanes'), () => desktop.type('zebra'), see('label', 'No Lanes Found')), escape],
    ['queue', click('Waiting for You'), click('Waiting for You')],
    ['hosts', preferences('alt+h'), escape],
    ['building', inTurn(async () => lanes.start(['image', 'build', 'slow', '--from', 'desktop', '--run', 'sleep 9999']), see('label', /^Making the image/)), click('Stop')],
  ],
};

/** @type {Record<number, Step>} how to get that many from the number before */
const CASTS = {
  0: async () => {},
  1: () => lanes.newLane(['--name', 'notes']),
  async 6() {
    lanes.start(['demo', '--no-window']);
    for (const name of ['compare-prices', SHOWN]) await lanes.waitForApproval(({ lane }) => lane === name);
  },
  async 40() {
    for (const number of [1, 2, 3]) await (await lanes.newLane(['--name', `shell-${number}`, '--kind', 'shell', '--memory', '64M'])).shell('ls -l /');
    await new Lane(lanes, 'shell-1').shell('uname -a');
    await lanes.ok(['pause', 'shell-2']);
    await lanes.ok(['park', 'notes']);
    await host.addTo(lanes, 'tower');
    await lanes.newLane(['--name', 'shell-4', '--kind', 'shell', '--on', 'tower']);
    await host.link.cut();
    await lanes.ok(['budget', '1G']);
    for (let number = 1; number <= 30; number++) await lanes.ok(['new', '--no-wait', '--name', `order-${number}`]);
  },
};

/** @param {string} name @param {number} width @param {number} height */
async function photograph(name, width, height) {
  await desktop.xdotool('mousemove', 1919, 1079);
  for (const [scheme, setting] of Object.entries(SCHEMES)) {
    writeFileSync(join(config, 'glib-2.0/settings/keyfile'), `[org/gnome/desktop/interface]\ncolor-scheme='${setting}'\n`);
    await desktop.until(`the ${scheme} style`, async () => {
      const lightness = await desktop.run('import', '-silent', '-window', 'root', '-crop', '1x1+2+30', '-format', '%[fx:g]', 'info:');
      return Number(lightness) > 0.5 === (scheme === 'light');
    });
    await sleep(ANIMATION_MS);
    const crop = `${width + 30}x${height + 30}+0+0`;
    await desktop.run('import', '-silent', '-window', 'root', '-crop', crop, '+repage', '-quality', 10, join(folder, `${name}-${width}-${scheme}.png`));
  }
}

/** @param {number[]} size */
async function resize([width, height]) {
  await desktop.xdotool('windowmove', windowId, 0, 0, 'windowsize', windowId, width, height);
  await desktop.until('the new size', async () => Math.abs((await desktop.widgets())[0]?.box[2] - width) <= 10);
}

const isInFront = async () => (await desktop.xdotool('getactivewindow').catch(() => '')) === windowId;

/** One that fails is photographed as it is, and the rest go on. @param {string} count @param {Scene} scene @param {number[]} size */
async function play(count, [name, enter, leave], [width, height]) {
  try {
    await enter?.();
    await photograph(`${count}-${name}`, width, height);
    await leave?.();
    await desktop.until('the dialog to go', isInFront);
  } catch (error) {
    await desktop.run('import', '-silent', '-window', 'root', join(folder, `failed-${count}-${name}-${width}.png`));
    await desktop.until('the dialogs to go', () => escape().then(isInFront));
    throw error;
  }
}

/** @param {string} count @param {number[]} size @returns {Scene[]} with the lane's page, if another needs that open */
function wantedScenes(count, [width]) {
  const wanted = SCENES[count].filter(([name]) => new RegExp(patterns.join('|')).test(`${count}-${name}-${width}`));
  return SCENES[count].filter((scene) => wanted.includes(scene) || (scene[0] === 'lane' && wanted.some(([name]) => name.startsWith('lane'))));
}

const counts = Object.keys(SCENES);
const last = counts.findLastIndex((count) => SIZES.some((size) => wantedScenes(count, size).length > 0));
for (const count of counts.slice(0, last + 1)) {
  test(`${count} lanes are started`, CASTS[count]);
  for (const size of SIZES) {
    const scenes = wantedScenes(count, size);

    test(`the window is ${size[0]} wide`, () => resize(size));
    for (const scene of scenes) test(`${count}-${scene[0]}`, () => play(count, scene, size));
    if (scenes.some(([name]) => name === 'lane')) test('back to the grid', endSearch);
  }
}
