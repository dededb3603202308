-- Shares the workers' slots among origins. A request that hangs cannot be taken back, so the more an origin has, the more
-- it must leave free, and only its first request may go into the reserve. A large request counts as several slots, so the
-- same rule shares the workers' memory.
local Batch = require('lib.batch')
local Limiters = require('lib.limiters')
local Shard = require('lib.shard')
local SortedSet = require('lib.sorted_set')

---@class SlotsModule
local Slots = {}

--- A slot covers a request of up to this size.
local SMALL_BYTES = 16 * 1024
--- Of the slots that are neither an origin's share nor the reserve, how many it must leave free to take its last.
local MOST_LEFT_FREE = 0.75
local MOST_WOKEN = 50

---@type table<RequestKind, SlotsState>
local totals = {}
---@type table<RequestKind, string | false>
local stored = {}
--- The kinds whose waiting origins have been looked at since a slot was last freed.
---@type table<RequestKind, boolean>
local looked = {}

---@param kind RequestKind
---@return SlotsState
local function totalOf(kind)
  local total = totals[kind]
  if not total then
    local text = Shard.hash:get('slots:' .. kind)
    total = text and cjson.decode(text) or { admitted = 0, bytes = 0 }
    totals[kind], stored[kind] = total, text or false
  end
  return total
end

--- The limiters of the origins that wait for room, by how much each had then.
---@param kind RequestKind
local function waiting(kind)
  return SortedSet.open(Batch.prefix .. 'origins-waiting:' .. kind)
end

--- In slots.
---@param state LimiterState | SlotsState
---@param limits ShardLimits
local function loadOf(state, limits)
  return state.admitted + (limits.bytes and (state.bytes or 0) / limits.bytes * limits.slots or 0)
end

--- Whether the origin may admit another request. If not, it is flagged once it may.
---@param origin OriginLimiter
---@return boolean
function Slots.hasRoom(origin)
  local limits, total = Shard.limits(), totalOf(origin.kind)
  local used = loadOf(total, limits)
  if used < limits.origin or origin.state.admitted == 0 then
    return true
  end
  -- With the square root, an origin that comes after a few hanging ones still finds dozens of slots.
  local load = loadOf(origin.state, limits)
  local spare = math.max(limits.slots - limits.origin - limits.reserve, 0) * MOST_LEFT_FREE
  if load < limits.origin and limits.slots - used > limits.reserve + spare * math.sqrt(load / limits.origin) then
    return true
  end
  waiting(origin.kind):put(origin.name, math.floor(load))
  total.hasWaiting = true
  return false
end

---@param origin OriginLimiter
---@param count 1 | -1
---@param request RequestState
local function add(origin, count, request)
  local total = totalOf(origin.kind)
  total.admitted = math.max(total.admitted + count, 0)
  if request.bytes then
    local bytes = (origin.state.bytes or 0) + count * request.bytes
    total.bytes, origin.state.bytes = math.max(total.bytes + count * request.bytes, 0), bytes > 0 and bytes or nil
  end
end

--- For a request that its origin has admitted.
---@param origin OriginLimiter
---@param task Task
---@param request RequestState
function Slots.take(origin, task, request)
  if task.bytes and task.bytes > SMALL_BYTES then
    request.bytes = task.bytes
  end
  add(origin, 1, request)
end

---@param origin OriginLimiter
---@param request RequestState
function Slots.free(origin, request)
  add(origin, -1, request)
  looked[origin.kind] = false
  if request.bytes then
    request.bytes = nil
  end
end

--- Flags the waiting origins that now have room. They have it in the order of how little they hold.
---@param kind RequestKind
---@param open fun(name: string): Limiter
function Slots.wake(kind, open)
  local total = totalOf(kind)
  if looked[kind] or not total.hasWaiting then
    return
  end
  looked[kind] = true
  local names, woken = waiting(kind):first(MOST_WOKEN), {}
  total.hasWaiting = names[1] and true or nil
  for _, name in ipairs(names) do
    local origin = open(name) --[[@as OriginLimiter]]
    waiting(kind):remove(name)
    if origin.state.backlog > 0 and not Slots.hasRoom(origin) then
      break
    end
    woken[#woken + 1] = origin
  end
  -- The limiter that was flagged last admits first.
  for index = #woken, 1, -1 do
    Limiters.flag(woken[index])
  end
end

function Slots.save()
  for kind, total in pairs(totals) do
    local text = (total.admitted > 0 or total.hasWaiting) and cjson.encode(total) or false
    if text ~= stored[kind] then
      Shard.hash:set('slots:' .. kind, text or nil)
    end
  end
end

return Slots
