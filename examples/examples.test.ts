import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from '@jest/globals';
import { cleanUp, scratchFolder } from '../test/support/cleanup.ts';
import { freePort, launch } from '../test/support/processes.ts';
import { BIN } from '../test/support/service.ts';
import { until } from '../test/support/wait.ts';

afterAll(cleanUp);

async function play(name, folder) {
  const script = fileURLToPath(new URL(name, import.meta.url));
  const example = launch(process.execPath, ['--import', 'tsx', script], { HOLDLINE_DATA_DIR: folder });
  return { code: await example.exited, output: example.output() };
}

test('the demo starts a Holdline of its own, and every example tells its story', async () => {
  const { code, output } = await play('demo.ts', scratchFolder());
  expect(output.split(/^== .*$/m).slice(1)).toEqual(
    [
      /the answer 202.*packed the teapot.*attempt 1: success.*completed/s,
      /Requests: 3, charges: 1.*attempt 1: timeout.*attempt 2: timeout.*attempt 3: success/s,
      /provider is down.*pending, held by: outage.*provider is back.*Sent: 100 of 100.*attempt 1: success/s,
      /The check is waiting.*Verified: true/s,
      /Asking the manager.*Asking the director.*timeout.*completed/s,
      /cannot deliver the teapot that ch_42.*refunded ch_42.*completed.*failed.*completed/s,
      /next night's run.*Invoices sent: 49 of 50. Failed: 1/s,
      /^\s*User: .*\nBot: Four\.\n\n[\s\S]*Bot: Let me think.*\nBot: Air scatters/,
      /queued.*rendering.*done.*The render is intro.mp4/s,
      /listening.*finished.*The transcript is "Hello, world."/s,
    ].map((story) => expect.stringMatching(story)),
  );
  expect(code).toBe(0);
});

test('one example runs by itself, once holdline local does', async () => {
  const folder = scratchFolder();
  expect(await play('order.ts', folder)).toEqual({ code: 1, output: expect.stringContaining('npm start') });
  const local = launch(process.execPath, [BIN, 'local'], { HOLDLINE_DATA_DIR: folder, PORT: `${await freePort()}` });
  await until('holdline local', () => local.output().includes('Holdline is running'));
  expect(await play('order.ts', folder)).toEqual({ code: 0, output: expect.stringContaining('completed') });
});
