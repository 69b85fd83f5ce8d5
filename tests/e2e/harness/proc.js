// What /proc says of the host's processes. One that has gone has empty files.
import { readFileSync, readdirSync } from 'node:fs';

/** @param {number} pid @param {string} file @returns {string} */
export function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** @param {string} folder @returns {number[]} */
function numbersIn(folder) {
  try {
    return readdirSync(folder).map(Number).filter(Number.isInteger);
  } catch {
    return [];
  }
}

export const allPids = () => numbersIn('/proc');

/** @param {number} pid */
const threadsOf = (pid) => numbersIn(`/proc/${pid}/task`);

/** @param {number} pid */
export const descriptorsOf = (pid) => numbersIn(`/proc/${pid}/fd`);

/** @param {number} pid @returns {number[]} also those that are zombies */
export const childrenOf = (pid) => threadsOf(pid).flatMap((thread) => readProc(pid, `task/${thread}/children`).match(/\d+/g) ?? []).map(Number);

/** @param {number} pid */
export const nameOf = (pid) => readProc(pid, 'comm').trim();

/** @param {number} pid @param {string} field of its status @returns {string | undefined} the first word */
export const statusOf = (pid, field) => new RegExp(`^${field}:\\s+(\\S+)`, 'm').exec(readProc(pid, 'status'))?.[1];

/** @param {number} pid @returns {boolean} also for a zombie */
export const hasEnded = (pid) => (statusOf(pid, 'State') ?? 'Z') === 'Z';

/** @param {number} pid @param {'VmHWM' | 'VmRSS' | 'VmSwap' | 'RssAnon'} field @returns {number} bytes; NaN if it has gone */
export const memoryOf = (pid, field) => Number(statusOf(pid, field)) * 1024;

/** The end of one may take others with it before their turn. @param {number[]} pids @param {NodeJS.Signals} signal */
export function signalEach(pids, signal) {
  for (const pid of pids)
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
}
