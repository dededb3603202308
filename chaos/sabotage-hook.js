// Takes a guard out of the Lua, to show that the ledger notices. Preloaded into the services, it changes no file.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const [file, guard, replacement] = JSON.parse(process.env.CHAOS_SABOTAGE);
const read = fs.readFileSync;

fs.readFileSync = (path, ...options) => {
  const text = read(path, ...options);
  if (!String(path).endsWith(file)) return text;
  if (!text.includes(guard)) throw new Error(`${file} no longer has "${guard}". Update chaos/sabotage.ts.`);
  return text.replace(guard, replacement);
};
syncBuiltinESMExports();
