// Runs the jobs a few at a time, each as soon as what it needs is there. Started by build-aux/test.
import { spawn } from 'node:child_process';
import { appendFileSync, closeSync, mkdirSync, openSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { extname, join } from 'node:path';

import { hasEnded } from '../e2e/harness/proc.js';
import { waitFor } from '../e2e/harness/wait.js';
import { findJobs } from './jobs.js';
import { tally } from './tally.js';

const BUILD = process.env.LANES_BUILD_DIR;
const LOGS = join(BUILD, 'test-logs');
// One more than the cores, since tests spend much of their time waiting.
const SLOTS = Math.min(cpus().length + 1, 6);
const SECONDS_TO_CLEAN_UP = 60;
const LINES_SHOWN = 300;
/** ASan says this of every program with fibers, although they tell it of each switch. */
const FIBER_NOTICE = /^==\d+==WARNING: ASan doesn't fully support makecontext.*\n/m;

/** @typedef {import('./jobs.js').Job} Job */

/** @type {Map<Job, import('node:child_process').ChildProcess>} */
const running = new Map();
const totals = { passed: 0, failed: 0, skipped: 0 };
/** @type {string[]} */
const failures = [];
let interrupted = false;

/** @param {import('node:child_process').ChildProcess} child @param {NodeJS.Signals} signal */
function signalGroup(child, signal) {
  try {
    process.kill(-child.pid, signal);
  } catch {
    // It has ended already.
  }
}

/** @param {import('node:child_process').ChildProcess} child */
function end(child) {
  signalGroup(child, 'SIGTERM');
  setTimeout(() => signalGroup(child, 'SIGKILL'), SECONDS_TO_CLEAN_UP * 1000).unref();
}

/** A daemon's report would be lost with its log, so each goes to a file beside the job's own.
 * @param {string} log @returns {Record<string, string>} */
function sanitizerOptions(log) {
  return process.env.LANES_SANITIZED ? { ASAN_OPTIONS: `log_path=${log}.report` } : {};
}

/** Moves a job's reports to the end of its log. @param {string} log @returns {Promise<string | undefined>} */
async function collectReports(log) {
  const reports = readdirSync(LOGS).map((name) => join(LOGS, name)).filter((path) => path.startsWith(`${log}.report.`));
  // A daemon looks for leaks as it exits, which is after `lanes shutdown` has returned.
  const haveEnded = () => reports.every((report) => hasEnded(Number(extname(report).slice(1))));
  await waitFor('the programs to end', haveEnded, { timeout: SECONDS_TO_CLEAN_UP * 1000 }).catch(() => {});

  const text = reports.map((report) => readFileSync(report, 'utf8').replace(FIBER_NOTICE, '')).join('');
  for (const report of reports) rmSync(report);
  appendFileSync(log, text);
  return text ? 'had a sanitizer report a fault' : undefined;
}

/** @param {Job} job @param {string} log @returns {Promise<string | undefined>} what went wrong */
function execute(job, log) {
  // A file, unlike a pipe, cannot be held open by a daemon that outlives the job.
  const output = openSync(log, 'w');
  const env = { ...process.env, ...job.env, ...sanitizerOptions(log) };
  const child = spawn(job.command[0], job.command.slice(1), { cwd: job.cwd, env, detached: true, stdio: ['ignore', output, output] });
  closeSync(output);
  running.set(job, child);

  let fault;
  const timer = setTimeout(() => {
    fault = `ran for more than ${job.seconds} s`;
    end(child);
  }, job.seconds * 1000);

  return new Promise((resolve) => {
    child.on('error', (error) => (fault = error.message));
    child.on('close', (status, signal) => {
      clearTimeout(timer);
      running.delete(job);
      resolve(fault ?? (status === 0 ? undefined : `ended with ${signal ?? status}`));
    });
  });
}

/** @param {string} output @returns {string} without the cases that passed, and not too long */
function excerpt(output) {
  const passedCase = /^( *)(# Subtest: .*\n\1)?ok \d+.*\n( +---\n +duration_ms.*\n( +type.*\n)? +\.\.\.\n)?/gm;
  const lines = output.replace(passedCase, '').trimEnd().split('\n');
  if (lines.length > LINES_SHOWN) lines.splice(LINES_SHOWN / 2, lines.length - LINES_SHOWN, '[…]');
  return lines.map((line) => `    | ${line.slice(0, 500)}`).join('\n');
}

/** @param {Job} job @returns {Promise<boolean>} */
async function run(job) {
  const log = join(LOGS, `${job.name.replaceAll('/', '-')}.log`);
  const began = Date.now();
  const ending = await execute(job, log);
  const fault = (await collectReports(log)) ?? ending;
  const output = readFileSync(log, 'utf8');
  const counts = job.isStep
    ? { passed: 0, failed: Number(Boolean(fault)), skipped: 0 }
    : tally({ output, succeeded: !fault, tap: job.tap });
  for (const kind in totals) totals[kind] += counts[kind];

  const seconds = ((Date.now() - began) / 1000).toFixed(1).padStart(6);
  const cases = job.isStep ? '' : `${counts.passed}/${counts.passed + counts.failed + counts.skipped}`;
  console.log(`${counts.failed ? 'FAIL' : 'ok  '} ${job.name.padEnd(40)} ${seconds} s  ${cases}`.trimEnd());
  if (counts.failed) {
    console.log(`    It ${fault ?? 'did not pass all its cases'}. From ${log}:\n${excerpt(output)}`);
    failures.push(job.name);
  }
  return !counts.failed;
}

/** @param {Job[]} waiting */
async function runAll(waiting) {
  /** @type {Map<string, boolean>} */
  const succeeded = new Map();
  const underWay = new Set();
  const canStart = (/** @type {Job} */ job) =>
    (!job.needs || succeeded.has(job.needs)) &&
    (running.size === 0 || (running.size < SLOTS && ![job, ...running.keys()].some(({ alone }) => alone)));

  while (underWay.size > 0 || (waiting.length > 0 && !interrupted)) {
    const index = interrupted ? -1 : waiting.findIndex(canStart);
    if (index < 0) {
      await Promise.race(underWay);
      continue;
    }

    const [job] = waiting.splice(index, 1);
    if (job.needs && !succeeded.get(job.needs)) {
      console.log(`FAIL ${job.name.padEnd(40)} not run, for want of “${job.needs}”`);
      succeeded.set(job.name, false);
      totals.failed++;
      continue;
    }
    const done = run(job).then((passed) => {
      succeeded.set(job.name, passed);
      underWay.delete(done);
    });
    underWay.add(done);
  }
}

/** @param {string[]} args @returns {Promise<number>} the exit code */
async function main(args) {
  const words = args.filter((arg) => arg !== '--list' && arg !== '--all');
  const jobs = findJobs(BUILD, words, words.length < args.length);
  if (args.includes('--list')) {
    for (const job of jobs) console.log(job.name);
    return 0;
  }

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      interrupted = true;
      for (const child of running.values()) end(child);
    });
  }
  mkdirSync(LOGS, { recursive: true });
  await runAll(jobs);

  if (failures.length > 0) console.log(`\nTo run again: build-aux/test ${failures.join(' ')}`);
  console.log(`\n${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
  return totals.failed > 0 || interrupted ? 1 : 0;
}

process.exitCode = await main(process.argv.slice(2)).catch((error) => {
  if (!(error instanceof RangeError)) throw error;
  console.error(`test: ${error.message}`);
  return 2;
});
