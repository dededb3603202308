import {
  type AlertEvent,
  type GroupEvent,
  type HttpResult,
  type MessageKind,
  parseMessageId,
  standardSignature,
  type WebhookEvent,
} from '@holdline/protocol';
import { HoldlineError, invalidOption } from '../error.ts';
import { parseHttpUrl } from '../http-url.ts';
import { keyOf } from './secret.ts';

export interface VerifierOptions {
  /** The signing secret, with or without `whsec_`. During a rotation several, as a list or comma-separated. */
  secret: string | string[];
  /**
   * Where Holdline is told to send, as a URL or a host with its port; a list if there are several. Take it from your
   * settings, never from the request: it is what stops a message that was sent to someone else from passing here.
   */
  url: string | string[];
  /** Seconds that a message's timestamp may be off, either way. Default 300. */
  tolerance?: number;
}

/** Node's `request.headers`, or the `Headers` of a fetch-style request. */
export type MessageHeaders = Record<string, string | string[] | undefined> | { get(name: string): string | null };

/** The signature covers `id` and `body`; the other fields come from headers that it does not cover. */
export interface VerifiedCall {
  /** The same on every repeat of this message. */
  id: string;
  body: string;
  taskId: string;
  attempt: number;
  /** The same on every attempt, and on a retry of the task: remember it to do the work once. */
  idempotencyKey: string;
  /** If the task waits for a signal. */
  signalUrl: string | undefined;
  /** If the task is a run of a schedule: the instant that it is for, as an ISO time. */
  scheduledAt: string | undefined;
}

export interface VerifiedWebhook<Result = HttpResult> extends WebhookEvent<Result> {
  /** The same on every repeat of this message. */
  id: string;
}

export interface VerifiedAlert extends AlertEvent {
  /** The same on every repeat of this message. */
  id: string;
}

export interface VerifiedGroup extends GroupEvent {
  /** The same on every repeat of this message. */
  id: string;
}

type RawBody = string | Uint8Array | ArrayBuffer;

/** Proves that a call or a webhook came from your Holdline, lately, and was meant for this receiver. */
export class Verifier {
  readonly #keys: Uint8Array[];
  readonly #hosts: string[];
  readonly #tolerance: number;

  constructor({ secret, url, tolerance = 300 }: VerifierOptions) {
    this.#keys = String(secret).split(',').map(keyOf);
    this.#hosts = [url].flat().map(hostOf);
    this.#tolerance = tolerance;
  }

  call(rawBody: RawBody, headers: MessageHeaders): VerifiedCall {
    return {
      id: this.#verify('call', rawBody, headers),
      body: textOf(rawBody),
      taskId: header(headers, 'holdline-task-id'),
      attempt: Number(header(headers, 'holdline-attempt')),
      idempotencyKey: header(headers, 'idempotency-key'),
      signalUrl: header(headers, 'holdline-signal-url') || undefined,
      scheduledAt: header(headers, 'holdline-scheduled-at') || undefined,
    };
  }

  webhook<Result = HttpResult>(rawBody: RawBody, headers: MessageHeaders): VerifiedWebhook<Result> {
    const id = this.#verify('webhook', rawBody, headers);
    return { ...JSON.parse(textOf(rawBody)), id };
  }

  /** For what is sent to HOLDLINE_ALERT_URL. An alert is signed as a webhook is, and has no `task`. */
  alert(rawBody: RawBody, headers: MessageHeaders): VerifiedAlert {
    const message = this.webhook(rawBody, headers);
    if (!message.event.startsWith('destination.')) throw refusal('wrong_kind', 'The message is not a Holdline alert.');
    return message as unknown as VerifiedAlert;
  }

  /** For what is sent to a closed group's `onCompleteUrl`, which likewise has no `task`. */
  group(rawBody: RawBody, headers: MessageHeaders): VerifiedGroup {
    const message = this.webhook(rawBody, headers);
    if (!message.event.startsWith('group.')) throw refusal('wrong_kind', "The message is not a group's ending.");
    return message as unknown as VerifiedGroup;
  }

  /** Returns the message's id. The signature comes first, so that a stranger learns nothing from the other checks. */
  #verify(kind: MessageKind, rawBody: RawBody, headers: MessageHeaders): string {
    const body = rawBody instanceof ArrayBuffer ? new Uint8Array(rawBody) : rawBody;
    if (typeof body !== 'string' && !ArrayBuffer.isView(body)) {
      const message = 'The signature covers the raw body, as text or bytes, but it was given parsed.';
      throw new HoldlineError(message, { code: 'raw_body_needed', status: 500 });
    }
    const id = header(headers, 'webhook-id');
    const timestamp = header(headers, 'webhook-timestamp');
    const signatures = header(headers, 'webhook-signature');
    if (!id || !timestamp || !signatures) {
      throw refusal('missing_signature', 'The request lacks webhook-id, webhook-timestamp or webhook-signature.');
    }
    const expected = this.#keys.map((key) => standardSignature(key, id, timestamp, body));
    if (!signatures.split(' ').some((given) => expected.some((signature) => isSame(given, signature)))) {
      throw refusal('invalid_signature', 'No signature matches. Check the secret, and that the body is unchanged.');
    }
    if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= this.#tolerance)) {
      throw refusal('stale_message', `The timestamp is more than ${this.#tolerance} s off. Check both clocks.`);
    }
    const sent = parseMessageId(id);
    if (sent?.kind !== kind) throw refusal('wrong_kind', `The message is not a Holdline ${kind}.`);
    if (!this.#hosts.includes(sent.host)) {
      throw refusal('wrong_host', `The message was sent to ${sent.host}, which is not the verifier's url.`);
    }
    return id;
  }
}

function hostOf(urlOrHost: string | undefined = ''): string {
  const url = parseHttpUrl(urlOrHost.includes('://') ? urlOrHost : `https://${urlOrHost}`);
  if (!url) throw invalidOption('url must be where Holdline sends to, such as https://shop.example.com.');
  return url.host;
}

function header(headers: MessageHeaders, name: string): string {
  if (typeof headers.get === 'function') return headers.get(name) ?? '';
  return String(Object.entries(headers).find(([given]) => given.toLowerCase() === name)?.[1] ?? '');
}

/** It takes as long wherever the two differ, so that its time gives no signature away. */
function isSame(given: string, expected: string): boolean {
  let difference = given.length ^ expected.length;
  for (let at = 0; at < expected.length; at++) difference |= given.charCodeAt(at) ^ expected.charCodeAt(at);
  return difference === 0;
}

function textOf(rawBody: RawBody): string {
  return typeof rawBody === 'string' ? rawBody : new TextDecoder().decode(rawBody);
}

function refusal(code: string, message: string): HoldlineError {
  return new HoldlineError(message, { code, status: 401 });
}
