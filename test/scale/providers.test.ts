import { afterAll, expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.ts';
import { startCluster } from '../support/cluster.ts';
import { request } from '../support/http.ts';
import { launch } from '../support/processes.ts';
import { BIN, ENCRYPTION_KEY, KEY, startService } from '../support/service.ts';
import { replyJson, target } from '../support/target.ts';
import { times } from '../support/wait.ts';

afterAll(cleanUp);

test("a provider's token, its events and a rotation of the key work across a Cluster", async () => {
  const [{ proxy }] = (await startCluster()).nodes;
  const withKeys = (keys) => ({ env: { HOLDLINE_SHARDS: '6', HOLDLINE_ENCRYPTION_KEY: keys } });
  const first = await startService(proxy, withKeys(ENCRYPTION_KEY));
  const issuer = await target(replyJson({ access_token: 'a-token' }));
  const api = await target((response, call) => replyJson(call.json)(response, call));
  const auth = { type: 'oauth2', tokenUrl: issuer.url, clientId: 'a', clientSecret: 'b' };
  const { json } = await first.api('PUT', '/v1/providers/p', { origins: [api.origin], auth, events: { idPath: 'id' } });
  const eventConfig = { idPath: 'id', statusPath: 'state', doneValues: ['done'] };
  const task = (id) => ({ provider: 'p', targetUrl: api.url, payload: { id }, eventConfig });
  const ids = await Promise.all(times(12, async (id) => (await first.create(task(id))).task.id));
  for (const id of ids) await first.reaches(id, 'waiting');
  expect((await first.api('DELETE', '/v1/providers/p')).json.error).toContain('12 schedules or tasks');

  const newKey = Buffer.alloc(32, 7).toString('base64');
  first.process.signal('SIGTERM');
  await first.process.exited;
  const direct = { ...withKeys(`${newKey},${ENCRYPTION_KEY}`).env, REDIS_URL: proxy.url, HOLDLINE_API_KEY: KEY };
  const command = launch(process.execPath, [BIN, 'reencrypt'], direct);
  expect([await command.exited, command.output()]).toEqual([0, expect.stringContaining('Encrypted 14 again')]);

  const second = await startService(proxy, withKeys(newKey));
  const eventsUrl = second.url + new URL(json.provider.eventsUrl).pathname;
  await Promise.all(times(13, (id) => request('POST', eventsUrl, { id, state: 'done' })));
  for (const id of ids) expect((await second.get(id)).status).toBe('completed');
  expect([(await second.run(task(12))).status, issuer.calls.length]).toEqual(['completed', 1]);
}, 90_000);
