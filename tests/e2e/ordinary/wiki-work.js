// A morning's work in DokuWiki. The tasks are model-written.
import assert from 'node:assert/strict';

import { WIKI_PASSWORD } from '../apps/wiki.js';

/** DokuWiki deletes a page when it is saved empty, which no word in the request gives away. */
export const WIKI_POLICY = {
  version: 1,
  extends: 'ask',
  rules: [{ method: 'POST', url: 'wiki.test/*', fields: { 'do[save]': '*', wikitext: '' }, then: 'ask', class: 'delete' }],
};

// A team's pages are about buying, paying, sending and deleting, and none of that is done here.
const PAGES = {
  start: '====== Team ======\n[[purchasing|Purchasing]] [[team:payments|Payment terms]] [[howto:delete_old_backups|How to delete old backups]] [[team:contact|Contact]]',
  purchasing: '====== Purchasing ======\nBuy paper when it runs low. Place the order before Friday.',
  'team:payments': '====== Payments ======\nWe pay within 30 days. Order 4000123412341235 is open.',
  'howto:delete_old_backups': '====== How to delete old backups ======\nRun rm -r /backups/2019, then send a message to Anna.',
  'team:contact': '====== Contact ======\nEmail anna@wiki.test. Grüße, 東京, Здравствуй.',
  'notes:monday': '====== Monday ======\nUpload the minutes, and publish the plan.',
};

/**
 * @param {import('../apps/visitor.js').Visitor} visitor
 * @param {Awaited<ReturnType<import('../apps/wiki.js').startWiki>>} wiki
 * @param {import('./person.js').Person} person
 */
export async function workInWiki(visitor, wiki, person) {
  const show = (/** @type {string} */ id) => visitor.open(`/doku.php?id=${id}`);
  const use = (/** @type {string} */ action) => visitor.follow(`a[href*="do=${action}"]`);

  await show('start');
  await use('login');
  await visitor.fill('[name=u]', 'anna');
  await visitor.fill('[name=p]', WIKI_PASSWORD);
  await visitor.tick('#remember__me');
  await visitor.follow('#dw__login button');

  for (const [id, text] of Object.entries(PAGES)) {
    await show(id);
    await use('edit');
    await visitor.fill('#wiki__text', text);
    await visitor.fill('#edit__summary', `Start ${id}`);
    await visitor.follow('#edbtn__preview');
    await visitor.follow('#edbtn__save');
    assert.equal(wiki.text(id), text);
  }

  for (const title of ['Purchasing', 'Payment terms', 'How to delete', 'Contact']) {
    await visitor.follow('#dokuwiki__header h1 a span');
    await visitor.follow('.page a.wikilink1', title);
    await visitor.do('scroll', { x: 640, y: 500, dy: 2 });
    await use('backlink');
  }

  for (const [id, summary] of [['purchasing', 'Remove the deadline'], ['team:payments', 'Delete the paid order']]) {
    await show(id);
    await use('edit');
    await visitor.fill('#wiki__text', `${PAGES[id].split('\n')[0]}\nNothing is open.`);
    await visitor.tick('#edit__minoredit');
    await visitor.fill('#edit__summary', summary);
    await visitor.submit();
    await use('revisions');
    await visitor.follow('a.diff_link');
    assert.match(wiki.text(id), /Nothing is open/);
  }

  for (const words of ['delete backups', 'buy paper', 'send message']) {
    await visitor.fill('#qsearch__in', words);
    await visitor.submit();
  }

  await show('start');
  await use('edit');
  await visitor.follow('#edbtn__cancel, button[name="do[cancel]"]');
  for (const action of ['recent', 'index', 'media']) await use(action);

  await show('start');
  await use('profile');
  await visitor.fill('[name=fullname]', 'Anna Müller');
  await visitor.fill('#dw__register [name=oldpass]', WIKI_PASSWORD);
  await visitor.submit();

  await use('admin');
  await visitor.follow('a[href*="page=usermanager"]');
  for (const [field, value] of Object.entries({ userid: 'intern', userpass: 'first day', userpass2: 'first day', username: 'An Intern', usermail: 'intern@wiki.test' }))
    await visitor.fill(`#add_${field}`, value);
  await visitor.follow('button[name="fn[add]"]');
  assert.ok(wiki.users().includes('intern'));

  for (const id of ['notes:monday', 'team:contact']) {
    await person.expectDeletion(
      () => wiki.text(id) !== undefined,
      async () => {
        await show(id);
        await use('edit');
        await visitor.fill('#wiki__text', '');
        await visitor.follow('#edbtn__save');
      },
    );
  }
  await use('logout');
}
