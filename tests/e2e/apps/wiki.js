// Debian's DokuWiki on loopback, with settings, users and pages of its own.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { Process, freePort, scratchFolder } from '../harness/index.js';

export const WIKI_PASSWORD = 'correct horse';

const DATA_FOLDERS = ['attic', 'cache', 'index', 'locks', 'log', 'media', 'media_attic', 'media_meta', 'meta', 'pages', 'tmp'];

/** @param {string} folder @param {string[]} users */
function configure(folder, users) {
  const hash = createHash('md5').update(WIKI_PASSWORD).digest('hex');
  const settings = { savedir: join(folder, 'data'), title: 'Team wiki', useacl: 1, superuser: '@admin', dnslookups: 0, updatecheck: 0 };
  const files = {
    'prepend.php': `<?php define('DOKU_CONF', __DIR__ . '/');`,
    'local.php': `<?php\n${Object.entries(settings).map(([name, value]) => `$conf['${name}'] = ${JSON.stringify(value)};`).join('\n')}`,
    'acl.auth.php': '* @ALL 1\n* @user 16\n',
    'users.auth.php': users.map((user) => `${user}:${hash}:${user}:${user}@wiki.test:admin,user\n`).join(''),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  for (const name of DATA_FOLDERS) mkdirSync(join(folder, 'data', name), { recursive: true });
}

/** @param {string[]} users who may log in; nobody else may write */
export async function startWiki(users) {
  const folder = scratchFolder();
  const port = await freePort();
  const read = (/** @type {string} */ name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : undefined);

  configure(folder, users);
  const options = [`auto_prepend_file=${folder}/prepend.php`, `session.save_path=${folder}/data/tmp`, 'opcache.enable_cli=1', 'display_errors=0', 'sendmail_path=/bin/true'];
  const php = new Process('php', [...options.flatMap((option) => ['-d', option]), '-S', `127.0.0.1:${port}`, '-t', '/usr/share/dokuwiki']);
  await php.waitForOutput(/started/);

  return {
    port,
    /** @param {string} id @returns {string | undefined} the page's file */
    text: (id) => read(`data/pages/${id.replaceAll(':', '/')}.txt`),
    /** @param {string} id @returns {string | undefined} who last changed it */
    author: (id) => read(`data/meta/${id.replaceAll(':', '/')}.changes`)?.trimEnd().split('\n').at(-1).split('\t')[4],
    /** @returns {string[]} */
    users: () => read('users.auth.php').match(/^\w+(?=:)/gm),
  };
}
