// Gemini's generateContent with the computer tool for a desktop.
import assert from 'node:assert/strict';

const MODEL = 'gemini-3.8-flash';
const PREDEFINED = ['click', 'move', 'type', 'scroll', 'wait', 'hotkey', 'drag_and_drop', 'take_screenshot'];

/** @param {import('./index.js').Action} action @param {number[]} size */
function toCall({ click, type, keys, scroll, drag, tool, args }, size) {
  const [x, y, endX, endY] = (click ?? drag ?? scroll ?? []).map((pixel, index) => Math.ceil((pixel * 1000) / size[index % 2]));
  if (tool) return { name: tool, args };
  if (click) return { name: 'click', args: { x, y, intent: 'Click there.' } };
  if (type) return { name: 'type', args: { text: type } };
  if (keys) return { name: 'hotkey', args: { keys } };
  if (drag) return { name: 'drag_and_drop', args: { start_x: x, start_y: y, end_x: endX, end_y: endY } };
  if (scroll) return { name: 'scroll', args: { x, y, direction: 'down', magnitude_in_pixels: scroll[2] * 100 } };
  return { name: 'teleport', args: {} };
}

/** @type {import('./index.js').Dialect} */
export default {
  model: MODEL,
  keyVariable: 'GEMINI_API_KEY',
  history: (body) => body.contents,
  replay: (reply) => (reply.candidates ? [reply.candidates[0].content] : []),
  error: (code, message) => ({
    error: { code, message, details: code === 429 ? [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '1s' }] : [] },
  }),

  check({ url, headers }, body) {
    assert.equal(url, `/v1beta/models/${MODEL}:generateContent`);
    assert.ok(headers['x-goog-api-key']);
    for (const { name } of body.tools.flatMap((tool) => tool.functionDeclarations ?? []))
      assert.ok(!PREDEFINED.includes(name), `${name} is predefined`);
    assert.equal(body.contents.at(-1).role, 'user');
    for (const [index, { parts }] of body.contents.entries()) {
      const calls = parts.flatMap((part) => part.functionCall ?? []);
      if (!calls.length) continue;
      assert.ok(parts.find((part) => part.functionCall).thoughtSignature, 'a call without its signature');
      const responses = body.contents[index + 1].parts.map((part) => part.functionResponse);
      assert.deepEqual(responses.map(({ id, name }) => [id, name]), calls.map(({ id, name }) => [id, name]));
      for (const [position, { name, args }] of calls.entries()) {
        assert.equal(Boolean(responses[position].response.safety_acknowledgement), Boolean(args.safety_decision));
        if (PREDEFINED.includes(name)) assert.equal(responses[position].parts[0].inlineData.mimeType, 'image/png');
      }
    }
  },

  reply({ actions = [], text, check, cutOff, refusal }, id, size) {
    const usageMetadata = { promptTokenCount: 1000, cachedContentTokenCount: 600, candidatesTokenCount: 30, thoughtsTokenCount: 20 };
    if (refusal) return { promptFeedback: { blockReason: 'PROHIBITED_CONTENT' }, usageMetadata };

    const calls = actions.map((action, index) => ({ functionCall: { id: `call-${id}-${index}`, ...toCall(action, size) } }));
    if (calls.length) calls[0].thoughtSignature = `signature-${id}`;
    if (check) calls[0].functionCall.args.safety_decision = { decision: 'require_confirmation', explanation: check };
    const parts = [{ text: 'Private musing.', thought: true }, ...(text ? [{ text }] : []), ...calls];
    return { candidates: [{ content: { role: 'model', parts }, finishReason: cutOff ? 'MAX_TOKENS' : 'STOP' }], usageMetadata };
  },
};
