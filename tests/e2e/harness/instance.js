// The real `lanes`, with a daemon, settings and history that belong to one test file.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

import { onCleanUp } from './clean-up.js';
import { Owner } from './owner.js';
import { allPids, hasEnded, nameOf, readProc, statusOf } from './proc.js';
import { Process } from './process.js';
import { PATIENCE, waitFor } from './wait.js';

export const BUILD_DIR =
  process.env.LANES_BUILD_DIR ?? fileURLToPath(new URL('../../../_build', import.meta.url));
export const LANES = process.env.LANES_COMMAND ?? join(BUILD_DIR, 'src/cli/lanes');

/** Of every lane that names none. The runner sets it for the tests that it repeats on each tier. */
export const TIER = process.env.LANES_TEST_TIER ?? 'container';

const LOG_LINES_SHOWN = 60;
const UNWANTED_VARIABLES = /^(DISPLAY|WAYLAND_DISPLAY|LANGUAGE|LC_.*|.*_PROXY|.*_API_KEY)$/i;

/**
 * @typedef {import('./process.js').Exit} Exit
 * @typedef {Record<string, string | undefined>} Environment
 * @typedef {{input?: string | Buffer, env?: Environment, cwd?: string, timeout?: number}} RunOptions
 * @typedef {{type: string, text?: string, data?: string, mimeType?: string}} Content
 * @typedef {{status: number | null, isError: boolean, content: Content[], text: string,
 *            image?: Buffer}} ToolResult
 * @typedef {{id: string, lane: string, class: string, summary: string, url?: string,
 *            host?: string, detail?: string, untrusted?: string}} Approval
 */

/** @param {{content: Content[]}} result @returns {string} the text parts of a tool's result */
export function textOf({ content }) {
  return content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
}

