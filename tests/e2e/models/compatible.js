// Chat completions, with the demands that Ollama and llama.cpp add.
import assert from 'node:assert/strict';

/** @param {import('./index.js').Action} action @returns {[string, object]} */
function toCall({ click, type, keys, scroll, drag, tool, args }) {
  if (tool) return [tool, args];
  if (click) return ['click', { x: String(click[0]), y: click[1], button: null }]; // As small models write.
  if (type) return ['type', { text: type }];
  if (keys) return ['key', { keys: keys.join('+') }];
  if (drag) return ['drag', { path: [drag.slice(0, 2), drag.slice(2)] }];
  if (scroll) return ['scroll', { x: scroll[0], y: scroll[1], dy: scroll[2] }];
  return ['teleport', {}];
}

/** @type {import('./index.js').Dialect} */
export default {
  model: 'qwen3-vl:8b',
  keyVariable: 'COMPATIBLE_API_KEY',
  history: (body) => body.messages.slice(1),
  replay: ({ choices: [{ message }] }) => [{ role: 'assistant', content: message.content ?? '', ...(message.tool_calls && { tool_calls: message.tool_calls }) }],
  error: (code, message) => ({ error: { code, message, type: 'server_error' } }),

  check({ url }, { messages }) {
    assert.equal(url, '/v1/chat/completions');
    assert.equal(messages[0].role, 'system');
    assert.notEqual(messages.at(-1).role, 'assistant');
    for (const [index, { tool_calls: calls = [], content }] of messages.entries()) {
      assert.notEqual(content ?? null, null);
      for (const [position, call] of calls.entries()) {
        const answer = messages[index + 1 + position];
        JSON.parse(call.function.arguments);
        assert.deepEqual([answer.role, answer.tool_call_id, typeof answer.content], ['tool', call.id, 'string']);
      }
    }
  },

  reply({ actions = [], text = null, cutOff, refusal = null }, id) {
    const calls = actions.map(toCall).map(([name, args], index) => ({
      id: `call_${id}_${index}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    }));
    const message = { role: 'assistant', content: text, refusal, ...(calls.length && { tool_calls: calls }) };
    return {
      ...{ id: `chatcmpl-${id}`, object: 'chat.completion', created: 1, model: this.model },
      choices: [{ index: 0, logprobs: null, finish_reason: cutOff ? 'length' : calls.length ? 'tool_calls' : 'stop', message }],
      usage: { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 600 }, completion_tokens: 50, total_tokens: 1050 },
    };
  },
};
