// A message that makes its task on another shard, under workers that stall, die and come back in any order.
import { Keyring, StoreUnavailableError } from '@holdline/core';
import { BASE_SPEC } from '@holdline/engine';
import { afterAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { cleanUp } from '../../../test/support/cleanup.ts';
import { Rig } from '../../engine/test/rig.ts';
import { Claim } from '../src/messages/claim.ts';

afterAll(cleanUp);

/** An engine on which each operation waits for its turn, and then meets the fate that it is given. */
function gated({ shards }, waiting) {
  const gates = shards.all.map((shard) => ({
    async run(name, args) {
      const fate = await new Promise((resolve) => waiting.push(resolve));
      const reply = fate.isLost ? undefined : await shard.run(name, args);
      const last = fate.isResent && reply ? await shard.run(name, args) : reply;
      if (fate.isLost || fate.isUnanswered) throw new StoreUnavailableError();
      return last;
    },
  }));
  return {
    shards: { indexFor: (name) => shards.indexFor(name), of: (id) => gates[shards.all.indexOf(shards.of(id))] },
  };
}

test('a follow-up is made exactly once, even with no retention at all', async () => {
  const rig = await Rig.start(undefined, 2);
  const other = rig.engine.shards.all[1];
  const queue = ['a', 'b', 'c', 'd'].find((name) => rig.engine.shards.indexFor(name) === 1);
  const task = { spec: { ...BASE_SPEC, targetUrl: 'http://a/next', queue } };
  const keyring = new Keyring([Buffer.alloc(32)]);

  async function play(moves) {
    await rig.reset();
    const previous = await rig.create({ followUps: { completed: true }, group: 'g' });
    await rig.complete((await rig.claimAll())[0]);
    const [waiting, made] = [[], []];
    let [busy, message] = [0, undefined];
    const settled = async () => {
      do await rig.engine.shards.runOnAll('ping', {});
      while (waiting.length < busy);
    };
    async function takeOver() {
      if (message) await rig.run('finishWebhook', { ...message.proof, status: 'pending', pauseMs: 0 });
      [message] = await rig.claimAll('webhook');
      if (!message) return;
      const claim = new Claim(message, gated(rig.engine, waiting), undefined, keyring);
      busy++;
      claim
        .recover()
        .then(() => claim.isFinished || claim.makeTask(task, { isFollowUp: true }))
        .catch((error) => expect(error).toBeInstanceOf(StoreUnavailableError))
        .finally(() => busy--);
    }
    async function endAndDrop() {
      const { ids } = (await other.run('listOldest', { statuses: ['pending'], after: '', count: 10 })).result;
      made.push(...ids);
      for (const id of ids) await other.run('cancel', { id, nonce: id, view: 'state' });
      await other.run('dropExpired', { tasks: ids.map((id) => ({ id, revision: 0 })) });
    }
    async function step(choice, fate) {
      waiting.splice(choice % waiting.length, 1)[0]?.(fate);
      await settled();
      await endAndDrop();
    }

    for (const { choice, takesOver, fate } of moves) {
      if (takesOver || busy === 0) await takeOver().then(settled);
      await step(choice, fate);
    }
    do {
      await takeOver().then(settled);
      while (busy > 0) await step(waiting.length - 1, {});
    } while (message);
    expect(made).toEqual([(await rig.state(previous)).nextTask]);
  }

  const fate = fc.constantFrom({}, {}, {}, { isResent: true }, { isLost: true }, { isUnanswered: true });
  const move = fc.record({ choice: fc.nat(10), takesOver: fc.constantFrom(false, false, false, true), fate });
  await fc.assert(fc.property(fc.array(move, { maxLength: 25, size: 'max' }), play), { seed: 1, numRuns: 200 });
}, 120_000);
