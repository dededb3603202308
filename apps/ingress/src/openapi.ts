import { answers, type JsonSchema, toJsonSchema } from '@holdline/protocol/schemas';
import { z } from 'zod';
import { ENDPOINTS, type Endpoint } from './endpoints.ts';

function forOpenApi(part: JsonSchema): void {
  delete part.tsType;
  if (part.$ref) part.$ref = part.$ref.replace('#/$defs/', '#/components/schemas/');
}

function toSchema(schema: z.ZodType): JsonSchema {
  return toJsonSchema(schema, forOpenApi).root;
}

/** Every schema that the document refers to by name. */
function namedSchemas(): Record<string, JsonSchema> {
  const used = ENDPOINTS.flatMap(({ query, body, answer }) =>
    [query, body, answer].filter((each) => each !== undefined),
  );
  return toJsonSchema(
    z.union([...used, answers.webhookEvent, answers.groupEvent, answers.alertEvent, answers.apiError]),
    forOpenApi,
  ).named;
}

function content(schema: z.ZodType): object {
  return { 'application/json': { schema: toSchema(schema) } };
}

function styleOf(schema: JsonSchema | boolean): object {
  return typeof schema === 'object' && schema.type === 'object'
    ? { style: 'deepObject', explode: true }
    : { explode: false };
}

function parameters({ path, query, takesIdempotencyKey }: Endpoint): object[] {
  const text = { type: 'string' };
  // Without its name, so that the schema is written out and not referred to.
  const inQuery = Object.entries((query && toSchema(query.clone(query.def)).properties) ?? {});
  return [
    ...Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => ({ name, in: 'path', required: true, schema: text })),
    ...inQuery.map(([name, schema]) => ({ name, in: 'query', ...styleOf(schema), schema })),
    ...(takesIdempotencyKey ? [{ name: 'Idempotency-Key', in: 'header', schema: text }] : []),
  ];
}

function describe(endpoint: Endpoint): object {
  const { summary, handler, open, creates, body, answer } = endpoint;
  return {
    operationId: handler.name,
    summary,
    security: open ? [] : undefined,
    parameters: parameters(endpoint),
    requestBody: body && { required: !body.safeParse({}).success, content: content(body) },
    responses: {
      200: answer && {
        description: creates ? 'A repeat, or a dry run: nothing new was made' : 'Done',
        content: content(answer),
      },
      201: answer && creates && { description: 'Redis has it', content: content(answer) },
      204: answer ? undefined : { description: 'Done' },
      default: { description: 'What is wrong, and what to do', content: content(answers.apiError) },
    },
  };
}

function webhook(summary: string, body: z.ZodType): object {
  const requestBody = { required: true, content: content(body) };
  return { post: { summary, security: [], requestBody, responses: { '2XX': { description: 'Taken' } } } };
}

export function openApiDocument(publicUrl: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const endpoint of ENDPOINTS) {
    paths[endpoint.path] = { ...paths[endpoint.path], [endpoint.method]: describe(endpoint) };
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Holdline',
      version: '1',
      description: 'Makes slow or unreliable HTTP calls for an application. Durations are in seconds unless named Ms.',
    },
    servers: [{ url: publicUrl }],
    security: [{ bearer: [] }, { apiKey: [] }],
    paths,
    webhooks: {
      taskEnded: webhook('Sent to onCompleteUrl at least once for every ending', answers.webhookEvent),
      groupEnded: webhook("Sent to a closed group's onCompleteUrl once all its tasks have ended", answers.groupEvent),
      alert: webhook('Sent to HOLDLINE_ALERT_URL when an outage begins, and when it ends', answers.alertEvent),
    },
    components: {
      schemas: namedSchemas(),
      securitySchemes: {
        bearer: { type: 'http', scheme: 'bearer' },
        apiKey: { type: 'apiKey', in: 'header', name: 'X-API-Key' },
      },
    },
  };
}
