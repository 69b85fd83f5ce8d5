// Thirty mixed tasks under a budget of 4 GB, three of which allocate without end. Run it as root
// too: on a host without delegated cgroups, only then does the kernel enforce anything.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Instance, Lane, benchmark, needImage, report, scratchFolder } from './harness/index.js';
import { MemorySampler } from './harness/sampler.js';

const BUDGET = 4 * 2 ** 30;
/** Real tasks take minutes. In short ones, most of a reservation goes on starting and stopping. */
const WORK_SECONDS = Number(process.env.LANES_BENCH_SECONDS ?? 90);

/** @param {number} megabytes */
const hold = (megabytes) => `python3 -c 'import time; a = bytes([1]) * (${megabytes} << 20); time.sleep(${WORK_SECONDS})'`;

/** Each three times over. Only the large ones name a size. */
const TEN_TASKS = [
  { 'lane.kind': 'shell', 'lane.memory': '800M', task: hold(700) },
  { 'lane.kind': 'desktop', task: `sleep ${WORK_SECONDS}; pgrep -f -- --type=[r]enderer` },
  { 'lane.kind': 'shell', task: hold(80) },
  { 'lane.kind': 'shell', 'lane.memory': '400M', task: hold(340) },
  { 'lane.kind': 'shell', task: `sleep 12; exec python3 -c 'a = []\nwhile True: a.append(bytes([1]) * (1 << 20))'` },
  { 'lane.kind': 'shell', 'lane.memory': '800M', task: hold(700) },
  { 'lane.kind': 'browser', task: `sleep ${WORK_SECONDS}; pgrep -f -- --type=[r]enderer` },
  { 'lane.kind': 'shell', task: hold(80) },
  { 'lane.kind': 'shell', 'lane.memory': '400M', task: hold(340) },
  { 'lane.kind': 'shell', 'lane.memory': '1200M', task: hold(1100) },
];

needImage('container');
const lanes = new Instance();

benchmark('thirty tasks', async () => {
  const tasks = [...TEN_TASKS, ...TEN_TASKS, ...TEN_TASKS].map((task, index) => ({ ...task, 'lane.name': `task-${index}` }));
  const file = join(scratchFolder(), 'tasks.jsonl');
  writeFileSync(file, tasks.map((task) => JSON.stringify(task)).join('\n'));
  const findings = (await lanes.run(['doctor', '--json'])).stdout.trim().split('\n').map((line) => JSON.parse(line));
  const byKernel = findings.find(({ check }) => check === 'container-memory').health === 'ok';
  await lanes.ok(['budget', String(BUDGET)]);

  const sampler = new MemorySampler(lanes, 100);
  const { stdout } = await lanes.run(['run', '--tasks', file, '--agent', 'inside:eval "$LANES_TASK"', '--json'], { timeout: 1_800_000 });
  sampler.stop();

  const events = stdout.trim().split('\n').map((line) => JSON.parse(line));
  const admissions = [];
  for (const { task, 'lane.name': name } of tasks) {
    const log = await new Lane(lanes, name).log();
    const isEndless = task.includes('while True');
    const story = `${name}: ${log.map(({ summary }) => summary).join('; ')}`;
    assert.equal(events.findLast(({ lane }) => lane === name).outcome, isEndless ? 'failed' : 'done', story);
    assert.equal(log.some(({ summary }) => /was ended/.test(summary)), isEndless, story);
    admissions.push(Date.parse(log.find(({ phase }) => phase === 'starting').time));
  }

  const { samples } = sampler;
  const percent = (/** @type {number} */ bytes) => (100 * bytes) / BUDGET;
  const queued = samples.filter(({ time }) => time >= Math.min(...admissions) && time <= Math.max(...admissions));
  const enforcer = byKernel ? 'the kernel enforces' : 'only the watchdog enforces';
  const gap = Math.round((samples.at(-1).time - samples[0].time) / (samples.length - 1));
  report({
    name: `Most memory in use, where ${enforcer}`,
    unit: '% of the budget',
    lanes: percent(Math.max(...samples.map((sample) => sample.lanes))),
    target: byKernel ? { atMost: 105 } : undefined,
    note: `${percent(Math.max(...samples.map((sample) => sample.lanes + sample.overhead))).toFixed(1)}% with the daemon and podman's commands. ${samples.length} samples, ${gap} ms apart. The other 27 tasks finished.`,
  });
  report({
    name: `Average memory in use while there is a queue, where ${enforcer}`,
    unit: '% of the budget',
    lanes: percent(queued.reduce((sum, sample) => sum + sample.lanes, 0) / queued.length),
    target: { atLeast: 70 },
  });
});
