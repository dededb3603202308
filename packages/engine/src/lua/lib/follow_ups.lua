-- An ending that has a follow-up owes a message, whose worker makes it. The task does not settle until then, since the
-- follow-up is filled from it.
local Batch = require('lib.batch')
local Groups = require('lib.groups')
local Lifecycle = require('lib.lifecycle')
local Messages = require('lib.messages')
local Providers = require('lib.providers')
local Tasks = require('lib.tasks')

---@class FollowUpsModule
local FollowUps = {}

--- The message takes over the task's place in its group, and keeps the providers from being deleted.
---@param task Task
---@param isInGroup boolean
function FollowUps.owe(task, isInGroup)
  local message = Messages.open('after-' .. task.id, 'followUp')
  message.previous, message.providers, message.group = task.id, task.providers, isInGroup and task.group or nil
  Providers.countFor(message, 1)
  if message.group then
    Groups.count(message.group, 1, 'total')
  end
  task.owesFollowUp = true
  Lifecycle.oweWebhook(message)
end

---@param message Task
---@param made string? Nil if the previous task was erased first.
function FollowUps.finish(message, made)
  Providers.countFor(message, -1)
  if message.group then
    Groups.count(message.group, -1, not made and 'cancelled' or nil)
  end
  local previous = Tasks.peek(message.previous)
  if previous and previous.owesFollowUp then
    Tasks.edit(previous.id)
    previous.owesFollowUp, previous.nextTask = nil, made
    Tasks.tellWatchers(previous)
    local webhook = previous.webhook
    if webhook and webhook.dueAt and webhook.attempts == 0 then
      webhook.dueAt = Batch.now
      Lifecycle.advance(previous)
    end
  elseif message.group then
    Groups.review(message.group, 0)
  end
end

return FollowUps
