// A program written against a release keeps working in every later one.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';

import { busFacts, keeps, schemaFacts } from '../contract/facts.js';
import { survey } from '../contract/survey.js';

const RECORD = process.env.LANES_RECORD_CONTRACT || new URL('../contract/contract.txt', import.meta.url);

const facts = await survey();
const broken = (promises, now) => promises.filter((promise) => !now.some((fact) => keeps(fact, promise)));
let promises = readFileSync(RECORD, 'utf8').split('\n').filter(Boolean);

// Recording only ever adds.
if (process.env.LANES_RECORD_CONTRACT) {
  promises = [...new Set([...promises, ...facts])].sort();
  writeFileSync(RECORD, `${promises.join('\n')}\n`);
}

test('nothing that was promised is removed or changed', () => {
  assert.deepEqual(broken(promises, facts), []);
});

test('everything that is offered is on record; docs/testing.md says how to add to it', () => {
  assert.deepEqual(facts.filter((fact) => !promises.includes(fact)), []);
});

test('a schema may come to accept more, and never less', () => {
  const schema = (count, required = ['x']) => schemaFacts('tool', { type: 'object', required, properties: { count: { type: 'integer', ...count } } });
  const promised = schema({ maximum: 3 });
  assert.deepEqual(broken(promised, schema({ maximum: 4 }, [])), []);
  assert.deepEqual(broken(promised, schema({ maximum: 2 })), ['tool.count <= 3']);
  assert.deepEqual(broken(promised, schema({ maximum: 3, minimum: 1 })), ['tool.count >= -Infinity']);
  assert.deepEqual(broken(promised, schema({ maximum: 3 }, ['x', 'y'])), ['tool requires {x}']);
});

test('a further argument of a D-Bus method is a break', () => {
  const method = (args) => busFacts(`<interface name="a.B"><method name="C">${args}</method></interface>`);
  const name = '<arg name="name" type="s" direction="in"/>';
  assert.deepEqual(broken(method(name), method(name + name)), ['dbus method a.B.C (s) -> ()']);
});
