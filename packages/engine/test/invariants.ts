// The invariants of the engine's README that concern what is stored: all else in Redis follows from the tasks' states.
import { deepStrictEqual, ok } from 'node:assert';
import { isEnding } from '@holdline/protocol';
import { dump } from '../../../test/support/dump.ts';
import { groupPart, health, limiterState, taskState } from '../src/state.ts';
import { termsOf } from '../src/terms.ts';

const DERIVED = /^(index|backlog|ready|in-flight|queue-unstarted|timer-group):/;
export const originOf = (route) => route.match(/^\w+:\/\/[^/]+/)[0];

function expectedFrom(states) {
  const [sets, limiters, counts, slots] = [{}, {}, {}, {}];
  const put = (name, member) => {
    sets[name] = [...(sets[name] ?? []), member];
  };
  const count = (name, counter, by = 1) => {
    limiters[name] ??= { admitted: 0, backlog: 0 };
    limiters[name][counter] = (limiters[name][counter] ?? 0) + by;
  };
  const countRoute = (what, route) => {
    for (const url of [route, originOf(route), 'all'])
      counts[`${what} ${url}`] = `${Number(counts[`${what} ${url}`] ?? 0) + 1}`;
  };
  const enter = (name, id, isAdmitted) => {
    count(name, isAdmitted ? 'admitted' : 'backlog');
    if (!isAdmitted) put(`backlog:${name}`, id);
  };

  for (const [id, state] of states) {
    const { status, queue, turn, timer, attempts } = state;
    if (!(state.purpose || state.isErased)) put(`index:${status}`, id);
    if (['schedule', 'groupEnded'].includes(state.purpose)) put('index:messages', id);
    if (!state.purpose && state.webhook) put(`index:webhook:${state.webhook.status}`, id);
    if (state.isInHistory) put(`index:in-history:${status}`, id);
    for (const term of termsOf(state)) put('index:terms', term + id);
    if ([undefined, 'groupEnded'].includes(state.purpose) && state.webhook?.dueAt)
      countRoute('retrying', state.webhookRoute);
    if (status === 'delayed' && attempts) countRoute('retrying', state.route);
    if (queue && !attempts && !isEnding(status)) put(`queue-unstarted:${queue}`, id);
    if (turn) enter(`queue ${queue}`, id, turn.taken);
    if (turn && attempts) count(`queue ${queue}`, 'started');
    if (timer)
      put(
        `timer-group:${queue ? `queue ${queue}` : originOf(state.route)}`,
        `${timer.sequence}`.padStart(14, '0') + id,
      );
    for (const [kind, route] of Object.entries({ call: state.pollRoute ?? state.route, webhook: state.webhookRoute })) {
      const { place, lease, hold, bytes = 0, isDeferred } = state[`${kind}Request`] ?? {};
      if (place === 'hold') {
        enter(`hold ${hold}`, id, false);
        countRoute('held', route);
        continue;
      }
      if (place === 'inFlight')
        for (const name of [`route ${route}`, `origin ${originOf(route)}`]) count(`${kind} ${name}`, 'inFlight');
      if (place) enter(`${kind} route ${route}`, id, place !== 'route');
      if (place && place !== 'route') enter(`${kind} origin ${originOf(route)}`, id, place !== 'origin');
      if (isDeferred) count(`${kind} route ${route}`, 'deferred');
      if (bytes) count(`${kind} origin ${originOf(route)}`, 'bytes', bytes);
      if (place === 'ready' || place === 'inFlight')
        slots[kind] = { admitted: (slots[kind]?.admitted ?? 0) + 1, bytes: (slots[kind]?.bytes ?? 0) + bytes };
      if (place === 'ready') put(`ready:${kind}`, id);
      if (place === 'inFlight') put(`in-flight:${kind}:${lease}`, id);
    }
  }
  for (const members of Object.values(sets)) members.sort();
  return { sets, limiters, counts, slots };
}

/** Something must be set to move the task on: a request, a place in its queue, or a timer. */
function assertNotStranded(id, state, states) {
  const { status, callRequest, webhookRequest, turn, timer, webhook, settledAt, isKept, owesFollowUp } = state;
  if (owesFollowUp) ok(states.has(`after-${id}`) && !settledAt, `the follow-up of ${id} is stranded`);
  if (!isEnding(status)) ok(callRequest || timer || turn?.taken === false, `${id} is stranded as ${status}`);
  else if (webhook?.status === 'pending') ok(webhookRequest || timer, `the webhook of ${id} is stranded`);
  else ok(callRequest || settledAt || isKept || owesFollowUp, `${id} will never be dropped`);
}

