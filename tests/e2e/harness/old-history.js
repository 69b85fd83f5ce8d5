// A long history, made quickly: written straight to a file as the first release would have.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';

const SCHEMA = `
  CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, lane_id TEXT NOT NULL,
    lane TEXT NOT NULL, type TEXT NOT NULL, summary TEXT NOT NULL, details TEXT NOT NULL);
  CREATE INDEX events_by_lane_id ON events (lane_id);
  CREATE INDEX events_by_lane ON events (lane);
  PRAGMA user_version = 1;`;

/**
 * For an instance whose daemon has not yet run. Event N is called “Event N”; the even ones are requests.
 * @param {import('./instance.js').Instance} lanes @param {Record<string, number>} counts of events, by lane
 */
export function writeOldHistory(lanes, counts) {
  const inserts = Object.entries(counts).map(
    ([name, count]) => `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${count})
      INSERT INTO events SELECT NULL, i * 1000000, 'id-${name}', '${name}', iif(i % 2, 'action', 'request'), 'Event ' || i, '{}' FROM n;`,
  );
  mkdirSync(lanes.stateFolder, { recursive: true, mode: 0o700 });
  execFileSync('/usr/bin/python3', ['-c', 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])', join(lanes.stateFolder, 'history.db'), SCHEMA + inserts.join('')]);
}
