// One row of results: its figures from its samples, and its line for people.

/**
 * @typedef {{atMost: number} | {atLeast: number} | {ratioAtMost: number} | {timesBetter: number}} Target
 *   The first two bound Lanes's median; the others, Lanes's median over the baseline's, or the reverse.
 * @typedef {object} Measurement
 * @property {string} name
 * @property {string} unit
 * @property {number | number[]} lanes
 * @property {{name: string, samples: number | number[]}} [baseline]
 * @property {Target} [target]
 * @property {string} [note]
 * @typedef {{median: number, p95: number, samples: number}} Summary
 * @typedef {{name: string, unit: string, lanes: Summary, baseline?: Summary & {name: string},
 *            ratio?: number, target?: string, met?: boolean, note?: string}} Row
 */

/** @param {number | number[]} samples @returns {Summary} */
export function summarise(samples) {
  const sorted = [samples].flat().sort((a, b) => a - b);
  if (sorted.length === 0 || !sorted.every(Number.isFinite)) throw new RangeError(`Not samples: [${sorted}]`);
  const middle = (sorted.length - 1) / 2;
  return {
    median: (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2,
    p95: sorted[Math.ceil(sorted.length * 0.95) - 1],
    samples: sorted.length,
  };
}

/** @param {Target} target @param {Row} row @returns {{target: string, met: boolean}} */
function judge(target, { lanes: { median }, ratio, unit }) {
  if ('atMost' in target) return { target: `at most ${target.atMost} ${unit}`, met: median <= target.atMost };
  if ('atLeast' in target) return { target: `at least ${target.atLeast} ${unit}`, met: median >= target.atLeast };
  if ('ratioAtMost' in target) return { target: `a ratio of at most ${figure(target.ratioAtMost)}`, met: ratio <= target.ratioAtMost };
  return { target: `${target.timesBetter} times better`, met: ratio * target.timesBetter <= 1 };
}

/** @param {Measurement} measurement @returns {Row} */
export function toRow({ name, unit, lanes, baseline, target, note }) {
  /** @type {Row} */
  const row = { name, unit, lanes: summarise(lanes), note };
  if (baseline) {
    row.baseline = { name: baseline.name, ...summarise(baseline.samples) };
    row.ratio = row.lanes.median / row.baseline.median;
  }
  return target ? { ...row, ...judge(target, row) } : row;
}

/** @param {number} value */
function figure(value) {
  return String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

/** @param {Row} row @returns {string} */
export function formatRow({ name, unit, lanes, baseline, ratio, target, met, note }) {
  const side = (/** @type {string} */ who, /** @type {Summary} */ { median, p95, samples }) =>
    `${who}: ${figure(median)} ${unit}${samples > 1 ? ` (95th percentile ${figure(p95)}, ${samples} samples)` : ''}`;
  const lines = [
    side('Lanes', lanes),
    baseline && side(baseline.name, baseline),
    baseline && `Ratio: ${figure(ratio)}${ratio < 1 && ratio > 0 ? ` (1 to ${figure(1 / ratio)})` : ''}`,
    target && `Target: ${target}, ${met ? 'met' : 'NOT MET'}`,
    note,
  ];
  return [name, ...lines.filter(Boolean).map((line) => `  ${line}`)].join('\n');
}
