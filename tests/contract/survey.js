// Uses Lanes as scripts and clients do, and notes everything that they could come to rely on.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Instance, page, scratchFolder, startServer, waitFor } from '../e2e/harness/index.js';
import { busFacts, commandFacts, fieldFacts, schemaFacts } from './facts.js';

const BUS_XML = new URL('../../src/client/io.github.agentlanes.Lanes.xml', import.meta.url);

class Survey {
  facts = [];
  lanes = new Instance();
  folder = scratchFolder();

  /** Notes the exit code of a command and, with --json, the fields of each line. */
  async note(situation, args, { by, opaque, ...options } = {}) {
    const { status, stdout } = await this.lanes.run(args, { cwd: this.folder, ...options });
    this.facts.push(`exit ${situation}: ${status}`);
    const lines = args.includes('--json') ? stdout.split('\n').filter(Boolean).map((line) => JSON.parse(line)) : [];
    for (const line of lines) this.facts.push(...fieldFacts(`json ${situation}${by ? ` (${line[by]})` : ''} `, line, opaque));
    return lines;
  }

  async commands() {
    const help = await this.lanes.ok(['--help']);
    for (const [, command] of help.matchAll(/^ {2}([a-z-]+(?: [a-z-]+)?)(?= )/gm))
      this.facts.push(...commandFacts(command, await this.lanes.ok([...command.split(' '), '--help'])));
  }

  async computer() {
    await this.note('an unknown command', ['frobnicate']);
    await this.note('an unknown flag', ['list', '--frobnicate']);
    await this.note('an unknown lane', ['show', 'absent']);
    await this.note('a lane too large for the budget', ['new', '--memory', '900G']);
    await this.note('budget', ['budget', '8G', '--json']);
    await this.note('pool', ['pool', '1', '--kind', 'shell', '--json']);
    await this.lanes.ok(['pool', '0', '--kind', 'shell']);
    await this.note('history limit', ['history', 'limit', '--json']);
    await this.note('an unknown host', ['host', 'check', 'absent']);
    await this.note('policy check', ['policy', 'check', 'ask', 'https://shop.test/checkout', '--method', 'POST', '--allow', 'shop.test', '--json']);
    for (const { name } of await this.note('policy list', ['policy', 'list', '--json'])) this.facts.push(`policy ${name}`);
    const images = await this.lanes.json(['image', 'list']);
    this.facts.push(...fieldFacts('json image list ', images.find(({ name }) => name === 'desktop')));
  }

  async lane(site) {
    const [{ name }] = await this.note('new', ['new', '--kind', 'shell', ...site.allow('shop.test'), ...site.map('other.test'), '--json']);
    const call = (tool, args) => ['call', name, tool, JSON.stringify(args), '--json'];
    await this.note('call', call('shell', { command: 'curl -s https://shop.test/' }));
    await this.note('call with bad arguments', call('shell', {}));
    await this.note('call that fails', call('read_file', { path: 'absent' }));
    await this.note('call that the lane cannot do', call('screenshot', {}));
    for (const command of ['list', 'show', 'env', 'sites', 'verify'])
      await this.note(command, [command, ...(command === 'list' ? [] : [name]), '--json']);

    const asking = this.lanes.run(call('shell', { command: 'curl -s https://other.test/' }));
    const { id } = await this.lanes.waitForApproval();
    await this.note('approvals', ['approvals', '--json']);
    await this.note('approve without a terminal', ['approve', id]);
    await this.note('deny', ['deny', id, '--note', 'No']);
    await asking;

    const denied = this.note('call that is denied', call('request_approval', { action: 'Buy', reason: 'Asked to' }));
    await this.lanes.deny((await this.lanes.waitForApproval()).id);
    await denied;

    for (const command of ['allow', 'block']) await this.note(command, [command, name, 'other.test']);
    for (const command of ['pause', 'resume']) await this.note(command, [command, name]);
    await this.files(name);
    await this.routes(name);
    await this.copies(name);
    await this.note('rm', ['rm', name]);
    await this.note('history list', ['history', 'list', '--json']);
    await this.note('export', ['export', name, '--out', 'report.html']);
    await this.note('log', ['log', name, '--json'], { by: 'type', opaque: ['arguments'] });
  }

