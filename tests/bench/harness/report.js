// A benchmark file's side of build-aux/bench.
import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { test } from 'node:test';

import { LANES } from '../../e2e/harness/index.js';
import { formatRow, toRow } from './row.js';

/**
 * A file's benchmarks run one after another. One fails if an assertion in it does: each must check
 * that its work was really done. A missed target is reported, and is no failure.
 * @param {string} name @param {() => Promise<void>} body
 */
export function benchmark(name, body) {
  const only = process.env.LANES_BENCH_ONLY;
  if (!only || name.includes(only)) test(name, body);
}

/** @param {import('./row.js').Measurement} measurement */
export function report(measurement) {
  const row = toRow(measurement);
  if (process.env.LANES_BENCH_ROWS) appendFileSync(process.env.LANES_BENCH_ROWS, `${JSON.stringify(row)}\n`);
  else console.error(formatRow(row));
}

/** Builds the default image for a tier, if there is none. @param {'container' | 'microvm' | 'vm'} tier */
export function needImage(tier) {
  execFileSync(LANES, ['image', 'build', '--if-needed', '--tier', tier], { stdio: 'pipe' });
}
