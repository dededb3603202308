// Nobody answers a request for approval in time, so it is escalated. No handler does that: it is the task's `next`.
import { type TaskRequest, verifyCalls } from '@holdline/client';
import { holdline, secret } from './support/holdline.ts';
import { startSite } from './support/site.ts';
import { printChain } from './support/timeline.ts';

const office = await startSite();

// This would send a message with a button. The manager never presses it; the director soon does.
office.app.post('/ask', verifyCalls({ secret, url: office.url }), (req, res) => {
  console.log(`Asking the ${req.body.approver}.`);
  const { signalUrl } = res.locals.holdline;
  if (req.body.approver === 'director')
    setTimeout(() => holdline.signals.send(signalUrl, { status: 'completed' }), 500);
  res.sendStatus(202);
});

const approvalBy = (approver: string, maxWaitTime: number): TaskRequest => ({
  targetUrl: `${office.url}/ask`,
  payload: { approver, expense: 'a standing desk' },
  waitForSignal: true,
  maxWaitTime,
});

const { task } = await holdline.tasks.create({
  ...approvalBy('manager', 1.5),
  next: { timeout: approvalBy('director', 60) },
});

await printChain(task.id);
office.close();
