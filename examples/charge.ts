// A charge times out twice and then succeeds, and the card is charged once.
import { holdline } from './support/holdline.ts';
import { startSite } from './support/site.ts';
import { printTimeline } from './support/timeline.ts';

const provider = await startSite();
const charges = new Set<string | undefined>();
let requests = 0;

// The provider takes the money at the first request, but answers only the third.
provider.app.post('/charges', (req, res) => {
  charges.add(req.get('Idempotency-Key'));
  if (++requests === 3) res.json({ paid: true });
});

const created = await holdline.tasks.create({
  targetUrl: `${provider.url}/charges`,
  payload: { amount: 4200, currency: 'eur' },
  preset: 'payment',
  timeout: 1,
  retryDelay: 0.2,
});

const task = await holdline.tasks.wait(created.task.id);
switch (task.status) {
  case 'completed':
    console.log(`The provider says ${task.result.body}. Requests: ${requests}, charges: ${charges.size}.`);
    break;
  default:
    console.log(task.outcomeUnknown ? 'Ask the provider whether the charge went through.' : task.error);
}

await printTimeline(task.id);
provider.close();
