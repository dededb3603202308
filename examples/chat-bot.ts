// A chat bot gives a fast answer inline, and a slow one when the webhook brings it.
import { setTimeout as pause } from 'node:timers/promises';
import { type EndedTask, hasEnded, type VerifiedWebhook, verifyWebhooks } from '@holdline/client';
import express from 'express';
import { holdline, secret } from './support/holdline.ts';
import { startSite } from './support/site.ts';
import { printTimeline } from './support/timeline.ts';

const model = await startSite();
model.app.post('/answers', express.json(), async (req, res) => {
  const isHard = req.body.question.startsWith('Why');
  if (isHard) await pause(3000);
  res.send(isHard ? 'Air scatters blue light more than red.' : 'Four.');
});

const bot = await startSite();

// The webhook is sent even when the answer came inline, and either may be first. A real bot keeps this in its database.
const replied = new Set<string>();
function reply(task: EndedTask): void {
  if (replied.has(task.id)) return;
  replied.add(task.id);
  console.log(`Bot: ${task.status === 'completed' ? task.result.body : 'Sorry, that did not work.'}`);
}

bot.app.post('/answered', verifyWebhooks({ secret, url: bot.url }), (req, res) => {
  const { task }: VerifiedWebhook = req.body;
  reply(task);
  res.sendStatus(204);
});

async function ask(question: string): Promise<string> {
  console.log(`User: ${question}`);
  const { task } = await holdline.tasks.create(
    {
      targetUrl: `${model.url}/answers`,
      payload: { question },
      preset: 'ai-inference',
      onCompleteUrl: `${bot.url}/answered`,
      // One queue for each chat keeps its answers in order.
      queue: `chat-${process.pid}`,
    },
    { wait: 1.5 },
  );
  if (hasEnded(task)) reply(task);
  else console.log('Bot: Let me think about that.');
  return task.id;
}

await printTimeline(await ask('What is two and two?'));
console.log();
await printTimeline(await ask('Why is the sky blue?'));
model.close();
bot.close();
