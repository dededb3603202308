// Says what a replay would send and what it would leave out, and starts it.
import { check } from '@holdline/operations';
import { REPLAY_RATE, type Replay } from '@holdline/protocol';
import { type ReplayFields, replayRequest } from '@holdline/protocol/schemas';
import type { Action, Fields, Page, Route, View } from '../console/page.ts';
import { paths, pathTo } from '../paths.ts';
import { hiddenFields, withParameter } from '../ui/actions.ts';
import { type Field, form } from '../ui/form.ts';
import { counted } from '../ui/format.ts';
import { type Content, html } from '../ui/html.ts';
import { card, link, linkButton } from '../ui/parts.ts';
import { typedLines, typedPairs } from '../ui/typed.ts';
import { RATE_FIELD, replayFacts } from './replays.ts';
import { RETRY_FIELDS } from './tasks/actions.ts';
import { filterIn, toFilter } from './tasks/filter.ts';

const FIELDS: Field[] = [RATE_FIELD, ...RETRY_FIELDS];

function requestOf(fields: Fields): ReplayFields {
  const { causes, includeUnknown, rate, fresh, headers } = fields;
  const choice = { causes: causes ? typedLines(causes) : undefined, includeUnknown };
  return check(replayRequest, {
    ...toFilter(filterIn(fields)),
    ...choice,
    rate,
    fresh,
    headers: typedPairs('headers', headers, ':'),
  });
}

function unknownOutcomes({ url, query }: View, { leftOut: { outcomeUnknown } }: Replay): Content {
  const warning =
    'were sent and never answered, so the target may have acted on them. Include them only if it honours Idempotency-Key.';
  if (query.includeUnknown) {
    return html`<p class="alert alert-warning">This includes any tasks that ${warning} ${link(withParameter(url, 'includeUnknown'), 'Leave them out')}</p>`;
  }
  const include = link(withParameter(url, 'includeUnknown', 'true'), 'Include them');
  return (
    outcomeUnknown &&
    html`<p class="alert alert-warning">Of those left out, ${outcomeUnknown} ${warning} ${include}</p>`
  );
}

async function reviewPage(view: View): Promise<Page> {
  const { context, recent, query } = view;
  const request = requestOf(query);
  const { value: plan } = await recent.read<Replay | undefined>(['review', query], undefined, () =>
    context.replays.dryRun(request),
  );
  const back = linkButton(pathTo('failures', filterIn(query)), 'Back to the failures');
  if (!plan)
    return {
      title: 'Review a replay',
      content: html`<p class="alert alert-secondary">Counting…</p><div>${back}</div>`,
      refresh: 'soon',
    };

  // With the end of the range fixed, tasks that fail after the review stay out.
  const buttons = html`${hiddenFields({ until: query.until ?? plan.createdAt })}<button class="btn btn-primary">Replay ${counted(plan.total)}</button>${back}`;
  const sending =
    plan.total > 0 && form(view, 'start', FIELDS, { rate: query.rate ?? `${REPLAY_RATE.usual}` }, buttons);
  const promise = html`<p>Each is sent again, oldest first, with the Idempotency-Key that it had. None is replayed twice, and you can stop at any time.</p>`;
  const content = [
    card('What will be sent', replayFacts(plan)),
    unknownOutcomes(view, plan),
    sending ? card('How', [promise, sending]) : html`<div>${back}</div>`,
  ];
  return { title: plan.total > 0 ? `Replay ${counted(plan.total)}?` : 'Nothing to replay', content, refresh: 'never' };
}

const start: Action = {
  async run({ replays }, fields, { query }) {
    const { replay } = await replays.start(requestOf({ ...query, ...fields }), fields.key);
    return {
      notice: 'The replay has started. It goes on when you leave this page.',
      to: paths.replay(replay.id as string),
    };
  },
};

export const reviewRoute: Route = { path: '/replay', section: 'replays', show: reviewPage, actions: { start } };
