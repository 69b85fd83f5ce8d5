// What a person or an agent is in the middle of when a fault strikes. An errand may fail: what counts
// is what it leaves. It is given `struck`, which resolves once the fault is over.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { waitFor } from '../e2e/harness/index.js';

/**
 * @typedef {import('./world.js').World} World
 * @typedef {(world: World, struck: Promise<void>) => Promise<unknown>} Errand
 */

/** @param {World} world @param {string[]} args @returns {Promise<boolean>} whether it worked */
async function command(world, args) {
  const client = world.lanes.start(args, { cwd: world.folder });
  world.clients.push(client);
  return (await client.done).status === 0;
}

/** @param {World} world @param {string} name of a lane that a command has said is there */
async function expectLane(world, name) {
  if (!(await world.lanes.json(['list'])).some((lane) => lane.name === name)) world.tally.lost.push(`the new lane ${name}`);
}

/** @param {'request' | 'command'} what @param {'approve' | 'deny' | 'hold'} answer @returns {Errand} */
const question = (what, answer) => async (world, struck) => {
  const { path, client } = world.startQuestion(what);
  world.clients.push(client);
  const id = await waitFor(`the question about ${path}`, async () => client.ended || world.findQuestion(path));
  if (id !== true && answer === 'approve') await world.approve(id, path);
  if (answer === 'hold') await struck;
  await waitFor(`the call about ${path} to end`, async () => {
    const open = await world.findQuestion(path);
    if (open) await world.lanes.run(['deny', open]);
    return client.ended && !open;
  });
};

/** @type {Errand[]} */
export const QUESTIONS = /** @type {const} */ (['request', 'command']).flatMap((what) =>
  /** @type {const} */ (['approve', 'deny', 'hold']).map((answer) => question(what, answer)),
);

/** @type {Record<string, Errand>} */
export const CHANGES = {
  async new(world, struck) {
    const made = await command(world, ['new', '--name', 'made', '--kind', 'shell']);
    await struck;
    if (made) await expectLane(world, 'made');
  },
  'new and rm': async (world) => (await command(world, ['new', '--name', 'brief', '--kind', 'shell'])) && command(world, ['rm', 'brief']),
  park: async (world) => (await command(world, ['park', 'wanderer'])) && command(world, ['resume', 'wanderer']),
  'park files': async (world) => (await command(world, ['park', '--files-only', 'wanderer'])) && command(world, ['resume', 'wanderer']),
  fork: (world) => command(world, ['fork', 'wanderer']),
  checkpoint: (world) => command(world, ['checkpoint', 'wanderer']),
  rollback: (world) => command(world, ['rollback', 'wanderer']),

  // Its one write must arrive at most once, however the run is continued.
  async run(world, struck) {
    const path = `/gated/${++world.serial}`;
    const steps = [`curl -s -d a=1 https://open.test${path}`, 'sleep 0.2'].map((text) => ({ tool: 'shell', arguments: { command: text } }));
    world.approved.add(path);
    writeFileSync(join(world.folder, 'script.jsonl'), steps.map((step) => JSON.stringify(step)).join('\n'));
    const done = await command(world, ['run', '--json', '--agent', 'script:script.jsonl', '--kind', 'shell', ...world.flags]);
    const [, id] = world.clients.map(({ stdout }) => /"run":"(\w+)"/.exec(stdout)).find(Boolean) ?? [];
    await struck;
    if (!done && id) await world.lanes.run(['run', '--continue', id]);
  },
};
