import { join } from 'node:path';
import type { Download } from './download.ts';
import { run } from './programs.ts';

/** Valkey rather than Redis, since it is under the BSD licence. Its package links `bin/redis-server` to it. */
export async function unpackCondaValkey({ manager, folder, scratch, env }: Download): Promise<void> {
  const fromCondaForgeOnly = ['--override-channels', '--channel', 'conda-forge'];
  await run(manager, ['create', '--yes', '--quiet', '--prefix', folder, ...fromCondaForgeOnly, 'valkey-server'], {
    ...env,
    // The downloads go to the scratch folder, not into the package cache that the user keeps.
    CONDA_PKGS_DIRS: join(scratch, 'packages'),
    MAMBA_ROOT_PREFIX: scratch,
  });
}
