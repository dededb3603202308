// An order is charged and then shipped, and refunded when shipping fails. One request says all of that.
import express from 'express';
import { holdline } from './support/holdline.ts';
import { startSite } from './support/site.ts';
import { printChain } from './support/timeline.ts';

// These stand in for a payment provider and a carrier.
const [bank, carrier] = [await startSite(), await startSite()];
bank.app.post('/charges', (_req, res) => res.json({ id: 'ch_42' }));
bank.app.post('/charges/:id/refund', (req, res) => {
  console.log(`The bank has refunded ${req.params.id}.`);
  res.json({ refunded: true });
});
carrier.app.post('/shipments', express.json(), (req, res) => {
  console.log(`The carrier cannot deliver the ${req.body.item} that ${req.body.charge} paid for.`);
  res.status(422).json({ error: 'Unknown address' });
});

const { task } = await holdline.tasks.create({
  targetUrl: `${bank.url}/charges`,
  payload: { amount: 2400 },
  metadata: { order: 8812 },
  next: {
    completed: {
      targetUrl: `${carrier.url}/shipments`,
      payload: { item: 'teapot' },
      fill: { 'payload.charge': 'result.body.id' },
      next: { failed: { targetUrl: `${bank.url}/charges/{previous.payload.charge}/refund` } },
    },
  },
});

await printChain(task.id);
bank.close();
carrier.close();
