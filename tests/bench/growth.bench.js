// The cost of each item at ten times the usual size, against the usual.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Door, Instance, alternate, benchmark, cpuSeconds, needImage, report, scratchFolder, timed } from './harness/index.js';

needImage('container');

/** @param {string} name @param {string} unit @param {number | number[]} large @param {number | number[]} usual */
function reportGrowth(name, unit, large, usual) {
  report({ name, unit, lanes: large, baseline: { name: 'A tenth as many', samples: usual }, target: { ratioAtMost: 1.3 } });
}

benchmark('lanes', async () => {
  const fill = async (/** @type {number} */ size) => {
    const lanes = new Instance();
    const add = () => lanes.newLane(['--kind', 'shell']);
    await lanes.ok(['budget', '20G']);
    const door = await Door.open(await add());
    for (let count = 1; count < size; count += 3) await Promise.all([add(), add(), add()]);
    assert.equal((await lanes.json(['list'])).filter(({ phase }) => phase === 'running').length, size);

    const start = async () => {
      let lane;
      const elapsed = await timed(async () => (lane = await add()));
      await lane.remove();
      return elapsed;
    };
    return { lanes, start, call: () => timed(() => door.call('list_files', { path: '.' })) };
  };
  const [usual, large] = [await fill(10), await fill(100)];
  const starts = await alternate(10, { usual: usual.start, large: large.start });
  const calls = await alternate(1000, { usual: usual.call, large: large.call });
  for (const { lanes } of [usual, large]) await lanes.ok(['shutdown']);
  reportGrowth('Starting one of 100 shell lanes', 'ms', starts.large, starts.usual);
  reportGrowth('A call among 100 shell lanes', 'ms', calls.large, calls.usual);
});

benchmark('tasks', async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'script.jsonl'), '{"answer": "{task}"}\n');

  /** Queues them all, and runs twenty. */
  const run = async (/** @type {number} */ count) => {
    const lanes = new Instance();
    writeFileSync(join(folder, 'tasks.txt'), Array.from({ length: count }, (_, index) => `Task ${index}\n`).join(''));
    await lanes.ok(['budget', '200M']);
    const args = ['run', '--tasks', 'tasks.txt', '--agent', 'script:script.jsonl', '--kind', 'shell', '--out', `out-${lanes.name}`, '--json'];
    let command;
    const queueing = await timed(() => (command = lanes.start(args, { cwd: folder })).waitForOutput(new RegExp(`"number":${count},`)));
    // By then the results have been written for the first time, which a run pays for once.
    await command.waitForOutput(/"answer":"Task 1"/);
    const before = cpuSeconds([lanes.daemonPid()]);
    await command.waitForOutput(/"answer":"Task 21"/);
    const working = cpuSeconds([lanes.daemonPid()]) - before;
    command.kill('SIGINT');
    await command.done;
    await lanes.ok(['shutdown']);
    return { queueing: (queueing * 1000) / count, working: (working * 1000) / 20 };
  };
  const { usual, large } = await alternate(5, { usual: () => run(1000), large: () => run(10000) });
  const queueing = (runs) => runs.map((each) => each.queueing);
  const working = (runs) => runs.map((each) => each.working);
  reportGrowth('Queueing one of 10,000 tasks', 'µs', queueing(large), queueing(usual));
  reportGrowth('The daemon’s CPU to run one of 10,000 tasks', 'ms', working(large), working(usual));
});

benchmark('events', async () => {
  const lanes = new Instance();
  const fill = async (/** @type {number} */ count) => {
    const lane = await lanes.newLane(['--kind', 'shell']);
    const door = await Door.open(lane);
    const actions = Array(50).fill({ tool: 'wait', arguments: { seconds: 0 } });
    await Promise.all(Array.from({ length: 10 }, async () => {
      for (let made = 0; made < count / 10; made += actions.length) await door.call('batch', { actions });
    }));
    return () => timed(async () => assert.ok((await lanes.ok(['log', lane.name, '--json'])).split('\n').length >= count)).then((ms) => (ms * 1000) / count);
  };
  const samples = await alternate(3, { usual: await fill(10000), large: await fill(100000) });
  reportGrowth('Reading one of 100,000 events', 'µs', samples.large, samples.usual);
});
