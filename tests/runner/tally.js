/** @typedef {{passed: number, failed: number, skipped: number}} Tally */

/** @param {string} output @param {string} name @returns {number} a total of Node's test runner */
function nodeTotal(output, name) {
  return Number([...output.matchAll(new RegExp(`^# ${name} (\\d+)$`, 'gm'))].at(-1)?.[1] ?? 0);
}

/** @param {string} output @returns {Tally} */
function countCases(output) {
  if (/^# pass \d+$/m.test(output)) {
    return {
      passed: nodeTotal(output, 'pass'),
      failed: nodeTotal(output, 'fail') + nodeTotal(output, 'cancelled'),
      skipped: nodeTotal(output, 'skipped') + nodeTotal(output, 'todo'),
    };
  }
  const cases = output.match(/^(not )?ok\b.*$/gm) ?? [];
  const skipped = cases.filter((line) => /# (SKIP|TODO)\b/i.test(line));
  const passed = cases.filter((line) => line.startsWith('ok') && !skipped.includes(line)).length;
  return { passed, failed: cases.length - passed - skipped.length, skipped: skipped.length };
}

/**
 * What one test program's run counts for. Without TAP it is one case. It has failed, whatever it
 * printed, if it ended badly, ran no case, or ran fewer than it planned.
 * @param {{output: string, succeeded: boolean, tap: boolean}} run
 * @returns {Tally}
 */
export function tally({ output, succeeded, tap }) {
  const counts = countCases(output);
  const total = counts.passed + counts.failed + counts.skipped;
  const planned = Number(/^1\.\.(\d+)/m.exec(output)?.[1] ?? Infinity);

  if (!tap && total === 0) return { passed: Number(succeeded), failed: Number(!succeeded), skipped: 0 };
  if (!succeeded || total === 0 || total < planned) counts.failed ||= 1;
  return counts;
}
