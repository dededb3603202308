import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../support/cleanup.ts';
import { freshClone, shell } from './rig.ts';

export interface Image {
  workdir: string;
  env: Record<string, string>;
  entrypoint: string[];
  user: string;
}

/** Follows the Dockerfile with no engine: a folder stands for each stage, and this machine for the base image. */
export function buildImage(): Image {
  const context = buildContext();
  const roots: Record<string, string> = {};
  const image: Image = { workdir: '', env: {}, entrypoint: [], user: 'root' };
  let root = '';

  for (const line of meaningfulLines(join(context, 'Dockerfile'))) {
    const [instruction, ...words] = line.split(/\s+/);
    const rest = words.join(' ');
    if (instruction === 'FROM') {
      root = scratchFolder();
      roots[words[2] ?? 'final'] = root;
    } else if (instruction === 'WORKDIR') {
      image.workdir = join(root, rest);
      mkdirSync(image.workdir, { recursive: true });
    } else if (instruction === 'COPY') {
      const stage = /^--from=(\w+)/.exec(rest)?.[1];
      const sources = words.slice(stage ? 1 : 0, -1).map((path) => `'${stage ? roots[stage] : context}/${path}'`);
      shell(`cp -RP ${sources.join(' ')} ${words.at(-1)}`, image.workdir);
    } else if (instruction === 'RUN') shell(rest, image.workdir);
    else if (instruction === 'ENV') image.env = Object.fromEntries(words.map((pair) => pair.split('=')));
    else if (instruction === 'ENTRYPOINT') image.entrypoint = JSON.parse(rest);
    else if (instruction === 'USER') image.user = rest;
  }
  return image;
}

/** Only what .dockerignore lets in. */
function buildContext(): string {
  const clone = freshClone();
  const context = scratchFolder();
  const admitted = meaningfulLines(join(clone, '.dockerignore')).flatMap((line) => /^!(.*)/.exec(line)?.[1] ?? []);
  shell(`cp -R Dockerfile ${admitted.join(' ')} '${context}'`, clone);
  return context;
}

function meaningfulLines(file: string): string[] {
  const lines = readFileSync(file, 'utf8').replaceAll('\\\n', '').split('\n');
  return lines.filter((line) => line && !line.startsWith('#'));
}
