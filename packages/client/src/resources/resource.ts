import type { Transport } from '../transport.ts';

export abstract class Resource {
  constructor(protected readonly transport: Transport) {}
}