function assertCounts(keys, states) {
  const [open, providers] = [{}, {}];
  for (const { purpose, status, group, provider, providers: nested = [] } of states.values()) {
    if (purpose ? !['followUp', 'schedule'].includes(purpose) : isEnding(status)) continue;
    if (group) open[group] = (open[group] ?? 0) + 1;
    for (const name of new Set([provider ?? [], nested].flat()))
      providers[name] = `${Number(providers[name] ?? 0) + 1}`;
  }
  const parts = Object.values(keys.groups?.hash ?? {}).map((text) => groupPart.parse(JSON.parse(text)));
  deepStrictEqual(Object.fromEntries(parts.flatMap((part) => (part.open ? [[part.name, part.open]] : []))), open);
  deepStrictEqual(Object.keys(keys['group-names']?.zset ?? {}).sort(), parts.map(({ name }) => name).sort());
  deepStrictEqual({ ...keys['provider-tasks']?.hash }, providers);
  for (const [key, id] of Object.entries(keys['replace-keys']?.hash ?? {}))
    deepStrictEqual(states.get(id).replaceKey, key);
}

/** Gives the tasks' states, by id. */
export async function assertInvariants(client, prefix) {
  const all = Object.entries(await dump(client)).filter(([key]) => key.startsWith(prefix));
  const keys = Object.fromEntries(all.map(([key, value]) => [key.slice(prefix.length), value]));
  const named = (pattern) => Object.entries(keys).filter(([name]) => pattern.test(name));
  const states = new Map(
    named(/^task:/).map(([name, { hash }]) => [name.slice(5), taskState.parse(JSON.parse(hash.state))]),
  );
  for (const [id, state] of states) assertNotStranded(id, state, states);
  assertCounts(keys, states);
  deepStrictEqual(
    [keys.settled, keys.expiries].flatMap((key) => Object.keys(key?.zset ?? {})).sort(),
    [...states].flatMap(([id, { settledAt }]) => (settledAt ? id : [])).sort(),
  );

  const sets = named(DERIVED).filter(([name]) => !/^timer-group:(limiters|health)$/.test(name));
  const limiters = Object.entries(keys.limiters?.hash ?? {}).map(([name, text]) => {
    const { returned: _, silentSince: _since, inFlight, ...counts } = limiterState.parse(JSON.parse(text));
    return [name, inFlight ? { ...counts, inFlight } : counts];
  });
  const found = {
    sets: Object.fromEntries(sets.map(([name, { zset }]) => [name, Object.keys(zset).sort()])),
    limiters: Object.fromEntries(limiters),
    counts: { ...keys['route-counts']?.hash },
    slots: {},
  };
  for (const kind of ['call', 'webhook']) {
    const { admitted, bytes } = JSON.parse(keys.shard?.hash[`slots:${kind}`] ?? '{}');
    if (admitted) found.slots[kind] = { admitted, bytes };
  }
  deepStrictEqual(found, expectedFrom(states));
  for (const [name, text] of named(/^health:/).flatMap(([, { hash }]) => Object.entries(hash))) {
    const { outage, since } = health.parse(JSON.parse(text));
    const { callRequest, webhookRequest } = states.get(outage?.probe) ?? {};
    ok(
      !outage?.probe || [callRequest?.probes, webhookRequest?.probes].includes(name),
      `${name} waits for a probe that is gone`,
    );
    deepStrictEqual(
      [name in (keys.holds?.zset ?? {}), name in (keys.outages?.zset ?? {})],
      [Boolean(since), Boolean(outage)],
    );
  }
  for (const [name] of named(/^backlog:hold /)) {
    const record = name.slice('backlog:hold '.length);
    const [url, scope, kind] = record.split(' ');
    const { isPaused, outage } = JSON.parse(keys[`health:${originOf(url)}`]?.hash[record] ?? '{}');
    const hasTimer = `hold ${record}` in (keys['timer-group:limiters']?.zset ?? {});
    ok(
      isPaused || outage?.probe || hasTimer || found.limiters[`${kind} ${scope} ${url}`],
      `nothing will release ${record}`,
    );
  }
  const groups = named(/^timer-group:/).map(([name]) => name.slice('timer-group:'.length));
  deepStrictEqual(Object.keys(keys['timer-groups']?.zset ?? {}).sort(), groups.sort());
  return states;
}
