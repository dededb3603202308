// Plays every example, on the `holdline local` of this folder or else on a temporary one.
import { findLocal, startTemporaryLocal } from './support/local.ts';

const EXAMPLES = {
  'order.ts': 'An order is answered at once and processed behind',
  'charge.ts': 'A charge times out twice and then succeeds',
  'outage.ts': 'A provider goes down, and no task fails',
  'identity.ts': 'An identity check is ended by a signal',
  'approval.ts': 'An approval times out and is escalated',
  'refund.ts': 'An order is charged, cannot be shipped, and is refunded',
  'nightly.ts': 'A schedule starts a batch, and a group reports its end',
  'chat-bot.ts': 'A chat bot takes a fast answer inline and a slow one by webhook',
  'polling.ts': "A provider's job is polled until it is done",
  'callback.ts': 'A provider calls back in its own format',
};

const stop = (await findLocal()) ? undefined : await startTemporaryLocal();
try {
  for (const [file, story] of Object.entries(EXAMPLES)) {
    console.log(`\n== ${story} (examples/${file})\n`);
    await import(`./${file}`);
  }
} finally {
  await stop?.();
}
