local Batch = require('lib.batch')
local Health = require('policy.health')
local HealthStore = require('lib.health_store')
local Leases = require('lib.leases')
local Limiters = require('lib.limiters')
local RouteCounts = require('lib.route_counts')
local Shard = require('lib.shard')
local Status = require('lib.status')

local SEVERITY = { healthy = 0, slowed = 1, down = 2, paused = 3 }
--- A route has one for each credential that is rate-limited.
local MOST_RATE_RECORDS = 20

--- Adds what the records of a URL say to the report on a route or an origin.
---@param report DestinationReport
---@param url string
---@param scope 'route' | 'origin'
local function addHealth(report, url, scope)
  local records = HealthStore.namesUnder(url .. ' rate', ' ', MOST_RATE_RECORDS)
  for _, name in ipairs({ 'pause', scope .. ' call', scope .. ' webhook' }) do
    records[#records + 1] = url .. ' ' .. name
  end
  for _, record in ipairs(records) do
    local health = HealthStore.load(record)
    if
      health
      and health.since
      and not ((health.limit and health.limit.isTrial) or Health.indexOfWorking(health, report.url))
    then
      local state = health.isPaused and 'paused' or health.outage and 'down' or 'slowed'
      if SEVERITY[state] > SEVERITY[report.state] then
        report.state, report.since = state, health.since
      end
      local limit = (health.isPaused or health.outage) and 0 or health.limit and health.limit.search.level
      report.limit = math.min(report.limit, limit or report.limit)
    end
  end
end

---@param url string
---@return DestinationReport
local function describe(url)
  local origin = Status.originOf(url)
  local scope = url == origin and 'origin' or 'route'
  ---@type DestinationReport
  local report = {
    url = url,
    state = 'healthy',
    limit = Shard.limits()[scope],
    inFlight = 0,
    waiting = 0,
    retrying = RouteCounts.get('retrying', url),
    held = RouteCounts.get('held', url),
  }
  for _, kind in ipairs(Leases.KINDS) do
    ---@type LimiterState?
    local traffic = Limiters.states:getJson(kind .. ' ' .. scope .. ' ' .. url)
    if traffic then
      local inFlight = traffic.inFlight or 0
      report.inFlight = report.inFlight + inFlight
      report.waiting = report.waiting + traffic.backlog + traffic.admitted - inFlight
      if inFlight > 0 and traffic.silentSince then
        report.silentMs = math.min(report.silentMs or math.huge, Batch.now - traffic.silentSince)
      end
    end
  end
  if HealthStore.hasAny(origin) then
    addHealth(report, origin, 'origin')
    if scope == 'route' then
      addHealth(report, url, 'route')
    end
  end
  return report
end

---@param args ReadDestinationsArgs
---@return ReadDestinationsResult
return function(args)
  local destinations = {}
  for index, url in ipairs(args.urls) do
    destinations[index] = describe(url)
  end
  return { destinations = destinations }
end
