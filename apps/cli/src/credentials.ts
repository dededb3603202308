import { randomBytes } from 'node:crypto';

export function newApiKey(): string {
  return randomBytes(24).toString('hex');
}

export function newSigningSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}
