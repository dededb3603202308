// A schedule starts a nightly batch, and a group reports once when all of it is done. Nothing counts the tasks in between.
import { EventEmitter, once } from 'node:events';
import { type VerifiedCall, type VerifiedGroup, verifyCalls, verifyWebhooks } from '@holdline/client';
import { holdline, secret } from './support/holdline.ts';
import { startSite } from './support/site.ts';

const [shop, mailer] = [await startSite(), await startSite()];
const verify = { secret, url: shop.url };
const reports = new EventEmitter();
const customers = Array.from({ length: 50 }, (_, index) => index + 1);

mailer.app.post('/invoices/:customer', (req, res) => res.sendStatus(req.params.customer === '13' ? 422 : 200));

// Only the application knows its customers. The keys make it safe for this call to come twice.
shop.app.post('/jobs/invoices', verifyCalls(verify), async (_req, res) => {
  const { scheduledAt }: VerifiedCall = res.locals.holdline;
  const group = `invoices ${scheduledAt}`;
  await holdline.tasks.createMany(
    customers.map((id) => ({ targetUrl: `${mailer.url}/invoices/${id}`, group, idempotencyKey: `${group} ${id}` })),
  );
  await holdline.groups.close(group, { onCompleteUrl: `${shop.url}/report` });
  res.sendStatus(204);
});

shop.app.post('/report', verifyWebhooks(verify), (req, res) => {
  const { group }: VerifiedGroup = req.body;
  console.log(`Invoices sent: ${group.completed} of ${group.total}. Failed: ${group.failed}.`);
  res.on('finish', () => reports.emit('done')).sendStatus(204);
});

const schedule = await holdline.schedules.set('example-invoices', {
  cron: '30 2 * * *',
  timezone: 'Europe/Berlin',
  task: { targetUrl: `${shop.url}/jobs/invoices` },
});
console.log(`The next night's run is at ${schedule.nextRuns[0]}. One is made now.`);

await Promise.all([once(reports, 'done'), holdline.schedules.run(schedule.name, { wait: 30 })]);
await holdline.schedules.delete(schedule.name);
shop.close();
mailer.close();
