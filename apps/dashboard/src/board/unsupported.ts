import { Refusal } from '@holdline/core';
import { paths } from '../paths.ts';

export function refuseAction(): never {
  throw new Refusal(
    405,
    'not_supported',
    `The board retries or cancels one task at a time, and changes nothing else. Replay many at a safe pace from ${paths.failures}; the holdline command does the rest.`,
  );
}
