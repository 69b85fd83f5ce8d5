// Anthropic's Messages API with the computer toolset.
import assert from 'node:assert/strict';

const NOT_EXECUTED = 'Not executed: an earlier computer action in this turn failed.';
const ERROR_TYPES = { 400: 'invalid_request_error', 401: 'authentication_error', 429: 'rate_limit_error' };

/** @param {any[]} calls @param {any} next the message after them */
function checkResults(calls, next) {
  assert.equal(next?.role, 'user', 'tool_use without tool_result');
  let failed = false;
  for (const [index, call] of calls.entries()) {
    const result = next.content[index];
    assert.deepEqual([result.type, result.tool_use_id, result.toolset_name], ['tool_result', call.id, call.toolset_name]);
    if (failed) assert.deepEqual([result.is_error, result.content], [true, [{ type: 'text', text: NOT_EXECUTED }]]);
    for (const block of result.content)
      assert.ok(block.type === 'text' ? block.text : block.type === 'image' && !result.is_error, 'a bad block in a result');
    failed ||= result.is_error;
  }
}

/** @param {import('./index.js').Action} action */
function toCall({ click, type, keys, scroll, drag, tool, args }) {
  const computer = (name, input) => ({ toolset_name: 'computer', name, input });
  if (tool) return { name: tool, input: args };
  if (click) return computer('left_click', { coordinate: click, text: null });
  if (type) return computer('type', { text: type });
  if (keys) return computer('key', { text: keys.join('+') });
  if (drag) return computer('left_click_drag', { start_coordinate: drag.slice(0, 2), coordinate: drag.slice(2) });
  if (scroll) return computer('scroll', { coordinate: scroll.slice(0, 2), scroll_direction: 'down', scroll_amount: scroll[2] });
  return computer('teleport', {});
}

/** @type {import('./index.js').Dialect} */
export default {
  model: 'claude-opus-5-5',
  keyVariable: 'ANTHROPIC_API_KEY',
  history: (body) => body.messages,
  replay: (reply) => [{ role: 'assistant', content: reply.content }],
  error: (status, message) => ({ type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message }, request_id: 'req_1' }),

  check({ url, headers }, body) {
    assert.equal(url, '/v1/messages');
    assert.ok(headers['x-api-key'] && headers['anthropic-version']);
    assert.ok(body.max_tokens > 0 && !('temperature' in body));
    assert.ok(JSON.stringify(body).split('"cache_control"').length - 1 <= 4, 'too many cache marks');
    assert.ok(body.cache_control, 'nothing would be cached');
    assert.ok(!body.tools.some((tool) => tool.name === 'computer'), 'a tool called computer beside the toolset');
    assert.equal(body.messages.at(-1).role, 'user');
    for (const [index, { content }] of body.messages.entries()) {
      const calls = content.filter((block) => block.type === 'tool_use');
      if (calls.length) checkResults(calls, body.messages[index + 1]);
    }
  },

  reply({ actions = [], text, cutOff, refusal }, id) {
    const calls = actions.map((action, index) => ({ type: 'tool_use', id: `toolu_${id}_${index}`, caller: { type: 'direct' }, ...toCall(action) }));
    return {
      id: `msg_${id}`,
      type: 'message',
      role: 'assistant',
      model: this.model,
      container: null,
      diagnostics: null,
      content: [{ type: 'thinking', thinking: '', signature: `signature-${id}` }, ...(text ? [{ type: 'text', text, citations: null }] : []), ...calls],
      stop_reason: refusal ? 'refusal' : cutOff ? 'max_tokens' : calls.length ? 'tool_use' : 'end_turn',
      stop_details: refusal ? { type: 'refusal', category: null, explanation: refusal } : null,
      stop_sequence: null,
      usage: {
        ...{ input_tokens: 100, cache_creation_input_tokens: 300, cache_read_input_tokens: 600, output_tokens: 50 },
        ...{ cache_creation: null, inference_geo: null, output_tokens_details: null, server_tool_use: null, service_tier: null, speed: null },
      },
    };
  },
};
