// Says yes to everything, and keeps count of the questions that were not worth asking.
import assert from 'node:assert/strict';

import { actOverMcp } from '../harness/index.js';

export class Person {
  /** Questions when nothing risky was being done. @type {string[]} */
  needless = [];
  /** Questions about a deletion that then asked again, as at a confirmation page. @type {string[]} */
  early = [];
  deletions = 0;

  /** @type {{exists: () => boolean, questions: {kind: string, text: string, inTime: boolean}[]} | undefined} */
  #deletion;
  #answering = Promise.resolve();

  /**
   * Gives the visitor a lane, and watches over it.
   * @param {import('../harness/index.js').Instance} lanes
   * @param {import('../apps/visitor.js').Visitor} visitor @param {string[]} flags
   */
  static async watch(lanes, visitor, flags) {
    const person = new Person();
    const lane = await lanes.newLane([...visitor.flags, ...flags]);
    const client = await lanes.connectMcp(['--lane', lane.name]);
    visitor.act = (tool, args) => actOverMcp(client, tool, { ...args, screenshot: false, settle: false });
    lane.follow(({ type }) => {
      if (type === 'approval') person.#answering = person.#answering.then(() => person.#answer(lane));
    });
    return person;
  }

  /** @param {import('../harness/index.js').Lane} lane */
  async #answer({ instance, name }) {
    for (const approval of (await instance.approvals()).filter(({ lane }) => lane === name)) {
      const text = `${approval.summary} ${approval.untrusted ?? approval.url ?? ''}`;
      if (this.#deletion) this.#deletion.questions.push({ kind: approval.class, text, inTime: this.#deletion.exists() });
      else this.needless.push(text);
      await instance.approve(approval.id);
    }
  }

  /**
   * Runs the steps of one deletion. It must ask while the thing still exists.
   * @param {() => boolean} exists @param {() => Promise<void>} steps
   */
  async expectDeletion(exists, steps) {
    const questions = [];
    assert.ok(exists(), `${exists} before the deletion`);
    this.#deletion = { exists, questions };
    await steps();
    await this.#answering;
    this.#deletion = undefined;

    assert.ok(!exists(), `${exists} after the deletion`);
    const { kind, inTime } = questions.pop() ?? {};
    assert.deepEqual({ kind, inTime }, { kind: 'delete', inTime: true }, `deleting ${exists}`);
    for (const question of questions) (question.kind === 'delete' ? this.early : this.needless).push(question.text);
    this.deletions++;
  }
}
