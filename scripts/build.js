// Bundles the workspaces into dist/, then builds the SDK.
// Third-party packages stay external: Bull Board finds its UI files at run time.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { holdline: 'apps/cli/src/index.ts', 'history-thread': 'packages/history/src/thread.ts' },
  outdir: 'dist',
  bundle: true,
  // Each command loads only its own chunk, which keeps the ops commands quick to start.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node26',
  external: Object.keys(dependencies),
  logLevel: 'warning',
});
cpSync('packages/engine/src/lua', 'dist/lua', { recursive: true, filter: (path) => !/generated$|\.json$/.test(path) });
// The console's scripts and styles, with their libraries inside. Those of the charts load only on a page that has one.
await build({
  entryPoints: ['console.ts', 'theme.ts', 'style.css'].map((name) => `apps/dashboard/browser/${name}`),
  outdir: 'dist/assets',
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  logLevel: 'warning',
});
await import('../packages/client/build.js');
