// What processes cost, read from the kernel without asking Lanes. One that has gone costs nothing.
import { execFileSync } from 'node:child_process';

import { childrenOf, nameOf, readProc } from '../../e2e/harness/index.js';

/** @param {number[]} pids @returns {number[]} these and all their children, each once */
export function descendants(pids) {
  const found = new Set(pids);
  for (const pid of found) for (const child of childrenOf(pid)) found.add(child);
  return [...found];
}

/** @param {number[]} pids @returns {number} their memory, with each shared page counted once */
export function proportionalBytes(pids) {
  return pids.reduce((sum, pid) => sum + Number(/^Pss:\s+(\d+)/m.exec(readProc(pid, 'smaps_rollup'))?.[1] ?? 0) * 1024, 0);
}

// Only a process's CPU clock is exact and also counts its threads that have ended. Node cannot read it.
const ADD_UP_CPU_CLOCKS = `
import sys, time
total = 0.0
for pid in sys.argv[1:]:
    try:
        total += time.clock_gettime(~int(pid) << 3 | 2)  # As clock_getcpuclockid() names it.
    except OSError:
        pass
print(total)`;

/** @param {number[]} pids @returns {number} the time that they have run */
export function cpuSeconds(pids) {
  return Number(execFileSync('python3', ['-IS', '-c', ADD_UP_CPU_CLOCKS, ...pids.map(String)], { encoding: 'utf8' }));
}

/** @param {number[]} pids @param {RegExp} pattern @returns {number[]} those whose name matches */
export function named(pids, pattern) {
  return pids.filter((pid) => pattern.test(nameOf(pid)));
}

/** @param {number[]} pids @param {() => Promise<unknown>} meanwhile @returns {Promise<number>} percent of a core */
export async function cpuShare(pids, meanwhile) {
  const [before, began] = [cpuSeconds(pids), performance.now()];
  await meanwhile();
  return ((cpuSeconds(pids) - before) / (performance.now() - began)) * 1e5;
}

/** @param {number[]} pids @param {() => Promise<unknown>} meanwhile @returns {Promise<[string, number][]>} the same for each program */
export function cpuShareByName(pids, meanwhile) {
  const over = Promise.resolve().then(meanwhile);
  const names = [...new Set(pids.map(nameOf))];
  return Promise.all(names.map(async (name) => [name, await cpuShare(pids.filter((pid) => nameOf(pid) === name), () => over)]));
}
