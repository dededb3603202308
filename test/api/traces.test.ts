import { afterEach, expect, test } from '@jest/globals';
import { cleanUp } from '../support/cleanup.ts';
import { startRedis } from '../support/redis.ts';
import { startService } from '../support/service.ts';
import { reply, replyJson, target } from '../support/target.ts';
import { times, until } from '../support/wait.ts';

const [TRACE, CALLER] = ['a'.repeat(32), 'b'.repeat(16)];
const CONTEXT = { traceparent: `00-${TRACE}-${CALLER}-01`, tracestate: 'vendor=1,other=2' };

afterEach(cleanUp);

async function traced(env = {}, collecting = replyJson({})) {
  const collector = await target(collecting);
  const settings = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.origin, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json', ...env };
  const service = await startService(await startRedis(), { env: settings });
  const stop = async () => {
    service.process.signal('SIGTERM');
    await service.process.exited;
    return collector.calls.flatMap(({ json }) => json.resourceSpans.flatMap((each) => each.scopeSpans[0].spans));
  };
  return { service, collector, stop };
}

/** Two attempts, a poll and a webhook. */
async function runTask(service, headers = CONTEXT) {
  const work = await target(reply(503, 'hushhush-answer'), replyJson({}), replyJson({ status: 'done' }), reply(200));
  const request = {
    targetUrl: `${work.origin}/hushhush-path?key=hushhush-query`,
    headers: { authorization: 'hushhush-header' },
    payload: 'hushhush-payload',
    retryDelay: 0.01,
    pollConfig: { urlTemplate: `${work.origin}/state`, interval: 1, statusPath: 'status', doneValues: ['done'] },
    onCompleteUrl: work.url,
  };
  const { task } = await service.create(request, headers);
  await work.called(4);
  return { task, work, sent: work.calls.map(({ headers }) => [headers.traceparent, headers.tracestate]) };
}

test("each attempt, poll and webhook is a span in the caller's trace, and the parent of its target's", async () => {
  const { service, collector, stop } = await traced();
  const { task, work, sent } = await runTask(service);
  const spans = await stop();

  expect(spans.map(({ name, traceId, parentSpanId }) => [name, traceId, parentSpanId])).toEqual(
    ['attempt', 'attempt', 'poll', 'webhook'].map((name) => [name, TRACE, CALLER]),
  );
  expect(sent).toEqual(spans.map(({ spanId }) => [`00-${TRACE}-${spanId}-01`, CONTEXT.tracestate]));
  expect(Object.fromEntries(spans[0].attributes.map(({ key, value }) => [key, Object.values(value)[0]]))).toEqual({
    'holdline.task.id': task.id,
    'holdline.attempt': 1,
    'holdline.outcome': 'http_error',
    'http.request.method': 'POST',
    'http.response.status_code': 503,
    'server.address': '127.0.0.1',
    'server.port': work.port,
    'error.type': '503',
  });
  expect(spans.map(({ status }) => status.code === 2)).toEqual([true, false, false, false]);
  expect(collector.calls.map(({ path }) => path)).toEqual(times(collector.calls.length, () => '/v1/traces'));
  expect(collector.calls[0].body).toContain('{"key":"service.name","value":{"stringValue":"holdline"}}');
  expect(collector.calls.map(({ body }) => body).join()).not.toContain('hushhush');
});

test('a trace that the caller did not sample is passed on, and not exported', async () => {
  const { service, stop } = await traced();
  const { sent } = await runTask(service, { traceparent: `00-${TRACE}-${CALLER}-00` });
  expect(sent).toEqual(times(4, () => [expect.stringMatching(`^00-${TRACE}-\\w{16}-00$`), undefined]));
  expect(await stop()).toEqual([]);
});

test('a collector that refuses costs no task, and is named in the log', async () => {
  const { service } = await traced({ OTEL_BSP_SCHEDULE_DELAY: '10' }, reply(401));
  await service.reaches((await runTask(service, {})).task.id, 'completed');
  await until('the warning', () => service.process.output().includes('OpenTelemetry reports a problem'));
  expect(service.process.output()).toContain('Unauthorized');
});

test('with no settings the context is passed on as it came, less the entries that are too long', async () => {
  const service = await startService(await startRedis());
  const { sent } = await runTask(service, { ...CONTEXT, tracestate: `${CONTEXT.tracestate},long=${'x'.repeat(500)}` });
  expect(sent).toEqual(times(4, () => Object.values(CONTEXT)));

  const work = await target();
  await service.create({ targetUrl: work.url, headers: { TraceParent: 'mine' } }, CONTEXT);
  expect((await work.called())[0].headers).toMatchObject({ traceparent: 'mine' });
});
