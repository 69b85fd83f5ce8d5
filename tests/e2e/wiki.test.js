// The official MCP SDK's client drives three lanes at once through a real DokuWiki.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Visitor } from './apps/visitor.js';
import { WIKI_PASSWORD, startWiki } from './apps/wiki.js';
import { Instance, actOverMcp } from './harness/index.js';

/** What each user writes on a page of their own. */
const texts = {
  anna: '====== Здравствуй 東京 🙂 ======\nÉCOLE Ñandú',
  bruno: 'Grüße aus Köln: a<b>c|d~"@ --delay 5 $(id)',
  chen: '你好，世界。안녕하세요 γειά σου\nשלום مرحبا',
};

const lanes = new Instance();
const wiki = await startWiki(Object.keys(texts));

/** @param {string} user @returns {Promise<Visitor>} logged in, in a new lane */
async function logIn(user) {
  const visitor = await Visitor.of('wiki.test', wiki.port);
  const client = await lanes.connectMcp(visitor.flags);
  visitor.act = async (tool, args) => {
    const { content } = await actOverMcp(client, tool, args);
    assert.ok(content.some(({ type }) => type === 'image'), `${tool} shows the screen`);
  };

  await visitor.open(`/doku.php?id=${user}`);
  await visitor.follow('.action.login a');
  await visitor.fill('[name=u]', user);
  await visitor.fill('[name=p]', WIKI_PASSWORD);
  await visitor.submit();
  return visitor;
}

test('three MCP clients log in, edit and save at once, and the wiki holds their text', async () => {
  await lanes.ok(['budget', '8G']);
  const users = Object.keys(texts);
  const visitors = await Promise.all(users.map(logIn));
  assert.deepEqual((await lanes.json(['list'])).map(({ phase }) => phase), ['running', 'running', 'running']);

  await Promise.all(
    visitors.map(async (visitor, i) => {
      await visitor.follow('#dokuwiki__pagetools a[href*="do=edit"]');
      await visitor.fill('#wiki__text', texts[users[i]]);
      await visitor.follow('#edbtn__save');
    }),
  );

  for (const user of users) assert.deepEqual([wiki.text(user), wiki.author(user)], [texts[user], user]);
});
