// What is wrong now, as the home page tells it: since when, how many tasks it touches, and what Holdline is doing about it.
import { originOfRoute } from '@holdline/core';
import {
  type Destination,
  type Failure,
  isHanging,
  LONG_HELD_SECONDS,
  LONG_LAG_SECONDS,
  MEMORY_CROWDED,
  MEMORY_FULL,
  type Queue,
  type SystemReport,
} from '@holdline/protocol';
import type { View } from '../console/page.ts';
import { paths, pathTo } from '../paths.ts';
import { actionButton, confirmButton } from '../ui/actions.ts';
import { counted, percentage, shortened } from '../ui/format.ts';
import type { Content } from '../ui/html.ts';
import { linkButton } from '../ui/parts.ts';
import { doingAbout, sinceOf, stateOf } from './destinations.ts';
import { isFull } from './queues.ts';
import type { Receiver } from './readings.ts';

export interface Incident {
  tone: 'danger' | 'warning';
  title: string;
  since?: number | string;
  touches?: string;
  doing: string;
  buttons?: Content[];
}

const CREDENTIAL_CAUSES = ['HTTP 401', 'HTTP 403'];

export function ofSystem({ workers, tasks, redis, history }: SystemReport): Incident[] {
  const incidents: Incident[] = [];
  if (workers.length === 0) {
    const doing = 'Tasks are accepted and kept, but none runs. Start a process with the worker role.';
    incidents.push({
      tone: 'danger',
      title: 'No worker is running',
      touches: `${counted(tasks.pending)} pending`,
      doing,
    });
  }
  const share = Math.max(...redis.map(({ usedBytes, maxBytes }) => (maxBytes ? usedBytes / maxBytes : 0)));
  if (share > MEMORY_CROWDED) {
    const doing = `From ${percentage(MEMORY_FULL)}, new tasks are refused and accepted ones still finish. Raise maxmemory, add a history or lower the retention.`;
    incidents.push({
      tone: share > MEMORY_FULL ? 'danger' : 'warning',
      title: `Redis is ${percentage(share)} full`,
      doing,
    });
  }
  if (history && (history.error || history.lag > LONG_LAG_SECONDS)) {
    incidents.push({
      tone: history.error ? 'danger' : 'warning',
      title: history.error ? 'The history is away' : 'The history is falling behind',
      touches: `${counted(history.waiting)} to move`,
      doing: `Tasks run, and stay in Redis meanwhile. ${history.error ? `Earlier ones cannot be read. ${history.error}` : "A worker's log says why."}`,
    });
  }
  return incidents;
}

/** A host that is in trouble stands for its routes. */
export function ofDestinations(view: View, destinations: Destination[]): Incident[] {
  const troubled = destinations.filter((each) => each.state !== 'healthy' || isHanging(each));
  const states = new Map(troubled.map(({ route, state }) => [route, state]));
  return troubled
    .filter(({ route, state }) => route === URL.parse(route)?.origin || states.get(originOfRoute(route)) !== state)
    .map((destination) => {
      const { route, state, held, retrying, waiting, inFlight } = destination;
      const to = paths.destination(route);
      return {
        tone: state === 'down' ? 'danger' : 'warning',
        title: `${shortened(route)} is ${stateOf(destination)}`,
        since: sinceOf(destination),
        touches: counted(held + retrying + waiting + inFlight),
        doing: doingAbout(destination),
        buttons: [
          linkButton(to, 'Look at it'),
          state === 'paused' && actionButton(view, 'resume', 'Resume', 'primary', to),
        ],
      };
    });
}

/** A declined payment is no incident. What an outage or a wrong credential has failed is one until it is replayed. */
export function ofFailures({ canWrite }: View, failures: Failure[], isAll: boolean): Incident[] {
  const openIn = (each: Failure): number =>
    CREDENTIAL_CAUSES.includes(each.cause)
      ? each.count - each.retried
      : each.replayable + (each.transient ? each.outcomeUnknown : 0);
  const byRoute = Map.groupBy(failures.filter(openIn), ({ route }) => route);
  return Array.from(byRoute, ([route, groups]) => {
    const causes = groups.map(({ cause }) => cause);
    const isRefused = causes.some((cause) => CREDENTIAL_CAUSES.includes(cause));
    return {
      tone: 'danger',
      title: `Tasks for ${shortened(route)} have failed: ${causes.join(', ')}`,
      since: groups.map(({ first }) => first).sort()[0],
      touches: `${isAll ? '' : 'At least '}${counted(groups.reduce((sum, group) => sum + openIn(group), 0))}`,
      doing: `Holdline tries them no more by itself. ${isRefused ? 'Their credential may be wrong: mend it, and replay them.' : 'Replay them once the target is well.'}`,
      buttons: [
        canWrite && linkButton(pathTo('replay', { route, causes, since: dayAgo() }), 'Replay them…', 'primary'),
        linkButton(pathTo('failures', { route }), 'See why'),
      ],
    };
  });
}

/** To the minute, so that a link stays the same from one refresh to the next. */
export function dayAgo(): string {
  return new Date(Date.now() - 24 * 3_600_000).toISOString().slice(0, 16);
}

export function ofWebhooks(view: View, receivers: Receiver[], isAll: boolean): Incident[] {
  return receivers.map(({ route, retrying, givenUp, since, error = '' }) => ({
    tone: givenUp > 0 ? 'danger' : 'warning',
    title: `Webhooks to ${shortened(route)} are not delivered`,
    since,
    touches: `${isAll ? '' : 'At least '}${counted(retrying + givenUp)}`,
    doing: `${error} ${givenUp > 0 ? 'Holdline has given up, so send them again once the receiver is well.' : 'Holdline keeps trying, for three days.'}`,
    buttons: [
      linkButton(pathTo('webhooks'), 'Look at them'),
      confirmButton(view, 'notify', 'Send again', pathTo('tasks', { webhook: givenUp > 0 ? 'failed' : 'pending' })),
    ],
  }));
}

export function ofQueues(view: View, queues: Queue[]): Incident[] {
  const isStuck = (queue: Queue): boolean =>
    (queue.paused && queue.length > 0) || isFull(queue) || (queue.oldestAge ?? 0) > LONG_HELD_SECONDS;
  return queues.filter(isStuck).map((queue) => {
    const { name, paused, length, oldestAge, concurrency } = queue;
    const working = `Holdline runs ${concurrency} at a time. ${isFull(queue) ? 'It refuses new ones until there is room.' : ''}`;
    return {
      tone: 'warning',
      title: `The queue ${shortened(name)} is ${paused ? 'paused' : isFull(queue) ? 'full' : 'behind'}`,
      since: oldestAge === null ? undefined : Date.now() - oldestAge * 1000,
      touches: counted(length),
      doing: paused ? 'Its tasks are kept until it is resumed.' : working,
      buttons: [
        linkButton(paths.queue(name), 'Look at it'),
        paused && actionButton(view, 'resume', 'Resume', 'primary', paths.queue(name)),
      ],
    };
  });
}
