-- Takes an HTTP request from due to in flight: through any holds, its route's limiter, its origin's limiter and the ready
-- set. Calls and webhooks each have their own of these, so that neither kind can starve the other.
local Batch = require('lib.batch')
local HealthStore = require('lib.health_store')
local Leases = require('lib.leases')
local Limiters = require('lib.limiters')
local Ready = require('lib.ready')
local Shard = require('lib.shard')
local Slots = require('lib.slots')
local Status = require('lib.status')
local Tasks = require('lib.tasks')

---@class RequestsModule
local Requests = {}

---@class OriginLimiter : Limiter
---@field kind RequestKind
---@field url string

---@class RouteLimiter : OriginLimiter
---@field origin OriginLimiter

--- By route, which spares putting a name together each time.
---@type table<RequestKind, table<string, RouteLimiter>>
local routeLimiters = { call = {}, webhook = {} }
--- Loaded only once some destination is in trouble.
---@type HoldsModule?
local Holds

---@param kind RequestKind
---@param task Task
---@return RequestState?
function Requests.of(kind, task)
  if kind == 'call' then
    return task.callRequest
  end
  return task.webhookRequest
end

---@param kind RequestKind
---@param task Task
---@param request RequestState?
function Requests.set(kind, task, request)
  if kind == 'call' then
    task.callRequest = request
  else
    task.webhookRequest = request
  end
end

---@param task Task
---@param origin OriginLimiter
local function admitToOrigin(task, origin)
  local request = assert(Requests.of(origin.kind, task))
  request.place = 'ready'
  Slots.take(origin, task, request)
  Ready.add(origin.kind, task.id, Shard.nextSequence())
end

---@param task Task
---@param route RouteLimiter
local function admitToRoute(task, route)
  local request = assert(Requests.of(route.kind, task))
  request.place = 'origin'
  Limiters.enter(route.origin, task, request.sequence)
end

--- A route starts no call while an answer of its waits for room in Redis.
---@param route RouteLimiter
local function routeLimit(route)
  return route.state.deferred and 0 or Shard.limits().route
end

---@param route RouteLimiter
---@param change number
local function countDeferred(route, change)
  local count = (route.state.deferred or 0) + change
  route.state.deferred = count > 0 and count or nil
  route.limit = routeLimit(route)
end

--- A limiter's name is "KIND route URL" or "KIND origin URL".
---@param limiter RouteLimiter
local function configure(limiter)
  local kind, scope, url = limiter.name:match('^(%a+) (%a+) (.*)')
  limiter.kind, limiter.url = kind, url
  if scope == 'origin' then
    limiter.limit, limiter.onAdmit, limiter.hasRoom = Shard.limits().origin, admitToOrigin, Slots.hasRoom
  else
    limiter.limit, limiter.onAdmit = routeLimit(limiter), admitToRoute
    limiter.origin = Limiters.open(kind .. ' origin ' .. Status.originOf(url), configure) --[[@as OriginLimiter]]
  end
end

---@param name string
---@return Limiter
local function openLimiter(name)
  return Limiters.open(name, configure)
end

---@param kind RequestKind
---@param task Task
---@return RouteLimiter
local function routeLimiter(kind, task)
  local url = kind == 'call' and (task.pollRoute or task.route) or task.webhookRoute --[[@as string]]
  local limiter = routeLimiters[kind][url]
  if not limiter then
    limiter = openLimiter(kind .. ' route ' .. url) --[[@as RouteLimiter]]
    routeLimiters[kind][url] = limiter
  end
  return limiter
end

--- Takes the request out of wherever it is.
---@param route RouteLimiter
---@param task Task
---@param request RequestState
local function withdraw(route, task, request)
  local place, origin = request.place, route.origin
  if place == 'hold' then
    return Limiters.withdraw(Requests.holds().open(request.hold), task)
  elseif place == 'route' then
    Limiters.withdraw(route, task)
  elseif place == 'origin' then
    Limiters.leave(route)
    Limiters.withdraw(origin, task)
  else
    Limiters.leave(route)
    Limiters.leave(origin)
    Slots.free(origin, request)
    if request.isDeferred then
      countDeferred(route, -1)
    end
    if request.lease then
      Leases.inFlight(route.kind, request.lease):remove(task.id)
      route.state.inFlight, origin.state.inFlight = route.state.inFlight - 1, origin.state.inFlight - 1
    else
      Ready.remove(route.kind, task.id)
    end
  end
  if HealthStore.hasAny(origin.url) then
    Requests.holds().onLeave(route, task, request)
  end
end

--- Puts the request in the first hold that keeps it, and answers whether there is one.
---@param route RouteLimiter
---@param task Task
---@param request RequestState
---@param stage 'entering' | 'starting' | Hold
---@return boolean
local function holdBack(route, task, request, stage)
  local hold, lapsesAt = Requests.holds().find(route, task, request, stage)
  if not hold then
    return false
  end
  if stage == 'starting' then
    withdraw(route, task, request)
  end
  -- Only a request that is on its way from one hold to the next keeps its turn under a pace.
  local isPaced = stage ~= 'starting' and hold.scope ~= 'rate' and request.isPaced or nil
  lapsesAt = lapsesAt < math.huge and lapsesAt or nil
  Requests.set(
    route.kind,
    task,
    { place = 'hold', sequence = request.sequence, hold = hold.record, lapsesAt = lapsesAt, isPaced = isPaced }
  )
  Limiters.restore(hold, task, Status.rankInHold(task))
  Requests.holds().note(task, hold)
  return true
end

