import { describe } from '@jest/globals';
import { canTestInBrowser } from '../../../test/support/browser.ts';

export const describeInBrowser = canTestInBrowser ? describe : describe.skip;
