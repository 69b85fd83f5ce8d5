// OpenAI's Responses API with the computer tool.
import assert from 'node:assert/strict';

/** @param {import('./index.js').Action} action */
function toAction({ click, type, keys, scroll, drag }) {
  if (click) return { type: 'click', button: 'left', x: click[0], y: click[1], keys: null };
  if (type) return { type: 'type', text: type };
  if (keys) return { type: 'keypress', keys: keys.map((key) => key.toUpperCase()) };
  if (drag) return { type: 'drag', path: [{ x: drag[0], y: drag[1] }, { x: drag[2], y: drag[3] }] };
  if (scroll) return { type: 'scroll', x: scroll[0], y: scroll[1], scroll_x: 0, scroll_y: scroll[2] * 100 };
  return { type: 'teleport' };
}

/** @type {import('./index.js').Dialect} */
export default {
  model: 'gpt-5.6-sol',
  keyVariable: 'OPENAI_API_KEY',
  history: (body) => body.input,
  replay: (reply) => reply.output,
  error: (status, message) => ({ error: { message, type: status === 429 ? 'rate_limit_exceeded' : 'server_error', param: null, code: null } }),

  check({ url, headers }, body) {
    assert.equal(url, '/v1/responses');
    assert.match(headers.authorization, /^Bearer \S+$/);
    assert.ok(body.store === false && !body.previous_response_id && body.prompt_cache_key.length <= 64);
    for (const call of body.input.filter((item) => item.type?.endsWith('_call'))) {
      const outputs = body.input.filter((item) => item.type === `${call.type}_output` && item.call_id === call.call_id);
      assert.equal(outputs.length, 1, `outputs for ${call.call_id}`);
      if (call.type !== 'computer_call') continue;
      assert.match(outputs[0].output.image_url, /^data:image\/png;base64,./);
      assert.deepEqual(outputs[0].acknowledged_safety_checks ?? [], call.pending_safety_checks);
    }
  },

  reply({ actions = [], text, check, cutOff, refusal }, id) {
    const item = (type, name, rest) => ({ type, id: `${name}_${id}`, status: 'completed', ...rest });
    const onScreen = actions.filter((action) => !action.tool).map(toAction);
    const checks = check ? [{ id: `check_${id}`, code: 'malicious_instructions', message: check }] : [];
    const words = refusal ? { type: 'refusal', refusal } : text && { type: 'output_text', text, annotations: [], logprobs: [] };
    const output = [
      item('reasoning', 'rs', { summary: [], encrypted_content: `secret-${id}` }),
      words && item('message', 'msg', { role: 'assistant', content: [words] }),
      ...actions.filter(({ tool }) => tool).map(({ tool, args }, index) =>
        item('function_call', `fc${index}`, { call_id: `call_${id}_${index}`, name: tool, arguments: JSON.stringify(args) })),
      onScreen.length && item('computer_call', 'cu', { call_id: `call_${id}`, actions: onScreen, pending_safety_checks: checks }),
    ];
    return {
      ...{ id: `resp_${id}`, object: 'response', created_at: 1, model: this.model, access_programs: null, error: null, instructions: null },
      ...{ metadata: null, parallel_tool_calls: true, temperature: null, tool_choice: 'auto', tools: [], top_p: null },
      status: cutOff ? 'incomplete' : 'completed',
      incomplete_details: cutOff ? { reason: 'max_output_tokens' } : null,
      output: output.filter(Boolean),
      usage: {
        ...{ input_tokens: 1000, input_tokens_details: { cached_tokens: 600, cache_write_tokens: 0 } },
        ...{ output_tokens: 50, output_tokens_details: { reasoning_tokens: 20 }, total_tokens: 1050 },
      },
    };
  },
};
