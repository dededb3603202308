// An id is its creation time, a counter, a random part that names the process, and its shard, all in base 36.
// Ids therefore sort by age, which the indexes and the list's cursor rely on.
import { randomInt } from 'node:crypto';
import { flatText } from '@holdline/core';

export const MAX_SHARDS = 256;

const TIME_LENGTH = 9;
const COUNTER_LENGTH = 3;
const SHARD_LENGTH = 2;
export const ID_LENGTH = 23;

function digits(value: number, length: number): string {
  return value.toString(36).padStart(length, '0');
}

const processPart = digits(randomInt(36 ** 9), 9);
let lastTime = 0;
let timePart = '';
let counter = 0;

/** Sorts before every id made at this time or later, and after every earlier one. */
export function idBoundary(time: number): string {
  return digits(Math.min(Math.max(time, 0), 36 ** TIME_LENGTH - 1), TIME_LENGTH);
}

export function newTaskId(shard: number): string {
  // Never behind the last id, even if the clock is set back.
  const time = Math.max(Date.now(), counter === 36 ** COUNTER_LENGTH - 1 ? lastTime + 1 : lastTime);
  if (time === lastTime) counter++;
  else [lastTime, timePart, counter] = [time, idBoundary(time), 0];
  return flatText(timePart, digits(counter, COUNTER_LENGTH), processPart, digits(shard, SHARD_LENGTH));
}

/** It ends with its shard too. No task's id has a dash, so the API cannot reach a message. */
export function messageId(name: string, shard: number): string {
  return `${name}-${digits(shard, SHARD_LENGTH)}`;
}

export function isTaskId(text: string): boolean {
  return text.length === ID_LENGTH && /^[0-9a-z]+$/.test(text);
}

export function createdAt(id: string): number {
  return Number.parseInt(id.slice(0, TIME_LENGTH), 36);
}

export function shardOf(id: string): number {
  return Number.parseInt(id.slice(-SHARD_LENGTH), 36);
}
