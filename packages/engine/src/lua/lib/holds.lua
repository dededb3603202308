-- A hold is a limiter that a request meets before its route's, while its destination is paused, rate-limited, down or
-- overloaded. It has only a backlog: how many it lets go follows from the destination's health (policy/health.lua).
local Batch = require('lib.batch')
local Health = require('policy.health')
local HealthStore = require('lib.health_store')
local Limiters = require('lib.limiters')
local Pace = require('policy.pace')
local Probes = require('lib.probes')
local Reply = require('lib.reply')
local Status = require('lib.status')
local Timers = require('lib.timers')

---@class HoldsModule
local Holds = {}

local MOST_NOTES = 10

local NAME_PREFIX = 'hold '
--- A record that holds requests does not expire. It is looked at again after this long.
local RECHECK_MS = 60000

---@alias HoldScope 'pause' | 'rate' | 'origin' | 'route'

---@class Hold : Limiter
---@field record string The name of its health's record.
---@field scope HoldScope
---@field health? Health
---@field isChanged? boolean
---@field traffic Limiter Of a route or an origin: the limiter that counts its requests.
---@field probe? string The task that is to probe next.

--- Set by requests.lua, which requires this file: how to open a route's or an origin's limiter, and what becomes of a
--- request that a hold lets go.
---@type fun(name: string): Limiter, fun(task: Task, hold: Hold)
local openTraffic, onRelease

---@type Hold[]
local opened = {}

---@param trafficOpener fun(name: string): Limiter
---@param releaseHandler fun(task: Task, hold: Hold)
function Holds.connect(trafficOpener, releaseHandler)
  openTraffic, onRelease = trafficOpener, releaseHandler
end

--- How many more requests may go on now. If that is none until some time, the hold is flagged then.
---@param hold Hold
---@return number
local function allowance(hold)
  local health = hold.health
  if not health then
    return math.huge
  elseif health.isPaused then
    return 0
  elseif health.pace then
    local count, nextAt = Pace.allowance(health.pace, Batch.now)
    if count == 0 then
      Limiters.flagAt(hold, math.ceil(nextAt))
    end
    return count
  elseif health.outage then
    hold.probe = Probes.choose(hold, health.outage)
    return hold.probe and 1 or 0
  end
  local traffic = health.limit and hold.traffic.state
  return traffic and health.limit.search.level - traffic.admitted - traffic.backlog or math.huge
end

--- Notes that the hold lets the request go on.
---@param hold Hold
---@param task Task
---@param request RequestState
local function grant(hold, task, request)
  local health = hold.health
  if health and health.pace then
    Pace.countStart(health.pace, Batch.now)
    request.isPaced, hold.isChanged = true, true
  elseif health and health.outage then
    Probes.begin(hold.record, health.outage, task)
    request.probes, hold.isChanged = hold.record, true
  end
end

---@param task Task
---@param hold Hold
local function release(task, hold)
  hold.state.admitted = 0
  grant(hold, task, assert(Status.heldRequest(task)))
  onRelease(task, hold)
  -- The request may have met another hold, and then has used none of this one's room.
  Limiters.flag(hold)
end

---@param hold Hold
local function pick(hold)
  return hold.health and hold.health.outage and { hold.probe }
end

