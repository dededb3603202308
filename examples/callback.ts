// A provider posts its progress, in its own format, to a URL that it was given. The application needs no handler.
import { setTimeout as pause } from 'node:timers/promises';
import express from 'express';
import { holdline } from './support/holdline.ts';
import { postJson, startSite } from './support/site.ts';
import { printTimeline } from './support/timeline.ts';

const provider = await startSite();

provider.app.post('/transcripts', express.json(), async (req, res) => {
  res.sendStatus(202);
  for (const job of [{ stage: 'listening' }, { stage: 'finished', text: 'Hello, world.' }]) {
    await pause(500);
    console.log(`The provider calls back: ${job.stage}.`);
    await postJson(req.body.notify_url, { job });
  }
});

const created = await holdline.tasks.create({
  targetUrl: `${provider.url}/transcripts`,
  payload: { audio: 'greeting.wav' },
  callbackConfig: {
    urlField: 'notify_url',
    statusPath: 'job.stage',
    doneValues: ['finished'],
    failValues: ['failed'],
    resultPath: 'job.text',
  },
  maxWaitTime: 60,
});

const task = await holdline.tasks.wait(created.task.id);
console.log(task.status === 'completed' ? `The transcript is ${task.result.body}` : task.error);

await printTimeline(task.id);
provider.close();
