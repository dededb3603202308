import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { build } from 'esbuild';
import { cleanUp, scratchFolder } from '../support/cleanup.ts';
import { request } from '../support/http.ts';
import { freePort, launch } from '../support/processes.ts';
import { startRedis } from '../support/redis.ts';
import { KEY, SECRET, startService } from '../support/service.ts';
import { until } from '../support/wait.ts';
import { ROOT, shell } from './rig.ts';

/** Cloudflare's runtime. It is 150 MB, so only this test installs it. */
const WORKERD = 'workerd@1.20270101.1';

const application = (baseUrl, url) => `
  import { Holdline, Verifier } from '@holdline/client';

  const holdline = new Holdline({ baseUrl: '${baseUrl}', apiKey: '${KEY}' });
  const verifier = new Verifier({ secret: '${SECRET}', url: '${url}' });
  const routes = {
    async '/order'() {
      const request = { targetUrl: '${url}/work', onCompleteUrl: '${url}/done', payload: 'é', waitForSignal: true };
      const [{ task }] = await holdline.tasks.createMany([request]);
      return holdline.tasks.wait(task.id);
    },
    async '/work'(request) {
      const { body, signalUrl } = verifier.call(await request.arrayBuffer(), request.headers);
      return holdline.signals.send(signalUrl, { status: 'completed', result: JSON.parse(body) });
    },
    '/done': async (request) => verifier.webhook(await request.text(), request.headers),
  };

  export default {
    fetch: (request) =>
      routes[new URL(request.url).pathname](request).then(
        (answer) => Response.json(answer),
        ({ code, message, status = 500 }) => Response.json({ code, message }, { status }),
      ),
  };`;

/** With none of Node's modules, and a way out to loopback alone. */
const configuration = (port) => `
  using Workerd = import "/workerd/workerd.capnp";
  const config :Workerd.Config = (
    services = [
      (name = "internet", network = (allow = ["127.0.0.1/32"])),
      (name = "main", worker = (modules = [(name = "main", esModule = embed "main.js")], compatibilityDate = "2025-01-01")),
    ],
    sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")],
  );`;

afterAll(cleanUp);

test('in workerd, the packed SDK creates a task, verifies its call and its webhook, and refuses a forgery', async () => {
  const [project, port, service] = [scratchFolder(), await freePort(), await startService(await startRedis())];
  const url = `http://127.0.0.1:${port}`;
  shell(
    `npm init --yes && npm pack --ignore-scripts '${ROOT}/packages/client' && npm install ./*.tgz ${WORKERD}`,
    project,
  );
  const stdin = { contents: application(service.url, url), resolveDir: project };
  await build({ stdin, bundle: true, platform: 'neutral', conditions: ['workerd'], outfile: join(project, 'main.js') });
  writeFileSync(join(project, 'config.capnp'), configuration(port));
  const workerd = launch(
    shell(`node -p "require('workerd').default"`, project).trim(),
    ['serve', 'config.capnp'],
    {},
    project,
  );

  const { json: task } = await until(workerd.output, () => request('GET', `${url}/order`).catch(() => undefined));

  expect(task).toMatchObject({ status: 'completed', result: 'é' });
  await until('the webhook', async () => (await service.get(task.id)).webhook?.status === 'delivered');
  const forged = { 'webhook-id': 'webhook_1_00', 'webhook-timestamp': '1', 'webhook-signature': 'v1,AAAA' };
  expect(await request('POST', `${url}/done`, '{}', forged)).toMatchObject({
    status: 401,
    json: { code: 'invalid_signature' },
  });
});
