-- What the script was given.
--   KEYS[1]    the shard's key prefix
--   KEYS[2]    the record of the storage format, unless this is a Cluster, where it is in another slot
--   ARGV[1]    the batch, as JSON
--   ARGV[2..]  long texts, which an operation names by their position here
--   the last   for lib/replicas.lua: the start of an absence that need not be waited out, or 0; empty to wait for none
---@class BatchModule
local Batch = {}

---@type { names: string[], args: table[], faulty?: table<string, true>, isResent?: true, now?: number }
local given = cjson.decode(ARGV[1])

local function readClock()
  local clock = redis.call('TIME')
  return clock[1] * 1000 + math.floor(clock[2] / 1000)
end

Batch.prefix = KEYS[1]
--- Of its operations, in their order.
Batch.names, Batch.args = given.names, given.args
--- The ids of tasks that made an earlier run of this batch fail.
Batch.faulty = given.faulty or {}
--- An earlier sending of it may have run.
Batch.isResent = given.isResent
---@type number?
Batch.excusedAbsence = tonumber(ARGV[#ARGV])
--- In epoch milliseconds. Only tests give a time.
---@type number
Batch.now = given.now or readClock()

---@param position Text?
---@return string?
function Batch.text(position)
  return position and ARGV[position]
end

---@param position Text?
---@return number
function Batch.sizeOf(position)
  return position and #ARGV[position] or 0
end

return Batch
