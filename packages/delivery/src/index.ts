export type { ClientCertificate } from './connections.ts';
export { Courier, type Delivery, indexOfHeader, type Outgoing } from './courier.ts';
export { AddressGuard, BlockedError, isAllowListEntry } from './guard.ts';
export { concurrencyWithin, openFileLimit, openFiles } from './open-files.ts';
export { portOf, readProxies } from './proxy-settings.ts';
export { Resolver } from './resolver.ts';
export { toResult } from './result.ts';
export { Signer } from './signer.ts';
