import { originOfRoute } from '@holdline/core';
import type { Delivery, Outgoing } from '@holdline/delivery';
import type { TaskRecord, TaskState, WebhookReport } from '@holdline/operations';
import { type Context, webhookJson } from '@holdline/operations';
import { WEBHOOK_PATIENCE_MS } from '@holdline/protocol';
import { retryAfterMs, webhookPauseMs } from './backoff.ts';
import type { Handler, Send } from './pool.ts';
import { withSign } from './sign.ts';

type Webhook = NonNullable<TaskState['webhook']>;

const TIMEOUT_SECONDS = 15;
/** Only the status of the answer matters. A short body is read to its end so that the connection can be used again. */
const MAX_ANSWER_BYTES = 64 * 1024;
/** While the setting is being rolled out, another worker may have it. */
const NO_ALERT_URL: Delivery = { outcome: 'network_error', error: 'HOLDLINE_ALERT_URL is not set.', durationMs: 0 };

export function judgeWebhook(
  { attempts, probes = 0, since, slim }: Webhook,
  delivery: Delivery,
  now = Date.now(),
): WebhookReport {
  const { outcome, response, error } = delivery;
  const code = response?.statusCode ?? 0;
  if (outcome === 'success') return { status: 'delivered' };
  if (outcome === 'blocked' || code === 410 || (code >= 300 && code < 400)) return { status: 'failed', error };
  if (code === 413 && !slim) return { status: 'pending', error, slim: true, pauseMs: 0 };
  // The receiver is not at fault, so it is not kept waiting.
  if (outcome === 'interrupted') return { status: 'pending', error, pauseMs: 0 };
  if (now - since >= WEBHOOK_PATIENCE_MS) return { status: 'failed', error };
  const asked = retryAfterMs(response?.headers['retry-after']?.toString(), now);
  return { status: 'pending', error, pauseMs: Math.max(webhookPauseMs(Math.max(attempts - probes, 1)), asked) };
}

/** Sends the webhooks of tasks and groups, and alerts. */
export class WebhookHandler implements Handler<WebhookReport> {
  constructor(private readonly context: Context) {}

  async perform(task: TaskRecord, send: Send): Promise<WebhookReport> {
    const request = this.requestFor(task);
    return this.conclude(task, request ? await send(request) : NO_ALERT_URL);
  }

  interrupted(task: TaskRecord): WebhookReport {
    const error = 'The worker that sent the webhook was lost before it reported an answer.';
    return this.conclude(task, { outcome: 'interrupted', error, durationMs: 0 });
  }

  private requestFor(task: TaskRecord): Outgoing | undefined {
    const { url, body, headers } = this.contentOf(task);
    if (!url) return undefined;
    return {
      method: 'POST',
      url,
      body: Buffer.from(body),
      headers,
      message: { kind: 'webhook', name: `${task.id}-${task.state.webhook?.round}` },
      timeout: TIMEOUT_SECONDS,
      maxResponseBytes: MAX_ANSWER_BYTES,
      statusOnly: true,
    };
  }

  private contentOf(task: TaskRecord): { url?: string | null; body: string; headers?: string[] } {
    const { id, spec, state } = task;
    if (state.purpose) {
      return {
        url: state.purpose === 'alert' ? this.context.config.alertUrl : spec.onCompleteUrl,
        body: task.result as string,
      };
    }
    return { url: spec.onCompleteUrl, body: webhookJson(task), headers: ['holdline-task-id', id] };
  }

  private conclude({ id, state }: TaskRecord, delivery: Delivery): WebhookReport {
    const { outcome, durationMs, response } = delivery;
    const report = judgeWebhook(state.webhook as Webhook, delivery);
    this.context.metrics.webhookAttempts.inc({ outcome });
    if (report.status !== 'delivered') {
      const details = { outcome, statusCode: response?.statusCode, durationMs: Math.round(durationMs) };
      // Even the host of an alert URL may be a secret.
      const isAlert = state.purpose === 'alert';
      const subject = isAlert
        ? {}
        : {
            task: state.purpose ? undefined : id,
            group: state.group,
            origin: originOfRoute(state.webhookRoute as string),
          };
      const what = isAlert ? 'An alert' : 'A webhook';
      const fate = report.status === 'failed' ? 'was given up' : 'failed';
      this.context.logger.warn({ ...subject, ...details }, `${what} ${fate}`);
    }
    return withSign(report, delivery);
  }
}
