// What is really there, read from the host and never from the daemon.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

import { childrenOf, descriptorsOf, hasEnded, memoryOf } from '../e2e/harness/index.js';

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

/**
 * @param {Instance} lanes with a TMPDIR of its own @param {Record<string, any>[]} listed as `lanes list` has them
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
    'temporary files': [namesIn(lanes.env.TMPDIR).length, 0],
    containers: [lanes.containers().length, active.filter(({ tier }) => tier === 'container').length],
    'lanes with processes': [new Set(lanes.laneProcesses(/./).map(({ id }) => id)).size, active.length],
    'children of the daemon': [daemon ? childrenOf(daemon).length : 0, active.filter(({ kind }) => kind !== 'shell').length],
  };
  return Object.entries(counts).flatMap(([name, [found, due]]) => (found === due ? [] : [`${found} ${name} for ${due}`]));
}

/** @typedef {{bytes: number, descriptors: number}} Footprint */

/** @param {number} pid @returns {Footprint} with its anonymous memory, resident or swapped */
export function footprintOf(pid) {
  assert.ok(!hasEnded(pid), 'A program that is being measured has ended.');
  return { bytes: memoryOf(pid, 'RssAnon') + memoryOf(pid, 'VmSwap'), descriptors: descriptorsOf(pid).length };
}
