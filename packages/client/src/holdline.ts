import { Destinations } from './resources/destinations.ts';
import { Failures } from './resources/failures.ts';
import { Groups } from './resources/groups.ts';
import { Providers } from './resources/providers.ts';
import { Queues } from './resources/queues.ts';
import { Replays } from './resources/replays.ts';
import { Schedules } from './resources/schedules.ts';
import { Signals } from './resources/signals.ts';
import { System } from './resources/system.ts';
import { Tasks } from './resources/tasks.ts';
import { type HoldlineOptions, Transport } from './transport.ts';

export class Holdline {
  readonly tasks: Tasks;
  readonly signals: Signals;
  readonly failures: Failures;
  readonly replays: Replays;
  readonly providers: Providers;
  readonly queues: Queues;
  readonly schedules: Schedules;
  readonly groups: Groups;
  readonly destinations: Destinations;
  readonly system: System;

  constructor(options: HoldlineOptions) {
    const transport = new Transport(options);
    this.tasks = new Tasks(transport);
    this.signals = new Signals(transport);
    this.failures = new Failures(transport);
    this.replays = new Replays(transport);
    this.providers = new Providers(transport);
    this.queues = new Queues(transport);
    this.schedules = new Schedules(transport);
    this.groups = new Groups(transport);
    this.destinations = new Destinations(transport);
    this.system = new System(transport);
  }
}
