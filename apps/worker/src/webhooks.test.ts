import { expect, test } from '@jest/globals';
import { judgeWebhook } from './webhooks.ts';

const DAY_MS = 86_400_000;
const answer = (statusCode) => ({ outcome: 'http_error', error: 'No.', response: { statusCode, headers: {} } });

test('a webhook is tried for three days', () => {
  const webhook = { attempts: 20, since: 0 };
  expect(judgeWebhook(webhook, answer(500), 3 * DAY_MS - 1).status).toBe('pending');
  expect(judgeWebhook(webhook, answer(500), 3 * DAY_MS).status).toBe('failed');
});

test('only the first 413 is tried again at once', () => {
  expect(judgeWebhook({ attempts: 1, since: 0 }, answer(413), 0)).toMatchObject({ slim: true, pauseMs: 0 });
  expect(judgeWebhook({ attempts: 2, since: 0, slim: true }, answer(413), 0).pauseMs).toBeGreaterThanOrEqual(5000);
});
