// What there is to run: lint, the images, Meson's tests and the end-to-end tests.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const STEP_SECONDS = 1200;

/** Tests for which CI has no time. They run when named, or with --all. */
const VM_DESKTOPS = ['e2e/tiers-vm', 'window/tiers'];
const SLOW = [
  ...['snapshot', ...VM_DESKTOPS, 'backends/contract-shared', 'e2e/images-vm'],
  ...['window/grid', 'window/preferences', 'window/replay', 'window/wayland', 'e2e/ordinary'],
];

/** End-to-end tests that also run as on-microvm/NAME and on-vm/NAME, which are slow. */
const ON_EVERY_TIER = ['input', 'desktop', 'leftovers', 'locks'];
const VM_TIERS = ['microvm', 'vm'];

/**
 * @typedef {object} Job
 * @property {string} name
 * @property {string[]} command
 * @property {string} cwd
 * @property {number} seconds its time limit
 * @property {Record<string, string>} [env]
 * @property {string} [needs] the name of a job that must succeed first
 * @property {boolean} [isStep] it counts only if it fails
 * @property {boolean} [tap]
 * @property {boolean} [isSlow]
 * @property {boolean} [alone] nothing may run beside it
 */

/** @param {string} build @returns {Job[]} */
function steps(build) {
  const lanes = join(build, 'src/cli/lanes');
  const step = { cwd: ROOT, seconds: STEP_SECONDS, isStep: true };
  return [
    { ...step, name: 'image', command: [lanes, 'image', 'build', '--if-needed'] },
    { ...step, name: 'microvm', needs: 'image', command: [lanes, 'image', 'build', '--tier', 'microvm', '--if-needed'] },
    { ...step, name: 'vm', needs: 'microvm', command: [lanes, 'image', 'build', '--tier', 'vm', '--if-needed'] },
    { ...step, name: 'snapshot', needs: 'vm', env: { LANES_INSTANCE: 'tests' }, command: [lanes, 'image', 'build', '--tier', 'microvm'] },
    { ...step, name: 'lint', command: ['nice', 'bash', 'build-aux/lint'] },
  ];
}

/** @param {string} build @returns {Job[]} */
function mesonTests(build) {
  return JSON.parse(execFileSync('meson', ['introspect', '--tests', build], { encoding: 'utf8' })).map((test) => {
    const suites = test.suite.map((/** @type {string} */ suite) => suite.split(':').at(-1));
    return {
      name: `${suites[0]}/${test.name}`,
      command: test.cmd,
      cwd: test.workdir ?? build,
      env: { MALLOC_PERTURB_: '165', ...test.env },
      seconds: Math.max(test.timeout * 2, 300),
      needs: ['vm', 'image'].find((need) => suites.includes(need)),
      tap: test.protocol === 'tap',
      alone: !test.is_parallel,
    };
  });
}

/** @param {string} name @returns {Job} */
const endToEndTest = (name) => ({
  name: `e2e/${name}`,
  command: [process.execPath, '--test-reporter=tap', `tests/e2e/${name}.test.js`],
  cwd: ROOT,
  seconds: STEP_SECONDS,
  needs: /\b(micro)?vm\b/.test(name) ? 'vm' : 'image',
  tap: true,
});

/** @param {string} name @param {string} tier @returns {Job} */
const onTier = (name, tier) => ({
  ...endToEndTest(name),
  name: `on-${tier}/${name}`,
  env: { LANES_TEST_TIER: tier, LANES_TEST_PATIENCE: process.env.LANES_TEST_PATIENCE ?? '600' },
  seconds: 3 * STEP_SECONDS,
  needs: tier === 'microvm' ? 'snapshot' : 'vm',
  isSlow: true,
});

/** @returns {Job[]} */
function endToEndTests() {
  const names = readdirSync(join(ROOT, 'tests/e2e')).flatMap((file) => /^(.*)\.test\.js$/.exec(file)?.[1] ?? []);
  return [...names.map(endToEndTest), ...VM_TIERS.flatMap((tier) => ON_EVERY_TIER.map((name) => onTier(name, tier)))];
}

/**
 * The jobs whose names contain one of `words`, or the usual ones, with the steps that they need.
 * @param {string} build @param {string[]} words @param {boolean} slowToo @returns {Job[]} in the order in which to start
 */
export function findJobs(build, words, slowToo) {
  const tests = [...mesonTests(build), ...endToEndTests()];
  // Emulated machines take longest, so they go first once their disks are there.
  tests.sort((a, b) => Number(b.needs === 'vm') - Number(a.needs === 'vm'));
  for (const job of tests) if (VM_DESKTOPS.includes(job.name)) job.needs = 'snapshot';
  const all = [...steps(build), ...tests];

  const unknown = words.find((word) => !all.some((job) => job.name.includes(word)));
  if (unknown) throw new RangeError(`No test has “${unknown}” in its name. --list shows the names.`);

  const isWanted = (/** @type {Job} */ { name, isSlow }) =>
    words.length ? words.some((word) => name.includes(word)) : slowToo || !(isSlow || SLOW.includes(name));
  const chosen = new Set(all.filter(isWanted));
  for (const job of chosen) if (job.needs) chosen.add(all.find((other) => other.name === job.needs));
  return all.filter((job) => chosen.has(job));
}
