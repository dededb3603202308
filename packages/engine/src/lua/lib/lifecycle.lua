-- The changes of status that several operations share. docs/task-life.md has the diagram.
local Batch = require('lib.batch')
local Queues = require('lib.queues')
local Reply = require('lib.reply')
local Requests = require('lib.requests')
local Retention = require('lib.retention')
local Status = require('lib.status')
local Tasks = require('lib.tasks')
local Transaction = require('lib.transaction')

---@class LifecycleModule
local Lifecycle = {}

local DEADLINE_ERRORS = {
  waiting = 'No signal came within maxWaitTime.',
  polling = 'The provider did not finish within pollConfig.maxDuration.',
}

--- A webhook waits for the task's follow-up, so that it can show `nextTask`, but no longer than this.
local FOLLOW_UP_PATIENCE_MS = 2000
--- Whoever erases the last task of a group can still read its counts for this long.
local ERASED_REVIEW_MS = 5000
--- A timer that fires within this of its time shows that a worker was running then.
local ON_TIME_MS = 1000

--- Retention starts anew when the task next settles.
---@param task Task
local function unsettle(task)
  if task.settledAt then
    Retention.remove(task.id)
    task.settledAt = nil
  end
end

--- Starts a new round of the task's webhook.
---@param task Task
---@param dueAt number? By default, now.
function Lifecycle.oweWebhook(task, dueAt)
  Requests.leave('webhook', task)
  local round = task.webhook and task.webhook.round + 1 or 1
  task.webhook = { status = 'pending', attempts = 0, round = round, since = Batch.now }
  unsettle(task)
  if dueAt and dueAt > Batch.now then
    task.webhook.dueAt = dueAt
  else
    Requests.enter('webhook', task)
  end
end

--- Gives up all that the task has for its calls: its request and its turn.
---@param task Task
function Lifecycle.release(task)
  Requests.leave('call', task)
  if task.queue then
    Queues.release(task)
  end
end

--- Every ending goes through here, once. A call in flight keeps its slots and its turn until its worker reports.
---@param task Task
---@param status Status
---@param error string?
function Lifecycle.finish(task, status, error)
  task.status, task.dueAt, task.endedAt = status, nil, Batch.now
  if error or task.isPostponed then
    task.error, task.isPostponed = error, nil
  end
  if not Status.isCallInFlight(task) then
    Lifecycle.release(task)
  end
  if task.followUps and task.followUps[status] ~= nil then
    require('lib.follow_ups').owe(task, task.followUps[status])
  end
  if task.webhookRoute then
    Lifecycle.oweWebhook(task, task.owesFollowUp and Batch.now + FOLLOW_UP_PATIENCE_MS or nil)
  end
  if task.provider or task.providers then
    require('lib.providers').countFor(task, -1)
  end
  if task.followUps then
    task.followUps, task.providers = nil, nil
  end
  if task.group then
    require('lib.groups').count(task.group, -1, status)
  end
  if task.replaceKey then
    require('lib.replacement').release(task)
  end
  if task.replay then
    require('lib.replays').countEnding(task)
  end
  Reply.countEnding(status)
end

--- Ends the task without waiting for its worker, whose report will be ignored.
---@param task Task
---@param status Status
---@param error string
function Lifecycle.abort(task, status, error)
  if Status.isCallInFlight(task) then
    Transaction.publish('abort', task.id)
    Requests.leave('call', task)
    if task.status == 'processing' then
      local attempt = task.attempts[#task.attempts]
      attempt.ms, attempt.outcome, attempt.error = Batch.now - attempt.at, 'interrupted', error
      task.unanswered = true
    end
  end
  Lifecycle.finish(task, status, error)
end

--- Stops all that the task is doing or owes. It is then saved as a tombstone.
---@param task Task
function Lifecycle.erase(task)
  Requests.leave('webhook', task)
  task.webhook, task.webhookRoute, task.owesFollowUp, task.isErased = nil, nil, nil, true
  if task.group then
    require('lib.groups').review(task.group, ERASED_REVIEW_MS)
  end
  if not task.endedAt then
    Lifecycle.abort(task, 'cancelled', 'The task was deleted.')
  elseif task.callRequest then
    Transaction.publish('abort', task.id)
    Lifecycle.release(task)
  end
  unsettle(task)
end

---@param task Task
---@param error string
local function timeOut(task, error)
  Lifecycle.abort(task, 'timeout', task.lastHeard and error .. ' ' .. task.lastHeard or error)
end

--- Every operation that a deadline matters to calls this first, so a deadline holds whether or not its timer has fired.
---@param task Task
function Lifecycle.expire(task)
  if task.endedAt then
    return
  elseif task.deadline and task.deadline <= Batch.now and task.deadline <= (task.finalDeadline or task.deadline) then
    timeOut(task, DEADLINE_ERRORS[task.status] or 'The first call did not start within maxQueueTime.')
  elseif task.finalDeadline and task.finalDeadline <= Batch.now then
    timeOut(task, 'The task did not end within maxTotalTime.')
  end
end

---@param task Task
local function becomeDue(task)
  if task.status == 'polling' then
    return Requests.enter('call', task)
  end
  task.status = 'pending'
  if task.isPostponed then
    task.isPostponed = nil
  end
  if task.queue and not task.turn then
    Queues.enter(task)
  else
    Requests.enter('call', task)
  end
end

--- Does whatever has become due.
---@param task Task
function Lifecycle.advance(task)
  Lifecycle.expire(task)
  if Status.awaitsDueTime(task) and task.dueAt <= Batch.now then
    becomeDue(task)
  end
  local webhook = task.webhook
  if webhook and webhook.dueAt and webhook.dueAt <= Batch.now then
    if task.schedule and Batch.now - webhook.dueAt <= ON_TIME_MS then
      task.schedule.attendedAt = Batch.now
    end
    webhook.dueAt = nil
    Requests.enter('webhook', task)
  end
end

--- Runs a caller's command on a task, once, and gives the task to the caller.
---@generic Refusal
---@param command { id: string, nonce: string, view: View }
---@param run fun(task: Task): Refusal? Answers why it refuses, if it does.
---@return Refusal?
function Lifecycle.command(command, run)
  local task = Tasks.peek(command.id)
  if not task then
    return nil
  end
  Reply.give(task.id, command.view)
  if task.isErased or task.lastCommand == command.nonce then
    return nil
  end
  Tasks.edit(task.id)
  Lifecycle.expire(task)
  local refusal = run(task)
  if not refusal then
    task.lastCommand = command.nonce
  end
  return refusal
end

return Lifecycle
