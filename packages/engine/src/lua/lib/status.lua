-- What follows from a task's state alone.
local constants = require('constants')

---@class StatusModule
local Status = {}

local ENDINGS = { completed = true, failed = true, timeout = true, cancelled = true }
local MANY_ATTEMPTS = 1000
local SETBACK_MS, MOST_SETBACKS = 30000, 4

---@param status Status
---@return boolean
function Status.isEnding(status)
  return ENDINGS[status] or false
end

--- Whether the task waits for its `dueAt`: a delay, a postponement, or the pause before a retry or between polls.
---@param task Task
---@return boolean
function Status.awaitsDueTime(task)
  return task.status == 'delayed' or task.isPostponed or (task.status == 'polling' and not task.callRequest)
end

---@param task Task
---@return boolean
function Status.isCallInFlight(task)
  return task.callRequest ~= nil and task.callRequest.place == 'inFlight'
end

---@param task Task
---@return boolean
function Status.owesWebhook(task)
  return task.webhook ~= nil and task.webhook.status == 'pending'
end

---@param task Task
---@return boolean
function Status.owesAnything(task)
  return task.owesFollowUp or Status.owesWebhook(task)
end

--- The next moment at which time alone changes the task.
---@param task Task
---@return number?
function Status.nextMoment(task)
  if ENDINGS[task.status] then
    return task.webhookRequest and task.webhookRequest.lapsesAt or task.webhook and task.webhook.dueAt
  end
  local request = task.callRequest
  local at = request and request.lapsesAt or Status.awaitsDueTime(task) and task.dueAt or math.huge
  at = math.min(at, task.deadline or at, task.finalDeadline or at)
  return at < math.huge and at or nil
end

--- The request that is in a hold, or may come to be. A task that has ended has no call left to make.
---@param task Task
---@return RequestState?
---@return RequestKind
function Status.heldRequest(task)
  if ENDINGS[task.status] then
    return task.webhookRequest, 'webhook'
  end
  return task.callRequest, 'call'
end

--- When the task goes on as if there were no hold. A webhook is tried for days, so it is held for as long.
---@param task Task
---@param troubleSince number
---@return number
function Status.holdLapsesAt(task, troubleSince)
  local maxHoldMs = task.maxHoldMs or constants.STATE_DEFAULTS.maxHoldMs
  if maxHoldMs == 0 then
    return 0
  elseif task.webhook then
    return task.webhook.since + constants.WEBHOOK_PATIENCE_MS
  end
  return math.max(troubleSince, task.firstDueAt or task.dueAt) + maxHoldMs
end

--- A time that orders a hold's backlog. Each attempt that a task has spent puts it back, so that the risk of a provider
--- that is barely up falls on the tasks that can afford it, and bad payloads do not stand before good ones.
---@param task Task
---@return number
function Status.rankInHold(task)
  local webhook = task.webhook
  local spent = webhook and webhook.attempts or task.status ~= 'polling' and task.attempts and #task.attempts or 0
  return (webhook and webhook.since or task.dueAt) + math.min(spent, MOST_SETBACKS) * SETBACK_MS
end

--- Whether its next request is a poll or a webhook.
---@param task Task
---@return boolean
function Status.hasUnboundedAttempts(task)
  return task.webhook ~= nil or task.status == 'polling'
end

--- Polls and webhooks count as having many.
---@param task Task
---@return number
function Status.attemptsLeft(task)
  if Status.hasUnboundedAttempts(task) then
    return MANY_ATTEMPTS + 1 / (1 + (task.webhook and task.webhook.attempts or 0))
  end
  return (task.maxAttempts or constants.STATE_DEFAULTS.maxAttempts) - (task.attempts and #task.attempts or 0)
end

--- Whether the request that is in flight has failed before.
---@param kind RequestKind
---@param task Task
---@return boolean
function Status.isRetry(kind, task)
  return kind == 'webhook' and task.webhook.attempts > 1 or task.status == 'processing' and #task.attempts > 1
end

---@param url string Or a name that starts with one.
---@return string
function Status.originOf(url)
  return url:match('^%a+://[^/ ]+')
end

return Status
