import { setTimeout as pause } from 'node:timers/promises';
import type { Group, GroupClosing } from '@holdline/client';
import { stateOfGroup, unendedIn } from '@holdline/protocol';
import { connect, connectForLongJob } from './client.ts';
import { number } from './output/format.ts';
import { present } from './output/json.ts';
import { type OutputOptions, print, remark } from './output/print.ts';
import { printTable } from './output/table.ts';

const WATCH_EVERY_MS = 500;

export async function listGroups(options: OutputOptions): Promise<void> {
  const groups = await Array.fromAsync(connect().groups.list());
  present(options, groups, groups.length > 0 ? printGroups : () => print('There are no groups.'));
}

export async function getGroup(name: string, options: OutputOptions): Promise<void> {
  showGroup(await connect().groups.get(name), options);
}

export async function closeGroup(name: string, { json, ...closing }: OutputOptions & GroupClosing): Promise<void> {
  showGroup(await connect().groups.close(name, closing), { json });
}

export async function watchGroup(name: string, options: OutputOptions): Promise<void> {
  const { groups } = await connectForLongJob();
  let group = await groups.get(name);
  for (let before = ''; stateOfGroup(group) !== 'ended'; group = await groups.get(name)) {
    const line = `${number(group.total - unendedIn(group))} of ${number(group.total)} have ended. It is ${stateOfGroup(group)}.`;
    if (line !== before) remark(line);
    before = line;
    await pause(WATCH_EVERY_MS);
  }
  showGroup(group, options);
  if (group.completed < group.total) process.exitCode = 1;
}

function showGroup(group: Group, options: OutputOptions): void {
  present(options, group, () => printGroups([group]));
}

function printGroups(groups: Group[]): void {
  printTable(groups, {
    NAME: ({ name }) => name,
    STATE: stateOfGroup,
    TOTAL: ({ total }) => number(total),
    UNENDED: (group) => number(unendedIn(group)),
    COMPLETED: ({ completed }) => number(completed),
    FAILED: ({ failed }) => number(failed),
    TIMEOUT: ({ timeout }) => number(timeout),
    CANCELLED: ({ cancelled }) => number(cancelled),
  });
}
