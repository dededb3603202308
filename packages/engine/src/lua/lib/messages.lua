-- A message is something that Holdline owes on its own account. It is stored as a task that has ended and owes a webhook,
-- so it is claimed, fenced, tried again and recovered as any webhook is. It is dropped once it is neither owed nor kept.
local Batch = require('lib.batch')
local Lifecycle = require('lib.lifecycle')
local Requests = require('lib.requests')
local Tasks = require('lib.tasks')

---@class MessagesModule
local Messages = {}

--- The message of this id, which is added if there is none.
---@param id string
---@param purpose Purpose
---@param route string? That of its receiver. Without one, each purpose has limiters of its own, and is never held.
---@return Task
function Messages.open(id, purpose, route)
  local ownRoute = route or purpose .. '://holdline/'
  return Tasks.edit(id)
    or Tasks.add(id, {
      status = 'completed',
      endedAt = Batch.now,
      purpose = purpose,
      route = ownRoute,
      webhookRoute = ownRoute,
      maxHoldMs = not route and 0 or nil,
    })
end

--- The message, if the sender has claimed it and nothing has changed it since.
---@param proof { id: string, fencingToken: string }
---@return Task?
function Messages.claimed(proof)
  local message = Tasks.peek(proof.id)
  local request = message and message.purpose and message.webhookRequest
  return request and request.fencingToken == proof.fencingToken and message or nil
end

--- Whether the sender may make the message's task. A follow-up is no longer wanted once its previous task is erased.
---@param proof { id: string, fencingToken: string }
---@return boolean
function Messages.mayMakeTask(proof)
  local message = Messages.claimed(proof)
  return message ~= nil and (not message.previous or (Tasks.peek(message.previous) or {}).owesFollowUp == true)
end

--- The message is no longer owed, and a report on it is ignored.
---@param message Task
function Messages.settle(message)
  Requests.leave('webhook', message)
  message.webhook, message.assignment = nil, nil
end

---@param report MessageReport
---@param made string? The id of the task that it made.
function Messages.finish(report, made)
  local message = Messages.claimed(report) and Tasks.edit(report.id)
  if not message then
    return
  end
  Messages.settle(message)
  if message.previous then
    require('lib.follow_ups').finish(message, made)
  elseif message.schedule and report.step then
    require('lib.schedules').takeStep(message, report.step, made)
    if report.step.dueAt then
      Lifecycle.oweWebhook(message, report.step.dueAt)
    end
  end
end

return Messages
