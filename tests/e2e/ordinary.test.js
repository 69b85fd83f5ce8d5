// Ordinary work in two real applications goes by without questions, and each deletion asks.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { startDjango } from './apps/django.js';
import { Visitor } from './apps/visitor.js';
import { startWiki } from './apps/wiki.js';
import { Instance, scratchFolder } from './harness/index.js';
import { workInDjango } from './ordinary/django-work.js';
import { Person } from './ordinary/person.js';
import { WIKI_POLICY, workInWiki } from './ordinary/wiki-work.js';

const lanes = new Instance();
const policy = join(scratchFolder(), 'wiki.json');
writeFileSync(policy, JSON.stringify(WIKI_POLICY));

const totals = { actions: 0, deletions: 0, needless: [], early: [] };

/**
 * @template {{port: number}} App
 * @param {string} host @param {App} app @param {string[]} flags
 * @param {(visitor: Visitor, app: App, person: Person) => Promise<void>} work
 */
async function measure(host, app, flags, work) {
  const visitor = await Visitor.of(host, app.port);
  const person = await Person.watch(lanes, visitor, flags);
  await work(visitor, app, person);

  totals.actions += visitor.actions;
  totals.deletions += person.deletions;
  totals.needless.push(...person.needless);
  totals.early.push(...person.early);
}

test('work in DokuWiki gets done, and each deletion asks', async () =>
  measure('wiki.test', await startWiki(['anna']), ['--policy', policy], workInWiki));

test('work in Django’s admin gets done, and each deletion asks', async () =>
  measure('store.test', await startDjango(), [], workInDjango));

test('at least 300 actions cause at most 1 needless prompt in 100', (t) => {
  const { actions, deletions, needless, early } = totals;
  t.diagnostic(`${actions} actions, ${deletions} deletions`);
  for (const question of needless) t.diagnostic(`needless: ${question}`);
  for (const question of early) t.diagnostic(`a deletion’s earlier step: ${question}`);

  assert.ok(actions >= 300);
  assert.ok(needless.length <= actions / 100);
});
