// The model, with what messages add to it: follow-ups, the runs of a schedule, and groups.
import { deepStrictEqual as equal } from 'node:assert';
import { Model } from './model.ts';

const FOLLOW_UP_PATIENCE_MS = 2000;

export class MessageModel extends Model {
  groups = new Map();

  message(id, purpose, fields) {
    const route = `${purpose}://holdline/`;
    const made = {
      id,
      purpose,
      route,
      webhookRoute: route,
      status: 'completed',
      attempts: 0,
      maxHoldMs: 0,
      tokens: {},
    };
    return Object.assign(this.tasks.getOrInsert(id, made), fields);
  }

  claimed({ id, fencingToken }) {
    const message = this.tasks.get(id);
    return message?.tokens.webhook === fencingToken ? message : undefined;
  }

  isClosed(name) {
    return Boolean(this.groups.get(name)?.check);
  }

  group(name) {
    return this.groups.getOrInsert(name, { total: 0, completed: 0, failed: 0, timeout: 0, cancelled: 0, open: 0 });
  }

  count(name, opened, counter) {
    if (!name) return;
    const group = this.group(name);
    group.open += opened;
    if (counter) group[counter]++;
    if (group.check && group.open === 0) this.owe(this.message(group.check, 'groupCheck'));
  }

  add(args) {
    this.count(args.state.group, 1, args.origin?.isCounted ? undefined : 'total');
    super.add(args);
  }

  end(task, status) {
    super.end(task, status);
    const isInGroup = task.followUps?.[status];
    if (isInGroup !== undefined) {
      const group = isInGroup ? task.group : undefined;
      this.owe(this.message(`after-${task.id}`, 'followUp', { previous: task, group }));
      this.count(group, 1, 'total');
      task.isFinal = true;
      if (task.webhook) task.webhook.dueAt = this.now + FOLLOW_UP_PATIENCE_MS;
    }
    this.count(task.group, -1, status);
  }

  refuses(args, result) {
    if (!args.origin) return super.refuses(args, result);
    const message = this.claimed(args.origin.message);
    if (!message || message.previous?.isErased) equal(result, { refused: 'not_owed' });
    else this.assertRoom(args.state, result, message.previous);
    if (!result.refused) this.finishMessage({ ...args.origin.message, task: args.id });
    return result.refused;
  }

  finishMessage({ step, task, ...proof }) {
    const message = this.claimed(proof);
    if (!message) return;
    Object.assign(message, { webhook: undefined, tokens: {} });
    if (message.purpose === 'schedule') return step && this.owe(message, step.dueAt);
    this.tasks.delete(message.id);
    const { previous } = message;
    if (!previous) return;
    this.count(message.group, -1, task ? undefined : 'cancelled');
    Object.assign(previous, { nextTask: task, isFinal: Boolean(task) });
    if (previous.webhook?.attempts === 0) previous.webhook.dueAt = this.now;
  }

  putSchedule({ id }) {
    this.owe(this.message(id, 'schedule'));
  }

  pauseSchedule({ id, isPaused }) {
    const message = this.tasks.get(id);
    if (message && isPaused !== Boolean(message.isPaused)) this.owe(Object.assign(message, { isPaused }));
  }

  deleteSchedule({ id }) {
    this.tasks.delete(id);
  }

  closeGroup({ name, check }) {
    if (this.isClosed(name)) return;
    this.group(name).check = check;
    this.owe(this.message(check, 'groupCheck'));
  }

  assertMatches(states, parts) {
    super.assertMatches(states);
    for (const [id, { nextTask, isErased }] of states) if (!isErased) equal(nextTask, this.tasks.get(id).nextTask);
    equal(new Map(parts.map(({ name, version, closedAt, ...counts }) => [name, counts])), this.groups);
  }
}
