import { newApiKey, newSigningSecret } from '../credentials.ts';
import { print } from './output/print.ts';

export function printSecret({ apiKey }: { apiKey?: boolean }): void {
  print(apiKey ? newApiKey() : newSigningSecret());
}
