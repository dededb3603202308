import { resolve } from 'node:path';

/** Where `holdline local` keeps its data. */
export function dataFolderOf(env: NodeJS.ProcessEnv): string {
  return resolve(env.HOLDLINE_DATA_DIR || '.holdline');
}

/** The file by which it tells the ops commands and the examples where it is. */
export function localFileIn(dataFolder: string): string {
  return resolve(dataFolder, 'local.json');
}