/** @param {string} text of a result @returns {string | undefined} the id of a call that goes on */
export function pendingId(text) {
  return /^\{"pending":"(\w+)"/.exec(text)?.[1];
}

/**
 * A call over MCP that must succeed.
 * @param {import('@modelcontextprotocol/sdk/client/index.js').Client} client
 * @param {string} name @param {object} [args] @returns {Promise<{content: Content[]}>}
 */
export async function actOverMcp(client, name, args = {}) {
  const result = await client.callTool({ name, arguments: args }, undefined, { timeout: PATIENCE });
  assert.ok(!result.isError, `${name} ${JSON.stringify(args)}: ${textOf(result)}`);

  // On a busy machine, even a call that waits for no person can take long enough to get an id.
  const pending = pendingId(textOf(result));
  return pending ? actOverMcp(client, 'wait', { pending, lane: args.lane }) : result;
}

/** @param {string} word */
function quoteForShell(word) {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {string[]} args */
const virsh = (...args) => execFileSync('virsh', ['-c', 'qemu:///session', ...args], { encoding: 'utf8' });

export class Instance {
  name = `e2e-${randomBytes(4).toString('hex')}`;

  /** @param {Environment} [env] for every command, and so for the daemon @param {string} [program] */
  constructor(env = {}, program = LANES) {
    this.program = program;
    const inherited = Object.entries(process.env).filter(([name]) => !UNWANTED_VARIABLES.test(name));
    /** @type {Environment} */
    this.env = {
      ...Object.fromEntries(inherited),
      LANG: 'C.UTF-8',
      G_DEBUG: 'fatal-criticals',
      LANES_INSTANCE: this.name,
      ...env,
    };
    const home = this.env.HOME ?? homedir();
    this.configFolder = join(this.env.XDG_CONFIG_HOME ?? join(home, '.config'), 'lanes', this.name);
    this.stateFolder = join(this.env.XDG_STATE_HOME ?? join(home, '.local/state'), 'lanes', this.name);
    this.dataFolder = join(this.env.XDG_DATA_HOME ?? join(home, '.local/share'), 'lanes');
    const runtime = `/run/user/${process.getuid()}`;
    this.runtimeFolder = join(existsSync(runtime) ? runtime : `/tmp/lanes-${process.getuid()}`, 'lanes', this.name);
    onCleanUp(() => this.#remove());
    if (TIER === 'microvm') this.shareSnapshot();
  }

  /**
   * Call it before the daemon starts. With the authority of the runner's own instance, a microVM
   * with the default options starts from the snapshot that the runner made.
   */
  shareSnapshot() {
    const authority = join(this.stateFolder, '../tests/authority.pem');
    mkdirSync(this.stateFolder, { recursive: true, mode: 0o700 });
    if (existsSync(authority)) copyFileSync(authority, join(this.stateFolder, 'authority.pem'));
    return this;
  }

  /** Removes every lane, at once. */
  shutDown() {
    return spawnSync(this.program, ['shutdown', '--all'], { env: this.env, timeout: PATIENCE });
  }

  #remove() {
    const { status, stderr } = this.shutDown();

    // The runner shows a file's output only if it failed, and then this is the first thing wanted.
    const log = this.daemonLog().split('\n').filter(Boolean).slice(-LOG_LINES_SHOWN);
    for (const line of log) console.error(`# ${this.name}: ${line}`);

    for (const folder of [this.configFolder, this.stateFolder, this.runtimeFolder])
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    assert.equal(status, 0, `lanes shutdown: ${stderr}`);
  }

  /** @returns {string} */
  daemonLog() {
    const path = join(this.stateFolder, 'lanesd.log');
    return existsSync(path) ? readFileSync(path, 'utf8') : '';
  }

  /** @returns {{pid: number, name: string}[]} every process that descends from our commands */
  processes() {
    return allPids()
      .filter((pid) => readProc(pid, 'environ').split('\0').includes(`LANES_INSTANCE=${this.name}`))
      .map((pid) => ({ pid, name: nameOf(pid) }));
  }

  /** Runs podman on the store that Lanes uses. @param {string[]} args @returns {string} what it prints */
  podman(args) {
    const store = join(this.dataFolder, 'podman');
    const runtime = readFileSync(join(store, 'lanes-runtime-folder'), 'utf8');
    const env = { ...this.env, XDG_RUNTIME_DIR: dirname(runtime), CONTAINERS_CONF: '/dev/null', CONTAINERS_STORAGE_CONF: join(runtime, 'storage.conf') };
    const folders = ['--root', store, '--runroot', join(runtime, 'run'), '--tmpdir', join(runtime, 'tmp')];
    return execFileSync('podman', [...folders, '--storage-driver=overlay', '--events-backend=none', ...args], { env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** @returns {string[]} the names of this instance's containers, as podman itself lists them */
  containers() {
    return this.podman(['ps', '--all', '--format={{.Names}}']).split('\n').filter((name) => name.includes(this.name));
  }

  /** @returns {string[]} the names of this instance's domains, as libvirt itself lists them */
  domains() {
    return virsh('list', '--all', '--name').split('\n').filter((name) => name.includes(this.name));
  }

  /** Has libvirt save the instance's one domain, as its daemon does when the session ends. */
  saveDomain() {
    virsh('managedsave', this.domains()[0]);
  }

  /**
   * The processes in this instance's containers and its QEMUs, whose command lines match `pattern`.
   * @param {RegExp} pattern @param {string} [id] of one lane @returns {{pid: number, id: string}[]}
   */
  laneProcesses(pattern, id) {
    const pids = allPids();
    const parents = new Map(pids.map((pid) => [pid, Number(statusOf(pid, 'PPid'))]));
    const named = new RegExp(`lanes-${this.name}-([0-9a-f]+)`);
    const idOf = (/** @type {number} */ pid, /** @type {RegExp} */ program) =>
      program.test(nameOf(pid)) ? named.exec(readProc(pid, 'cmdline'))?.[1] : undefined;
    /** @type {(pid?: number) => string | undefined} */
    const idAbove = (pid) => (pid ? (idOf(pid, /^conmon/) ?? idAbove(parents.get(pid))) : undefined);
    return pids
      .filter((pid) => pattern.test(readProc(pid, 'cmdline')))
      .map((pid) => ({ pid, id: idOf(pid, /^qemu-system/) ?? idAbove(parents.get(pid)) }))
      .filter((found) => found.id && found.id === (id ?? found.id));
  }

  /** @returns {number | undefined} */
  daemonPid() {
    return this.processes().find(({ name }) => name === 'lanesd')?.pid;
  }

  /** Returns once the daemon has gone. @param {NodeJS.Signals} [signal] */
  async stopDaemon(signal = 'SIGKILL') {
    const pid = this.daemonPid();
    process.kill(pid, signal);
    await waitFor('the daemon to end', () => hasEnded(pid));
  }

  /**
   * Starts `lanes ARGS` and leaves its standard input open.
   * @param {string[]} args @param {RunOptions} [options] @returns {Process}
   */
  start(args, { env, cwd, timeout } = {}) {
    return new Process(this.program, args, { env: { ...this.env, ...env }, cwd, timeout });
  }

  /**
   * The same on a terminal of its own; what it prints there is the process's `stdout`.
   * @param {string[]} args @returns {Process}
   */
  startInTerminal(args) {
    const command = `exec ${[this.program, ...args].map(quoteForShell).join(' ')}`;
    return new Process('script', ['-qefc', command, '/dev/null'], { env: { ...this.env, SHELL: '/bin/sh' } });
  }

  /** @param {string[]} args @param {RunOptions} [options] @returns {Promise<Exit>} */
  run(args, options = {}) {
    const command = this.start(args, { timeout: PATIENCE, ...options });
    command.child.stdin.end(options.input);
    return command.done;
  }

  /**
   * Runs a command that must succeed.
   * @param {string[]} args @param {RunOptions} [options] @returns {Promise<string>} its output
   */
  async ok(args, options) {
    const { status, signal, stdout, stderr } = await this.run(args, options);
    assert.equal(status, 0, `lanes ${args.join(' ')} ended with ${signal ?? status}: ${stderr}${stdout}`);
    return stdout.trimEnd();
  }

  /** The same with --json. @param {string[]} args @returns {Promise<any[]>} an object a line */
  async json(args) {
    const lines = (await this.ok([...args, '--json'])).split('\n');
    return lines.filter(Boolean).map((line) => JSON.parse(line));
  }

  /** @param {string[]} [flags] of `lanes new` @param {RunOptions} [options] */
  async newLane(flags = [], options) {
    return new Lane(this, await this.ok(['new', ...(TIER === 'container' ? [] : ['--tier', TIER]), ...flags], options));
  }

  /** @returns {Promise<Approval[]>} */
  approvals() {
    return this.json(['approvals']);
  }

  /** @param {(approval: Approval) => unknown} [matches] @returns {Promise<Approval>} */
  waitForApproval(matches = () => true) {
    return waitFor(`an approval (${matches})`, async () => (await this.approvals()).find(matches));
  }

  /**
   * Types y at `lanes approve`, as a person would.
   * @param {string} id @param {'once' | 'lane' | 'run'} [scope]
   * @returns {Promise<string>} what the terminal showed
   */
  async approve(id, scope = 'once') {
    const terminal = this.startInTerminal(['approve', id, '--for', scope]);
    await terminal.waitForOutput(/\[y\/N\] $/);
    terminal.child.stdin.write('y\n');
    const { status, stdout } = await terminal.done;
    assert.equal(status, 0, `lanes approve: ${stdout}`);
    return stdout;
  }

  /** @param {string} id @param {string} [note] */
  async deny(id, note) {
    await this.ok(['deny', id, ...(note ? ['--note', note] : [])]);
  }

  /**
   * The official SDK's client on `lanes mcp FLAGS`. Like any real client, it passes on only a few
   * variables.
   * @param {string[]} [flags]
   * @returns {Promise<import('@modelcontextprotocol/sdk/client/index.js').Client>}
   */
  async connectMcp(flags = []) {
    const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
    const { StdioClientTransport } = await import('@modelcontextprotocol/sdk/client/stdio.js');
    const passed = Object.entries(this.env).filter(([name]) => /^(LANES_.*|XDG_.*_HOME|G_DEBUG)$/.test(name));
    const client = new Client({ name: 'lanes-tests', version: '1' });
    onCleanUp(() => client.transport?.pid && process.kill(client.transport.pid));
    await client.connect(
      new StdioClientTransport({ command: this.program, args: ['mcp', ...flags], env: Object.fromEntries(passed) }),
      { timeout: PATIENCE },
    );
    return client;
  }
}

export class Lane {
  /** @param {Instance} instance @param {string} name */
  constructor(instance, name) {
    this.instance = instance;
    this.name = name;
  }

  /**
   * `lanes call`, however it comes out; `status` is its exit code.
   * @param {string} tool @param {object} [args] @returns {Promise<ToolResult>}
   */
  async call(tool, args = {}) {
    const input = JSON.stringify(args);
    const { status, stdout, stderr } = await this.instance.run(['call', this.name, tool, '-'], { input });
    assert.ok(stdout, `lanes call ${tool} gave no result: ${stderr}`);
    const result = JSON.parse(stdout);
    const data = result.content.findLast((/** @type {Content} */ part) => part.type === 'image')?.data;
    return { ...result, status, text: textOf(result), image: data && Buffer.from(data, 'base64') };
  }

  /** The same, to the end of a call that goes on. @param {string} tool @param {object} [args] */
  async finish(tool, args) {
    const result = await this.call(tool, args);
    const pending = pendingId(result.text);
    return pending ? this.finish('wait', { pending }) : result;
  }

  /** A call that must succeed. @param {string} tool @param {object} [args] */
  async act(tool, args) {
    const result = await this.finish(tool, args);
    assert.equal(result.status, 0, `${tool} ${JSON.stringify(args)}: ${result.text}`);
    return result;
  }

  /**
   * @param {string} command @param {object} [args] the tool's other arguments
   * @returns {Promise<{exit_code: number, stdout: string, stderr: string}>}
   */
  async shell(command, args) {
    const { content, text } = await this.finish('shell', { command, ...args });
    assert.match(content[0].text, /^\{/, `${command}: ${text}`);
    return JSON.parse(content[0].text);
  }

  /** @returns {Promise<Record<string, any>>} */
  async show() {
    return (await this.instance.json(['show', this.name]))[0];
  }

  /** @returns {Promise<Record<string, any>[]>} */
  log() {
    return this.instance.json(['log', this.name]);
  }

  /**
   * Calls `listener` with each event of the lane's history, past and future.
   * @param {(event: Record<string, any>) => void} listener @returns {Process}
   */
  follow(listener) {
    const log = this.instance.start(['log', this.name, '--follow', '--json']);
    createInterface({ input: log.child.stdout }).on('line', (line) => listener(JSON.parse(line)));
    return log;
  }

  /** @param {string} phase */
  async waitForPhase(phase) {
    await waitFor(`${this.name} to be ${phase}`, async () => {
      const lane = await this.show();
      assert.ok(lane.phase === phase || lane.phase !== 'failed', lane.reason);
      return lane.phase === phase;
    });
  }

  /** As a person at the window: takes the lane over, types `text`, and keeps it. @param {string} text */
  async takeOverAndType(text) {
    const person = new Owner(this);
    await person.takeOver();
    await person.call('SendText', 'ss', person.lease, text);
    return person;
  }

  /** As a window that goes at once, which leaves the lane paused. */
  takeOverAndLeave() {
    this.callOnBus('TakeOver');
  }

  /** @param {string} method of the interface Lane, without arguments @returns {string} the reply */
  callOnBus(method) {
    const send = (/** @type {string[]} */ ...words) =>
      execFileSync('dbus-send', [`--peer=unix:path=${this.instance.runtimeFolder}/owner`, '--print-reply', ...words], { encoding: 'utf8' });
    const objects = send('/io/github/agentlanes/Lanes', 'org.freedesktop.DBus.ObjectManager.GetManagedObjects');
    const entry = objects.split('object path ').find((one) => one.includes(`"${this.name}"`) && one.includes('Lanes.Lane"'));
    return send(/"(.+?)"/.exec(entry)[1], `io.github.agentlanes.Lanes.Lane.${method}`);
  }

  async remove() {
    await this.instance.ok(['rm', this.name]);
  }
}
