// The fields by which a follow-up reads the previous task. task-request.ts has the rest of it.
import { z } from 'zod';
import { PREVIOUS_PLACEHOLDER } from '../template.ts';
import { expected, url } from './fields.ts';

const MOST_FILLS = 50;
const MAX_PATH_LENGTH = 500;
const PLACE = /^(?:payload|metadata)(?:\.[^.]+)+$/;
const PATH = /^[^.]+(?:\.[^.]+)*$/;
/** Up to where the path or the query begins. */
const AUTHORITY = /^\w+:[/\\]*[^/\\?]*/;

export const followUpUrl = z
  .string({ error: (issue) => url.safeParse(issue.input).error?.issues[0]?.message })
  .trim()
  .refine((value) => !/\{\+?previous\./.test(AUTHORITY.exec(value)?.[0] ?? ''), {
    error: 'may have placeholders in its path and query only, not in its host',
  })
  .refine((value) => !/\{\s*\+?\s*previous\b/.test(value.replace(PREVIOUS_PLACEHOLDER, '')), {
    error: 'has a placeholder that cannot be read; write it as {previous.result.body.id}',
  })
  .pipe(url as z.ZodType<string, string>)
  .describe('Its path and query may have values of the previous task, as in `{previous.result.body.id}`');

function problemWith(place: string, path: unknown): string | undefined {
  if (!PLACE.test(place) || place.length > MAX_PATH_LENGTH) {
    return 'is no place under payload or metadata; write one such as "payload.chargeId"';
  }
  const isPath = typeof path === 'string' && PATH.test(path) && path.length <= MAX_PATH_LENGTH;
  return isPath ? undefined : 'must be a dotted path in the previous task, such as "result.body.id"';
}

/** Not a z.record, which would drop a place named `__proto__` rather than refuse it. */
export const fill = z
  .unknown()
  .refine(
    (value): value is Record<string, string> =>
      typeof value === 'object' && value !== null && !Array.isArray(value) && Object.keys(value).length <= MOST_FILLS,
    {
      error: expected(`an object of up to ${MOST_FILLS} places, as in {"payload.chargeId": "result.body.id"}`),
      abort: true,
    },
  )
  .superRefine((places, context) => {
    for (const [place, path] of Object.entries(places)) {
      const message = problemWith(place, path);
      if (message) context.addIssue({ code: 'custom', path: [place], message });
    }
  })
  .meta({
    type: 'object',
    description: 'For each place under `payload` or `metadata`, the path of its value in the previous task',
    tsType: 'Record<string, string>',
  });