  async copies(name) {
    await this.note('rollback without a checkpoint', ['rollback', name]);
    for (const command of ['checkpoint', 'rollback', 'park']) await this.note(command, [command, name]);
    await this.note('show of a parked lane', ['show', name, '--json']);
    const [fork] = await this.note('fork', ['fork', name, '--json']);
    await this.lanes.ok(['rm', fork.name]);
  }

  async files(name) {
    mkdirSync(join(this.folder, 'work'));
    writeFileSync(join(this.folder, 'work/notes.txt'), 'one\n');
    await this.note('copy-in', ['copy-in', name, 'work', '--json']);
    await this.lanes.ok(['call', name, 'shell', '{"command": "echo two >>work/notes.txt"}']);
    await this.note('diff', ['diff', name, '--json']);
    await this.note('copy-out without consent', ['copy-out', name, 'work', 'work']);
    await this.note('copy-out', ['copy-out', name, 'work', 'work', '--overwrite', '--json']);
  }

  async routes(name) {
    const { LANES_URL, LANES_TOKEN } = Object.fromEntries((await this.lanes.ok(['env', name])).split('\n').map((line) => line.split(/=(.*)/)));
    const visit = async (method, path, body, situation = '', token = LANES_TOKEN) => {
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', accept: 'application/json' };
      const response = await fetch(LANES_URL + path, { method, headers, body: body && JSON.stringify(body) });
      const route = `route ${method} ${path}${situation && ` ${situation}`}`;
      this.facts.push(`${route}: ${response.status} ${response.headers.get('lanes-outcome') ?? ''}`.trim());
      this.facts.push(...fieldFacts(`${route} `, await response.json().catch(() => null), ['inputSchema']));
    };
    await visit('GET', '/v1/tools');
    await visit('GET', '/v1/tools', undefined, 'with a wrong token', 'wrong');
    await visit('POST', '/v1/tools/list_files', { path: '.' });
    await visit('POST', '/v1/tools/shell', {}, 'with bad arguments');
    await visit('POST', '/v1/tools/absent');
    await visit('POST', '/v1/task', { command: 'echo "$LANES_TASK"', task: 'Hello' });
    await visit('DELETE', '/mcp');
    for (const protocolVersion of ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25']) {
      const params = { protocolVersion, capabilities: {}, clientInfo: { name: 'survey', version: '1' } };
      await visit('POST', '/mcp', { jsonrpc: '2.0', id: 1, method: 'initialize', params }, protocolVersion);
    }
  }

  async tools() {
    for (const [door, flags] of [['tool', []], ['fleet tool', ['--fleet', '2']]]) {
      const client = await this.lanes.connectMcp(flags);
      const { tools } = await client.listTools();
      const facts = tools.flatMap(({ name, inputSchema }) => schemaFacts(`${door} ${name}`, inputSchema));
      this.facts.push(...facts.filter((fact) => door === 'tool' || /lane|requires/.test(fact.slice(door.length))));
      await client.close();
    }
  }

  async runs() {
    writeFileSync(join(this.folder, 'good.jsonl'), '{"answer": "Done"}\n');
    writeFileSync(join(this.folder, 'asks.jsonl'), '{"tool": "request_approval", "arguments": {"action": "Buy", "reason": "Asked to"}}\n');
    const run = (script) => ['run', 'Work', '--kind', 'shell', '--agent', `script:${script}.jsonl`];
    await this.note('run', [...run('good'), '--out', 'out', '--json'], { by: 'type' });
    await this.note('run that is denied', [...run('asks'), '--on-ask', 'deny']);
    await this.note('run that times out', [...run('asks'), '--ask-timeout', '1s']);
    const read = (file) => readFileSync(join(this.folder, 'out', file), 'utf8');
    this.facts.push(...fieldFacts('json results.jsonl ', JSON.parse(read('results.jsonl'))));
    this.facts.push(...read('results.csv').trim().split(/\r?\n/)[0].split(',').map((name, at) => `results.csv column ${at + 1}: ${name}`));
    await waitFor('the runs’ lanes to go', async () => (await this.lanes.json(['list'])).length === 0);
  }
}

/** @returns {Promise<string[]>} every fact, sorted */
export async function survey() {
  const state = new Survey();
  await state.commands();
  await state.computer();
  await state.lane(await startServer(() => page('Hello')));
  await state.tools();
  await state.runs();
  return [...new Set([...state.facts, ...busFacts(readFileSync(BUS_XML, 'utf8'))])].sort();
}
