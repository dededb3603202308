-- All writes but BullMQ's own go through here. Redis has no rollback, so writes wait here until the whole batch has run. The one way in
-- which a write could then fail, a key of another type, is checked when the write is asked for.
local constants = require('constants')

---@class TransactionModule
local Transaction = {}

--- Lua's stack holds about 8,000 values. The chunk is even, so that pairs stay together.
local CHUNK = 2000
local NEEDED_TYPES = { RPUSH = 'list', LTRIM = 'list', ZREMRANGEBYRANK = 'zset' }

---@type fun(command: string, ...), fun(command: string, ...)
local call, tryCall = redis.call, redis.pcall

---@alias KeyType 'hash' | 'zset' | 'list'
---@alias Write fun(command: string, key: string, values: any[])
---@alias Buffered { flush: fun(self, write: Write) }

---@type table<string, string>
local types = {}
---@type Buffered[]
local buffers = {}
local commands = {}
---@type string[]
local notifications = {}

---@param key string
---@param keyType KeyType
function Transaction.checkType(key, keyType)
  local found = types[key] or redis.call('TYPE', key).ok
  types[key] = found
  if found ~= keyType and found ~= 'none' then
    error(('%s is a %s, and must be a %s'):format(key, found, keyType), 0)
  end
end

--- Has something that keeps changes in memory write them at the commit.
---@param buffer Buffered
function Transaction.enlist(buffer)
  buffers[#buffers + 1] = buffer
end

--- Any other write. These run after those, and no read in the batch sees them.
---@param command 'SET' | 'UNLINK' | 'PEXPIRE' | 'RPUSH' | 'LTRIM' | 'ZREMRANGEBYRANK'
---@param key string
---@param values? (string | number)[] Read at the commit, so the caller may go on adding to them.
function Transaction.write(command, key, values)
  if NEEDED_TYPES[command] then
    Transaction.checkType(key, NEEDED_TYPES[command])
  end
  commands[#commands + 1] = { command, key, values or {} }
end

--- Tells every process, on the channel that redis/notifications.ts listens to.
---@param event 'abort' | 'changed' | 'chores' | 'ready' | 'timer'
---@param subject string
function Transaction.publish(event, subject)
  notifications[#notifications + 1] = event .. ' ' .. subject
end

local function write(command, key, values)
  if #values <= CHUNK then
    call(command, key, unpack(values))
    return
  end
  for from = 1, #values, CHUNK do
    call(command, key, unpack(values, from, math.min(from + CHUNK - 1, #values)))
  end
end

function Transaction.commit()
  for _, buffer in ipairs(buffers) do
    buffer:flush(write)
  end
  for _, command in ipairs(commands) do
    write(command[1], command[2], command[3])
  end
  for _, notification in ipairs(notifications) do
    tryCall('PUBLISH', constants.CHANNEL, notification)
  end
end

return Transaction
