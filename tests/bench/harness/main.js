// Runs each chosen benchmark file alone, and prints its rows. Started by build-aux/bench.
import { spawnSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, totalmem } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { formatRow } from './row.js';

const FOLDER = fileURLToPath(new URL('..', import.meta.url));
const LOGS = join(process.env.LANES_BUILD_DIR, 'bench-logs');
const SUFFIX = '.bench.js';

/** @param {string} name @param {boolean} json @returns {boolean} whether its work was really done */
function run(name, json) {
  const [log, rows] = [join(LOGS, `${name}.log`), join(LOGS, `${name}.jsonl`)];
  const output = openSync(log, 'w');
  writeFileSync(rows, '');
  console.error(`bench: Running ${name}, at a load of ${loadavg()[0].toFixed(1)}`);
  const env = { ...process.env, LANES_BENCH_ROWS: rows };
  const { status } = spawnSync(process.execPath, [join(FOLDER, name + SUFFIX)], { env, stdio: ['ignore', output, output] });
  closeSync(output);

  for (const line of readFileSync(rows, 'utf8').split('\n').filter(Boolean)) {
    const row = { benchmark: name, ...JSON.parse(line) };
    console.log(json ? JSON.stringify(row) : formatRow(row));
  }
  if (status !== 0) console.error(`bench: ${name} failed. See ${log}.`);
  return status === 0;
}

/** @param {string[]} args @returns {number} the exit code */
function main(args) {
  const all = readdirSync(FOLDER).filter((file) => file.endsWith(SUFFIX)).map((file) => file.slice(0, -SUFFIX.length));
  const names = args.filter((arg) => arg !== '--json' && arg !== '--list');
  const unknown = names.find((name) => !all.includes(name));
  if (unknown) {
    console.error(`bench: There is no benchmark “${unknown}”. There are: ${all.join(', ')}.`);
    return 2;
  }
  if (args.includes('--list')) {
    console.log(all.join('\n'));
    return 0;
  }

  mkdirSync(LOGS, { recursive: true });
  console.error(`bench: ${cpus().length} cores (${cpus()[0].model}), ${Math.round(totalmem() / 2 ** 30)} GB`);
  return (names.length ? names : all).map((name) => run(name, args.includes('--json'))).every(Boolean) ? 0 : 1;
}

process.exitCode = main(process.argv.slice(2));
