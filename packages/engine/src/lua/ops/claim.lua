local Admission = require('lib.admission')
local Batch = require('lib.batch')
local Leases = require('lib.leases')
local Lifecycle = require('lib.lifecycle')
local Queues = require('lib.queues')
local Ready = require('lib.ready')
local Reply = require('lib.reply')
local Requests = require('lib.requests')
local Tasks = require('lib.tasks')

--- Each starts a ready request, and answers whether it did. An attempt is counted before it is made, so a crash cannot
--- hide it.
---@type table<RequestKind, fun(task: Task, request: RequestState, args: ClaimArgs): boolean>
local start = {}

function start.call(task, request, args)
  Lifecycle.expire(task)
  if task.endedAt or (task.turn and not Queues.confirm(task)) or not Requests.start(task, request, args) then
    return false
  end
  if task.status ~= 'polling' then
    if task.queue then
      Queues.start(task)
    end
    task.status = 'processing'
    if task.deadline then
      task.deadline = nil
    end
    if task.attempts then
      table.insert(task.attempts, { at = Batch.now })
    else
      task.attempts = { { at = Batch.now } }
    end
  end
  return true
end

function start.webhook(task, request, args)
  if not Requests.start(task, request, args) then
    return false
  end
  task.webhook.attempts = task.webhook.attempts + 1
  if task.schedule then
    task.schedule.claimedAt = Batch.now
  end
  return true
end

--- Answers whether the worker still has memory for a large request.
---@param args ClaimArgs
---@return boolean
local function claimReady(args)
  local kind, isFirst, freeBytes = args.kind, true, args.freeBytes or math.huge
  ---@param task Task
  local function claim(task)
    local request = Requests.of(kind, task)
    if not request or request.place ~= 'ready' then
      return
    elseif request.bytes and not (freeBytes > 0 and Reply.hasTimeFor(task)) then
      Ready.passOver(kind, task.id, request.sequence)
    elseif start[kind](task, request, args) then
      freeBytes = freeBytes - (request.bytes or 0)
      Reply.giveClaimed(kind, task)
      if isFirst then
        isFirst = false
        Leases.known(kind):put(args.lease, Batch.now)
      end
    end
  end
  Tasks.editEach(Ready.first(kind, args.most, freeBytes > 0), claim, function(id)
    if not Reply.hasRoomForClaims() then
      return false
    end
    Ready.remove(kind, id)
    return true
  end)
  return freeBytes > 0
end

---@param args ClaimArgs
---@return ClaimResult
return function(args)
  if not Leases.isHeld(args) then
    Ready.sendForWorker(args.kind, true)
    return { lost = true, more = false }
  end
  local inFlight = Leases.inFlight(args.kind, args.lease)
  -- A claim that is sent again gets the same tasks, and spends no attempt.
  local taken = inFlight:first(args.most, args.number, args.number)
  Tasks.editEach(taken, function(task)
    Reply.giveClaimed(args.kind, task)
  end)
  local hasMemory = true
  if not taken[1] then
    Admission.run()
    hasMemory = claimReady(args)
    Admission.run()
  end
  Ready.sendForWorker(args.kind, hasMemory)
  return { more = Ready.any(args.kind, hasMemory) }
end