---@param hold Hold
local function configure(hold)
  hold.record = hold.name:sub(#NAME_PREFIX + 1)
  local url, scope, kind = hold.record:match('^(%S+) (%a+) ?(%a*)')
  hold.scope, hold.health = scope, HealthStore.load(hold.record)
  hold.limit, hold.allowance, hold.pick, hold.onAdmit = math.huge, allowance, pick, release
  if scope == 'route' or scope == 'origin' then
    hold.traffic = openTraffic(kind .. ' ' .. scope .. ' ' .. url)
  end
  opened[#opened + 1] = hold
end

---@param record string
---@return Hold
function Holds.open(record)
  return Limiters.open(NAME_PREFIX .. record, configure) --[[@as Hold]]
end

--- Nil for the name of another kind of limiter.
---@param name string
---@return Hold?
function Holds.limiterNamed(name)
  return name:sub(1, #NAME_PREFIX) == NAME_PREFIX and Holds.open(name:sub(#NAME_PREFIX + 1)) or nil
end

--- Gives the hold's health to change, which is a new one if it had none.
---@param hold Hold
---@return Health
function Holds.edit(hold)
  HealthStore.expectRecord(Status.originOf(hold.record))
  hold.health, hold.isChanged = hold.health or Health.new(), true
  Limiters.flag(hold)
  return hold.health
end

--- Ends the hold, and forgets why there was one.
---@param hold Hold
function Holds.forget(hold)
  Holds.edit(hold)
  hold.health = nil
end

---@param route RouteLimiter
---@param task Task
---@return string
function Holds.rateRecord(route, task)
  return route.url .. ' rate ' .. route.kind .. ' ' .. (route.kind == 'call' and task.credential or '')
end

--- The holds that a request meets, in order.
---@param route RouteLimiter
---@param task Task
---@return Hold[]
local function holdsOf(route, task)
  local origin = route.origin.url
  return {
    Holds.open(origin .. ' pause'),
    Holds.open(route.url .. ' pause'),
    Holds.open(Holds.rateRecord(route, task)),
    Holds.open(origin .. ' origin ' .. route.kind),
    Holds.open(route.url .. ' route ' .. route.kind),
  }
end

--- Until when the hold may keep the request, or nil if it has no say over it.
---@param hold Hold
---@param route RouteLimiter
---@param task Task
---@param request RequestState
---@return number?
local function keepsUntil(hold, route, task, request)
  local health, scope = hold.health, hold.scope
  if not (health and Health.isHolding(health)) then
    return nil
  elseif scope == 'pause' then
    return task.purpose ~= 'alert' and math.huge or nil
  elseif (scope ~= 'rate' and request.probes) or (scope == 'origin' and Health.indexOfWorking(health, route.url)) then
    return nil
  end
  local lapsesAt = Status.holdLapsesAt(task, health.since or Batch.now)
  return lapsesAt > Batch.now and lapsesAt or nil
end

---@param hold Hold
---@param request RequestState
---@param isStarting boolean
local function mustWait(hold, request, isStarting)
  local health = assert(hold.health)
  if health.isPaused or health.outage then
    return true
  elseif health.pace and request.isPaced then
    return Batch.now < health.pace.blockedUntil
  elseif health.limit and isStarting then
    return (hold.traffic.state.inFlight or 0) >= health.limit.search.level
  end
  return (hold.state.backlog > 0 and not isStarting) or allowance(hold) <= 0
end

--- The first hold that keeps the request, if any, and until when at most.
---@param route RouteLimiter
---@param task Task
---@param request RequestState
---@param stage 'entering' | 'starting' | Hold A hold that has just let it go, and from which it goes on.
---@return Hold?
---@return number?
function Holds.find(route, task, request, stage)
  local isPast = type(stage) == 'string'
  for _, hold in ipairs(holdsOf(route, task)) do
    local lapsesAt = isPast and keepsUntil(hold, route, task, request)
    if lapsesAt and mustWait(hold, request, stage == 'starting') then
      return hold, lapsesAt
    elseif lapsesAt and not request.isPaced then
      grant(hold, task, request)
    end
    isPast = isPast or hold == stage
  end
end

--- The request no longer takes up room on its route, nor probes.
---@param route RouteLimiter
---@param task Task
---@param request RequestState
function Holds.onLeave(route, task, request)
  Limiters.flag(Holds.open(route.url .. ' route ' .. route.kind))
  Limiters.flag(Holds.open(route.origin.url .. ' origin ' .. route.kind))
  local hold = request.probes and Holds.open(request.probes)
  local outage = hold and hold.health and hold.health.outage
  if hold and outage and outage.probe == task.id then
    Holds.edit(hold)
    outage.probe = nil
  end
end

---@param hold Hold
local function save(hold)
  local health, isBacklogged = hold.health, hold.state.backlog > 0
  local expiresAt = 0.0
  if health then
    if Health.trackBacklog(health, Batch.now, isBacklogged) then
      Reply.tellShards({ event = 'drained', record = hold.record })
    end
    Health.relax(health, Batch.now, isBacklogged, hold.traffic and hold.traffic.limit or math.huge)
    expiresAt = Health.expiresAt(health)
    if isBacklogged and Health.isHolding(health) then
      expiresAt = math.max(expiresAt, Batch.now + RECHECK_MS)
    elseif isBacklogged then
      Limiters.flagAt(hold, Batch.now)
    end
  end
  HealthStore.save(hold.record, expiresAt > Batch.now and health or nil)
  if expiresAt > Batch.now and expiresAt < math.huge then
    Timers.set(HealthStore.TIMER_GROUP, hold.record, math.ceil(expiresAt))
  else
    Timers.cancel(HealthStore.TIMER_GROUP, hold.record)
  end
end

--- For the timer of a record that may have expired.
---@param record string
function Holds.onTimer(record)
  Holds.open(record).isChanged = true
end

function Holds.save()
  for _, hold in ipairs(opened) do
    if hold.isChanged then
      save(hold)
    end
  end
end

--- Adds a hold to a task's record, once before each of its attempts.
---@param task Task
---@param hold Hold
function Holds.note(task, hold)
  local notes, by, attempts =
    task.holds or {}, hold.health and Health.reason(hold.health) or 'outage', #(task.attempts or {})
  local last = notes[#notes]
  if not (task.endedAt or #notes == MOST_NOTES or (last and last.by == by and last.attempts == attempts)) then
    notes[#notes + 1] = { at = Batch.now, by = by, attempts = attempts }
    task.holds = notes
  end
end

return Holds
