// Photographs every page and dialog. build-aux/screenshots runs this, and says how to use it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { Instance, Lane, scratchFolder } from '../e2e/harness/index.js';
import { Desktop } from './desktop.js';

const SIZES = [[1920, 1080], [360, 720]];
const SCHEMES = { light: 'default', dark: 'prefer-dark' };
const ANIMATION_MS = 700;
const SHOWN = 'track-order';

const [folder, ...words] = process.argv.slice(2);
const config = scratchFolder();
const lanes = new Instance({ XDG_CONFIG_HOME: config });
const desktop = await Desktop.start(lanes, '1920x1080');
mkdirSync(folder, { recursive: true });
mkdirSync(join(config, 'glib-2.0/settings'), { recursive: true });
await lanes.ok(['budget', '3G']);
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
  if (!(await desktop.texts()).includes('Sites')) await desktop.click('button', 'Timeline and Details');
}

/** @type {Record<number, Scene[]>} by the number of lanes */
const SCENES = {
  0: [
    ['welcome'],
    ['new', inTurn(keys('ctrl+n'), see('button', 'Start')), escape],
    ['connect', inTurn(click('Connect an Agent'), see('label', 'Codex')), escape],
    ['shortcuts', inTurn(keys('ctrl+question'), see('label', 'The Grid')), escape],
    ['preferences', inTurn(keys('ctrl+comma'), () => desktop.until('Preferences', async () => (await desktop.windowsNamed('Preferences')).length)), escape],
    ['main-menu', inTurn(click('Main Menu'), see('menu item', 'About Lanes')), escape],
    ['budget', inTurn(click('Memory Budget'), see('button', 'Set Budget')), escape],
  ],
  1: [['grid'], ['quit', inTurn(keys('ctrl+q'), see('button', 'Keep Running')), escape]],
  6: [
    ['grid'],
    ['approval', inTurn(onTile('Review', 'compare-prices'), see('button', 'Allow Once')), inTurn(escape, click('Search'))],
    ['help', inTurn(onTile('Review', SHOWN), see('button', 'Answer')), inTurn(escape, click('Search'))],
    ['results', inTurn(click('Results'), see('button', 'Save Results…')), escape],
    ['history', inTurn(keys('ctrl+h'), () => desktop.until('History', async () => (await desktop.windowsNamed('History')).length)), escape],
    ['selection', inTurn(keys('ctrl+a'), see('label', '6 selected')), escape],
    ['lane', inTurn(onTile('Open', SHOWN), see('button', 'Back'))],
    ['lane-menu', inTurn(click('Lane Menu'), see('menu item', 'End Lane')), escape],
    ['lane-fork', laneMenu('Fork…', 'k', 'Fork'), escape],
    ['lane-variables', laneMenu('Connection Variables', 'v', 'Copy'), escape],
    ['lane-image', laneMenu('Save as Image…', 'i', 'Save'), escape],
    ['lane-call', laneMenu('Call a Tool…', 'o', 'Call'), escape],
    ['lane-verify', inTurn(() => desktop.choose('Lane Menu', 'Test the Walls', 't'), see('label', /way out/)), escape],
    ['lane-replay', inTurn(() => desktop.choose('Lane Menu', 'Replay and Export…', 'x'), see('label', /^Step \d+ of/)), escape],
    ['lane-takeover', inTurn(keys('ctrl+t'), see('button', 'Hand Back')), () => lanes.ok(['pause', SHOWN]).then(() => lanes.ok(['resume', SHOWN]))],
    ...['Sites', 'Files', 'Details', 'Timeline'].map((tab) => [`lane-${tab.toLowerCase()}`, inTurn(showPanels, click(tab, 'tab'))]),
  ],
  40: [
    ['grid'],
    ['grouped', inTurn(keys('ctrl+g'), see('label', 'Not in a Run')), keys('ctrl+g')],
    ['search', inTurn(keys('ctrl+f'), see('search box', 'Search Lanes'), () => desktop.type('shell')), escape],
    ['queue', click('Waiting for You'), click('Waiting for You')],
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
    await lanes.ok(['budget', '1G']);
    for (let number = 1; number <= 31; number++) await lanes.ok(['new', '--no-wait', '--name', `order-${number}`]);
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

for (const [count, all] of Object.entries(SCENES)) {
  const isWanted = (/** @type {string} */ name) => words.length === 0 || words.some((word) => `${count}-${name}`.includes(word));
  const needsPage = all.some(([name]) => name.startsWith('lane') && isWanted(name));
  const scenes = all.filter(([name]) => isWanted(name) || (name === 'lane' && needsPage));

  test(`with ${count} lanes`, async () => {
    await CASTS[count]();
    for (const [width, height] of scenes.length > 0 ? SIZES : []) {
      await desktop.xdotool('windowmove', windowId, 0, 0, 'windowsize', windowId, width, height);
      for (const [name, enter, leave] of scenes) {
        await enter?.();
        await photograph(`${count}-${name}`, width, height);
        await leave?.();
        await desktop.until('the dialog to go', async () => (await desktop.xdotool('getactivewindow').catch(() => '')) === windowId);
      }
      if (needsPage) await endSearch();
    }
  });
}
