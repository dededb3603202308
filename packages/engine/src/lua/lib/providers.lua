-- What a shard knows of providers. Their settings are secrets on the first shard, which the Lua cannot read.
local Batch = require('lib.batch')
local Hash = require('lib.hash')
local SortedSet = require('lib.sorted_set')
local Transaction = require('lib.transaction')

---@class ProvidersModule
local Providers = {}

--- Longer than a process goes without reading a provider again.
local CLOSED_MS = 10000

local taskCounts = Hash.open(Batch.prefix .. 'provider-tasks')
--- On the first shard.
Providers.names = SortedSet.open(Batch.prefix .. 'provider-names')

--- What the batch has closed or opened.
---@type table<string, boolean>
local closed = {}

---@param name string
local function closedKey(name)
  return Batch.prefix .. 'provider-closed:' .. name
end

--- How many unended tasks and schedules name the provider.
---@param name string
---@return number
function Providers.taskCount(name)
  return tonumber(taskCounts:get(name)) or 0
end

--- Each once: the task's own provider, and those of its nested requests.
---@param task { provider?: string, providers?: string[] }
---@return string[]
local function namedBy(task)
  local names = { task.provider }
  for _, name in ipairs(task.providers or {}) do
    names[#names + 1] = name ~= task.provider and name or nil
  end
  return names
end

---@param task TaskState
---@param change number
function Providers.countFor(task, change)
  for _, name in ipairs(namedBy(task)) do
    local count = Providers.taskCount(name) + change
    taskCounts:set(name, count > 0 and tostring(count) or nil)
  end
end

--- Whether the provider is being deleted, or just was.
---@param name string
---@return boolean
function Providers.isClosed(name)
  if closed[name] == nil then
    closed[name] = redis.call('EXISTS', closedKey(name)) == 1
  end
  return closed[name]
end

---@param task { provider?: string, providers?: string[] }
---@return boolean
function Providers.isAnyClosed(task)
  for _, name in ipairs(namedBy(task)) do
    if Providers.isClosed(name) then
      return true
    end
  end
  return false
end

---@param name string
---@param isClosed boolean
function Providers.setClosed(name, isClosed)
  closed[name] = isClosed
  Transaction.write(isClosed and 'SET' or 'UNLINK', closedKey(name), isClosed and { 1, 'PX', CLOSED_MS } or nil)
end

return Providers
