import { Holdline } from '@holdline/client';
import { findLocal } from './local.ts';

const local = await findLocal();
if (!local) {
  console.error('No holdline local is running here. Run "npm start" in another terminal, or use "npm run demo".');
  process.exit(1);
}

// An application would take these from its own settings.
export const holdline = new Holdline({ baseUrl: local.url, apiKey: local.apiKey });
export const secret = local.signingSecret;
