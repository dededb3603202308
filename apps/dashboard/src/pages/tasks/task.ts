import { redactRequestHeaders } from '@holdline/core';
import { barToRetry, createdAt, notRetryable, outgoingKeyOf, type TaskRecord, taskJson } from '@holdline/operations';
import { HELD_BY_IN_WORDS, type HttpResult, isEnding } from '@holdline/protocol';
import type { Page, Route, View } from '../../console/page.ts';
import { paths, pathTo } from '../../paths.ts';
import { moment } from '../../ui/format.ts';
import { type Content, type Html, html } from '../../ui/html.ts';
import { badge, card, columns, disclosure, facts, link, plainText, readableText, remark } from '../../ui/parts.ts';
import { TASK_ACTIONS, taskButtons, taskForms } from './actions.ts';
import { timeline } from './timeline.ts';

/** A larger task that has nothing left to do is not read again and again. */
const LARGEST_REFRESHED_BYTES = 256 * 1024;

async function whyPending({ context }: View, { spec, state }: TaskRecord): Promise<Content> {
  const { heldBy, isPostponed, route } = state;
  if (isPostponed)
    return "No worker has its credentials now. Its provider's token server may be down, or a key missing.";
  if ((await context.system.census()).workers.length === 0)
    return 'No worker is running. Start a process with the worker role.';
  if (!heldBy) return 'It is about to be called.';
  const cause =
    heldBy === 'queue'
      ? link(paths.queue(spec.queue as string), 'Look at the queue')
      : link(paths.destination(route), 'Look at the destination');
  return html`It is held because ${HELD_BY_IN_WORDS[heldBy]}. It spends no attempt meanwhile. ${cause}`;
}

function whyWaiting(view: View, task: TaskRecord): Content | Promise<Content> {
  const { status, attempts = [], dueAt = 0, deadline = 0, lastHeard } = task.state;
  const { timeout, maxRetries, eventConfig, callbackConfig } = task.spec;
  if (status === 'pending') return whyPending(view, task);
  if (status === 'processing')
    return html`Its call has been in flight since ${moment(attempts.at(-1)?.at ?? 0)}, and times out after ${timeout} s.`;
  if (status === 'delayed')
    return html`Attempt ${attempts.length + 1} of at most ${maxRetries + 1} is due at ${moment(dueAt)}.`;
  if (status === 'polling') return html`Holdline polls the provider until ${moment(deadline)}. ${lastHeard}`;
  const awaited = eventConfig ? 'an event of its provider' : callbackConfig ? "its provider's callback" : 'a signal';
  return html`It waits for ${awaited} until ${moment(deadline)}. ${lastHeard}`;
}

async function verdict(view: View, task: TaskRecord): Promise<Content> {
  const { state } = task;
  if (!isEnding(state.status)) return html`<p class="alert alert-info">${await whyWaiting(view, task)}</p>`;
  const unknown =
    state.unanswered &&
    html`<strong>An attempt was sent and never answered, so the target may have acted on it.</strong>`;
  const retry = state.retriedAs
    ? html`It was retried as ${link(paths.task(state.retriedAs), state.retriedAs)}.`
    : barToRetry(state) && notRetryable(state).message;
  return state.status !== 'completed' && html`<p class="alert alert-danger">${state.error} ${unknown} ${retry}</p>`;
}

function about({ id, spec, state }: TaskRecord): Html {
  const named = (name: string | null | undefined, to: (name: string) => string): Content =>
    name && link(to(name), name);
  const headers = Object.entries(redactRequestHeaders(spec.headers)).map(
    ([name, value]) => html`<div>${name}: ${value}</div>`,
  );
  return facts({
    Target: `${spec.method} ${spec.targetUrl}`,
    Destination: named(state.route, paths.destination),
    Created: moment(createdAt(id)),
    Provider: named(spec.provider, paths.provider),
    Queue: named(spec.queue, paths.queue),
    Group: named(state.group, paths.group),
    Schedule: named(spec.schedule?.name, paths.schedule),
    'Replace key': named(spec.replaceKey, (replaceKey) => pathTo('tasks', { replaceKey })),
    'Its key': spec.idempotencyKey,
    'Key sent': outgoingKeyOf(id, spec),
    Headers: headers.length > 0 && headers,
    Webhook: spec.onCompleteUrl && html`${spec.onCompleteUrl} ${state.webhook && badge(state.webhook.status)}`,
  });
}

function answer(json: string): Content {
  const { statusCode, headers, body, bodyEncoding, truncated }: HttpResult = JSON.parse(json);
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return html`
    <details class="mb-2"><summary>HTTP ${statusCode}, and its headers</summary>${plainText(lines.join('\n'))}</details>
    ${body ? readableText(body) : remark('It has no body.')}
    ${remark([bodyEncoding && 'The body is bytes, shown in base64.', truncated && 'It was cut.'].filter(Boolean).join(' '))}`;
}

function texts({ spec, state, body, result, response, progress, lateResult }: TaskRecord): Content {
  const isAnswer = result && !state.signalled && result.startsWith('{"statusCode":');
  const shown: [title: string, content: Content][] = [
    [isAnswer ? 'The last answer' : 'Result', result && (isAnswer ? answer(result) : readableText(result))],
    ['The answer to its call', response && answer(response)],
    ['Progress', progress && readableText(progress)],
    ['The result of the late signal', lateResult && readableText(lateResult)],
    [
      spec.content === 'body' ? 'Body' : 'Payload',
      body && (spec.content === 'body' ? plainText(body) : readableText(body)),
    ],
    ['Metadata', spec.metadata && readableText(spec.metadata)],
    ['Follow-ups', spec.nested && readableText(spec.nested)],
  ];
  return shown.map(([title, content]) => content && card(title, content));
}

async function taskPage(view: View): Promise<Page> {
  const task = await view.context.tasks.get(view.params.id as string, 'all', view.scope);
  const { id, spec, state } = task;
  const settings = taskJson({ id, spec: { ...spec, metadata: null, nested: null }, state, isBodyOmitted: true });
  const download = html`<a href="${paths.task(id)}/download" download>Download it as JSON</a>`;
  const content = html`
    ${await verdict(view, task)}
    ${columns(
      [taskForms(view, task), card('Timeline', timeline(task))],
      [card('The task', about(task), download), texts(task), disclosure('All its settings', readableText(settings))],
    )}`;
  const refresh = state.settledAt && (state.bytes ?? 0) > LARGEST_REFRESHED_BYTES ? 'never' : undefined;
  const heading = html`Task <span class="font-monospace fs-5">${id}</span> ${badge(state.status)}`;
  return { title: `Task ${id}`, heading, buttons: taskButtons(view, task), content, refresh };
}

export const taskRoute: Route = {
  path: '/tasks/:id',
  section: 'tasks',
  show: taskPage,
  actions: TASK_ACTIONS,
  download: async ({ context, params, scope }) => taskJson(await context.tasks.get(params.id as string, 'all', scope)),
};
