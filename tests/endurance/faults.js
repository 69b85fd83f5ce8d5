// The faults, and how many of each there are in three hundred. Each returns once it is over.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { childrenOf, nameOf, signalEach, waitFor } from '../e2e/harness/index.js';
import { Desktop } from '../window/desktop.js';
import { namesIn } from './evidence.js';

/**
 * @typedef {import('./world.js').World} World
 * @typedef {import('./settings.js').Dice} Dice
 * @typedef {object} Fault
 * @property {number} share
 * @property {(world: World) => Promise<unknown>} [prepare] before the errands start
 * @property {(world: World, dice: Dice) => Promise<unknown> | unknown} strike
 * @property {(world: World) => Promise<unknown>} [mend] after they have ended
 */

const LONGEST_SPELL_MS = 1500;

/** @param {number[]} pids @param {NodeJS.Signals} signal */
function send(pids, signal) {
  assert.notEqual(pids.length, 0, 'The fault has no target.');
  signalEach(pids, signal);
}

/** @param {World} world @param {string} name @param {RegExp} pattern @returns {number[]} */
const pidsIn = (world, name, pattern) => world.lanes.laneProcesses(pattern, world.standing.get(name).id).map(({ pid }) => pid);

/** @param {World} world */
const desktopWorks = (world) =>
  waitFor('the desktop to work again', async () => {
    const { status } = await world.standing.get('desktop').lane.finish('navigate', { url: 'https://open.test/page' });
    return status === 0;
  });

/** @param {RegExp} pattern @returns {Omit<Fault, 'share'>} */
const killOnDesktop = (pattern) => ({ strike: (world) => send(pidsIn(world, 'desktop', pattern), 'SIGKILL'), mend: desktopWorks });

/** The lane is the target, so it may fail, but it must say so. @param {string} name @param {RegExp} pattern @returns {Omit<Fault, 'share'>} */
const killLane = (name, pattern) => ({
  strike: (world) => send(pidsIn(world, name, pattern), 'SIGKILL'),
  async mend(world) {
    await world.standing.get(name).lane.waitForPhase('failed');
    await world.remove(name);
    if (name !== 'vm') await world.add(name);
  },
});

/** @param {World} world */
const ensureVm = async (world) => world.standing.has('vm') || world.add('vm');

/** @param {NodeJS.Signals} signal @returns {Fault['strike']} */
const stopDaemon = (signal) => async (world) => {
  await world.lanes.stopDaemon(signal);
  await Promise.all([world.lanes.ok(['budget']), world.lanes.ok(['budget'])]);
};

/** @type {Record<string, Fault>} */
export const FAULTS = {
  'daemon killed': { share: 110, strike: stopDaemon('SIGKILL') },
  'daemon stopped': { share: 20, strike: stopDaemon('SIGTERM') },
  'client killed': { share: 40, strike: (world) => world.clients.forEach((client) => client.kill('SIGKILL')) },
  'window killed': {
    share: 8,
    async prepare(world) {
      world.desktop ??= await Desktop.start(world.lanes);
      await world.desktop.openWindow();
    },
    strike: ({ desktop }) => (desktop.window.kill('SIGKILL'), desktop.window.done),
  },
  'lanes-screen killed': {
    share: 20,
    strike: ({ lanes }) => send(childrenOf(lanes.daemonPid()).filter((pid) => nameOf(pid) === 'lanes-screen'), 'SIGKILL'),
    mend: (world) => world.standing.get('desktop').lane.act('screenshot'),
  },
  'lanes-guest killed': { share: 15, ...killLane('shell', /lanes-guest\0serve/) },
  'Xvnc killed': { share: 8, ...killOnDesktop(/^\S*X(tiger)?vnc\0/) },
  'Chromium killed': { share: 8, ...killOnDesktop(/^\S*chromium[\0 ]/) },
  'wire stalled': {
    share: 25,
    async strike(world, dice) {
      const guest = pidsIn(world, dice.pick(['shell', 'desktop']), /lanes-guest\0serve/);
      send(guest, 'SIGSTOP');
      await sleep(dice.below(LONGEST_SPELL_MS));
      send(guest, 'SIGCONT');
    },
  },
  'disk full': {
    share: 30,
    async strike({ mishaps }, dice) {
      mishaps.setDiskFull(true);
      await sleep(dice.below(LONGEST_SPELL_MS));
      mishaps.setDiskFull(false);
    },
  },
  'history damaged': {
    share: 10,
    // What the damage destroys cannot be looked for afterwards, so the history is read just before.
    // That also folds its log into it.
    async mend(world) {
      const { lanes } = world;
      const path = join(lanes.stateFolder, 'history.db');
      await lanes.stopDaemon();
      world.auditHistory();
      const damaged = readFileSync(path).fill(world.damage.byte, world.damage.from);
      writeFileSync(path, damaged);
      await world.lanes.ok(['budget']);
      await world.act(world.workers[0], 'true');
      const aside = namesIn(lanes.stateFolder).filter((name) => /^history\.db\.damaged-[^-]+$/.test(name));
      assert.ok(aside.some((name) => readFileSync(join(lanes.stateFolder, name)).equals(damaged)), 'The damaged history is gone.');
    },
    strike: (world, dice) => (world.damage = { byte: 1 + dice.below(255), from: dice.pick([0, 100, 4096]) }),
  },
  'libvirt killed': {
    share: 4,
    prepare: async (world) => (await ensureVm(world), waitFor('libvirt', () => world.libvirtPids(['libvirtd', 'virtqemud']).length)),
    strike: (world) => send(world.libvirtPids(['libvirtd', 'virtqemud']), 'SIGKILL'),
  },
  'QEMU killed': { share: 2, prepare: ensureVm, ...killLane('vm', /qemu-system/) },
};
