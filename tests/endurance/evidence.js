// What is really there, read from the host and never from the daemon.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

import { readProc } from '../e2e/harness/instance.js';

/** @typedef {import('../e2e/harness/index.js').Instance} Instance */

const READ_ACTIONS = `import sqlite3, sys
history = sqlite3.connect(sys.argv[1])
for (details,) in history.execute("SELECT details FROM events WHERE type = 'action'"):
    print(details)
history.close()`;

/** @param {string} folder @returns {string[]} */
export const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder) : []);

/** @param {Instance} lanes @returns {Set<string>} each word such as act-12 in an action of the history file */
export function recordedActs(lanes) {
  const args = ['-c', READ_ACTIONS, join(lanes.stateFolder, 'history.db')];
  return new Set(execFileSync('/usr/bin/python3', args, { encoding: 'utf8', maxBuffer: 2 ** 28 }).match(/act-\d+/g));
}

/** @param {number} pid @returns {number[]} also those that are zombies */
export const childrenOf = (pid) => namesIn(`/proc/${pid}/task`).flatMap((task) => readProc(pid, `task/${task}/children`).match(/\d+/g) ?? []).map(Number);

/** @param {number} pid @returns {string} */
export const nameOf = (pid) => readProc(pid, 'comm').trim();

/**
 * @param {Instance} lanes @param {Record<string, any>[]} listed as `lanes list` has them
 * @param {number} checkpoints how many of those have one
 * @returns {string[]} each kind of thing of which there are more or fewer than those lanes account for
 */
export function findLeftovers(lanes, listed, checkpoints = 0) {
  const alive = listed.filter(({ phase }) => !['ended', 'failed'].includes(phase));
  const active = alive.filter(({ parking }) => ['none', 'frozen'].includes(parking));
  const inTiers = (/** @type {string} */ name) => ['container', 'microvm'].flatMap((tier) => namesIn(join(lanes.stateFolder, name, tier)));
  const daemon = lanes.daemonPid();
  const counts = {
    records: [namesIn(join(lanes.stateFolder, 'lanes')).length, alive.length],
    'lane folders': [inTiers('tiers').length, alive.length],
    saves: [inTiers('saves').length, checkpoints],
    containers: [lanes.containers().length, active.filter(({ tier }) => tier === 'container').length],
    'lanes with processes': [new Set(lanes.laneProcesses(/./).map(({ id }) => id)).size, active.length],
    'children of the daemon': [daemon ? childrenOf(daemon).length : 0, active.filter(({ kind }) => kind !== 'shell').length],
  };
  return Object.entries(counts).flatMap(([name, [found, due]]) => (found === due ? [] : [`${found} ${name} for ${due}`]));
}

/** @typedef {{bytes: number, descriptors: number}} Footprint */

/** @param {number} pid @returns {Footprint} with its anonymous memory, resident or swapped */
export function footprintOf(pid) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const kilobytes = [...status.matchAll(/^(?:RssAnon|VmSwap):\s+(\d+)/gm)].reduce((sum, [, size]) => sum + Number(size), 0);
  return { bytes: kilobytes * 1024, descriptors: readdirSync(`/proc/${pid}/fd`).length };
}
