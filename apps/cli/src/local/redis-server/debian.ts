import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Download } from './download.ts';
import { run } from './programs.ts';

const LAUNCHER = `#!/bin/sh
root="\${0%/*}/.."
for libraries in "$root"/usr/lib/*-linux-* "$root"/lib/*-linux-*; do
  export LD_LIBRARY_PATH="$libraries\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
exec "$root/usr/bin/redis-server" "$@"
`;

/** Unpacks the distribution's Redis, with the libraries that the machine lacks. Nothing is installed. */
export async function unpackDebianRedis({ manager, server, folder, scratch, env }: Download): Promise<void> {
  const archives = join(scratch, 'archives');
  const settings = join(scratch, 'apt.conf');
  for (const made of [join(archives, 'partial'), join(scratch, 'lists/partial'), join(folder, 'bin')]) {
    mkdirSync(made, { recursive: true });
  }
  writeFileSync(settings, privateAptSettings(scratch));
  const apt = (...args: string[]): Promise<string> => run(manager, ['--config-file', settings, ...args], env);

  // One unreachable third-party source fails the update; the download shows whether it mattered.
  await apt('update').catch(() => {});
  const packages = ['redis-server', 'redis-tools'];
  await apt('install', '--download-only', '--reinstall', '--no-install-recommends', '--yes', ...packages);
  for (const archive of readdirSync(archives).filter((name) => name.endsWith('.deb'))) {
    await run('dpkg', ['--extract', join(archives, archive), folder], env);
  }
  writeFileSync(server, LAUNCHER, { mode: 0o755 });
}

/** The machine's sources and installed packages, with state of our own and none of the hooks that change the system. */
function privateAptSettings(scratch: string): string {
  return `Dir::State "${scratch}";
Dir::State::lists "lists";
Dir::State::status "/var/lib/dpkg/status";
Dir::Cache "${scratch}";
Dir::Cache::archives "archives";
Dir::Log "${scratch}";
Debug::NoLocking "true";
#clear APT::Update;
#clear APT::Install;
#clear AptCli::Hooks;
`;
}
