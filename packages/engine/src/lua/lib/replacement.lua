-- The latest task of each `replaceKey`, for as long as it has not ended.
local Batch = require('lib.batch')
local Hash = require('lib.hash')
local Lifecycle = require('lib.lifecycle')
local Tasks = require('lib.tasks')

---@class ReplacementModule
local Replacement = {}

local owners = Hash.open(Batch.prefix .. 'replace-keys')

--- The task with this key that has not started.
---@param key string
---@return Task?
function Replacement.find(key)
  local found
  Tasks.editEach({ owners:get(key) }, function(task)
    Lifecycle.expire(task)
    found = not (task.endedAt or task.attempts) and task or nil
  end)
  return found
end

--- Gives a new task its key, and cancels the one that it replaces.
---@param task Task
---@param old Task?
function Replacement.takeOver(task, old)
  task.burstSince = old and old.burstSince or Batch.now
  if old then
    old.replacedBy = task.id
    Lifecycle.abort(old, 'cancelled', 'The task was replaced by a later one with its replaceKey.')
  end
  owners:set(task.replaceKey, task.id)
end

--- For a task that has ended.
---@param task Task
function Replacement.release(task)
  if owners:get(task.replaceKey) == task.id then
    owners:set(task.replaceKey, nil)
  end
  task.replaceKey, task.burstSince = nil, nil
end

return Replacement
