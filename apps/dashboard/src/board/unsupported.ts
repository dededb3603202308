import { Refusal } from '@holdline/core';
import { pathTo } from '../paths.ts';

export function refuseAction(): never {
  throw new Refusal(
    405,
    'not_supported',
    `The board retries or cancels one task at a time, and changes nothing else. The console at ${pathTo('')} does the rest.`,
  );
}
