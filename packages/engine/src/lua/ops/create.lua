local Batch = require('lib.batch')
local Lifecycle = require('lib.lifecycle')
local Memory = require('lib.memory')
local Queues = require('lib.queues')
local Reply = require('lib.reply')
local Tasks = require('lib.tasks')
local constants = require('constants')
local heldBy = require('lib.held_by')

local RETRYABLE = { failed = true, timeout = true, cancelled = true }
local GROUP_CLOSED = 'The task was not called, because its group is closed.'

---@param state TaskState
---@return CreateResult?
local function refuseRetry(state)
  local old = Tasks.peek(state.retryOf)
  if not old or old.isErased then
    return { refused = old and 'erased' or 'not_found' }
  elseif old.retriedAs then
    return { existing = old.retriedAs }
  elseif not RETRYABLE[old.status] or old.nextTask or old.owesFollowUp or old.replacedBy or old.isUncalled then
    return { refused = 'not_retryable' }
  end
  return state.replay and not require('lib.replays').isNext(state) and { refused = 'not_next' } or nil
end

--- Why a caller's request makes no new task, if it does not.
---@param args CreateArgs
---@return CreateResult?
local function refuseCaller(args)
  local state = args.state
  local owner = state.key and Tasks.keyOwners:get(state.key)
  if owner then
    local original = Tasks.peek(owner)
    local isRepeat = original and not original.isErased and original.fingerprint == state.fingerprint
    return { existing = owner, refused = not isRepeat and 'key_taken' or nil }
  end
  local refusal = state.retryOf and refuseRetry(state)
  if refusal then
    return refusal
  end
  -- The first sending may have made a task that has run and left Redis since. A key or a retried task would show that.
  if Batch.isResent and not (state.key or state.retryOf) and args.id <= Tasks.newestDropped() then
    return { refused = 'maybe_made' }
  elseif (state.provider or state.providers) and require('lib.providers').isAnyClosed(state) then
    return { refused = 'no_provider' }
  elseif state.group and require('lib.groups').isClosed(state.group) then
    return { refused = 'group_closed' }
  end
  -- A task that replaces another takes its place in the queue.
  local isFull = state.queue and Queues.isFull(state.queue)
  if isFull and not (state.replaceKey and require('lib.replacement').find(state.replaceKey)) then
    return { refused = 'queue_full' }
  end
  return Memory.share() > constants.MEMORY_FULL and { refused = 'store_full' } or nil
end

--- Why a message's task is not made, if it is not. Otherwise this uses up the right to make it.
---@param args CreateArgs
---@param origin TaskOrigin
---@return CreateResult?
local function refuseMessage(args, origin)
  local Messages, Reservations = require('lib.messages'), require('lib.reservations')
  local queue = args.state.queue
  if not origin.message then
    if queue and not origin.isFollowUp and Queues.isFull(queue) then
      return { refused = 'queue_full' }
    end
    return not Reservations.ids:discard(args.id) and { refused = 'not_owed' } or nil
  end
  local bytes = Batch.sizeOf(args.spec) + Batch.sizeOf(args.body)
  local refused = not Messages.mayMakeTask(origin.message) and 'not_owed'
    or Reservations.refusal({ isFollowUp = origin.isFollowUp, queue = queue, bytes = bytes })
  if refused then
    return { refused = refused }
  end
  Messages.finish(origin.message, args.id)
end

--- Counts the task in its group. Answers false if that is closed, which a message's task learns only here.
---@param task Task
---@param origin TaskOrigin?
---@return boolean
local function joinGroup(task, origin)
  local Groups, isCounted = require('lib.groups'), origin and origin.isCounted
  if origin and not isCounted and Groups.isClosed(task.group) then
    task.group = nil
    return false
  end
  Groups.count(task.group, 1, not isCounted and 'total' or nil)
  return true
end

---@param task Task
---@param args CreateArgs
local function link(task, args)
  if task.key then
    Tasks.keyOwners:set(task.key, task.id)
  end
  if task.retryOf then
    local old = assert(Tasks.edit(task.retryOf))
    old.retriedAs, old.tokenPassed = task.id, args.keepsToken
  end
  if task.provider or task.providers then
    require('lib.providers').countFor(task, 1)
  end
  if task.replay then
    require('lib.replays').countSent(task)
  end
end

---@param args CreateArgs
---@return CreateResult
return function(args)
  local origin = args.origin
  local result = Tasks.peek(args.id) and { existing = args.id }
    or origin and refuseMessage(args, origin)
    or not origin and refuseCaller(args)
  if result then
    return result
  end

  local task = Tasks.add(args.id, args.state)
  Tasks.setText(task, 'spec', Batch.text(args.spec))
  if args.body then
    Tasks.setText(task, 'body', Batch.text(args.body))
  end
  Reply.senderHasTexts(task)
  link(task, args)
  local failure = task.group and not joinGroup(task, origin) and GROUP_CLOSED or origin and origin.failure

  local dueAt = math.max(Batch.now + (args.delayMs or 0), args.notBefore or 0)
  if task.replaceKey and not failure then
    local Replacement = require('lib.replacement')
    Replacement.takeOver(task, Replacement.find(task.replaceKey))
    dueAt = args.maxDelayMs and math.max(math.min(dueAt, task.burstSince + args.maxDelayMs), Batch.now) or dueAt
  end
  task.status, task.dueAt = 'delayed', dueAt
  if args.maxQueueMs then
    task.deadline = dueAt + args.maxQueueMs
  end
  if args.maxTotalMs then
    task.finalDeadline = dueAt + args.maxTotalMs
  end
  if task.queue then
    Queues.accept(task)
  end
  if failure then
    task.isUncalled = true
    Lifecycle.finish(task, 'failed', failure)
    return {}
  end
  Lifecycle.advance(task)
  return dueAt > Batch.now and { delayedUntil = dueAt } or { heldBy = heldBy(task) }
end
