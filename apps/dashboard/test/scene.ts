import type { Service } from '../../../test/support/service.ts';
import { hang, reply, replyJson, target } from '../../../test/support/target.ts';
import { times, until } from '../../../test/support/wait.ts';
import { pathTo } from '../src/paths.ts';

export const LISTS = [
  '',
  'tasks',
  'routes',
  'queues',
  'failures',
  'replays',
  'webhooks',
  'schedules',
  'providers',
  'groups',
].map((page) => pathTo(page));
export const FORMS = ['tasks/new', 'schedule', 'provider'].map((page) => pathTo(page));

/** Has the service hold something of every kind, with `text` in each of its names. Gives the pages that show them. */
export async function stageEverything(service: Service, text: string): Promise<string[]> {
  const api = async (method: string, path: string, body?: unknown) =>
    (await service.api(method, `/v1/${path}`, body)).json;
  const [name, segment] = [text.slice(0, 200), encodeURIComponent(text.slice(0, 200))];
  const at = async (step: Parameters<typeof target>[0], path: string) =>
    `${(await target(step)).origin}/${path}/${encodeURIComponent(text.slice(0, 60))}`;
  const [well, down, silent, refusing, gone] = await Promise.all([
    at(replyJson({ id: 'ch_42', note: text, client_secret: 'hushhush-result' }), 'charges'),
    at(reply(503), 'shipments'),
    at(hang, 'checks'),
    at(reply(401, JSON.stringify({ error: text })), 'messages'),
    at(reply(410), 'hooks'),
  ]);
  const common = {
    headers: { Authorization: 'Bearer hushhush-header' },
    payload: { text, password: 'hushhush-payload' },
    metadata: { order: text },
  };
  const many = (count: number, fields: object) =>
    api('POST', 'tasks/batch', { tasks: times(count, () => ({ ...common, ...fields })) });

  const { provider } = await api('PUT', 'providers/payments', {
    origins: [new URL(well).origin],
    auth: { type: 'headers', headers: { 'X-Key': 'hushhush-provider' } },
    defaults: { timeout: 10 },
    events: { idPath: 'id' },
  });
  await service.api('POST', new URL(provider.eventsUrl).pathname, { id: text, access_token: 'hushhush-event' });
  await api('PUT', `schedules/${segment}`, {
    cron: '30 2 * * *',
    timezone: 'Europe/Berlin',
    task: { targetUrl: well, ...common },
  });
  await api('POST', `schedules/${segment}/run`);
  await api('POST', `queues/${segment}/pause`);
  await many(3, { targetUrl: well, queue: name });
  await many(30, { targetUrl: well, group: name });
  await many(4, { targetUrl: refusing, group: name });
  await many(3, { targetUrl: silent, timeout: 600 });
  const { results } = await many(12, { targetUrl: down, retryDelay: 0.1, maxRetries: 20 });
  const waiting = await service.create({ ...common, targetUrl: well, waitForSignal: true, idempotencyKey: name });
  await service.signal(waiting.signalToken, { status: 'progress', result: text });
  const failed = await service.run({ targetUrl: refusing, body: text, onCompleteUrl: gone });
  const followed = await service.run({
    ...common,
    targetUrl: well,
    provider: 'payments',
    next: { completed: { targetUrl: well, ...common } },
  });
  const { replay } = await api('POST', 'replays', { causes: ['401'], group: name, rate: 0.01 });
  await until('the hold', async () => (await service.get(results[11].task.id)).heldBy === 'outage');
  await until('the webhook', async () => (await service.get(failed.id)).webhook?.status === 'failed');

  const route = (await service.get(results[0].task.id)).route;
  return [
    ...[results[11].task, waiting.task, failed, followed].map(({ id }) => pathTo(`tasks/${id}`)),
    pathTo('tasks', { q: text.slice(0, 100) }),
    pathTo('tasks', { group: name }),
    pathTo('tasks', { group: name, confirm: 'delete' }),
    pathTo('destination', { url: route }),
    pathTo('queue', { name }),
    pathTo('replay', { causes: '401' }),
    pathTo(`replays/${replay.id}`),
    pathTo('schedule', { name }),
    pathTo('provider', { name: 'payments' }),
    pathTo('group', { name }),
  ];
}
