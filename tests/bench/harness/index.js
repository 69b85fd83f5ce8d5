// All that a benchmark needs, beside what an end-to-end test has. docs/testing.md has an example.
export * from '../../e2e/harness/index.js';
export { alternate, timed } from './timing.js';
export { benchmark, needImage, report } from './report.js';
export { cpuSeconds, cpuShare, cpuShareByName, descendants, named, proportionalBytes } from './usage.js';
export { Door } from './door.js';
