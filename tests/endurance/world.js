// The lanes that faults strike, the work that goes on meanwhile, and the tally of what went wrong.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Instance, Lane, PATIENCE, hasEnded, onCleanUp, scratchFolder, signalEach, startServer, waitFor } from '../e2e/harness/index.js';
import { findLeftovers, namesIn, recordedActs } from './evidence.js';
import { Mishaps } from './mishaps.js';

/** Each has a program that must go on running. Those that are not held are also given work. */
const STANDING = {
  shell: { flags: ['--kind', 'shell'] },
  desktop: { flags: ['--kind', 'desktop'] },
  paused: { flags: ['--kind', 'shell'], hold: 'pause' },
  frozen: { flags: ['--kind', 'shell'], hold: 'park' },
  vm: { flags: ['--kind', 'shell', '--tier', 'microvm', '--memory', '256M'] },
};

/** @typedef {{lane: Lane, id: string, url?: string, token?: string}} Standing */

export class World {
  mishaps = new Mishaps();
  folder = scratchFolder();

  /** These folders give it a libvirt daemon of its own, which it may kill. */
  lanes = new Instance({ ...this.mishaps.env, XDG_RUNTIME_DIR: this.folder, XDG_CONFIG_HOME: this.folder, XDG_CACHE_HOME: this.folder, TMPDIR: scratchFolder() });

  /** @type {Map<string, Standing>} */
  standing = new Map();
  /** It is parked, woken, copied and rolled back, and must keep its file. */
  wanderer = new Lane(this.lanes, 'wanderer');
  /** It must ask before each command. */
  asker = new Lane(this.lanes, 'asker');

  /** The paths for which a person has typed y. @type {Set<string>} */
  approved = new Set();
  /** Since the last look at the history. @type {string[]} */
  acknowledged = [];
  /** The commands of this round. @type {import('../e2e/harness/index.js').Process[]} */
  clients = [];
  serial = 0;
  totals = { acknowledged: 0, questions: 0 };
  /** @type {Record<'unapproved' | 'unrecorded' | 'lost' | 'leftovers', string[]>} */
  tally = { unapproved: [], unrecorded: [], lost: [], leftovers: [] };

  static async create() {
    const world = new World();
    world.site = await startServer();
    world.flags = [...world.site.allow('open.test'), ...world.site.map('asks.test', 'blocked.test')];
    onCleanUp(() => {
      world.mishaps.setDiskFull(false);
      world.lanes.shutDown();
      signalEach(world.libvirtPids(['libvirtd', 'virtqemud', 'virtlogd']), 'SIGTERM');
    });

    const policy = join(world.folder, 'asker.json');
    writeFileSync(policy, JSON.stringify({ version: 1, actions: { shell: 'ask' } }));
    await world.lanes.ok(['budget', '4G']);
    await world.lanes.newLane(['--name', 'asker', '--kind', 'shell', '--policy', policy, ...world.flags]);
    await world.addWanderer();
    for (const name of ['shell', 'desktop', 'paused', 'frozen']) await world.add(name);
    return world;
  }

  /** @param {string[]} programs @returns {number[]} of those of this world that run */
  libvirtPids(programs) {
    const files = programs.map((name) => join(this.folder, 'libvirt', `${name}.pid`)).filter(existsSync);
    return files.map((file) => Number(readFileSync(file, 'utf8'))).filter((pid) => !hasEnded(pid));
  }

  /** @returns {string[]} the domains that its libvirt has on file */
  domains() {
    return namesIn(join(this.folder, 'libvirt/qemu')).filter((name) => name.endsWith('.xml'));
  }

  async addWanderer() {
    await this.lanes.newLane(['--name', 'wanderer', '--kind', 'shell', ...this.flags]);
    await this.wanderer.shell('echo kept > file');
    await this.lanes.ok(['checkpoint', 'wanderer']);
  }

  /** @param {keyof STANDING} name */
  async add(name) {
    const { flags, hold } = STANDING[name];
    const lane = await this.lanes.newLane(['--name', name, ...flags, ...this.flags, '--allow', 'blocked.test'], { timeout: 5 * PATIENCE });
    const [{ LANES_URL: url, LANES_TOKEN: token }] = await this.lanes.json(['env', name]);
    const [{ lane_id: id }] = await lane.log();
    await this.lanes.ok(['block', name, 'blocked.test']);

    // A lane that is held keeps asking for a page, and each request that arrives is one too many.
    const program = hold ? `while :; do curl -s https://open.test/held/${name}; sleep 1; done` : 'sleep 999999';
    await lane.act('shell', { command: `echo $$ > pid; : standing; ${program}; true`, background: true });
    if (hold) {
      await this.site.waitForRequest(`/held/${name}`);
      await this.lanes.ok([hold, name]);
      this.site.requests = this.site.requests.filter(({ path }) => path !== `/held/${name}`);
    }
    this.standing.set(name, { lane, id, ...(hold ? {} : { url, token }) });
  }

