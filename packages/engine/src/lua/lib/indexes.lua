-- The sorted sets by which tasks are listed. An id starts with its creation time, so every score is 0 and the order is by
-- name. Reads go straight to Redis, and see the indexes as the batch found them.
--   STATUS            the ids of each status
--   webhook:STATUS    those whose webhook has that status
--   in-history:STATUS those that the history counts too
--   messages          the messages that have a spec, for when credentials are encrypted again
--   terms             each of a task's terms, followed by its id
local Batch = require('lib.batch')
local Transaction = require('lib.transaction')
local constants = require('constants')

---@class IndexesModule
local Indexes = {}

---@alias IndexName string

local OF_WEBHOOKS = { pending = 'webhook:pending', delivered = 'webhook:delivered', failed = 'webhook:failed' }

--- The arguments of a command for each index. Every task changes several, so they do without a SortedSet.
---@type table<'ZADD' | 'ZREM', table<IndexName, string[]>>
local writes = { ZADD = {}, ZREM = {} }

---@param name IndexName
---@return string
function Indexes.key(name)
  return Batch.prefix .. 'index:' .. name
end

---@param command 'ZADD' | 'ZREM'
---@param name IndexName
---@return string[]
local function beginWrite(command, name)
  Transaction.checkType(Indexes.key(name), 'zset')
  writes[command][name] = {}
  return writes[command][name]
end

--- At most once for each task and pair of indexes in a batch.
---@param id string
---@param from IndexName | false | nil
---@param to IndexName | false | nil
function Indexes.move(id, from, to)
  if from then
    local ids = writes.ZREM[from] or beginWrite('ZREM', from)
    ids[#ids + 1] = id
  end
  if to then
    local members = writes.ZADD[to] or beginWrite('ZADD', to)
    local count = #members
    members[count + 1], members[count + 2] = '0', id
  end
end

---@param task Task
---@param isListed boolean
function Indexes.setTerms(task, isListed)
  local terms = task.terms or ''
  for at = 1, #terms, constants.TERM_LENGTH do
    local entry = terms:sub(at, at + constants.TERM_LENGTH - 1) .. task.id
    Indexes.move(entry, not isListed and 'terms', isListed and 'terms')
  end
end

--- The indexes of ids that the task is in.
---@param task Task
---@return IndexName | false status
---@return IndexName | false webhook
---@return IndexName? inHistory
function Indexes.namesFor(task)
  if task.purpose then
    return (task.purpose == 'schedule' or task.purpose == 'groupEnded') and 'messages', false
  end
  return not task.isErased and task.status,
    task.webhook ~= nil and OF_WEBHOOKS[task.webhook.status],
    task.isInHistory and 'in-history:' .. task.status or nil
end

---@param write Write
function Indexes:flush(write)
  for _, command in ipairs({ 'ZREM', 'ZADD' }) do
    for name, values in pairs(writes[command]) do
      write(command, self.key(name), values)
    end
  end
end

Transaction.enlist(Indexes)

return Indexes
