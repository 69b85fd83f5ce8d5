// What build-aux/endure asks for. Without it, each file runs the short slice that CI has.
export const IS_LONG = process.env.LANES_ENDURE_LONG === '1';
export const SEED = Number(process.env.LANES_ENDURE_SEED ?? 1);

/** @param {number} short @param {number} long @returns {number} faults, lanes or seconds */
export const sizeOf = (short, long) => Number(process.env.LANES_ENDURE_SIZE || (IS_LONG ? long : short));

/** Choices that follow from a seed alone. */
export class Dice {
  /** @param {number} seed */
  constructor(seed) {
    this.state = seed;
  }

  /** @param {number} limit @returns {number} from 0 to just under it */
  below(limit) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  /** @template T @param {T[]} items @returns {T} */
  pick(items) {
    return items[this.below(items.length)];
  }

  /** @template T @param {T[]} items @returns {T[]} */
  shuffle(items) {
    const rest = [...items];
    return items.map(() => rest.splice(this.below(rest.length), 1)[0]);
  }
}
