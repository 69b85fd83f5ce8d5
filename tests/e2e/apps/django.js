// Django's admin for the small store in django/, with a new database.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

import { Process, freePort, scratchFolder } from '../harness/index.js';

export const DJANGO_PASSWORD = 'battery staple';

// Debian's Django belongs to Debian's Python, whichever comes first on the path.
const PYTHON = '/usr/bin/python3';

const QUERY = `
import json, sqlite3, sys
print(json.dumps([row[0] for row in sqlite3.connect(sys.argv[1]).execute(sys.argv[2])]))`;

export async function startDjango() {
  const port = await freePort();
  const database = `${scratchFolder()}/store.db`;
  const script = fileURLToPath(new URL('django/serve.py', import.meta.url));

  await new Process(PYTHON, ['-Bu', script, String(port), database, DJANGO_PASSWORD]).waitForOutput(/Starting .*server/);
  return {
    port,
    /** @param {string} sql @returns {unknown[]} the first column */
    query: (sql) => JSON.parse(execFileSync(PYTHON, ['-c', QUERY, database, sql], { encoding: 'utf8' })),
  };
}
