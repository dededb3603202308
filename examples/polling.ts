// A provider starts a job and expects to be asked how it is going. Holdline does the asking.
import { holdline } from './support/holdline.ts';
import { startSite } from './support/site.ts';
import { printTimeline } from './support/timeline.ts';

const provider = await startSite();
const states = ['queued', 'rendering', 'done'];

provider.app.post('/renders', (_req, res) => res.status(202).json({ id: 'r-81' }));
provider.app.get('/renders/:id', (req, res) => {
  const state = states.shift();
  console.log(`The provider is asked about ${req.params.id}: ${state}.`);
  res.json({ state, output: state === 'done' ? { file: 'intro.mp4' } : null });
});

const created = await holdline.tasks.create({
  targetUrl: `${provider.url}/renders`,
  payload: { scene: 'intro' },
  pollConfig: {
    urlTemplate: `${provider.url}/renders/{startResult.body.id}`,
    interval: 1,
    statusPath: 'state',
    doneValues: ['done'],
    failValues: ['error'],
    resultPath: 'output',
  },
});

const task = await holdline.tasks.wait(created.task.id);
console.log(task.status === 'completed' ? `The render is ${JSON.parse(task.result.body).file}.` : task.error);

await printTimeline(task.id);
provider.close();