  /** @param {string} name */
  async remove(name) {
    this.standing.delete(name);
    await this.lanes.ok(['rm', name]);
  }

  /**
   * Runs a command through the port and the token that the lane was given at its start.
   * @param {Standing} standing @param {string} command @returns {Promise<string | undefined>} its output, if it was acknowledged
   */
  async act({ url, token }, command) {
    const word = `act-${++this.serial}`;
    try {
      const request = { method: 'POST', headers: { authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(PATIENCE) };
      const response = await fetch(`${url}/v1/tools/shell`, { ...request, body: JSON.stringify({ command: `: ${word}; ${command}` }) });
      const { content } = await response.json();
      if (response.headers.get('lanes-outcome') !== 'done') return undefined;
      this.acknowledged.push(word);
      return JSON.parse(content[0].text).stdout;
    } catch {
      return undefined; // The daemon was not there, or went.
    }
  }

  /** @returns {Standing[]} */
  get workers() {
    return [...this.standing.values()].filter(({ url }) => url);
  }

  /**
   * Starts a request or a command that needs a person. @param {'request' | 'command'} what
   * @returns {{path: string, client: import('../e2e/harness/index.js').Process}}
   */
  startQuestion(what) {
    const path = `/gated/${++this.serial}`;
    const [lane, host] = what === 'request' ? ['shell', 'asks.test'] : ['asker', 'open.test'];
    this.totals.questions++;
    return { path, client: this.lanes.start(['call', lane, 'shell', JSON.stringify({ command: `curl -s https://${host}${path}` })]) };
  }

  /** @param {string} path @returns {Promise<string | undefined>} the id of the question about it */
  async findQuestion(path) {
    const { stdout } = await this.lanes.run(['approvals', '--json']);
    const line = stdout.split('\n').find((one) => new RegExp(`${path}\\b`).test(one));
    return line && JSON.parse(line).id;
  }

  /** @param {string} id @param {string} path */
  async approve(id, path) {
    this.approved.add(path);
    await this.lanes.approve(id).catch(() => {});
  }

  auditRequests() {
    const counts = new Map();
    for (const { host, path } of this.site.requests) {
      counts.set(path, (counts.get(path) ?? 0) + 1);
      const isGated = path.startsWith('/gated/') && !(this.approved.has(path) && counts.get(path) === 1);
      if (isGated || host === 'blocked.test' || path.startsWith('/held/')) this.tally.unapproved.push(`${host}${path}`);
    }
  }

  auditHistory() {
    const recorded = recordedActs(this.lanes);
    this.tally.unrecorded.push(...this.acknowledged.filter((word) => !recorded.has(word)));
    this.totals.acknowledged += this.acknowledged.splice(0).length;
  }

  /** @param {string} name @returns {Promise<boolean>} whether it is listed as it should be, and its program runs */
  async #isWhole(name, listed) {
    const standing = this.standing.get(name);
    const { phase, control } = listed.find((one) => one.name === name) ?? {};
    const { hold } = STANDING[name];
    if (phase !== (hold === 'park' ? 'parked' : 'running') || control !== (hold === 'pause' ? 'paused' : 'agent')) return false;
    if (hold) return this.lanes.laneProcesses(/: standing/, standing.id).length > 0;
    return (await this.act(standing, 'kill -0 $(cat pid) && echo runs')) === 'runs\n';
  }

  /** Counts each lane that is lost, and makes another. @param {string} fault */
  async auditLanes(fault) {
    const listed = await this.lanes.json(['list']);
    assert.ok(listed.some(({ name, phase }) => name === 'asker' && phase === 'running'), `${fault}: the asker is lost`);
    for (const name of [...this.standing.keys()]) {
      if (await this.#isWhole(name, listed)) continue;
      this.tally.lost.push(`${fault}: ${JSON.stringify(listed.find((one) => one.name === name) ?? name)}`);
      await this.lanes.run(['rm', name]);
      await this.add(name);
    }

    const { stdout, stderr } = await this.lanes.run(['call', 'wanderer', 'read_file', '{"path": "file"}']);
    if (/kept/.test(stdout)) return;
    this.tally.lost.push(`${fault}: wanderer: ${stdout}${stderr}`);
    await this.lanes.run(['rm', 'wanderer']);
    await this.addWanderer();
  }

  /** Removes the lanes that an errand made, and then nothing of them may be left. @param {string} fault */
  async auditLeftovers(fault) {
    const known = ['asker', 'wanderer', ...this.standing.keys()];
    let found = [];
    await waitFor('no leftovers', async () => {
      const listed = await this.lanes.json(['list']);
      const others = listed.map(({ name }) => name).filter((name) => !known.includes(name));
      if (others.length) return void (await this.lanes.run(['rm', ...others]));
      found = findLeftovers(this.lanes, listed, Number(listed.length > 0));
      return found.length === 0;
    }).catch((error) => assert.fail(`Leftovers after ${fault}: ${found.join(', ') || error}`));
  }
}
