// drive.js claude|codex LANES LANE: runs inside a network namespace of its own. It serves a mock
// model there, lets the real client work with `lanes mcp`, and prints what the model was shown.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const [client, lanes, lane] = process.argv.slice(2);
const home = mkdtempSync(join(tmpdir(), 'lanes-client-'));
const program = (path) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));
const server = { command: lanes, args: ['mcp', '--lane', lane], env: { HOME: homedir(), LANES_INSTANCE: process.env.LANES_INSTANCE } };
const script = [
  ['screenshot', {}],
  ['click', { x: 600, y: 500 }],
  ['request_approval', { action: 'Finish the task' }],
];
const shown = [];

/** The model: follows the script, and waits for whatever is pending. */
function decide(result) {
  const pending = /pending\\*":\\*"(\w+)/.exec(result ?? '')?.[1];
  if (result) shown.push({ image: /image\/png/.test(result), pending: Boolean(pending), approved: /approves/.test(result) });
  return pending ? ['wait', { pending }] : script.shift();
}

function anthropic({ tools = [], messages = [] }) {
  const result = messages.flatMap(({ content }) => content).findLast(({ type }) => type === 'tool_result');
  const [tool, input] = (tools.some(({ name }) => name === 'mcp__lanes__click') && decide(JSON.stringify(result))) || [];
  const block = tool ? { type: 'tool_use', id: `toolu_${shown.length}`, name: `mcp__lanes__${tool}`, input: {} } : { type: 'text', text: '' };
  const delta = tool ? { type: 'input_json_delta', partial_json: JSON.stringify(input) } : { type: 'text_delta', text: 'Finished.' };
  const usage = { input_tokens: 1, output_tokens: 1 };
  return [
    { type: 'message_start', message: { id: `msg_${shown.length}`, type: 'message', role: 'assistant', model: 'mock', content: [], usage } },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}

function openai({ input = [] }) {
  const [name, args] = decide(JSON.stringify(input.findLast(({ type }) => type === 'function_call_output'))) ?? [];
  const item = name
    ? { type: 'function_call', call_id: `call_${shown.length}`, namespace: 'mcp__lanes', name, arguments: JSON.stringify(args) }
    : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Finished.' }] };
  const response = { id: `resp_${shown.length}` };
  return [{ type: 'response.created', response }, { type: 'response.output_item.done', item }, { type: 'response.completed', response }];
}

function claudeCommand(url) {
  return {
    command: [
      ...[process.execPath, program('@anthropic-ai/claude-code/cli-wrapper.cjs'), '-p', 'Do the task.'],
      ...['--mcp-config', JSON.stringify({ mcpServers: { lanes: server } }), '--allowedTools', 'mcp__lanes'],
    ],
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'mock', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1', ENABLE_TOOL_SEARCH: 'false' },
  };
}

function codexCommand(url) {
  const settings = {
    model: 'mock',
    model_provider: 'mock',
    check_for_update_on_startup: false,
    'analytics.enabled': false,
    'features.plugins': false,
    'model_providers.mock.name': 'mock',
    'model_providers.mock.base_url': `${url}/v1`,
    'mcp_servers.lanes.command': server.command,
    'mcp_servers.lanes.args': server.args,
    'mcp_servers.lanes.env.HOME': server.env.HOME,
    'mcp_servers.lanes.env.LANES_INSTANCE': server.env.LANES_INSTANCE,
    'mcp_servers.lanes.required': true,
    'mcp_servers.lanes.default_tools_approval_mode': 'approve',
  };
  writeFileSync(join(home, 'config.toml'), Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join(''));
  return { command: [process.execPath, program('@openai/codex/bin/codex.js'), 'exec', '--skip-git-repo-check', 'Do the task.'], env: { CODEX_HOME: home } };
}

execFileSync('ip', ['link', 'set', 'lo', 'up'], { env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` } });
const model = http.createServer(async (request, response) => {
  let body = '';
  for await (const chunk of request) body += chunk;
  const speak = { '/v1/messages': anthropic, '/v1/responses': openai }[request.url.split('?')[0]];
  if (!speak) return response.writeHead(404).end();
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(speak(JSON.parse(body)).map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
});
await once(model.listen(0, '127.0.0.1').unref(), 'listening');

const { command, env } = { claude: claudeCommand, codex: codexCommand }[client](`http://127.0.0.1:${model.address().port}`);
const child = spawn(command[0], command.slice(1), { cwd: home, env: { PATH: process.env.PATH, HOME: home, ...env }, stdio: ['ignore', 2, 2] });
const [status] = await once(child, 'exit');
rmSync(home, { recursive: true, force: true });
console.log(JSON.stringify(shown));
process.exit(status ?? 1);