---@param route RouteLimiter
---@param task Task
---@param request RequestState
---@param stage 'entering' | Hold
local function goOn(route, task, request, stage)
  if not (HealthStore.hasAny(route.origin.url) and holdBack(route, task, request, stage)) then
    if request.hold then
      request.place, request.hold, request.lapsesAt = 'route', nil, nil
    end
    Limiters.enter(route, task, request.sequence)
  end
end

---@return HoldsModule
function Requests.holds()
  if not Holds then
    Holds = require('lib.holds')
    Holds.connect(openLimiter, function(task, hold)
      local request, kind = Status.heldRequest(task)
      goOn(routeLimiter(kind, task), task, assert(request), hold)
    end)
  end
  return Holds
end

--- The limiter of a route, an origin or a hold.
---@param name string
---@return Limiter
function Requests.limiterNamed(name)
  return Requests.holds().limiterNamed(name) or openLimiter(name)
end

--- The task has a request of this kind to make now.
---@param kind RequestKind
---@param task Task
function Requests.enter(kind, task)
  local request = { place = 'route', sequence = Shard.nextSequence() }
  Requests.set(kind, task, request)
  goOn(routeLimiter(kind, task), task, request, 'entering')
end

--- Drops the task's request, if it has one, wherever it is.
---@param kind RequestKind
---@param task Task
function Requests.leave(kind, task)
  local request = Requests.of(kind, task)
  if request then
    Requests.set(kind, task, nil)
    withdraw(routeLimiter(kind, task), task, request)
  end
end

--- Lets a request go on whose maxHoldTime is over.
---@param task Task
function Requests.lapse(task)
  local request, kind = Status.heldRequest(task)
  if request and request.lapsesAt and request.lapsesAt <= Batch.now then
    withdraw(routeLimiter(kind, task), task, request)
    goOn(routeLimiter(kind, task), task, request, 'entering')
  end
end

--- Puts the request of a task from quarantine where its state says it is.
---@param kind RequestKind
---@param task Task
function Requests.restore(kind, task)
  local request = Requests.of(kind, task)
  if not request or request.place == 'inFlight' then
    return
  end
  local route = routeLimiter(kind, task)
  if request.place == 'ready' then
    Ready.restore(kind, task.id, request.sequence)
  elseif request.hold then
    Limiters.restore(Requests.holds().open(request.hold), task, Status.rankInHold(task))
  else
    Limiters.restore(request.place == 'route' and route or route.origin, task, request.sequence)
  end
end

function Requests.wakeOrigins()
  Slots.wake('call', openLimiter)
  Slots.wake('webhook', openLimiter)
end

---@param state LimiterState
local function countStart(state)
  local count = state.inFlight or 0
  state.inFlight, state.silentSince = count + 1, count > 0 and state.silentSince or Batch.now
end

--- Puts a ready request in flight, and answers whether it did. If a limit has fallen or a hold has begun since the request
--- was admitted, it goes to that backlog instead.
---@param task Task
---@param request RequestState
---@param claim ClaimArgs
---@return boolean
function Requests.start(task, request, claim)
  local route = routeLimiter(claim.kind, task)
  local origin = route.origin
  local hasTrouble = HealthStore.hasAny(origin.url)
  if hasTrouble and holdBack(route, task, request, 'starting') then
    return false
  elseif Limiters.isOverLimit(route) then
    request.place = 'route'
    Limiters.leave(origin)
    Slots.free(origin, request)
    Limiters.revoke(route, task, request.sequence)
    return false
  elseif Limiters.isOverLimit(origin) then
    request.place = 'origin'
    Slots.free(origin, request)
    Limiters.revoke(origin, task, request.sequence)
    return false
  end
  local inFlight = { place = 'inFlight', lease = claim.lease, fencingToken = claim.fencingToken, bytes = request.bytes }
  if hasTrouble then
    inFlight.probes, inFlight.startedAt = request.probes, Batch.now
  end
  Requests.set(claim.kind, task, inFlight)
  Leases.inFlight(claim.kind, claim.lease):add(task.id, claim.number)
  countStart(route.state)
  countStart(origin.state)
  return true
end

--- Takes a worker's report, if its fencing token still gives the right to one: drops the request, and tells its
--- destination's health how it ended.
---@param kind RequestKind
---@param report FinishCallArgs | FinishWebhookArgs
---@return Task?
---@return boolean? isDown
---@return boolean? wasProbe
function Requests.finish(kind, report)
  local task = Tasks.peek(report.id)
  local request = task and Requests.of(kind, task)
  if not (task and request and request.fencingToken == report.fencingToken) then
    return nil
  end
  Tasks.edit(task.id)
  local route = routeLimiter(kind, task)
  Requests.set(kind, task, nil)
  withdraw(route, task, request)
  if report.sign ~= 'timeout' then
    route.state.silentSince, route.origin.state.silentSince = Batch.now, Batch.now
  end
  if not (report.sign or HealthStore.hasAny(route.origin.url)) then
    return task
  end
  return task, require('lib.observations').add(route, task, request, report), request.probes ~= nil
end

--- Leaves a call in flight whose report Redis has no room for. Answers false if the report is of no use anyway.
---@param report { id: string, fencingToken: string }
---@return boolean
function Requests.defer(report)
  local task = Tasks.peek(report.id)
  local request = task and task.callRequest
  if not (task and request and request.fencingToken == report.fencingToken) then
    return false
  elseif not request.isDeferred then
    Tasks.edit(task.id)
    request.isDeferred = true
    countDeferred(routeLimiter('call', task), 1)
  end
  return true
end

---@param task TaskState
---@return boolean
function Requests.awaitsMemory(task)
  return routeLimiter('call', task --[[@as Task]]).state.deferred ~= nil
end

function Requests.save()
  if Holds then
    Holds.save()
  end
  Slots.save()
  Ready.save()
end

return Requests
