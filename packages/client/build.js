// Builds the SDK into dist/: ES modules, which Node also lets `require` load, and their types. dist/web has the same for
// runtimes that are not Node, where the `browser` condition chooses `#http` and `#hmac`.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = dirname(fileURLToPath(import.meta.url));
const dist = join(here, 'dist');
const { dependencies } = JSON.parse(readFileSync(join(here, 'package.json'), 'utf8'));
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');

rmSync(dist, { recursive: true, force: true });
const common = {
  absWorkingDir: here,
  entryPoints: { index: 'src/index.ts', testing: 'src/testing/index.ts' },
  bundle: true,
  splitting: true,
  format: 'esm',
  logLevel: 'warning',
};
const external = Object.keys(dependencies);
await build({ ...common, outdir: dist, platform: 'node', target: 'node26', external });
// The protocol's modules that need Node are never used here, and so are dropped with their imports.
await build({ ...common, outdir: join(dist, 'web'), platform: 'browser', external: [...external, 'node:*'] });
execFileSync(process.execPath, [tsc, '--project', join(here, 'tsconfig.build.json')], { stdio: 'inherit' });

// The protocol is no package of its own once the SDK is packed, so its types are imported by their path.
const types = join(dist, 'types');
for (const name of readdirSync(types, { recursive: true }).filter((each) => each.endsWith('.d.ts'))) {
  const file = join(types, name);
  const protocol = relative(dirname(file), join(types, 'protocol/src')).replaceAll(sep, '/');
  const byPath = (_, entry = 'index') => `'${protocol}/${entry}.ts'`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/['"]@holdline\/protocol(?:\/(\w+))?['"]/g, byPath));
}

// Under `module: node16`, TypeScript lets an ES module import CommonJS types, but not the other way round.
writeFileSync(join(types, 'package.json'), '{ "type": "commonjs" }\n');
for (const [name, source] of Object.entries(common.entryPoints)) {
  writeFileSync(join(types, `${name}.d.ts`), `export * from './client/${source.replace(/ts$/, 'js')}';\n`);
  writeFileSync(join(dist, `${name}.d.ts`), `export * from './types/${name}.js';\n`);
}
