// An identity check waits for a person, and a signal ends it.
import { setTimeout as pause } from 'node:timers/promises';
import { holdline } from './support/holdline.ts';
import { startSite } from './support/site.ts';
import { printTimeline } from './support/timeline.ts';

const provider = await startSite();
provider.app.post('/checks', (_req, res) => res.status(202).json({ state: 'awaiting documents' }));

// The preset waits up to a day for the signal.
const { task, signalToken = '' } = await holdline.tasks.create(
  { targetUrl: `${provider.url}/checks`, payload: { userId: 17 }, preset: 'identity' },
  { wait: 10 },
);
console.log(`The check is ${task.status}.`);

// Later, in whatever learns the verdict. Keep the token with the user, or signal by id with `tasks.signal`.
await pause(1000);
await holdline.signals.send(signalToken, { status: 'completed', result: { verified: true } });

const ended = await holdline.tasks.wait<{ verified: boolean }>(task.id);
if (ended.status === 'completed') console.log(`Verified: ${ended.result.verified}.`);

await printTimeline(task.id);
provider.close();
