// All that is known to have happened to a task, in order, and then what is to come.
import { createdAt, type TaskRecord, type TaskState } from '@holdline/operations';
import { HELD_BY_IN_WORDS } from '@holdline/protocol';
import { paths } from '../../paths.ts';
import { clockTime, counted, latency, shortened } from '../../ui/format.ts';
import { type Content, type Html, html } from '../../ui/html.ts';
import { link, remark, type Tone } from '../../ui/parts.ts';

interface Entry {
  at: number;
  title: Content;
  detail?: Content;
  tone?: Tone;
}

type Maybe = Entry | false | undefined;

const taskLink = (id: string): Html => link(paths.task(id), id);

function beginning({ id, spec, state }: TaskRecord): Entry {
  const origins = [
    state.retryOf && html`As a retry of ${taskLink(state.retryOf)}. `,
    spec.previousTask && html`It follows ${taskLink(spec.previousTask)}. `,
    spec.schedule &&
      html`A run of ${link(paths.schedule(spec.schedule.name), spec.schedule.name)}, for ${clockTime(spec.schedule.at)}.`,
  ];
  return { at: createdAt(id), title: 'Created', detail: origins.some(Boolean) && origins };
}

/** A hold comes before the attempt that it delayed, even within one millisecond. */
function calls({ holds = [], attempts = [] }: TaskState): Entry[] {
  const heldAfter = (count: number): Entry[] =>
    holds.flatMap(({ at, by, attempts: made }) =>
      made === count ? { at, title: 'Held', detail: `Because ${HELD_BY_IN_WORDS[by]}.`, tone: 'warning' } : [],
    );
  const made = attempts.flatMap(({ at, ms = 0, outcome, statusCode, error }, index): Entry[] => {
    const answer = outcome
      ? `${statusCode ? `answered ${statusCode}` : outcome.replace('_', ' ')} after ${latency(ms)}`
      : 'in flight';
    const tone = outcome === 'success' ? 'success' : outcome && 'danger';
    return [
      { at, title: `Attempt ${index + 1}: ${answer}`, detail: error, tone: tone ?? 'info' },
      ...heldAfter(index + 1),
    ];
  });
  return [...heldAfter(0), ...made];
}

function ending({ status, endedAt, error, signalled, replacedBy, nextTask }: TaskState): Maybe[] {
  const title = `Ended as ${status}${signalled ? ', by a signal, callback or event' : ''}`;
  const detail = [error, replacedBy && html` ${taskLink(replacedBy)}`];
  if (!endedAt) return [];
  return [
    { at: endedAt, title, detail: error && detail, tone: status === 'completed' ? 'success' : 'danger' },
    nextTask !== undefined && { at: endedAt, title: html`Followed by ${taskLink(nextTask)}` },
  ];
}

function webhookTries({ webhook, settledAt }: TaskState): Maybe[] {
  if (!webhook) return [];
  const { status, attempts, round, since, failures = [], error, dueAt } = webhook;
  const last = Math.max(settledAt ?? 0, failures.at(-1)?.at ?? since);
  return [
    round > 1 && { at: since, title: 'The webhook was asked for again' },
    ...failures.map(
      (failure): Entry => ({
        at: failure.at,
        title: 'A try of the webhook failed',
        detail: failure.error,
        tone: 'danger',
      }),
    ),
    status === 'delivered' && { at: last, title: `Webhook delivered, on try ${attempts}`, tone: 'success' },
    status === 'failed' && {
      at: last,
      title: `Webhook given up after ${counted(attempts, 'attempt')}`,
      detail: error,
      tone: 'danger',
    },
    dueAt !== undefined && { at: dueAt, title: `Try ${attempts + 1} of the webhook is due`, tone: 'info' },
  ];
}

function ahead({ status, dueAt, deadline, finalDeadline, attempts = [], endedAt, callRequest }: TaskState): Maybe[] {
  const limit = Math.min(deadline ?? Infinity, finalDeadline ?? Infinity);
  const next =
    status === 'delayed' ? `Attempt ${attempts.length + 1}` : status === 'polling' && !callRequest && 'The next poll';
  return [
    next !== false && dueAt !== undefined && { at: dueAt, title: `${next} is due`, tone: 'info' },
    !endedAt && limit < Infinity && { at: limit, title: 'Its time runs out' },
  ];
}

export function timeline(task: TaskRecord): Html {
  const { state, progress = '' } = task;
  const { progressAt, late, retriedAs } = state;
  const all: Maybe[] = [
    ...calls(state),
    progressAt !== undefined && {
      at: progressAt,
      title: 'Its latest progress',
      detail: shortened(progress),
      tone: 'info',
    },
    ...ending(state),
    ...webhookTries(state),
    late && { at: late.at, title: `A signal came too late: ${late.status}`, detail: late.error, tone: 'warning' },
    retriedAs !== undefined && { at: createdAt(retriedAs), title: html`Retried as ${taskLink(retriedAs)}` },
    ...ahead(state),
  ];
  // Its creation is on another clock than the rest.
  const entries = [
    beginning(task),
    ...all.filter((entry): entry is Entry => Boolean(entry)).sort((a, b) => a.at - b.at),
  ];
  const items = entries.map(
    ({ at, title, detail, tone }) =>
      html`<li class="${tone}"><strong>${title}</strong>${detail && html`<div>${detail}</div>`}${remark(clockTime(at))}</li>`,
  );
  return html`<ol class="timeline">${items}</ol>`;
}
