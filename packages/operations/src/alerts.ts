// Tells people of outages, since a held task reports nothing: in the log, and at HOLDLINE_ALERT_URL.
import { randomUUID } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import { type Logger, StartupError } from '@holdline/core';
import { type AddressGuard, BlockedError, Resolver } from '@holdline/delivery';
import type { Chore, DueAlert, Engine } from '@holdline/engine';
import type { AlertEvent } from '@holdline/protocol';
import { alertText } from './alert-text.ts';
import type { Destinations } from './destinations.ts';

const RESOLVE_WITHIN_MS = 2000;

/** Refuses an alert URL that the address guard would block. A name that does not resolve now may yet do so. */
export async function checkAlertUrl(url: string, guard: AddressGuard): Promise<void> {
  const { hostname } = new URL(url);
  const lookup = (): Promise<unknown> =>
    new Resolver(guard).allowedAddresses(hostname, {}).catch((error: unknown) => error);
  if (
    guard.refusesLiteral(hostname) ||
    (await Promise.race([lookup(), pause(RESOLVE_WITHIN_MS, null, { ref: false })])) instanceof BlockedError
  ) {
    throw new StartupError('HOLDLINE_ALERT_URL is not at a public address. Add its host to HOLDLINE_ALLOW_TARGETS.');
  }
}

export class Alerts {
  private offset = 0;

  constructor(
    private readonly engine: Engine,
    private readonly destinations: Destinations,
    private readonly logger: Logger,
    private readonly hasAlertUrl: boolean,
  ) {}

  /** Shards tell each other of outages, so the first knows them all. */
  readonly chore: Chore = async (shard) => {
    if (shard !== this.engine.shards.first) return false;
    const { alerts, offset } = (await shard.runChore('reviewOutages', { offset: this.offset })).result;
    for (const alert of alerts) await this.announce(alert);
    this.offset = offset;
    return offset > 0;
  };

  private async announce(alert: DueAlert): Promise<void> {
    const destination = await this.destinations.describe(alert.url);
    const event: AlertEvent = { event: `destination.${alert.event}`, text: alertText(alert, destination), destination };
    const body = this.hasAlertUrl ? JSON.stringify(event) : undefined;
    // No task's id has this form, so the API cannot reach the message.
    const id = `alert-${randomUUID()}`;
    const { isNew } = (await this.engine.shards.first.runChore('announce', { id, alert, body })).result;
    if (!isNew) return;
    // The origin alone, as elsewhere in the log: a path may be a secret.
    const details = { origin: new URL(alert.url).origin, since: new Date(alert.since), held: destination.held };
    if (alert.event === 'down') this.logger.warn(details, 'A destination is down');
    else this.logger.info(details, alert.wasAnswered ? 'A destination is back' : 'A destination is no longer held');
  }
}
