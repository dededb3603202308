// Nobody answers a request for approval in time, so it is escalated.
import { EventEmitter, once } from 'node:events';
import { type TaskRequest, type VerifiedWebhook, verifyCalls, verifyWebhooks } from '@holdline/client';
import { holdline, secret } from './support/holdline.ts';
import { startSite } from './support/site.ts';
import { printTimeline } from './support/timeline.ts';

const office = await startSite();
const verify = { secret, url: office.url };
const decisions = new EventEmitter();

const approvalBy = (approver: string, maxWaitTime: number): TaskRequest => ({
  targetUrl: `${office.url}/ask`,
  payload: { approver, expense: 'a standing desk' },
  metadata: { approver },
  waitForSignal: true,
  maxWaitTime,
  onCompleteUrl: `${office.url}/decided`,
});

// This would send a message with a button. The manager never presses it; the director soon does.
office.app.post('/ask', verifyCalls(verify), (req, res) => {
  console.log(`Asking the ${req.body.approver}.`);
  const { signalUrl } = res.locals.holdline;
  if (req.body.approver === 'director')
    setTimeout(() => holdline.signals.send(signalUrl, { status: 'completed' }), 500);
  res.sendStatus(202);
});

office.app.post('/decided', verifyWebhooks(verify), async (req, res) => {
  const { task }: VerifiedWebhook = req.body;
  if (task.status === 'timeout' && task.metadata?.approver === 'manager') {
    console.log('The manager did not answer in time.');
    // A webhook may come twice; the key keeps that from asking the director twice.
    await holdline.tasks.create(approvalBy('director', 60), { idempotencyKey: `escalate-${task.id}` });
  } else {
    console.log(`${task.status === 'completed' ? 'Approved' : 'Not approved'} by the ${task.metadata?.approver}.`);
    decisions.emit('final', task.id);
  }
  res.sendStatus(204);
});

const { task } = await holdline.tasks.create(approvalBy('manager', 1.5));
const [escalatedId] = await once(decisions, 'final');

await printTimeline(task.id);
await printTimeline(escalatedId);
office.close();
