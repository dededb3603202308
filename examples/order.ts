// An order is answered at once, and processed behind.
import { setTimeout as pause } from 'node:timers/promises';
import { verifyCalls } from '@holdline/client';
import express from 'express';
import { holdline, secret } from './support/holdline.ts';
import { postJson, startSite } from './support/site.ts';
import { printTimeline } from './support/timeline.ts';

const shop = await startSite();

shop.app.post('/orders', express.json(), async (req, res) => {
  const { task } = await holdline.tasks.create({
    targetUrl: `${shop.url}/jobs/process-order`,
    payload: req.body,
    // A customer who clicks twice still gets one task.
    idempotencyKey: `order-${req.body.orderId}`,
  });
  res.status(202).json({ taskId: task.id });
});

// The route is on the internet like any other, so it checks that the call is Holdline's.
shop.app.post('/jobs/process-order', verifyCalls({ secret, url: shop.url }), async (req, res) => {
  await pause(1000);
  console.log(`The warehouse has packed the ${req.body.item}.`);
  res.json({ packed: true });
});

const answer = await postJson(`${shop.url}/orders`, { orderId: crypto.randomUUID(), item: 'teapot' });
const { taskId } = (await answer.json()) as { taskId: string };
console.log(`The customer has the answer ${answer.status}.`);

await printTimeline(taskId);
shop.close();
