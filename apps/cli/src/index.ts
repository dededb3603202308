import { Command } from 'commander';

const program = new Command('holdline').description('Makes slow or unreliable HTTP calls for your application.');

program
  .command('serve')
  .description('run Holdline in production, on the Redis at REDIS_URL')
  .option('--role <roles>', 'any of ingress, worker and dashboard, comma-separated', 'ingress,worker,dashboard')
  .action(async ({ role }: { role: string }) => {
    const { serve } = await import('./serve/serve.ts');
    await serve({ roles: role, env: process.env });
  });

await program.parseAsync();
