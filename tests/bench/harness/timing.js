// Taking samples so that both sides meet the same machine.

/** @param {() => unknown} work @returns {Promise<number>} how many milliseconds it took */
export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/**
 * Takes one sample from each side in turn, and lets another side go first each round.
 * @template {string} Side
 * @template Sample
 * @param {number} rounds
 * @param {Record<Side, (round: number) => Sample | Promise<Sample>>} sides
 * @param {{warmUp?: number}} [options] rounds that come first and are not kept
 * @returns {Promise<Record<Side, Sample[]>>}
 */
export async function alternate(rounds, sides, { warmUp = 0 } = {}) {
  const names = Object.keys(sides);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < warmUp + rounds; round++) {
    for (let turn = 0; turn < names.length; turn++) {
      const name = names[(round + turn) % names.length];
      const sample = await sides[name](round);
      if (round >= warmUp) samples[name].push(sample);
    }
  }
  return samples;
}
