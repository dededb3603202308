local Batch = require('lib.batch')
local Lifecycle = require('lib.lifecycle')
local Memory = require('lib.memory')
local Reply = require('lib.reply')
local Requests = require('lib.requests')
local Status = require('lib.status')
local Tasks = require('lib.tasks')

local TAKEN = {}

---@param task Task
---@param args FinishCallArgs
local function recordAttempt(task, args)
  local attempt = args.attempt --[[@as AttemptState]]
  attempt.at = task.attempts[#task.attempts].at
  attempt.ms = attempt.ms or Batch.now - attempt.at
  task.attempts[#task.attempts] = attempt
  if args.unanswered then
    task.unanswered = true
  end
end

---@param args FinishCallArgs
local function finish(args)
  local task = Requests.finish('call', args)
  if not task then
    return
  elseif args.postpone and require('lib.postponement').begin(task, args) then
    return Lifecycle.advance(task)
  elseif task.postponedSince and not args.postpone then
    task.postponedSince = nil
  end
  if args.spec then
    Tasks.setText(task, 'spec', Batch.text(args.spec))
  end
  if args.attempt then
    recordAttempt(task, args)
  end
  if args.response then
    Tasks.setText(task, 'response', Batch.text(args.response))
  end

  Lifecycle.expire(task)
  -- An early signal, or the end of the time for polling, came first.
  if Status.isEnding(task.status) then
    return Lifecycle.release(task)
  end

  -- A kept response also clears the result of an earlier, failed attempt.
  if args.result or (args.response and #task.attempts > 1) then
    Tasks.setText(task, 'result', Batch.text(args.result))
  end
  if Status.isEnding(args.status) then
    if args.senderHasTexts then
      Reply.senderHasTexts(task)
    end
    return Lifecycle.finish(task, args.status, args.error)
  end

  task.firstDueAt = args.pauseMs and (task.firstDueAt or task.dueAt)
  task.pollRoute = task.pollRoute or args.pollRoute
  local pauseMs = args.status == 'polling' and task.pollsAtOnce and 0 or args.pauseMs
  task.status, task.dueAt, task.pollsAtOnce = args.status, pauseMs and Batch.now + pauseMs, nil
  if args.progress or args.lastHeard then
    require('lib.progress').note(task, args)
  end
  if args.waitMs then
    task.deadline = Batch.now + args.waitMs
    Lifecycle.release(task)
  end
  Lifecycle.advance(task)
end

---@param args FinishCallArgs
---@return FinishCallResult
return function(args)
  local bytes = Batch.sizeOf(args.result) + Batch.sizeOf(args.response) + Batch.sizeOf(args.spec)
  if bytes > 0 and not (Memory.take(bytes) or args.force) then
    return { deferred = Requests.defer(args) }
  end
  finish(args)
  return TAKEN
end
